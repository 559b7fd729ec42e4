// What a run does for each state in which it can find a connector.
#include "cli/rig.hpp"
#include "net/http.hpp"
#include "support/quiet_run.hpp"

using namespace smoke;
using namespace smoke::rig;

namespace {

struct Gateway {
  Cloud cloud;
  Machine machine{cloud};

  void save_entry(const std::string& config, const std::string& key) const {
    machine.save_entry(config, cloud.state().endpoint(config), key);
  }
  size_t lasting_keys() const {
    const std::string soon = iso_time(epoch_millis() + Millis(2h).count());
    return std::ranges::count_if(cloud.state().keys, [&](const auto& key) { return key.second.not_after > soon; });
  }
};

}  // namespace

TEST_CASE_METHOD(Gateway, "a whole run takes Microsoft's MCP servers, calls only safe tools and shows no secret") {
  const Outcome run = machine.run({"-v"});
  Words seen;
  for (const Json& server : list_at(run.report, "servers")) {
    seen.push_back(text_at(server, "apiName") + " " + text_at(server, "status"));
  }
  CHECK(seen ==
        Words{keyless + " passed", teams + " needs-consent", automatic + " passed", needs_parameters + " skipped"});
  CHECK(run.exit == 0);
  const demo::State after = cloud.state();
  CHECK_THAT(after.tools_called, Catch::Matchers::UnorderedEquals(Words{"microsoft_docs_search", "list_items"}));
  CHECK(cloud.resources() == Words{"connection " + text_at(machine.pending(), teams, "connName")});
  CHECK(after.sessions.empty());
  CHECK(machine.journal_is_empty());
  const std::string everything = run.out + run.err + run.files;
  CHECK_FALSE(contains(everything, after.token));
  for (const auto& [key, scope] : after.keys) CHECK_FALSE(contains(everything, key));
  CHECK_FALSE(contains(run.files, run.link()));
}

TEST_CASE_METHOD(Gateway, "office365 and kusto are Microsoft's, though nothing in their names says MCP") {
  cloud.change([](demo::State& state) {
    state.catalog.clear();
    for (const auto* name : {"office365users", "office365", "Kusto"})
      state.catalog.push_back({lower(name), name, demo::SignIn::none, {{"list_items"}}});
  });
  const Outcome run = machine.run({});
  Words seen;
  for (const Json& server : list_at(run.report, "servers")) seen.push_back(text_at(server, "apiName"));
  CHECK(seen == Words{"office365", "kusto"});
}

TEST_CASE_METHOD(Gateway, "a parameter set comes before the plain parameters") {
  cloud.on("^GET.*/locations/[^&]*$", [](const net::Request&) {
    Json connector;
    connector["properties"]["connectionParameters"]["legacy"]["type"] = "oauthSetting";
    connector["properties"]["connectionParameterSets"]["values"][0]["parameters"]["token"]["type"] = "oauthSetting";
    return demo::json_reply(connector);
  });
  CHECK(machine.test(teams).verdict() == "needs-consent needs-consent consent-needed");
}

TEST_CASE_METHOD(Gateway, "a connected config is probed with a one-hour key, and nothing changes") {
  cloud.install("theirs", teams);
  const Outcome run = machine.test(teams);
  CHECK(run.verdict() == "connected passed");
  CHECK(cloud.count("^(PUT|DELETE).*/subscriptions/") == 0);
  CHECK(lasting_keys() == 0);
  CHECK_FALSE(exists(machine.mcp_config));
  CHECK_FALSE(contains(run.out + run.files, "private team"));
}

TEST_CASE_METHOD(Gateway, "the config in mcp-config.json is preferred, with its saved key") {
  cloud.install("aa", teams);
  cloud.install("zz", teams);
  save_entry("zz", "saved-key-71c2");
  const std::string before = require(read_text(machine.mcp_config));
  SECTION("which works") {
    cloud.change([](demo::State& state) { state.keys["saved-key-71c2"] = {"zz", "2999"}; });
    CHECK(machine.test(teams).verdict() == "connected passed");
    CHECK(cloud.count("listApiKey") == 0);
  }
  SECTION("which has expired") {
    const Outcome run = machine.test(teams);
    CHECK(run.verdict() == "connected passed saved-key-refused");
    CHECK_FALSE(contains(run.out + run.files, "saved-key-71c2"));
    CHECK(lasting_keys() == 0);
  }
  CHECK(cloud.count("/mcp/aa") == 0);
  CHECK(require(read_text(machine.mcp_config)) == before);
}

TEST_CASE_METHOD(Gateway, "a disabled config is skipped") {
  cloud.install("theirs", teams);
  cloud.change([](demo::State& state) { state.configs["theirs"].disabled = true; });
  CHECK(machine.test(teams).verdict() == "null skipped server-disabled");
  CHECK(cloud.count("^(PUT|POST|DELETE)") == 0);
}

TEST_CASE_METHOD(Gateway, "a lapsed connection of ours fails, with a link for that same connection") {
  const std::string name = GENERATE(as<std::string>(), old_install, "saved");
  cloud.install(name, teams, /*connected=*/false);
  if (name != old_install) save_entry(name, "saved-key-71c2");
  const Outcome run = machine.test(teams);
  CHECK(run.verdict() == "needs-consent failed consent-lapsed");
  CHECK(run.exit == 1);
  CHECK(run.link().ends_with(name));
  CHECK(cloud.count("^(PUT|DELETE)") == 0);
}

TEST_CASE_METHOD(Gateway, "consent is asked once, and the next run finishes the install") {
  require(write_atomically(machine.mcp_config, R"({"z": 1, "mcpServers": {"other": {"command": "c"}}, "a": 2})"));
  const Outcome first = machine.test(teams);
  CHECK(first.verdict() == "needs-consent needs-consent consent-needed");
  CHECK(first.exit == 3);
  const std::string name = text_at(machine.pending(), teams, "connName");
  CHECK(text_at(machine.pending(), teams, "location") == "westus2");

  const Outcome again = machine.test(teams);
  CHECK(cloud.count("listConsentLinks") == 2);
  CHECK(cloud.consent(again.link()) == "http://127.0.0.1:7333/auth/callback/" + name);
  CHECK(machine.test(teams).verdict() == "connected passed");
  CHECK(machine.pending().empty());
  const std::string config = cloud.config_of_ours();
  CHECK_THAT(config, Catch::Matchers::Matches("smoke-teams-[0-9a-f]{6}"));
  CHECK(text_at(machine.copilot_servers(), config, "url") == cloud.state().endpoint(config));
  CHECK(dump(require(read_json(machine.mcp_config)).value).starts_with(R"({"z":1,"mcpServers":{"other":{"command")"));
  using std::filesystem::perms;
  const perms mode = status(machine.mcp_config).permissions();
  // Wine keeps an access list as a mode, in which the owner's rights are also the group's.
  CHECK((environment("WINEPREFIX").empty() ? mode == perms{0600} : (mode & perms::others_all) == perms::none));
  CHECK(lasting_keys() == 1);

  CHECK(machine.test(teams).verdict() == "connected passed");
  CHECK(cloud.count("listApiKey") == 1);
  CHECK(cloud.resources() == Words{"connection " + name, "config " + config});
}

TEST_CASE_METHOD(Gateway, "an mcp-config.json that rewriting would harm is left alone") {
  const std::string content = GENERATE(R"({"mcpServers": {)", "// mine\n{}", "[]");
  require(write_atomically(machine.mcp_config, content));
  cloud.install(old_install, teams);
  machine.record_pending(old_install);
  CHECK(machine.test(teams).verdict() == "connected passed state-not-saved");
  CHECK(require(read_text(machine.mcp_config)) == content);
  CHECK(lasting_keys() == 0);
  CHECK(machine.pending().contains(teams));
}

TEST_CASE_METHOD(Gateway, "a keyless server is installed, probed and removed") {
  CHECK(machine.test(GENERATE(keyless, automatic, partner)).verdict() == "keyless passed removed");
  CHECK(cloud.resources().empty());
  CHECK(machine.journal_is_empty());
  CHECK_FALSE(exists(machine.mcp_config));
}

TEST_CASE_METHOD(Gateway, "--no-cleanup keeps the install for good") {
  CHECK(machine.run({"--only", keyless, "--no-cleanup"}).verdict() == "keyless passed");
  CHECK(machine.copilot_servers().size() == 1);
  CHECK(machine.run({"cleanup"}).exit == 0);
  CHECK(machine.test(keyless).verdict() == "connected passed");
  CHECK(cloud.resources().size() == 2);
}

TEST_CASE_METHOD(Gateway, "a connector that wants parameters is skipped, and leaves nothing") {
  const Outcome run = machine.test(needs_parameters);
  CHECK_THAT(run.verdict(), Catch::Matchers::Matches("null skipped.* parameters-needed"));
  CHECK(run.says("workspaceKey"));
  CHECK(cloud.resources().empty());
}

TEST_CASE_METHOD(Gateway, "nothing is created for a connector that has no MCP operation, or is past --limit") {
  CHECK(machine.test(not_mcp).verdict() == "null error connector-unusable");
  CHECK(cloud.count("^PUT") == 0);
  CHECK(list_at(machine.run({"--limit", "1"}).report, "servers").size() == 1);
  CHECK(cloud.count("^PUT") == cloud.count("^PUT.*" + keyless));
}

TEST_CASE_METHOD(Gateway, "login waits for consent, and confirms a code if one comes") {
  const bool by_code = GENERATE(false, true);
  cloud.change([&](demo::State& state) { state.consent_by_code = by_code; });
  machine.environment["BROWSER"] = "/bin/true";
  const auto login = machine.start({"login", "--only", "WorkIQTeams"});
  const Outcome waiting = login->await_output("-a365teamsmcp\n");
  const auto redirect = net::Url::parse(cloud.consent(waiting.link())).value();
  if (by_code) {
    REQUIRE_FALSE(waiting.says("Cannot listen"));  // the port is fixed, and the code is for no other program
    QuietRun browser;
    require(browser.run.network.set_up({.noproxy = "*"}));
    CHECK(require(net::HttpClient(browser.run.network).fetch({.url = redirect}, 30s)).ok());
  }
  const Outcome done = login->finish();
  CHECK(done.exit == 0);
  CHECK(cloud.count("confirmConsentCode") == (by_code ? 1 : 0));
  CHECK(machine.test(teams).verdict() == "connected passed");
  CHECK(machine.copilot_servers().size() == 1);
}

TEST_CASE("the demo tells its story, and touches nothing of the user's") {
  const TemporaryFolder home;
  require(make_folders(home.path()));
  const Environment environment{{"HOME", home.path()}, {"COPILOT_HOME", home.path()}, {"TMPDIR", home.path()}};
  Cloud proxy;
  Environment with_proxy = environment;
  with_proxy["http_proxy"] = with_proxy["ALL_PROXY"] = proxy.origin();
  const Outcome demo = Invocation({"demo"}, with_proxy).finish();
  CAPTURE(demo.out, demo.err);
  CHECK(demo.exit == 0);
  for (const auto* text : {"simulated", "PASS", "SKIPPED", "NEEDS_CONSENT", "FAIL", "Sites.Read.All"})
    CHECK(demo.says(text));
  CHECK(demo.out.find("Credentials:") < demo.out.find("PASS"));  // the plan comes first
  CHECK(at(demo.report, "totals", "passed") == 4);
  CHECK(at(demo.report, "totals", "needsConsent") == 0);

  const Outcome as_json = Invocation({"demo", "--json"}, environment).finish();
  CHECK(at(json_or_null(as_json.out), "totals") == at(demo.report, "totals"));
  CHECK(is_empty(home.path()));
}
