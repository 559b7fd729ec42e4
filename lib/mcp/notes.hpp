// Gathers the findings that let the work go on, until the step that they belong to takes them.
#pragma once

#include "base/result.hpp"

namespace smoke::mcp {

/// It drops only repeats, and never a finding that could change a step's status.
class Notes {
 public:
  /// Unless one of its code has been added before: what a server does once, it tends to do in every message.
  void add(Finding finding) {
    if (!std::ranges::count(seen_, finding.code, &Finding::code)) add_distinct(std::move(finding));
  }
  /// For a code that covers many faults, where one must not hide the next. An error counts again in each step.
  void add_distinct(Finding finding) {
    const auto first = seen_.begin() + (finding.is_error() ? taken_ : 0);
    if (std::find(first, seen_.end(), finding) == seen_.end()) seen_.push_back(std::move(finding));
  }
  /// False if this fault has been met before, perhaps in the reply to another method.
  bool is_new(std::string fault) { return faults_.insert(std::move(fault)).second; }
  void forget_at_next_step(std::string fault) { faults_of_step_.push_back(std::move(fault)); }
  /// Those added since the last time.
  Findings take() {
    for (const std::string& fault : std::exchange(faults_of_step_, {})) faults_.erase(fault);
    return {seen_.begin() + std::exchange(taken_, std::ssize(seen_)), seen_.end()};
  }

 private:
  Findings seen_;
  std::set<std::string> faults_;
  Texts faults_of_step_;
  ptrdiff_t taken_ = 0;
};

}  // namespace smoke::mcp
