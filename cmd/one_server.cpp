#include "cmd/one_server.hpp"

#include "base/shell.hpp"
#include "cmd/commands.hpp"
#include "identity/matching.hpp"
#include "mcp/mirror.hpp"
#include "probe/output_check.hpp"

namespace smoke::cmd {
namespace {

void show_notification(Console& console, const Json& message) {
  const Json& params = at(message, "params");
  const auto shown = [&](std::string_view key) {
    return params.contains(key) ? excerpt(as_text(at(params, key)), 2000) : "";
  };
  if (at(message, "method") == "notifications/progress") {
    console.info("progress {}{}{} {}", shown("progress"), params.contains("total") ? "/" : "", shown("total"),
                 shown("message"));
  } else if (at(message, "method") == "notifications/message") {
    console.info("log {}: {}", shown("level"), shown("data"));
  }
}

}  // namespace

Result<PlannedRun> plan_one_server(Run& run, const Options& options) {
  PlannedRun planned = TRY(make_plan(run, options));
  const auto& servers = planned.plan.servers;
  const std::string_view verb = name_in(verb_names, options.verb);
  if (servers.empty()) return cannot_run("{} needs one server, and this shard has none.", verb);
  if (servers.size() > 1) {
    return cannot_run("{} needs one server, and {} are selected.\nChoose one with --only, such as --only {}.", verb,
                      servers.size(), shell_quote(selector_for(servers.front().server.identity.name)));
  }
  return planned;
}

mcp::ClientOptions client_options_for(Run& run, const PlannedServer& server, const Options& options) {
  // A server of the gateway has no endpoint yet, and is reached over HTTP.
  mcp::ClientOptions client =
      server.server.settings.applied_to(options.run.probe.client, server.server.endpoint.value_or(mcp::HttpEndpoint()));
  client.answers.advertised = true;
  client.on_notification = std::bind_front(show_notification, std::ref(run.console));
  return client;
}

Result<Json> OpenSession::send(const std::string& method, Json params, const safe_tools::Tool& tool) const {
  if (const auto fault = client.mirrors_headers() ? mcp::header_annotation_fault(tool.input_schema) : std::nullopt)
    return fail(code::tool_header_invalid("{} was not called: its x-mcp-header {}.", tool.name, *fault));
  if (mcp::returns_content(method)) {  // a server reports progress and logs only when asked to
    Json& meta = params["_meta"];
    meta.emplace("progressToken", 1);
    if (client.is_stateless()) meta.emplace("io.modelcontextprotocol/logLevel", "info");
  }
  auto result = client.request({.method = method,
                                .params = std::move(params),
                                .input_schema = tool.input_schema,
                                .may_write = !mcp::is_harmless(method)});
  if (result && method == "tools/call" && !mcp::is_task(*result)) check_output(context, tool, *result);
  return result;
}

Result<SessionEnd> with_session(Run& run, const PlannedRun& planned, const mcp::ClientOptions& client_options,
                                const std::function<Findings(const OpenSession&)>& work) {
  TRY(planned.begin());
  const PlannedServer& server = planned.plan.servers.front();
  const Lease lease = server.server.source->prepare(server);
  mcp::Workspace workspace(run, server.server.identity.name);
  workspace.privacy.preview = mcp::Preview::text;  // the result is what the user asked to see
  Findings faults;
  guarded(faults, [&] {
    if (!lease.endpoint) return;
    mcp::Client client(mcp::route_to(*lease.endpoint, workspace.context), client_options, workspace.context);
    const auto connected = client.connect();
    faults = connected ? work({client, workspace.context}) : Findings{connected.error()};
  });
  const Release release = lease.release(LeaseOutcome::worked);
  if (!release.kept.empty()) run.console.print(run.console.err, "Created and kept: " + join(release.kept, ", "));

  SessionEnd end{lease.findings, lease.consent_link};
  for (const Findings& more : {workspace.notes.take(), faults, release.findings}) append(end.findings, more);
  return end;
}

Exit print_session_end(Run& run, SessionEnd end) {
  Exit exit = Exit::passed;
  for (const Finding& finding : end.findings) {
    if (finding.is(code::run_refused) || exit_for(finding) == Exit::unusable) exit = Exit::unusable;
  }
  if (run.console.verbosity() != Verbosity::verbose && !std::ranges::any_of(end.findings, &Finding::is_error)) {
    std::erase_if(end.findings, [](const Finding& finding) {
      return finding.effect == Effect::note && !finding.is(code::question_refused);
    });
  }
  const Exit of_worst = print_findings(run, end.findings);
  if (!end.consent_link.empty()) run.console.print_link(run.console.err, end.consent_link);
  return exit == Exit::passed ? of_worst : exit;
}

}  // namespace smoke::cmd
