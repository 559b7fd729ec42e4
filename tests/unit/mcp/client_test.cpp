#include "mcp/client.hpp"

#include "support/fake_server.hpp"
#include "support/quiet_run.hpp"
#include "support/test.hpp"

namespace smoke::mcp {
namespace {

TEST_CASE("a request is sent again only if it cannot have run") {
  enum Asker { chooser, user };
  const auto [status, body, asker, times] = GENERATE(table<int, std::string, Asker, int>({
      {404, "", chooser, 2},
      {400, R"({"code": -32000, "message": "No valid session ID provided"})", chooser, 2},
      {400, R"({"code": -32000, "message": "mail sent, but the receipt was lost"})", chooser, 1},
      {404, R"({"code": -32000, "message": "mail sent, but the receipt was lost"})", chooser, 1},
      {400, "mail sent, but the receipt was lost", chooser, 1},
      {404, "", user, 1},
      {400, R"({"code": -32000, "message": "mail sent, but the session store is full"})", user, 1},
      {503, "", chooser, 1},
  }));
  FakeServer server;
  const Evidence refusal{status, {{"Retry-After", "0"}}, body, json_or_null(body), /*in_session=*/true};
  server.surprises.emplace("tools/call", fail(code::http_error("Refused.").with_evidence(refusal)));
  QuietRun quiet;
  Workspace workspace(quiet.run, "fake");
  Client client(server.route(workspace.context), {}, workspace.context);
  require(client.connect());

  CAPTURE(status, body, asker);
  CHECK(client.request({.method = "tools/call", .may_write = asker == user}).has_value() == (times == 2));
  CHECK(std::ranges::count(server.requests, "tools/call") == times);
}

}  // namespace
}  // namespace smoke::mcp
