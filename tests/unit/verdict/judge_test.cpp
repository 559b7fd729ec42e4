#include "verdict/judge.hpp"

#include "support/samples.hpp"
#include "support/test.hpp"

namespace smoke {
namespace {

ServerResult noting(const Finding& finding) {
  ServerResult server = passing("shop");
  server.findings = {finding};
  return server;
}

Exit exit_of(const ServerResult& server, const VerdictPolicy& policy) {
  return exit_for(RunResult{.servers = {judge(server, policy)}});
}

TEST_CASE("the worst finding decides, and only a call that was answered passes") {
  CHECK(judge(noting(code::retried("")), {}).status == Status::passed);
  CHECK(judge(noting(code::login_needed("")), {}).status == Status::needs_consent);
  CHECK(judge(noting(code::baseline_broken("")), {}).status == Status::failed);
  ServerResult both = failing("shop", code::tool_error(""));
  both.findings = {code::cleanup_failed("")};
  CHECK(judge(both, {}).status == Status::error);
  ServerResult uncalled = passing("shop");
  uncalled.probe->steps.back().ending = Step::Ending::skipped;
  CHECK(judge(uncalled, {}).status == Status::skipped);
}

TEST_CASE("an ignored finding is a note that says so, unless its step got no usable reply") {
  ServerResult server = failing("shop", code::tool_error("It broke."));
  const ServerResult ignored = judge(server, {.ignored = {"tool-error"}});
  CHECK(ignored.status == Status::passed);
  CHECK(ignored.all_findings().at(0).finding->message ==
        "It broke. Ignored, because of --ignore or its --safe-tools entry.");
  CHECK_FALSE(ignored.probe->transcript);

  server.probe->steps.back().ending = Step::Ending::unanswered;
  CHECK(judge(server, {.ignored = {"tool-error"}}).status == Status::failed);
}

TEST_CASE("a failure only warns if every client that the server is meant for copes") {
  using enum ClientKind;
  Finding fault = code::rpc_malformed("");
  fault.impact = {.copes = {codex, copilot_cli}, .stops_most = true};
  const auto status_for = [&](Clients own) { return judge(noting(fault), {.own_clients = std::move(own)}).status; };
  CHECK(status_for({codex}) == Status::passed);
  CHECK(status_for({copilot_cli, claude_code}) == Status::failed);
  CHECK(status_for({}) == Status::failed);
}

TEST_CASE("--fail-on fails the run, says why, and leaves the status") {
  const ServerResult warned = noting(code::retried(""));
  const ServerResult judged = judge(warned, {.fail_on = {"warning"}});
  CHECK(judged.status == Status::passed);
  CHECK(judged.findings.back().message == "It fails the run, because of --fail-on warning: retried.");
  CHECK(exit_of(warned, {.fail_on = {"retried"}}) == Exit::failed);
  CHECK(exit_of(noting(code::revision_old("")), {.fail_on = {"revision-old"}}) == Exit::failed);
  CHECK(exit_of(warned, {.fail_on = {"skipped", "redirected"}}) == Exit::passed);
  CHECK(exit_of(warned, {.ignored = {"retried"}, .fail_on = {"warning", "retried"}}) == Exit::passed);
  CHECK(exit_of(noting(code::login_needed("")), {}) == Exit::needs_consent);
  CHECK(exit_of(noting(code::login_needed("")), {.fail_on = {"needs-consent"}}) == Exit::failed);
  CHECK(exit_of(noting(code::arm_foreign_link("")), {.ignored = {"arm-foreign-link"}}) == Exit::unusable);
}

}  // namespace
}  // namespace smoke
