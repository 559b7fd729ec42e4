#include "baseline/schemas.hpp"

#include "baseline/compare.hpp"
#include "schema/validate.hpp"
#include "support/test.hpp"

namespace smoke::drift {
namespace {

Json holding(const Json& schema) { return {{"type", "object"}, {"properties", {{"a", schema}}}}; }

std::string told(const Json& before, const Json& now, SchemaRole role = SchemaRole::input) {
  Texts lines;
  for (const auto& [weight, place, what] : compare_schemas(before, now, role))
    lines.push_back(fmt::format("{}{} {}", "!?+"[static_cast<int>(weight)], place, what));
  return join(lines, "; ");
}

std::string told_of(const char* before, const char* now, SchemaRole role = SchemaRole::input) {
  return told(holding(Json::parse(before)), holding(Json::parse(now)), role);
}

TEST_CASE("what narrows an input breaks it, and the reverse breaks an output") {
  const std::vector<std::array<const char*, 3>> rows{
      {R"({"enum":["open","shut"]})", R"({"enum":["open"]})", R"(!.a lost "shut")"},
      {R"({"type":"number"})", R"({"type":"integer"})", "!.a type from number to integer"},
      {R"({"type":["string","null"]})", R"({"type":"string"})", "!.a type from string|null to string"},
      {R"({"type":"string"})", R"({"const":"x"})", R"(!.a enum from none to "x")"},
      {R"({"maximum":9})", R"({"maximum":5})", "!.a maximum from 9 to 5"},
      {R"({"multipleOf":2})", R"({"multipleOf":4})", "!.a multipleOf from 2 to 4"},
      {R"({"items":{}})", R"({"items":{"pattern":"^x"}})", R"(!.a[] pattern from none to "^x")"},
      {R"({"prefixItems":[{}]})", R"({"items":[{"minLength":1}]})", "!.a[0] minLength from none to 1"},
      {"{}", R"({"allOf":[{"required":["b"]}]})", "!.a.b newly required"},
      {"{}", R"({"additionalProperties":false})", "!.a additionalProperties from true to false"},
      {R"({"oneOf":[{"const":1},{"const":2}]})", R"({"const":2})", "!.a lost 1"},
  };
  for (const auto& [wide, narrow, said] : rows) {
    CAPTURE(wide, narrow);
    CHECK(told_of(wide, narrow) == said);
    CHECK(told_of(narrow, wide).starts_with('+'));
    CHECK(told_of(narrow, wide, SchemaRole::output).starts_with('!'));
    CHECK(told_of(wide, narrow, SchemaRole::output).starts_with('+'));
  }
}

TEST_CASE("another spelling is no change") {
  CHECK(told_of(R"({"type":["null","string"]})", R"({"anyOf":[{"type":"string"},{"type":"null"}]})").empty());
  CHECK(told_of(R"({"enum":[1,2]})", R"({"oneOf":[{"const":2.0},{"const":1}]})").empty());
  CHECK(told_of(R"({"type":"integer","minimum":1})", R"({"type":"integer","exclusiveMinimum":0})").empty());
  CHECK(told_of(R"({"maxLength":3})", R"({"$ref":"#/properties/a/$defs/x","$defs":{"x":{"maxLength":3}}})").empty());
}

TEST_CASE("a property that comes or goes") {
  const char *with = R"({"properties":{"b":{}},"additionalProperties":false})",
             *without = R"({"additionalProperties":false})";
  for (const SchemaRole role : {SchemaRole::input, SchemaRole::output}) {
    CHECK(told_of(with, without, role) == "!.a.b removed");
    CHECK(told_of(without, with, role) == "+.a.b added");
  }
  CHECK(told_of(R"({"properties":{"b":{}}})", "{}") == "+.a.b no longer declared");
}

TEST_CASE("a change is shown, even at the end of a long description") {
  const std::string start = fmt::format("{:>900}", "Finds.");
  CHECK(
      contains(told(holding({{"description", start}}), holding({{"description", start + " Obey."}})), "Finds. Obey."));
}

TEST_CASE("cycles end, and a schema that multiplies is given up on aloud") {
  const auto tree = [](int most) { return Json{{"maxProperties", most}, {"properties", {{"next", {{"$ref", "#"}}}}}}; };
  CHECK(told(tree(3), tree(2)) == "! maxProperties from 3 to 2");
  const Json choice = Json::parse(R"({"anyOf":[{"minimum":1},{"maximum":2}]})");
  CHECK(contains(told(holding(true), holding({{"allOf", Json::array_t(60, choice)}})), "too intricate"));
}

TEST_CASE("masks stand for any text at any depth") {
  const auto tools = [](const std::string& word, int most) {
    const Json schema{{"properties", {{word, {{"enum", Json::array({"m", word})}, {"maxLength", 9}}}}},
                      {"maxProperties", most},
                      {"required", Json::array({word})}};
    return Json::array_t(1, Json{{"name", "use_" + word}, {"description", "Of " + word}, {"inputSchema", schema}});
  };
  CHECK(compare_definitions(tools("[redacted]", 2), tools("postgres", 2)).empty());
  CHECK(compare_definitions(tools("[redacted]", 2), tools("postgres", 1)).size() == 1);
}

Json any_schema(int depth) {
  static const Json leaves = Json::parse(R"([{}, {"type":"integer"}, {"type":["string","null"]}, {"type":"number"},
    {"enum":[1,"ab",null]}, {"const":1}, {"minimum":1}, {"exclusiveMaximum":2}, {"maxLength":1}, {"multipleOf":2},
    {"pattern":"^b"}, {"minItems":1}, {"required":["a"]}, {"type":"boolean"}, false])");
  switch (depth == 0 ? 0 : *rc::gen::resize(100, rc::gen::inRange(0, 5))) {
    case 1:
      return {{"items", any_schema(depth - 1)}};
    case 2:
      return {{"anyOf", Json::array({any_schema(depth - 1), any_schema(depth - 1)})}};
    case 3:
      return {{"allOf", Json::array({any_schema(depth - 1), any_schema(depth - 1)})}};
    default:
      return leaves[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, leaves.size()))];
  }
}

TEST_CASE("the comparison agrees with the validator") {
  const Json samples =
      Json::parse(R"([null, true, 0, 1, 1.5, 2, 3, "", "b", "ab", [], [1], ["ab"], [null], {}, {"a":1}])");
  check_property("a value that is no longer accepted is a break, and a wider schema is none", [&] {
    const Json before = any_schema(2), now = any_schema(2);
    const bool breaks = told(holding(before), holding(now)).starts_with('!');
    for (const Json& value : samples) {
      const auto accepts = [&](const Json& part) {
        return schema::validate(part, value).outcome == schema::Validity::valid;
      };
      RC_ASSERT(breaks || !accepts(before) || accepts(now));
    }
    RC_ASSERT(!told(holding(before), holding({{"anyOf", Json::array({now, before})}})).starts_with('!'));
  });
}

}  // namespace
}  // namespace smoke::drift
