// mcp-smoke call [TARGET] METHOD [--params JSON]
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/shell.hpp"
#include "cmd/commands.hpp"
#include "cmd/planning.hpp"
#include "identity/matching.hpp"
#include "mcp/mirror.hpp"
#include "probe/output_check.hpp"

namespace smoke::cmd {
namespace {

constexpr std::string_view tool_example =
    R"(A tool is called with: tools/call --params '{"name": "TOOL", "arguments": {}}')";

Result<Json> parse_params(const std::string& text, Secrets& secrets) {
  if (text.empty()) return Json();
  auto params = parse_relaxed_json(text);
  if (!params)
    return fail(syntax_error("--params", params.error()).with_hint("Give one JSON object, in single quotes."));
  const Json& meta = at(params->value, "_meta");
  if (!params->value.is_object() || !(meta.is_null() || meta.is_object()))
    return cannot_run("--params must be a JSON object, and so must its _meta.");
  for (const auto& [name, value] : members_at(params->value, "arguments"))
    secrets.add(secrets_in_variable(name, as_text(value)));
  return std::move(params->value);
}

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

/// Only the tool's definition says which arguments a stateless call repeats in headers, and what the result must be.
Result<Json> call_tool(mcp::Client& client, const mcp::Context& context, mcp::Request request) {
  auto listed = client.find_tool(text_at(request.params, "name"));
  if (!listed && client.mirrors_headers()) return listed;
  if (!listed)
    context.notes.add(code::schema_not_checked("The tool's outputSchema is unknown. {}", listed.error().message));
  const auto tool = safe_tools::Tool::from_wire(listed.value_or(Json::object()));
  if (const auto fault = client.mirrors_headers() ? mcp::header_annotation_fault(tool.input_schema) : std::nullopt)
    return fail(code::tool_header_invalid("{} was not called: its x-mcp-header {}.", tool.name, *fault));
  request.input_schema = tool.input_schema;
  auto result = client.request(std::move(request));
  if (result && !mcp::is_task(*result)) check_output(context, tool, *result);
  return result;
}

Result<Json> send(mcp::Client& client, const mcp::Context& context, const std::string& method, Json params) {
  TRY(client.connect());
  if (mcp::returns_content(method)) {  // a server reports progress and logs only when asked to
    Json& meta = params["_meta"];
    meta.emplace("progressToken", 1);
    if (client.is_stateless()) meta.emplace("io.modelcontextprotocol/logLevel", "info");
  }
  mcp::Request request{.method = method, .params = std::move(params), .may_write = !mcp::is_harmless(method)};
  return method == "tools/call" ? call_tool(client, context, std::move(request)) : client.request(std::move(request));
}

/// Prints the reply. False if it is an error.
bool send_and_print(const mcp::Context& context, const Target& target, const Options& options, const Json& params) {
  Console& console = context.run.console;
  mcp::ClientOptions settings = target.settings.applied_to(options.run.probe.client, target.endpoint);
  settings.answers.advertised = true;
  settings.on_notification = std::bind_front(show_notification, std::ref(console));
  mcp::Client client(mcp::route_to(target.endpoint, context), settings, context);
  const auto reply = send(client, context, options.operands.back(), params);
  if (reply) {
    console.print_json(*reply);
    return at(*reply, "isError") != true;
  }
  if (const Json& error = reply.error().evidence.rpc_error; !error.is_null()) console.print_json({{"error", error}});
  const std::string& method = options.operands.back();
  const bool lacks_tool =
      method == "tools/call" ? !params.contains("name") : !contains(method, "/") && method != "ping";
  const bool is_slip = lacks_tool && reply.error().is(code::rpc_error);
  context.notes.add_distinct(is_slip ? reply.error().with_hint(std::string(tool_example)) : reply.error());
  return false;
}

}  // namespace

Result<Exit> call(Run& run, const Options& options) {
  const auto is_target = [](const std::string& word) {
    return contains(word, "://") || (contains(word, ".") && (file_exists(word) || !contains(word, "/")));
  };
  if (options.operands.empty() || options.operands.size() > 2 || is_target(options.operands.back())) {
    return cannot_run(
        "call takes a target and a method.\nFor example: mcp-smoke call https://example.com/mcp tools/list\n{}",
        tool_example);
  }
  const Json params = TRY(parse_params(options.params, run.secrets));
  Options targets = options;
  targets.operands.pop_back();
  const PlannedRun planned = TRY(make_plan(run, targets));
  const auto& servers = planned.plan.servers;
  if (servers.empty()) return cannot_run("call needs one server, and this shard has none.");
  if (servers.size() > 1) {
    return cannot_run("call needs one server, and {} are selected.\nChoose one with --only, such as --only {}.",
                      servers.size(), shell_quote(selector_for(servers.front().server.identity.name)));
  }
  const PlannedServer& server = servers.front();
  const std::string tool = text_at(params, "name");
  if (const auto reason = server.calls.why_forbidden(tool); reason && options.operands.back() == "tools/call")
    return cannot_run("{} was not called: {}.\nTurn it on there first.", tool, *reason);

  TRY(planned.begin());
  const Lease lease = server.server.source->prepare(server);
  mcp::Workspace workspace(run, server.server.identity.name);
  workspace.privacy.preview = mcp::Preview::text;  // the result is what the user asked to see
  const bool succeeded =
      lease.endpoint && send_and_print(workspace.context, server.target_at(*lease.endpoint), options, params);
  Findings findings = lease.findings;
  append(findings, workspace.notes.take());
  const Release release = lease.release(Use::worked);
  append(findings, release.findings);
  if (!release.kept.empty()) run.console.print(run.console.err, "Created and kept: " + join(release.kept, ", "));
  if (run.console.verbosity() != Verbosity::verbose && succeeded) {
    std::erase_if(findings, [](const Finding& finding) {
      return finding.effect == Effect::note && !finding.is(code::question_refused);
    });
  }
  const Exit exit = print_findings(run, findings);
  if (!lease.consent_link.empty()) run.console.print_link(run.console.err, lease.consent_link);
  return exit == Exit::passed && !succeeded ? Exit::failed : exit;
}

}  // namespace smoke::cmd
