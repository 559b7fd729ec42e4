#include "clients/assess.hpp"
#include "clients/tokens.hpp"
#include "support/generators.hpp"

namespace smoke::clients {
namespace {

using enum ClientKind;
using enum Outcome;

const Json ordinary = json_or_null(R"({"name": "list_items", "inputSchema": {"type": "object", "properties": {}}})");

Json named(const std::string& name) { return {{"name", name}, {"inputSchema", at(ordinary, "inputSchema")}}; }

Json taking(std::string_view properties) {
  return {{"name", "find"}, {"inputSchema", {{"type", "object"}, {"properties", json_or_null(properties)}}}};
}

Survey survey_of(const Json::array_t& tools, Clients asked, const ServerFacts& server = {.transport = "http"}) {
  Survey survey{.asked = std::move(asked)};
  survey.look_at_tools(tools, {"shop", "A shop with a long name"});
  survey.look_at_server(server);
  return survey;
}

Outcome outcome_in(ClientKind client, const Json& tool) {
  return verdicts_of(survey_of({ordinary, tool}, {client}), {}).at(client).outcome;
}

std::vector<Effect> effects_of(const Survey& survey, const Clients& own = {}) {
  std::vector<Effect> effects;
  for (const Finding& finding : findings_of(survey, audience_of(survey, own))) effects.push_back(finding.effect);
  return effects;
}

std::string file_with(std::string_view rule) {
  return fmt::format(R"({{
    "sources": {{"s": {{"client": "cursor", "standing": "documented", "version": "9", "date": "2027-01", "source": "a page"}}}},
    "traits": [{{"code": "tool-name-odd", "what": "a shout", "in": "tool", "does": "drops it", "rules": [{}]}}]}})",
                     rule);
}

TEST_CASE("each client counts its own prefix") {
  const std::tuple<ClientKind, size_t, Outcome> limits[] = {{gemini, 54, changed},       {copilot_cli, 59, changed},
                                                            {vscode, 46, changed},       {codex, 117, changed},
                                                            {claude_code, 117, dropped}, {cursor, 55, dropped}};
  for (const auto& [client, longest, beyond] : limits) {
    CAPTURE(info_of(client).name);
    CHECK(outcome_in(client, named(std::string(longest, 'a'))) == works);
    CHECK(outcome_in(client, named(std::string(longest + 1, 'a'))) == beyond);
  }
}

TEST_CASE("names clash only as the client rewrites them") {
  CHECK(outcome_in(opencode, named("list.items")) == dropped);
  CHECK(outcome_in(gemini, named("list.items")) == works);
  CHECK(outcome_in(copilot_cli, named("list.items")) == changed);
  CHECK(outcome_in(codex, named("list_items")) == dropped);
}

TEST_CASE("a keyword counts in a subschema at any depth, and not as a name or in data") {
  CHECK(outcome_in(codex, taking(R"({"a": {"type": "array", "items": {"anyOf": [{"minimum": 1}]}}})")) == changed);
  CHECK(outcome_in(codex, taking(R"({"minimum": {"type": "string", "enum": [{"type": "array"}]}})")) == works);
  const Findings found = findings_of(survey_of({taking(R"({"a/b": {"oneOf": [{}, {"type": "array"}]}})")}, {}), {});
  CHECK(contains(found.at(0).message, "find (/properties/a~1b/oneOf/1)"));
}

TEST_CASE("a client that drops every tool is unusable, though by different rules") {
  const Json::array_t tools{named(std::string(200, 'a')), taking(R"({"a[]": {}})")};
  CHECK(outcome_in(claude_code, tools[0]) == dropped);
  CHECK(outcome_in(claude_code, tools[1]) == dropped);
  CHECK(verdicts_of(survey_of(tools, {claude_code}), {}).at(claude_code).outcome == unusable);
}

TEST_CASE("what a rule weighs depends on whom the server is for") {
  const Json::array_t lost{ordinary, taking(R"({"a[]": {}})")};
  CHECK(effects_of(survey_of(lost, {})) == std::vector{Effect::warning});
  CHECK(effects_of(survey_of(lost, {gemini})) == std::vector{Effect::note});
  CHECK(effects_of(survey_of(lost, {}), {cursor}) == std::vector{Effect::note});
  CHECK(effects_of(survey_of(lost, {claude_code}), {claude_code}) == std::vector{Effect::failure});
  CHECK(effects_of(survey_of({named("a.b")}, {codex}), {codex}) == std::vector{Effect::note});

  const Survey old = survey_of({ordinary}, {}, {.transport = "sse"});
  CHECK(effects_of(old) == std::vector{Effect::note});
  CHECK(effects_of(old, {gemini}) == std::vector{Effect::note});
  CHECK(effects_of(old, {codex}) == std::vector{Effect::warning});

  const Json::array_t usual{ordinary, taking(R"({"a": {"$ref": "#", "minimum": 1}})")};
  CHECK(effects_of(survey_of(usual, {}, {.transport = "stdio"}), {codex}).empty());
  CHECK(effects_of(survey_of(usual, {copilot_studio})) == std::vector{Effect::failure});
}

TEST_CASE("the table of clients is in the order of its enum") {
  for (auto number = 0; number <= static_cast<int>(chatgpt_directory); ++number) {
    const ClientInfo& row = info_of(static_cast<ClientKind>(number));
    CHECK(client_named(row.name) == static_cast<ClientKind>(number));
    CHECK(std::ranges::includes(all_apps(), clients_named(row.serves)));
  }
}

TEST_CASE("--client all leaves out a client that cannot use the transport") {
  const auto fails = [](Clients asked) {
    return has(effects_of(survey_of({ordinary}, std::move(asked), {.transport = "stdio"})), Effect::failure);
  };
  CHECK(fails({claude_ai, codex}));
  CHECK_FALSE(fails(all_apps()));
}

TEST_CASE("a model API's rule is a note, and shows only for an app that it serves") {
  const auto notes = [](const Json& tool, Clients asked) {
    const Findings found = findings_of(survey_of({tool}, std::move(asked)), {});
    return std::ranges::count_if(
        found, [](const Finding& one) { return one.code == "model-api-refuses" && one.effect == Effect::note; });
  };
  const Json tree = taking(R"({"a": {"type": "array", "items": {"$ref": "#/properties/a"}}})");
  CHECK(notes(tree, {gemini}) == 1);
  CHECK(notes(tree, {codex}) == 0);
  CHECK(notes(tree, {}) == 0);
  CHECK(notes(taking(R"({"a": {"type": "string"}, "b": {"$ref": "#/properties/a"}})"), {gemini}) == 0);
}

TEST_CASE("a rule that was only reported gives its outcome, and only a note") {
  const Survey survey = survey_of({ordinary, named(std::string(56, 'a'))}, {cursor});
  const Verdict verdict = verdicts_of(survey, {}).at(cursor);
  CHECK((verdict.outcome == dropped && verdict.only_reported));
  CHECK(effects_of(survey, {cursor}) == std::vector{Effect::note});
}

TEST_CASE("start-up is held to each client's patience") {
  const auto after = [](int64_t ms, ClientKind client) {
    return verdicts_of(survey_of({ordinary}, {client}, {.transport = "http", .startup_ms = ms}), {}).at(client).outcome;
  };
  CHECK(after(500, codex) == works);
  CHECK(after(3000, codex) == unusable);
  CHECK(findings_of(survey_of({ordinary}, {codex}, {.transport = "stdio", .startup_ms = 9000, .required = true}), {})
            .empty());
  CHECK(after(29'000, claude_code) == works);
  CHECK(after(31'000, claude_code) == unusable);
}

TEST_CASE("a fault that the probe found stops all but those that cope") {
  const Survey survey = survey_of({ordinary, named("b")}, {codex, gemini, vscode});
  const Verdicts failed =
      verdicts_of(survey, {{.effect = Effect::failure, .impact = {{.copes = {codex}, .stops_most = true}}}});
  CHECK((failed.at(codex).outcome == works && failed.at(vscode).outcome == unusable));
  const Verdicts warned =
      verdicts_of(survey, {{.effect = Effect::warning, .impact = {{.stops = {gemini}, .drops = {vscode}}}}});
  CHECK(warned.at(codex).outcome == works);
  CHECK((warned.at(gemini).outcome == unusable && warned.at(vscode).outcome == dropped));
}

TEST_CASE("a rule is data") {
  const auto traits =
      read_rules(file_with(R"({"source": "s", "outcome": "dropped", "when": {"name": {"matches": "!"}}})"));
  Survey survey{.asked = {cursor}, .traits = &traits};
  survey.look_at_tools(Json::array_t{ordinary, named("go!")}, {});
  CHECK(findings_of(survey, {}).at(0).message == "1 tool with a shout: go!. Cursor drops it.");
  CHECK(verdicts_of(survey, {}).at(cursor).reasons.at(0).proof->date == "2027-01");
}

TEST_CASE("a mistake in a rule is not passed over") {
  for (const auto* rule : {R"({"source": "t", "outcome": "dropped", "when": {"name": {"is": [1]}}})",
                           R"({"source": "s", "outcome": "lost", "when": {"name": {"is": [1]}}})",
                           R"({"source": "s", "outcome": "dropped"})"}) {
    CAPTURE(rule);
    CHECK_THROWS_AS(read_rules(file_with(rule)), std::logic_error);
  }
}

TEST_CASE("a client's verdict does not depend on which others are asked about") {
  check_property("alone or among all", [] {
    Json::array_t tools;
    for (int count = *rc::gen::inRange(1, 4); count > 0; --count) {
      const auto keywords =
          text_of({R"("type": "array",)", R"("$ref": "#",)", R"("items": [null],)", R"("enum": [],)"}, 0, 2);
      tools.push_back(taking(fmt::format(R"({{"a": {{{} "description": ""}}}})", keywords)));
      tools.back()["name"] = text_of({"a", "_", ".", "-", "é", std::string(40, 'b')}, 0, 4);
    }
    for (const auto& [client, verdict] : verdicts_of(survey_of(tools, all_apps()), {}))
      RC_ASSERT(verdicts_of(survey_of(tools, {client}), {}).at(client).outcome == verdict.outcome);
  });
}

TEST_CASE("the estimate adds up every tool, and names the three heaviest") {
  Json::array_t tools;
  for (const size_t size : {40U, 400U, 4U, 4000U})
    tools.push_back({{"name", fmt::format("t{}", tools.size())},
                     {"description", std::string(size, 'x')},
                     {"inputSchema", Json::object()}});
  const TokenEstimate estimate = estimate_tokens(tools);
  CHECK(estimate.total == 11 + 101 + 2 + 1001);
  REQUIRE(estimate.heaviest.size() == 3);
  CHECK(
      (estimate.heaviest[0].name == "t3" && estimate.heaviest[0].tokens == 1001 && estimate.heaviest[2].name == "t0"));
}

}  // namespace
}  // namespace smoke::clients
