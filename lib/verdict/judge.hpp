// The one place where a verdict is made. No I/O.
#pragma once

#include "probe/result.hpp"

namespace smoke {

/// What --fail-on takes besides finding codes.
inline constexpr std::array<std::string_view, 3> fail_on_words{"warning", "skipped", "needs-consent"};

/// What the user has said about how findings count.
struct VerdictPolicy {
  Texts ignored;        ///< finding codes
  Texts fail_on;        ///< finding codes and `fail_on_words`
  Clients own_clients;  ///< those whose config file the server is in
};

/// Accounts for every expectation, names the causes of the findings, weighs them by the policy, and sets the status by
/// them.
ServerResult judge(ServerResult seen, VerdictPolicy policy);
/// The part of that which needs only a saved result: adds an error if --fail-on matches, and leaves the status.
void apply_fail_on(ServerResult& server, const VerdictPolicy& policy);

/// Adds an error to a run in which no server was probed, and nothing else would say so.
void refuse_if_nothing_tested(RunResult& run);

/// The program's exit codes, 0 to 3.
enum class Exit { passed, failed, unusable, needs_consent };
Exit exit_for(const Finding& finding);
Exit exit_for(const RunResult& run);

}  // namespace smoke
