// What `call` and `ask` share: one session with one server.
#pragma once

#include "cmd/planning.hpp"

namespace smoke::cmd {

/// A plan that has exactly one server. Every operand must be a target.
Result<PlannedRun> plan_one_server(Run& run, const Options& options);

/// How a client of that server behaves. It answers questions, and shows progress and logs.
mcp::ClientOptions client_options_for(Run& run, const PlannedServer& server, const Options& options);

/// A client that has made its handshake.
struct OpenSession {
  mcp::Client& client;
  const mcp::Context& context;

  /// Sends a request that the user or the model chose. `tool` is the one that a tools/call names.
  Result<Json> send(const std::string& method, Json params, const safe_tools::Tool& tool = {}) const;
};

/// What is left to tell once a session has ended.
struct SessionEnd {
  Findings findings;
  std::string consent_link;
};

/// Leases the plan's server, connects, runs `work` and releases the server, whatever happens. `work` returns what went
/// wrong. It is not run if there is no connection.
Result<SessionEnd> with_session(Run& run, const PlannedRun& planned, const mcp::ClientOptions& client_options,
                                const std::function<Findings(const OpenSession&)>& work);

/// Prints the findings on standard error, and returns the exit code that they call for.
Exit print_session_end(Run& run, SessionEnd end);

}  // namespace smoke::cmd
