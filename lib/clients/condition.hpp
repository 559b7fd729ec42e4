// When a rule applies. rules.jsonc explains how a condition is written.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"

namespace smoke::clients {

/// What a test may need to know of the server besides the value that it looks at.
struct Setting {
  std::string key;                                           ///< its name in the client's config file
  std::string announced_name;                                ///< serverInfo.name
  std::map<const void*, std::set<std::string>> names_taken;  ///< by earlier tools, for each test of clashes
};

/// The `when` of a rule.
class Condition {
 public:
  explicit Condition(const Json& when);

  /// Nothing if it does not hold. Else a detail, such as a length or a keyword, which may be empty.
  std::optional<std::string> holds_for(const Json& subject, Setting& setting) const;

  /// `value` is the member of `subject` that is tested, or null if it is absent.
  using Test = std::function<std::optional<std::string>(const Json* value, const Json& subject, Setting&)>;

 private:
  struct Clause {
    std::string member;
    Test test;
  };
  std::vector<std::vector<Clause>> alternatives_;
};

}  // namespace smoke::clients
