#include "fleet/orchestrator.hpp"

#include "support/fake_server.hpp"
#include "support/listed_source.hpp"
#include "support/quiet_run.hpp"
#include "support/test.hpp"

using namespace smoke;

namespace {

ServerSpec unreachable(const std::string& name) {
  ServerSpec server = config_entry(name);
  server.endpoint.reset();
  return server;
}

struct RunningOut : QuietRun {
  /// Our resources fail the next request of that method.
  Status status_if_short_at(const std::string& method) {
    server.surprises.emplace(method, fail(code::out_of_resources("No sockets.")));
    options.probe.route = [&](const mcp::Endpoint&, const mcp::Context& context) { return server.route(context); };
    ListedSource source({config_entry("fake"), unreachable("other")});
    return test_servers(run, require(source.plan()), options).at(0).status;
  }
  auto calls() const { return std::ranges::count(server.requests, "tools/call"); }

  FakeServer server;
  RunOptions options;
};

}  // namespace

TEST_CASE("an exception in one server's release costs no other its result") {
  ListedSource source({unreachable("sentinel"), unreachable("db")});
  source.on_release = [](const PlannedServer& planned) {
    return planned.server.identity.name == "db" ? throw std::runtime_error("It broke.") : Release();
  };
  QuietRun quiet;
  const auto results = test_servers(quiet.run, require(source.plan()), {});
  CHECK(results.at(0).status == Status::skipped);
  CHECK(results.at(1).has(code::internal_error));
}

TEST_CASE_METHOD(RunningOut, "a server is tried again if we ran out before any call") {
  CHECK(status_if_short_at("tools/list") == Status::passed);
  CHECK(calls() == 1);
}

TEST_CASE_METHOD(RunningOut, "running out during or after a call is our error, and the call is not repeated") {
  const std::string method = GENERATE("tools/call", "ping", "server/discover");
  options.probe.deep = method == "ping";
  options.probe.both_eras = method == "server/discover";
  CHECK(status_if_short_at(method) == Status::error);
  CHECK(calls() == 1);
}

TEST_CASE_METHOD(RunningOut, "nor is a call repeated that only the second era made") {
  options.probe.both_eras = true;
  server.usual["server/discover"] =
      json_or_null(R"({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})");
  CHECK(status_if_short_at("tools/list") == Status::error);
  CHECK(calls() == 1);
}
