#include "safe_tools/rules_file.hpp"

#include "tools.hpp"

namespace smoke::safe_tools {
namespace {

auto parse(std::string_view text) { return parse_rules_file(parse_relaxed_json(text).value()); }
const ServerRules* curated(const Texts& names) { return curated_rules(names); }

}  // namespace

TEST_CASE("an entry is read whole, and a key that is written twice gives two") {
  const auto entries = require(parse(R"({"$schema": "x", "servers": {
    "dock": {"skip": "too dear"},
    "dock": {"tool": "tides", "arguments": {"n": 1}, "preview": false, "note": "x",
             "expect": {"tools": ["a"], "text": ["b"]}}}})"));
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].rules.skip == "too dear");
  const ServerRules& dock = entries[1].rules;
  CHECK(dock.tool == "tides");
  CHECK(dump(dock.arguments.value()) == R"({"n":1})");
  CHECK(dock.preview == false);
  CHECK(dock.expect_tools == Texts{"a"});
  CHECK(dock.expect_text == Texts{"b"});
}

TEST_CASE("two entries are merged if they agree") {
  const ServerRules both = require(merged({.tool = "tides", .never = {"a"}}, {.tool = "tides", .never = {"a", "b"}}));
  CHECK(both.tool == "tides");
  CHECK(both.never == Texts{"a", "b"});
  CHECK_FALSE(merged({.tool = "tides"}, {.tool = "winds"}));
  CHECK_FALSE(merged({.tool = "tides"}, {.never = {"tid*"}}));
  CHECK_FALSE(merged({.tool = "tides"}, {.skip = "too dear"}));
  CHECK_FALSE(merged({.preview = true}, {.preview = false}));
}

TEST_CASE("a malformed file is refused, naming the entry and the field") {
  const auto [document, start] = GENERATE(table<std::string, std::string>({
      {R"([])", R"("servers" must be an object)"},
      {R"({"version": 2, "future": 1})", R"("version" is 2)"},
      {R"({"version": "1", "servers": {}})", R"("version" must be)"},
      {R"({"servers": {}, "server": {}})", R"(unknown field "server")"},
      {R"({"servers": {"a": "tides"}})", R"(entry "a": it must be an object)"},
      {R"({"servers": {"a": {"tol": "x"}}})", R"(entry "a": unknown field "tol")"},
      {R"({"servers": {"a": {"skip": true}}})", R"(entry "a": "skip" must be a string)"},
      {R"({"servers": {"a": {"expect": {"text": [1]}}}})", R"(entry "a": "expect.text" must be an array)"},
      {R"({"servers": {"a": {"arguments": {}}}})", R"(entry "a": "arguments" needs)"},
      {R"({"servers": {"a": {"tool": "x", "skip": "y"}}})", R"(entry "a": "skip" and "tool")"},
      {R"({"servers": {"a": {"never": ["x"], "never": ["y"]}}})", R"("servers.a.never" is written twice)"},
  }));
  const auto map = parse(document);
  REQUIRE_FALSE(map);
  CHECK(map.error().message.substr(0, start.size()) == start);
}

TEST_CASE("the built-in map pins, skips and hides personal data") {
  CHECK(curated({"other", "MicrosoftLearnDocsMcpServer"})->preview == true);
  CHECK(curated({"a365teamsmcp"})->preview == false);
  CHECK(curated({"a365copilotchatmcp"})->skip);
  CHECK_FALSE(curated({"a365teams"}));

  const std::vector tools{tool("list_boats"), tool("GetUserDateAndTimeZoneSettings")};
  CHECK(choose(tools, {.built_in = curated({"a365outlookcalendarmcp"})}).calls.at(0).tool == tools[1].name);
}

}  // namespace smoke::safe_tools
