#include "probe/probe.hpp"

#include "support/fake_server.hpp"
#include "support/quiet_run.hpp"
#include "support/test.hpp"

namespace smoke {
namespace {

struct Probing : QuietRun {
  Observations observe() {
    options.route = [&](const mcp::Endpoint&, const mcp::Context& context) { return server.route(context); };
    return probe(run, target, options);
  }

  FakeServer server;
  ProbeOptions options;
  Target target{.endpoint = Command{{"fake"}}};
};

/// "initialize passed, toolsList failed tools-empty, ..."
std::string steps_of(const Observations& seen) {
  Texts steps;
  for (const Step& step : seen.probe->steps) {
    steps.push_back(step.name() + (step.error() != nullptr           ? " failed"
                                   : step.status() == Status::passed ? ""
                                                                     : " skipped"));
    for (const Finding& finding : step.findings) steps.back() += " " + finding.code;
  }
  return join(steps, ", ");
}

TEST_CASE_METHOD(Probing, "a healthy server gets three requests, and leaves no transcript") {
  const Observations seen = observe();
  CHECK(server.requests == Texts{"initialize", "tools/list", "tools/call"});
  CHECK(steps_of(seen) == "initialize, toolsList, toolsCall");
  CHECK(seen.probe->call().value().tool == "list_items");
  CHECK_FALSE(seen.probe->transcript);
}

TEST_CASE_METHOD(Probing, "each step owns what was found during it") {
  server.usual["initialize"]["protocolVersion"] = "2024-11-05";
  server.surprises.emplace("tools/list", fail(code::timeout("Slow.")));
  const Observations seen = observe();
  CHECK(steps_of(seen) == "initialize revision-old, toolsList failed timeout, toolsCall skipped");
  CHECK(seen.probe->step(StepKind::tools_list).ending == Step::Ending::unanswered);
  CHECK(seen.probe->transcript.value().exchanges.at(2).failure == "timeout");
}

TEST_CASE_METHOD(Probing, "the fifteenth broken call fails as the first does") {
  options.every_tool = true;
  Json& tools = server.usual["tools/list"]["tools"] = Json::array();
  for (char letter = 'a'; letter <= 'o'; ++letter) {
    tools.push_back({{"name", fmt::format("list_items_{}", letter)},
                     {"inputSchema", {{"type", "object"}}},
                     {"annotations", {{"readOnlyHint", true}}}});
  }
  server.usual["tools/call"] = {{"content", "text"}};
  const Observations seen = observe();
  CHECK(std::ranges::count(seen.probe->calls(), Status::failed, &Step::status) == 15);
}

TEST_CASE_METHOD(Probing, "an error passes a check that expects one only if it is about the call") {
  const auto [error, holds] = GENERATE(table<std::string, bool>({{"No such order", true},
                                                                 {"could not connect to the database", false},
                                                                 {"KeyError: 'orderId'", false},
                                                                 {"401 Unauthorized", false}}));
  target.calls.user.checks = {{.tool = "list_items", .expects_error = true}};
  server.usual["tools/call"] = {{"content", {{{"type", "text"}, {"text", error}}}}, {"isError", true}};
  CAPTURE(error);
  CHECK(observe().has_error() != holds);
}

TEST_CASE_METHOD(Probing, "a result that is withheld is in no part of what was seen") {
  options.preview = mcp::Preview::none;
  server.usual["tools/list"]["tools"].push_back(server.usual["tools/list"]["tools"][0]);  // a warning, for a transcript
  const Observations seen = observe();
  CHECK(seen.probe->step(StepKind::tools_call).result.value().ends_with("bytes withheld]"));
  CHECK_FALSE(contains(seen.probe->transcript.value().exchanges.back().frames.at(0), "three items"));
}

}  // namespace
}  // namespace smoke
