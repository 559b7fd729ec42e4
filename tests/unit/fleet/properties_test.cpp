// What must hold for every run, from the plan to the report. The servers are in memory.
#include "fleet/orchestrator.hpp"
#include "support/fake_server.hpp"
#include "support/listed_source.hpp"
#include "support/quiet_run.hpp"
#include "support/test.hpp"

namespace smoke {
namespace {

using Fault = std::function<void(FakeServer&)>;

Fault refusing(const char* method, const Finding& finding) {
  return [=](FakeServer& server) { server.surprises.emplace(method, fail(finding)); };
}

Fault answering(const char* method, const char* pointer, const char* value) {
  return [=](FakeServer& server) { server.usual[method][Json::json_pointer(pointer)] = json_or_null(value); };
}

const std::vector<Fault> faults{
    refusing("initialize", code::connection_refused("Refused.")),
    refusing("tools/list", code::timeout("Slow.")),
    refusing("tools/call", code::timeout("Slow.")),
    refusing("tools/call", code::rpc_error("It broke.")),
    answering("initialize", "/serverInfo/version", "null"),
    answering("tools/list", "/tools/0/description", "null"),
    answering("tools/list", "/tools/0/title", "7"),
    answering("tools/call", "/isError", "true"),
    answering("tools/call", "/content/0/text", R"("Error: connect ECONNREFUSED 10.0.0.7:5432")"),
    answering("tools/call", "/content/0/type", R"("txt")"),
};

const Texts entries{
    "{}",
    R"({"tool": "list_items", "expect": {"text": ["three"]}})",
    R"({"expect": {"tools": ["list_items"]}})",
    R"({"expect": {"tools": ["list_orders"], "text": ["three"]}})",
    R"({"never": ["list_*"], "expect": {"text": ["three"]}})",
    R"({"checks": [{"tool": "list_items", "keep": {"id": "/id"}}, {"tool": "list_items", "arguments": {"id": "${id}"}}]})",
    R"({"checks": [{"tool": "list_items"}, {"tool": "list_items", "expect": {"text": ["three"]}}]})",
};

/// One server of a made-up fleet.
struct Member {
  std::string name;
  std::string entry;
  std::set<size_t> faults;
};

Member any_member(std::string name) {
  const auto some_faults = rc::gen::resize(
      3, rc::gen::container<std::set<size_t>>(rc::gen::resize(100, rc::gen::inRange<size_t>(0, faults.size()))));
  return {std::move(name), *rc::gen::elementOf(entries), *some_faults};
}

/// A whole run over such a fleet, in which every server calls itself "s0".
struct FleetRun : QuietRun {
  explicit FleetRun(const std::vector<Member>& members, const std::string& key = "key-1") {
    Texts rules;
    for (const Member& member : members) {
      source.listed.push_back(config_entry(member.name, "https://shop.example/" + member.name));
      rules.push_back(fmt::format(R"("{}": {})", member.name, member.entry));
      FakeServer& server = servers[member.name];
      server.usual["initialize"]["serverInfo"]["name"] = "s0";
      for (const size_t fault : member.faults) faults.at(fault)(server);
    }
    run.secrets.add(key);
    plan = require(source.plan({.credentials = {.headers = {{{"X-API-Key", key}, /*is_credential=*/true}}},
                                .rules_files = {rules_file("{" + join(rules, ",") + "}")}}));
    RunOptions options{.jobs = 1};
    options.probe.route = [&](const mcp::Endpoint& endpoint, const mcp::Context& context) {
      return servers.at(http_of(endpoint)->url.path.substr(1)).route(context);
    };
    results = test_servers(run, plan, options);
  }

  ListedSource source{{}};
  std::map<std::string, FakeServer> servers;
  Plan plan;
  std::vector<ServerResult> results;
};

Texts codes_of(const ServerResult& server) {
  Texts codes;
  for (const auto& [finding, step] : server.all_findings()) codes.push_back(finding->code);
  return codes;
}

TEST_CASE("properties of a run") {
  check_property("adding a fault to a server never improves its verdict", [] {
    Member member = any_member("s0");
    const Status before = FleetRun({member}).results.at(0).status;
    member.faults.insert(*rc::gen::resize(100, rc::gen::inRange<size_t>(0, faults.size())));
    const Status after = FleetRun({member}).results.at(0).status;
    RC_ASSERT(after >= before);
    RC_ASSERT(after != Status::passed);
  });

  check_property("changing a secret's value changes nothing but masks", [] {
    const Member member = any_member("s0");
    // The first few are words that the verdict depends on.
    const auto key =
        *rc::gen::oneOf(rc::gen::element<std::string>("three", "list_items", "Error", "ECONNREFUSED", "s0", "SHOP"),
                        rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('!', '~'))));
    const FleetRun usual({member});
    const FleetRun other({member}, key);
    RC_ASSERT(other.results.at(0).status == usual.results.at(0).status);
    RC_ASSERT(other.results.at(0).classification == usual.results.at(0).classification);
    RC_ASSERT(codes_of(other.results.at(0)) == codes_of(usual.results.at(0)));
    RC_ASSERT(other.servers.at("s0").received == usual.servers.at("s0").received);
  });

  check_property("adding or reordering other servers never changes what is sent to this one", [] {
    const Member member = any_member("ours");
    std::vector<Member> fleet;
    for (int count = *rc::gen::inRange(1, 4); count-- > 0;) fleet.push_back(any_member(fmt::format("s{}", count)));
    fleet.insert(fleet.begin() + *rc::gen::inRange<ptrdiff_t>(0, std::ssize(fleet) + 1), member);
    RC_ASSERT(FleetRun(fleet).servers.at("ours").received == FleetRun({member}).servers.at("ours").received);
  });

  check_property("every expectation in the plan appears in the report, and only those that held can pass", [] {
    const FleetRun fleet({any_member("s0"), any_member("s1")});
    for (size_t index = 0; index < 2; ++index) {
      const ServerResult& result = fleet.results.at(index);
      RC_ASSERT(std::ranges::equal(result.expectations, fleet.plan.servers.at(index).expectations, {},
                                   &Expectation::subject, &Expectation::subject));
      for (const Expectation& expected : result.expectations)
        RC_ASSERT(expected.outcome == Expectation::Outcome::held || result.status == Status::failed);
    }
  });
}

}  // namespace
}  // namespace smoke
