#include "fleet/fleet.hpp"

#include "base/codes.hpp"
#include "fleet/orchestrator.hpp"
#include "support/fake_server.hpp"
#include "support/quiet_run.hpp"
#include "support/test.hpp"

using namespace smoke;

namespace {

struct Listed : Source {
  Result<std::vector<ServerSpec>> servers() override {
    std::vector<ServerSpec> all;
    for (const auto& [name, shown] : Fields{{"sentinel", "Microsoft Sentinel"},
                                            {"sentinelmcp", "Microsoft Sentinel MCP"},
                                            {"db", "db"},
                                            {"db-mcp", "db-mcp"},
                                            {"My Docs", "My Docs"},
                                            {"my_docs", "my_docs"}}) {
      all.push_back({.id = id_for(name), .name = name, .display_name = shown});
    }
    return all;
  }
  Lease prepare(const ServerSpec& server) override {
    return {.release = [&](Use) { return server.name == "db" ? throw std::runtime_error("It broke.") : Release{}; }};
  }
};

/// A server in memory, and one that is never probed.
struct Pair : Source {
  Result<std::vector<ServerSpec>> servers() override {
    return std::vector<ServerSpec>{{.id = id_for("fake"), .name = "fake"}, {.id = id_for("")}};
  }
  Lease prepare(const ServerSpec& server) override {
    return server.name.empty() ? Lease{} : Lease{.target = Target{Command{{"fake"}}}};
  }
};

struct RunningOut : QuietRun {
  /// Our resources fail the next request of that method.
  Status status_if_short_at(const std::string& method) {
    server.surprises.emplace(method, fail(code::out_of_resources("No sockets.")));
    plan.probe.route = [&](const mcp::Endpoint&, const mcp::Context& context) { return server.route(context); };
    const Fleet fleet{{std::make_shared<Pair>()}};
    return test_servers(run, require(fleet.select({}, {})), plan).at(0).status;
  }
  auto calls() const { return std::ranges::count(server.requests, "tools/call"); }

  FakeServer server;
  Plan plan;
};

Texts selected(const Texts& names) {
  Texts found;
  for (const auto& server : require(Fleet{{std::make_shared<Listed>()}}.select(names, {})))
    found.push_back(server.name);
  return found;
}

}  // namespace

TEST_CASE("--only selects the best fits") {
  CHECK(selected({"Microsoft Sentinel MCP"}) == Texts{"sentinelmcp"});
  CHECK(selected({"MicrosoftSentinel"}) == Texts{"sentinelmcp"});
  CHECK(selected({"sentinel"}) == Texts{"sentinel"});
  CHECK(selected({"DB"}) == Texts{"db"});
  CHECK(selected({"mydocs"}) == Texts{"My Docs", "my_docs"});
  CHECK_THROWS_WITH(selected({"docs"}), "--only: no server is named \"docs\".");
}

TEST_CASE("an exception in one server's release costs no other its result") {
  const Fleet fleet{{std::make_shared<Listed>()}};
  QuietRun quiet;
  const auto results = test_servers(quiet.run, require(fleet.select({"db", "sentinel"}, {})), {});
  CHECK(results.at(0).status == Status::skipped);
  CHECK(results.at(1).has(code::internal_error));
}

TEST_CASE_METHOD(RunningOut, "a server is tried again if we ran out before any call") {
  CHECK(status_if_short_at("tools/list") == Status::passed);
  CHECK(calls() == 1);
}

TEST_CASE_METHOD(RunningOut, "running out during or after a call is our error, and the call is not repeated") {
  const std::string method = GENERATE("tools/call", "ping", "server/discover");
  plan.probe.deep = method == "ping";
  plan.probe.both_eras = method == "server/discover";
  CHECK(status_if_short_at(method) == Status::error);
  CHECK(calls() == 1);
}

TEST_CASE_METHOD(RunningOut, "nor is a call repeated that only the second era made") {
  plan.probe.both_eras = true;
  server.usual["server/discover"] =
      json_or_null(R"({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})");
  CHECK(status_if_short_at("tools/list") == Status::error);
  CHECK(calls() == 1);
}
