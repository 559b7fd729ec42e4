// The ECMAScript regular expressions of `pattern` and `patternProperties`, matched within a budget.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/regex.hpp"
#include "schema/budget.hpp"

namespace smoke::schema {

/// One pattern of a server's schema.
class Pattern {
 public:
  explicit Pattern(std::string_view source);

  /// Whether it matches anywhere. Nothing if it does not compile, or backtracks too much.
  std::optional<bool> test(std::string_view subject, Budget& budget);

 private:
  std::optional<std::string> pcre_;
  /// PCRE2 does not say what a match cost, so ever higher match limits are tried, and each one is paid for.
  std::vector<Regex> by_limit_;
};

}  // namespace smoke::schema
