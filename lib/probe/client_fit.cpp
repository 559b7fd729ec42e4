// Gathers what the clients' rules need to know of a server, besides its tools.
#include "base/codes.hpp"
#include "platform/programs.hpp"
#include "probe/session.hpp"

namespace smoke {
namespace {

/// Repeats the handshake under another User-Agent, and keeps it out of the transcript.
bool refuses_agent(const Session& first, mcp::HttpEndpoint endpoint, const std::string& agent) {
  set_field(endpoint.headers, {"User-Agent", agent});
  endpoint.transport = first.result.transport;
  const mcp::Endpoint disguised = std::move(endpoint);
  mcp::Workspace workspace(first);
  mcp::Client client(first.options.route(disguised, workspace.context), first.options_to_reconnect(),
                     workspace.context);
  const auto connected = client.connect();
  return !connected &&
         !connected.error().is(code::interrupted, code::single_session, code::http_rate_limited, code::origin_crowded);
}

std::string program_folder(const mcp::Endpoint& endpoint) {
  const auto* command = std::get_if<Command>(&endpoint);
  if (command == nullptr || Path(command->argv.front()).has_parent_path()) return "";
  return program_of(*command).value_or(Path()).parent_path().string();
}

}  // namespace

void survey_server(Session& session) {
  ProbeResult& result = session.result;
  if (!result.transport || !result.revision) return;
  clients::ServerFacts facts{.transport = name_of(*result.transport),
                             .revision = name_of(*result.revision),
                             .stateless_only = includes(result.step(StepKind::initialize).findings, code::one_era_only),
                             .program_folder = program_folder(session.target.endpoint),
                             .startup_ms = session.client.startup().count(),
                             .required = session.target.settings.required,
                             .pages = session.tool_pages,
                             .tokens = result.tokens ? result.tokens->total : 0};
  if (const auto* http = http_of(session.target.endpoint)) {
    facts.host = http->url.host;
    facts.transport_declared = http->transport.has_value();
    for (const std::string& agent : result.survey.agents_to_try()) {
      if (!session.run.stop.stop_requested() && refuses_agent(session, *http, agent))
        facts.refused_agents.push_back(agent);
    }
  }
  result.survey.look_at_server(facts);
}

}  // namespace smoke
