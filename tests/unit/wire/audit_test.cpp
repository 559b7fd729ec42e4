#include "wire/audit.hpp"

#include "base/codes.hpp"
#include "support/test.hpp"

namespace smoke::wire {
namespace {

Json json(std::string_view text) { return parse_json(text).value(); }

MessageContext in_session(std::string method) { return {std::move(method), "2025-11-25"}; }
MessageContext stateless(std::string method) { return {std::move(method), "2026-07-28", true}; }

Findings audit_result(const MessageContext& context, const Json& result) {
  Audit audit(context);
  audit.check_result(result, context.method == "tools/call" ? "list_items" : "");
  return audit.findings();
}

Json tool_with(std::string_view members) {
  Json tool = json(R"({"name":"find_orders","inputSchema":{"type":"object"}})");
  tool.update(json(members));
  return tool;
}

Findings audit_tool(std::string_view members) {
  return audit_result(in_session("tools/list"), {{"tools", Json::array({tool_with(members)})}});
}

Findings audit_output(const MessageContext& context, std::string_view output_schema, std::string_view content) {
  Audit audit(context);
  audit.check_output("list_items", json(output_schema), {{"structuredContent", json(content)}});
  return audit.findings();
}

Finding only(const Findings& findings) {
  REQUIRE(findings.size() == 1);
  return findings.front();
}

TEST_CASE("a finding names the tool, the pointer, what was there, what is due and whom it breaks") {
  const Finding finding = only(audit_tool(R"({"inputSchema":{"type":"object","properties":[]}})"));
  CHECK(finding.is(code::wire_invalid));
  CHECK(finding.message.starts_with(
      "find_orders: /inputSchema/properties is [], and must be an object. Gemini CLI, opencode and other TypeScript "
      "clients can load none of this server's tools."));
  CHECK(contains(finding.hint, "PHP"));
  CHECK(finding.impact.value().copes == Clients{ClientKind::copilot_cli, ClientKind::codex});
}

TEST_CASE("a breach weighs as much as the clients mind it") {
  const auto [members, effect, whom] = GENERATE(table<std::string, Effect, std::string>({
      {R"({"description":null})", Effect::failure, "other TypeScript clients can load none"},
      {R"({"description":7})", Effect::failure, "and Python clients can load none"},
      {R"({"inputSchema":{"type":"object","properties":{"a":true}}})", Effect::warning, "TypeScript 1.x clients"},
      {R"({"inputSchema":{"type":"object","minLength":-1}})", Effect::warning, "Claude Code and VS Code cannot use"},
      {R"({"outputSchema":{"type":"object","$ref":"#/a"}})", Effect::warning, "2.x clients cannot use the tool"},
      {R"({"outputSchema":{"type":"object","$defs":{"a":{"$ref":"#/b"}}}})", Effect::note, "clients cope"},
  }));
  const Finding finding = only(audit_tool(members));
  CAPTURE(finding.message);
  CHECK(finding.effect == effect);
  CHECK(contains(finding.message, whom));
}

TEST_CASE("each revision has its own shapes") {
  const Json sound = json(R"({"content":[{"type":"audio","data":"AAAA","mimeType":"audio/wav"}]})");
  CHECK(audit_result(in_session("tools/call"), sound).empty());
  CHECK(only(audit_result({"tools/call", "2024-11-05"}, sound)).is(code::wire_tolerated));
  CHECK(contains(only(audit_result(stateless("tools/call"), sound)).message, "/resultType is missing"));
}

TEST_CASE("a thousand like breaches make one short finding") {
  Json tools = Json::array();
  for (int i = 0; i < 1000; ++i) tools.push_back(tool_with(fmt::format(R"({{"name":"t{}","title":null}})", i)));
  const Finding finding = only(audit_result(in_session("tools/list"), {{"tools", tools}}));
  CHECK(contains(finding.message, "t0: /title is null, and must be a string. Likewise in 999 more places: t1, t2"));
  CHECK(finding.message.size() < 300);
}

TEST_CASE("a result is read as each client reads its outputSchema") {
  const auto* dated = R"({"properties":{"at":{"format":"date-time"}}})";
  const auto* naive = R"({"at":"2026-03-07T09:30:00"})";
  CHECK(only(audit_output(in_session("tools/call"), dated, naive)).is(code::structured_content_invalid));
  CHECK(only(audit_output(stateless("tools/call"), dated, naive)).effect == Effect::failure);
  const auto* annotated = R"({"$schema":"https://json-schema.org/draft/2020-12/schema","format":"date"})";
  CHECK(only(audit_output(stateless("tools/call"), annotated, R"("soon")")).effect == Effect::warning);
  const auto* nullable = R"({"properties":{"a":{"type":"string","nullable":true}}})";
  CHECK(only(audit_output(in_session("tools/call"), nullable, R"({"a":null})"))
            .message.ends_with("must be a string. Python clients cannot use the reply."));
}

TEST_CASE("with previews off, neither a value nor a key of the content is quoted") {
  MessageContext context = in_session("tools/call");
  context.may_quote = false;
  const auto* schema = R"({"additionalProperties":{"properties":{"age":{"type":"integer"}}}})";
  const Finding finding = only(audit_output(context, schema, R"({"ann@example.com":{"age":"private"}})"));
  CHECK(finding.message.starts_with("list_items: /structuredContent/*/age is a withheld string, and must be"));
  const auto* either = R"({"anyOf":[{"type":"null"},{"additionalProperties":{"type":"integer"}}]})";
  CHECK(!contains(only(audit_output(context, either, R"({"ann@example.com":"x"})")).message, "ann@"));
  CHECK(!contains(only(audit_result(context, json(R"({"content":[{"type":"private"}]})"))).message, "private"));
}

/// A value of any type, made of the words that the shapes look for.
Json any_value(int depth) {
  static const std::vector<std::string> keys{"name",  "type",     "inputSchema", "outputSchema", "properties", "$ref",
                                             "items", "required", "annotations", "title",        "anyOf",      "a/~"};
  static const Json leaves = json(R"([null, true, -1, 0.5, "object", "text", "#", "#/items", [], {}])");
  if (depth == 0 || *rc::gen::inRange(0, 4) == 0) return *rc::gen::elementOf(list_at(leaves));
  Json made = *rc::gen::inRange(0, 4) == 0 ? Json::array() : Json::object();
  for (int count = *rc::gen::inRange(1, 5); count > 0; --count) {
    (made.is_array() ? made.emplace_back() : made[*rc::gen::elementOf(keys)]) = any_value(depth - 1);
  }
  return made;
}

TEST_CASE("a breach leads to what it says was there") {
  check_property("in any tool", [] {
    const Json tool = any_value(4);
    Audit audit(*rc::gen::arbitrary<bool>() ? in_session("tools/list") : stateless("tools/list"));
    audit.check_result(
        {{"tools", Json::array({tool})}, {"resultType", "complete"}, {"ttlMs", 0}, {"cacheScope", "public"}});
    RC_ASSERT(!audit.breaches().empty() || at(tool, "inputSchema", "type") == "object");
    for (const Breach& breach : audit.breaches()) {
      const Json* there = schema::resolve_pointer(tool, "#" + breach.places.front().pointer);
      RC_ASSERT(breach.found.ends_with(there == nullptr ? "missing" : excerpt(dump(*there), 100)));
    }
  });
}

}  // namespace
}  // namespace smoke::wire
