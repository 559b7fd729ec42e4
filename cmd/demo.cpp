// The real pipeline, against a simulated gateway: a dry run, and then two runs.
#include "cmd/commands.hpp"
#include "demo/simulated_gateway.hpp"
#include "net/http.hpp"

namespace smoke::cmd {
namespace {

using demo::SignIn;

/// A server in the story. Its first tool is the safe one, if it has one.
struct DemoServer {
  demo::SimulatedConnector connector;
  bool installed = false;
  Status at_first = Status::passed;
  Status after_consent = at_first;
};

std::vector<DemoServer> cast() {
  // clang-format off
  return {
      {.connector = {"microsoftlearndocsmcpserver", "Microsoft Learn Docs MCP", SignIn::none,
                     {{"microsoft_docs_search", "query"}, {"microsoft_docs_fetch", "url"}},
                     "Azure Functions overview"}},
      {.connector = {"a365outlookmailmcp", "Work IQ Mail MCP", SignIn::oauth,
                     {{"SearchMessagesQueryParameters", "queryParameters"}, {"SendEmail", "to"}, {"DeleteMessage", "id"}}},
       .installed = true},
      {.connector = {.api_name = "a365outlookcalendarmcp", .display_name = "Work IQ Calendar MCP",
                     .tools = {{"GetUserDateAndTimeZoneSettings"}, {"CancelEvent", "id"}}, .event_stream = true},
       .installed = true},
      {.connector = {"a365teamsmcp", "Work IQ Teams MCP", SignIn::oauth, {{"ListTeams"}, {"PostMessage", "text"}}},
       .at_first = Status::needs_consent, .after_consent = Status::passed},
      {.connector = {"a365wordmcp", "Work IQ Word MCP", SignIn::oauth, {{"GetDocumentContent", "url"}, {"CreateDocument", "name"}}},
       .installed = true, .at_first = Status::skipped},
      {.connector = {.api_name = "workiqsharepoint", .display_name = "Work IQ SharePoint MCP",
                     .tools = {{"findSite"}, {"deleteFile", "id"}},
                     .reply = "Graph answered 403: the app lacks the permission Sites.Read.All.", .broken = true},
       .installed = true, .at_first = Status::failed},
  };
  // clang-format on
}

/// All but the outputs is the demo's own, so that it touches nothing real.
Options options_for(const demo::State& gateway, const Path& home, report::Outputs outputs) {
  outputs.annotate = false;  // its failure is part of the story
  return {
      .verb = Verb::demo,
      .gateway = {.copilot_home = home, .arm_endpoint = gateway.origin, .token = gateway.token, .settle_time = 100ms},
      .network = {.proxy = "", .noproxy = "*"},
      .outputs = std::move(outputs)};
}

/// Opens each consent link as a browser would, but stops short of the redirect, where nothing of ours listens.
Result<void> give_consent(Run& run, const report::Report& report) {
  net::HttpClient browser(run.network, run.stop);
  for (const ServerResult& server : report->servers) {
    const auto link = net::Url::parse(server.consent_link);
    if (link) TRY(browser.fetch({.url = *link, .follow_redirects = false}, 10s));
  }
  return {};
}

/// Where the runs departed from the story.
std::vector<std::string> surprises(const report::Report& first, const report::Report& second,
                                   const demo::State& after) {
  std::vector<std::string> found;
  for (const DemoServer& role : cast()) {
    const demo::SimulatedConnector& connector = role.connector;
    const bool keyless = connector.sign_in == SignIn::none;
    const auto went = [&](const report::Report& report, Status status) {
      const auto server = std::ranges::find(report->servers, connector.api_name,
                                            [](const ServerResult& result) { return result.identity.name; });
      return server != report->servers.end() && server->status == status && server->cleanup == keyless;
    };
    if (!went(first, role.at_first) || !went(second, role.after_consent)) {
      found.push_back(connector.display_name + " got another verdict");
    }
    const auto is_its = [&](const auto& connection) { return connection.second.api_name == connector.api_name; };
    if (std::ranges::count_if(after.connections, is_its) != (keyless ? 0 : 1)) {
      found.push_back(connector.display_name + " was left with the wrong connections");
    }
    for (size_t i = role.at_first == Status::skipped ? 0 : 1; i < connector.tools.size(); ++i) {
      if (has(after.tools_called, connector.tools[i].name)) found.push_back(connector.tools[i].name + " was called");
    }
  }
  return found;
}

}  // namespace

Result<Exit> demo(Run& run, const Options& options) {
  demo::SimulatedGateway gateway;
  TRY(gateway.start({}));
  for (const DemoServer& role : cast()) {
    gateway.change([&](demo::State& state) { state.catalog.push_back(role.connector); });
    if (role.installed) gateway.install(role.connector.api_name, role.connector.api_name);
  }
  if (std::error_code missing; std::filesystem::temp_directory_path(missing).empty())
    return cannot_run("There is no folder for temporary files.\nSet {} to one that exists.",
                      on_windows ? "TEMP" : "TMPDIR");
  const TemporaryFolder home;
  TRY(demo::SimulatedGateway::save_choice(home.path()));
  const auto run_with = [&](const report::Outputs& outputs, const Stream& out) {
    return run_and_publish(run, options_for(gateway.state(), home.path(), outputs), out);
  };
  // The files that the user named, and standard output under --json, are for the second run alone.
  const Stream& story = options.outputs.json ? run.console.err : run.console.out;
  const auto narrate = [&](const std::string& text) { story.text << text << '\n' << std::flush; };

  narrate(
      "This gateway is simulated, on this machine: no account is used and no file of yours is read.\n\n"
      "Dry run. `mcp-smoke --dry-run` only reads the gateway, and shows what a run would create and call.\n");
  const auto planned = print_plan(run, options_for(gateway.state(), home.path(), {}), story);
  if (run.stop.stop_requested()) return Exit::failed;
  if (!planned) return fail(planned.error());

  narrate(
      "\nFirst run. Learn Docs needs no key, so it is installed, tested and removed. Teams needs consent.\n"
      "Word has no safe tool, and SharePoint is broken on purpose.\n");
  const report::Report first = TRY(run_with({.folder = options.outputs.folder}, story));
  if (run.stop.stop_requested()) return Exit::failed;

  TRY(give_consent(run, first));
  narrate("\nSecond run. The demo has opened the Teams link and signed in, as you would once. Now nobody is needed.\n");
  const report::Report second = TRY(run_with(options.outputs, run.console.out));
  if (run.stop.stop_requested()) return Exit::failed;

  if (const auto wrong = surprises(first, second, gateway.state()); !wrong.empty()) {
    narrate(fmt::format("\nThe demo did not go as told: {}. Please report it with the logs above.", list_some(wrong)));
    return Exit::failed;
  }
  narrate(
      "\nThe demo worked, and its FAIL was on purpose. It called only safe tools, and left nothing temporary.\n"
      "For your own servers, run `mcp-smoke` (the saved gateway), `mcp-smoke URL` or `mcp-smoke .mcp.json`.");
  return Exit::passed;
}

}  // namespace smoke::cmd
