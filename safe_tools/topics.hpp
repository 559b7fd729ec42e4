// What a server is mainly about. A tool on that subject is the most likely to reach the back end.
#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "base/text.hpp"
#include "safe_tools/tool.hpp"

namespace smoke::safe_tools {

/// The things that a name speaks of, in the singular: "order" for list_orders, and for list_orders_by_customer.
Texts subject_of(std::string_view name);

/// How many of a server's tools speak of each thing. Without tools, it takes nothing for a side issue.
class Topics {
 public:
  Topics() = default;
  explicit Topics(std::span<const Tool> tools);

  /// Whether documentation or the time, which are side topics for most servers, are this one's real work.
  bool side_topics_are_main() const { return side_topics_are_main_; }
  /// Whether few other tools share its subject, as with list_reminders among twenty tools for mail.
  bool is_off_subject(const Tool& tool) const;

 private:
  size_t support_for(const Tool& tool) const;

  std::unordered_map<std::string, size_t> mentions_;
  size_t best_support_ = 0;
  bool side_topics_are_main_ = false;
};

}  // namespace smoke::safe_tools
