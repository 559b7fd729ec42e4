#include "mcp/client.hpp"

#include "mcp/last_words.hpp"
#include "support/fake_server.hpp"
#include "support/quiet_run.hpp"
#include "support/test.hpp"

namespace smoke::mcp {
namespace {

/// A client that is connected to a server in memory.
struct Talking : QuietRun {
  void refuse(const std::string& method, Evidence refusal) {
    server.surprises.emplace(method, fail(code::http_error("Refused.").with_evidence(std::move(refusal))));
  }
  auto times(const std::string& method) const { return std::ranges::count(server.requests, method); }
  Json sent(size_t position) const { return json_or_null(server.received.at(position)); }

  FakeServer server;
  Workspace workspace{run, "fake"};
  Client client{server.route(workspace.context), {}, workspace.context};
};

TEST_CASE_METHOD(Talking, "a call is sent again only if a status or a code shows that it did not run") {
  enum Id { no_id, our_id };
  enum Asker { chooser, user };
  const auto [status, body, id, asker, expected] = GENERATE(table<int, std::string, Id, Asker, int>({
      {404, "", no_id, chooser, 2},
      {400, R"({"code": -32000, "message": "Ungültige Sitzung"})", no_id, chooser, 2},
      {404, R"({"code": -32001, "message": "?"})", our_id, chooser, 2},
      {400, R"({"code": -32603, "message": "relation sessions does not exist"})", our_id, chooser, 1},
      {404, R"({"code": -32000, "message": "mail sent, but the session was lost"})", our_id, chooser, 1},
      {400, "mail sent, but the session was lost", no_id, chooser, 1},
      {404, "", no_id, user, 1},
      {502, "", no_id, chooser, 1},
      {503, "", no_id, chooser, 1},
  }));
  refuse("tools/call", {status, {}, body, json_or_null(body), /*in_session=*/true, id == our_id});
  require(client.connect());

  CAPTURE(status, body, asker);
  CHECK(client.request({.method = "tools/call", .may_write = asker == user}).has_value() == (expected == 2));
  CHECK(times("tools/call") == expected);
}

TEST_CASE_METHOD(Talking, "a refusal that may be the tool's own is the session's if a list is refused too") {
  for (const auto* method : {"tools/call", "tools/list"})
    refuse(method, {.status = 400, .body = "No", .in_session = true});
  require(client.connect());
  CHECK(client.request({"tools/call"}));
  CHECK(server.requests == Texts{"initialize", "tools/call", "tools/list", "initialize", "tools/call"});
}

TEST_CASE_METHOD(Talking, "a blip gets one more try, and a warning only if that works") {
  const std::string method = GENERATE("initialize", "tools/list");
  const int blips = GENERATE(1, 2);
  for (int count = 0; count < blips; ++count) refuse(method, {.status = 502});
  const auto listed = client.connect().and_then([&] { return client.list("tools/list", "tools"); });
  CHECK(times(method) == 2);
  CHECK(listed.has_value() == (blips == 1));
  CHECK(includes(workspace.notes.take(), code::retried) == (blips == 1));
}

TEST_CASE_METHOD(Talking, "the first id is 0, and a call asks for progress") {
  require(client.connect());
  require(client.request({"tools/call"}));
  CHECK(at(sent(0), "id") == 0);
  CHECK(at(sent(0), "params", "capabilities") == Json::object());
  CHECK(at(sent(2), "params", "_meta") == Json{{"progressToken", 1}});
}

TEST_CASE("the telling lines of a crash are its error and its place") {
  std::string errors =
      "starting\nerror: relation \"orders\" does not exist\n    at parse (/srv/node_modules/pg/a.js:1:2)\n"
      "    at listOrders (/srv/shop.js:40:9)\n    at main (/srv/shop.js:90:1) {\n  code: '42P01',\n";
  for (const auto* field : {"detail", "hint", "schema", "table", "column", "dataType", "constraint", "where"})
    errors += fmt::format("  {}: undefined,\n", field);
  CHECK(telling_lines(errors + "}\n\nNode.js v22.1.0\n") ==
        Texts{"starting", "error: relation \"orders\" does not exist", "at listOrders (/srv/shop.js:40:9)",
              "code: '42P01',"});
}

}  // namespace
}  // namespace smoke::mcp
