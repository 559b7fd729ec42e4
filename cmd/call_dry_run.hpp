// call --dry-run: prints what would be sent.
#pragma once

#include "cmd/call_requests.hpp"
#include "cmd/options.hpp"

namespace smoke::cmd {

/// Prints each request's JSON-RPC message and, for a URL, the curl commands. It starts no server and contacts none.
Result<void> print_requests(Run& run, const PlannedServer& server, const UserRequests& requests,
                            const Options& options);

}  // namespace smoke::cmd
