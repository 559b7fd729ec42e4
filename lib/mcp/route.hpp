// How a client gets its transports. Tests give it a route of their own.
#pragma once

#include "mcp/endpoint.hpp"
#include "mcp/notes.hpp"
#include "mcp/recorder.hpp"
#include "run/run.hpp"
#include "wire/audit.hpp"

namespace smoke::mcp {

/// What the work on one server shares.
struct Context {
  Run& run;
  Notes& notes;
  Privacy& privacy;
  Recorder& recorder;
  wire::MessageContext& message_context;  ///< the request in hand
  net::Caller& caller;
  Memory::Claim& memory;

  /// Notes a fault that we work around, with the weight that its impact gives it.
  void report(Finding fault, const ClientImpact& impact) const;
  /// The same, for one that has no code of its own.
  void report(std::string_view seen, const ClientImpact& impact, std::string_view hint = "") const;
  void report(const wire::Audit& audit) const;
};

/// Owns a context's parts.
struct Workspace {
  Workspace(Run& run, std::string server_name, net::Connections* kept = nullptr)
      : caller(std::in_place, run.budgets.origins, run.stop, kept),
        memory(std::in_place, run.budgets.memory, run.stop),
        recorder(privacy, run.console, std::move(server_name)),
        context{run, notes, privacy, recorder, message_context, *caller, *memory} {}
  /// For another connection of the same probe, whose findings and messages are kept apart.
  explicit Workspace(const Context& first)
      : privacy{first.privacy.preview},
        recorder(privacy, first.run.console, first.recorder.server_name),
        context{first.run, notes, privacy, recorder, message_context, first.caller, first.memory} {}

  std::optional<net::Caller> caller;
  std::optional<Memory::Claim> memory;
  Notes notes;
  Privacy privacy;
  Recorder recorder;
  wire::MessageContext message_context;
  const Context context;
};

/// Opens transports to one server.
struct Route {
  std::optional<TransportKind> transport;  ///< detected if absent
  std::function<Result<std::unique_ptr<Transport>>(TransportKind, const TimeLimit&)> open;
  Authorizer* authorizer = nullptr;
  bool has_headers = false;  ///< of the user's, which may be credentials
};

/// The real transports, recorded. The endpoint must outlive the route.
Route route_to(const Endpoint& endpoint, const Context& context);

std::unique_ptr<Transport> open_streamable_http(const HttpEndpoint& endpoint, const Context& context);
Result<std::unique_ptr<Transport>> open_legacy_sse(const HttpEndpoint& endpoint, const Context& context,
                                                   const TimeLimit& limit);
Result<std::unique_ptr<Transport>> open_stdio(const Command& command, const Context& context);

}  // namespace smoke::mcp
