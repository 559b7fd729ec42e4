// What the user asked to have checked on a server. The plan lists each, and the report says how each ended.
#pragma once

#include "safe_tools/chooser.hpp"

namespace smoke {

/// One thing that must hold. It starts as not run, so whatever the run does not reach cannot count as green.
struct Expectation {
  enum class Kind { tools_listed, pinned_call, result_text, check, baseline };
  enum class Outcome { not_run, held, broken };

  Kind kind = Kind::check;
  std::string subject;  ///< for people: "check 2 (get_invoice)"
  Outcome outcome = Outcome::not_run;
  std::string reason;  ///< why it was not run
};
using Expectations = std::vector<Expectation>;

/// As the JSON report spells them.
inline constexpr std::array<std::string_view, 5> expectation_kinds{"expect.tools", "tool", "expect.text", "check",
                                                                   "baseline"};
inline constexpr std::array<std::string_view, 3> expectation_outcomes{"not-run", "held", "broken"};

/// Those of a server's --safe-tools entry, with its checks in their order. --no-call leaves out all that need a call.
Expectations expectations_in(const safe_tools::CallPolicy& calls);

/// The one at `index` among those of that kind, or null.
Expectation* find_expectation(Expectations& expectations, Expectation::Kind kind, size_t index = 0);

}  // namespace smoke
