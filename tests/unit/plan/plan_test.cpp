// The planner, with no socket and no file.
#include "support/listed_source.hpp"
#include "support/test.hpp"

namespace smoke {
namespace {

const ServerSpec shop = config_entry("shop", "https://shop.example/mcp");
const ServerSpec billing = config_entry("billing", "https://shop.example/billing");
const ServerSpec vendor = config_entry("vendor", "https://vendor.example/mcp");
const HeaderFlag bearer{{"Authorization", "Bearer ours"}, /*is_credential=*/true};

ServerSpec url(const std::string& address) {
  ServerSpec server = config_entry(address, address);
  server.kind = SourceKind::url;
  return server;
}

Result<Plan> plan_of(std::vector<ServerSpec> servers, PlanRequest request) {
  return ListedSource(std::move(servers)).plan(std::move(request));
}

std::string refusal_of(std::vector<ServerSpec> servers, PlanRequest request) {
  const auto plan = plan_of(std::move(servers), std::move(request));
  return plan ? "no refusal" : plan.error().message;
}

/// The names of the servers that get a header of -H.
Texts receivers(const std::vector<ServerSpec>& servers, const HeaderFlag& header, const Texts& only = {}) {
  Texts names;
  for (const PlannedServer& planned : require(plan_of(servers, {.only = only, .credentials = {{header}}})).servers) {
    if (!planned.credentials.flag_headers.empty()) names.push_back(planned.server.identity.name);
  }
  return names;
}

BaselineFile baseline_of(const std::vector<ServerSpec>& servers) {
  BaselineFile file{"b.json"};
  for (const ServerSpec& server : servers) file.servers.push_back({server.identity, true, Json::array_t()});
  return file;
}

TEST_CASE("a header goes to the URLs that were named, or else to one origin") {
  CHECK(receivers({shop, url("https://a.example/"), url("https://b.example/")}, bearer) ==
        Texts{"https://a.example/", "https://b.example/"});
  CHECK(receivers({shop, billing, config_entry("a command")}, bearer) == Texts{"shop", "billing"});
  CHECK(receivers({shop, vendor}, bearer, {"shop"}) == Texts{"shop"});
  CHECK(receivers({shop, vendor}, {{"User-Agent", "ci"}}) == Texts{"shop", "vendor"});
  CHECK(contains(refusal_of({shop, vendor}, {.credentials = {{bearer}}}), "several origins"));
  CHECK(contains(refusal_of({config_entry("a command")}, {.credentials = {{bearer}}}), "no URL"));
}

TEST_CASE("a shard, or a server that is disabled, does not narrow the origins") {
  const size_t number = GENERATE(1, 2, 3);
  CHECK(contains(refusal_of({shop, vendor}, {.shard = {number, 3}, .credentials = {{bearer}}}), "several origins"));
  ServerSpec disabled = shop;
  disabled.endpoint.reset();
  CHECK(contains(refusal_of({disabled, vendor}, {.credentials = {{bearer}}}), "several origins"));
}

TEST_CASE("a flag never replaces an entry's own credentials") {
  const ServerSpec keyed = config_entry("keyed", "https://shop.example/keyed", {{"authorization", "Bearer its own"}});
  CHECK(receivers({keyed, shop}, bearer) == Texts{"shop"});
  CHECK(contains(refusal_of({keyed}, {.credentials = {{bearer}}}), "would replace"));
  CHECK(contains(refusal_of({keyed}, {.credentials = {.oauth = {.client_id = "ci"}}}), "would replace"));

  ServerSpec with_client = shop;
  with_client.credentials.oauth = {.client_id = "its own"};
  CHECK(contains(refusal_of({with_client}, {.credentials = {.oauth = {.client_id = "ci"}}}), "would replace"));
  const Plan completed = require(plan_of({with_client}, {.credentials = {.oauth = {.client_secret = "s"}}}));
  CHECK(completed.servers.at(0).credentials.oauth == auth::OAuthSettings{.client_id = "its own", .client_secret = "s"});
}

TEST_CASE("only a header that is a credential turns OAuth off") {
  const auto oauth_with = [](const HeaderFlag& header) {
    return require(plan_of({shop}, {.credentials = {{header}}})).servers.at(0).credentials.oauth;
  };
  CHECK_FALSE(oauth_with(bearer));
  CHECK(oauth_with({{"X-Project-Key", "9f8e7d6c5b4a39281706"}}));
}

TEST_CASE("a client secret goes to two origins only with its issuer named") {
  const std::vector both{url("https://a.example/"), url("https://b.example/")};
  CHECK(contains(refusal_of(both, {.credentials = {.oauth = {.client_secret = "s"}}}), "several origins"));
  CHECK(plan_of(both, {.credentials = {.oauth = {.client_secret = "s", .issuer = "https://id.example"}}}));
}

TEST_CASE("a key that matches no server is an error while a selected server has no entry") {
  const RulesFile rules = rules_file(R"({"shop": {}, "biling": {"skip": "billed"}})");
  CHECK(refusal_of({shop, billing}, {.rules_files = {rules}}) ==
        R"(The entry "biling" in safe.json matches no server. The nearest is "billing".)");
  CHECK(includes(require(plan_of({shop, billing}, {.only = {"shop"}, .rules_files = {rules}})).findings,
                 code::entry_unused));
  // Keys are matched before --only.
  CHECK(require(plan_of({shop, billing}, {.only = {"billing"}, .rules_files = {rules_file(R"({"shop": {}})")}}))
            .findings.empty());
}

TEST_CASE("the entries of one server are merged, by its name and by its URL, across files") {
  const Plan plan =
      require(plan_of({shop}, {.rules_files = {rules_file(R"({"shop": {"never": ["a"]}, "shop": {"never": ["b"]}})"),
                                               rules_file(R"({"https://shop.example/mcp": {"tool": "c"}})")}}));
  CHECK(plan.servers.at(0).calls.user.never == Texts{"a", "b"});
  CHECK(plan.servers.at(0).expectations.at(0).kind == Expectation::Kind::pinned_call);
  CHECK(contains(refusal_of({shop}, {.rules_files = {rules_file(R"({"shop": {"tool": "a"}, "SHOP": {"tool": "b"}})")}}),
                 "disagree on \"tool\""));
}

TEST_CASE("only the one URL or command of a run is matched by the name that it gives itself") {
  const PlanRequest request{.rules_files = {rules_file(R"({"acme": {"tool": "reset"}})")}};
  const RulesByOwnName rules = require(plan_of({url("https://a.example/")}, request)).servers.at(0).rules_by_own_name;
  CHECK(require(rules("ACME")).tool == "reset");
  CHECK(rules("other").error().is(code::entry_unmatched));
  CHECK_FALSE(plan_of({shop}, request));
  CHECK_FALSE(plan_of({url("https://a.example/"), url("https://b.example/")}, request));
}

TEST_CASE("a stray entry of a server's own name can forbid a call, and cannot add one") {
  const Plan plan = require(
      plan_of({shop}, {.rules_files = {rules_file(R"({"shop": {}, "acme": {"tool": "reset", "never": ["a"]}})")}}));
  const safe_tools::ServerRules rules = require(plan.servers.at(0).rules_by_own_name("acme"));
  CHECK(rules.never == Texts{"a"});
  CHECK_FALSE(rules.has_calls());
}

TEST_CASE("calls are not run on two servers of one name") {
  const std::vector namesakes{shop, config_entry("shop", "https://prod.example/mcp")};
  CHECK(contains(refusal_of(namesakes, {.rules_files = {rules_file(R"({"shop": {"tool": "reset"}})")}}),
                 "several servers"));
  CHECK(plan_of(namesakes, {.rules_files = {rules_file(R"({"shop": {"never": ["reset"]}})")}}));
}

TEST_CASE("variables are filled in before anything runs, and kept values are left for later") {
  PlanRequest request{.rules_files = {rules_file(R"({"shop": {"checks": [{"tool": "a", "keep": {"id": "/id"}},
                                                    {"tool": "b", "arguments": {"path": "${DIR}/${id}"}}]}})")}};
  request.expand = [](const std::string& /*key*/, const std::string& text) {
    return replace_all(text, "${DIR}", "docs");
  };
  CHECK(dump(require(plan_of({shop}, request)).servers.at(0).calls.user.checks.at(1).arguments.value()) ==
        R"({"path":"docs/${id}"})");
  request.expand = [](const std::string& /*key*/, const std::string& /*text*/) {
    return fail(code::variable_unset("DIR is not set."));
  };
  CHECK(refusal_of({shop}, request) == R"(The entry "shop" in safe.json: DIR is not set.)");
  request.calls.enabled = false;
  CHECK(require(plan_of({shop}, request)).servers.at(0).expectations.empty());
}

TEST_CASE("a baseline must match some server, unless there is one of each") {
  CHECK(contains(refusal_of({shop, billing}, {.baseline = baseline_of({vendor})}), "matches none"));
  CHECK(contains(refusal_of({shop}, {.baseline = baseline_of({vendor, billing})}), "matches none"));
  CHECK(require(plan_of({shop}, {.baseline = baseline_of({vendor})})).servers.at(0).expectations.at(0).kind ==
        Expectation::Kind::baseline);

  BaselineFile updated = baseline_of({vendor});
  updated.is_updated = true;
  CHECK_FALSE(require(plan_of({shop}, {.baseline = updated})).servers.at(0).baseline);
}

TEST_CASE("each of ten thousand servers gets its own entry and baseline") {
  std::vector<ServerSpec> servers;
  RulesFile rules{"safe.json"};
  for (int number = 0; number < 10'000; ++number) {
    servers.push_back(config_entry(std::to_string(number)));
    rules.entries.push_back({std::to_string(number), {.tool = std::to_string(number)}});
  }
  const Plan plan = require(plan_of(servers, {.rules_files = {rules}, .baseline = baseline_of(servers)}));
  CHECK(std::ranges::all_of(plan.servers, [](const PlannedServer& planned) {
    return planned.calls.user.tool == planned.server.identity.name &&
           planned.baseline->identity.name == planned.server.identity.name;
  }));
}

}  // namespace
}  // namespace smoke
