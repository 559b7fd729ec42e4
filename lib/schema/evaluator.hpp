// The state of one validation: applies schemas to values, keeps the budget, and does costly preparation only once.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "schema/budget.hpp"
#include "schema/pattern.hpp"
#include "schema/program.hpp"

namespace smoke::schema {

/// Any method may throw BudgetSpent.
class Evaluator {
 public:
  /// With a listener, a violation is told to it and then counts as valid, so that the rest are found too.
  Evaluator(const Program& program, Budget budget, const Listener* listener)
      : program_(program), budget_(budget), listener_(listener) {
    trail_.reserve(16);
  }

  /// The verdict's pointer is relative to `instance`.
  Validation evaluate(const Json& schema, const Json& instance);
  /// The same, for a subschema whose failure need not be a violation, such as one of several alternatives.
  Validation try_out(const Json& schema, const Json& instance);
  /// Passes a verdict on the subschema in hand through the listener.
  Validation tell(Validation&& verdict, const Json* missing = nullptr);

  const Program& program() const { return program_; }
  Budget& budget() { return budget_; }

  /// A member of an object, or null.
  const Json* find(const Json& object, std::string_view key);
  /// `pattern` is a string inside the schema. Nothing if the match cannot be judged.
  std::optional<bool> matches(const std::string& pattern, std::string_view subject);
  /// Whether `value` equals one of `options`, which lie inside the schema.
  bool is_among(const Json& value, std::span<const Json> options);

 private:
  Validation apply_rules(const Json& schema, const Json& instance);

  const Program& program_;
  Budget budget_;
  const Listener* listener_;
  std::vector<Visit> trail_;
  MemberIndex members_;
  std::unordered_map<std::string_view, Pattern> patterns_;
  std::unordered_map<const Json*, std::unordered_set<std::string>> canonical_options_;
};

}  // namespace smoke::schema
