#include "verdict/hints.hpp"

#include "base/table.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

namespace smoke {
namespace {

TEST_CASE("each hint's example finds its own row") {
  const Json table = load_table(
#include "hints.jsonc.inc"
  );
  for (const Json& row : table) {
    const Texts codes = split(text_at(row, "codes"), ' ');
    for (const std::string& id : codes) CHECK(has(code::ids, id));
    const Json& example = at(row, "example");
    mcp::Exchange exchange{.failure = codes.front()};
    if (const Texts header = split(text_at(example, "sent"), ':'); !header.empty())
      exchange.request_headers = {{header.at(0), header.at(1)}};
    const Evidence evidence{.status = example.value("status", 0),
                            .body = text_at(example, "seen"),
                            .nothing_received = row.contains("silent"),
                            .exit_status = example.value("exit", 1)};
    const Step step{.kind = named_in<StepKind>(step_names, row.value("step", "initialize")).value(),
                    .findings = {{.code = codes.front(), .effect = Effect::failure, .evidence = evidence}}};
    ProbeResult probe{.endpoint = text_at(example, "target"), .steps = {step}, .transcript = {{{exchange}}}};
    choose_hints(probe);
    CHECK(probe.steps[0].findings[0].hint == text_at(row, "hint"));
  }
}

Finding hinted(const Finding& finding) {
  ServerResult server = failing("shop", finding);
  server.probe->transcript->stderr_tail = "telemetry: getaddrinfo ENOTFOUND";
  choose_hints(*server.probe);
  return server.probe->steps.back().findings.at(0);
}

TEST_CASE("a cause comes from what the server answered, and not from our message or its log") {
  const Finding unknown =
      hinted(code::tool_error("list_unauthorized returned an error.").with_evidence({.body = "Oops"}));
  CHECK(unknown.cause == Cause::unknown);
  CHECK(unknown.hint == code::tool_error.hint);
  CHECK(hinted(code::tool_error("").with_evidence({.body = "no such column: id"})).cause == Cause::needs_setup);
}

}  // namespace
}  // namespace smoke
