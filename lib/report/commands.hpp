// Shell commands that repeat a server's test, with a $VARIABLE wherever a secret was masked.
#pragma once

#include "base/shell.hpp"
#include "probe/result.hpp"

namespace smoke::report {

/// Printable lines for that shell: the command that reruns this server alone, then curl commands for its steps.
std::vector<std::string> commands_to_repeat(const ServerResult& server, Shell shell = users_shell);
/// The curl commands alone.
std::vector<std::string> curl_commands(const ServerResult& server, Shell shell = users_shell);

}  // namespace smoke::report
