#include "schema/validate.hpp"
#include "support/test.hpp"

namespace smoke::schema {
namespace {

Json parsed(std::string_view text) { return parse_json(text).value(); }

bool ajv_accepts(const Json& schema, const Json& instance) {
  return Validator(schema, {.as_ajv = true}).validate(instance).outcome == Validity::valid;
}

TEST_CASE("formats are asserted only where Ajv's habits are asked for") {
  const auto [format, good, bad] = GENERATE(table<std::string, Json, Json>({
      {"date", "2024-02-29", "2026-02-29"},
      {"date-time", "2026-03-07 09:30:00.5+0100", "2026-03-07T09:30:00"},
      {"time", "23:59:60Z", "24:00:00Z"},
      {"duration", "P1DT2H", "P1DT"},
      {"email", "a.b+c@example.com", "a@localhost"},
      {"hostname", "db-1.example.com.", "db_1"},
      {"ipv4", "192.0.2.1", "192.0.2.256"},
      {"ipv6", "::ffff:192.0.2.1", "1::2::3"},
      {"uri", "https://[::1]:8/a%20b?c#d", "https://example.com/a b"},
      {"uri-reference", "../a", "%zz"},
      {"uri-template", "/a/{b}{?c,d*}", "/a/{b"},
      {"uuid", "0F8FAD5B-d9cb-469f-a165-70867728950e", "0f8fad5b"},
      {"json-pointer", "/a~0", "/a~"},
      {"byte", "AAA=", "AAA"},
      {"int32", -2147483648LL, 2147483648LL},
      {"forgiving-base64", "AA A\n", "AAAAA"},
      {"forgiving-base64", std::string(8'000'000, 'A'), "A=AA"},
      {"unicode-regex", R"(^(?<n>[\w.-]+|[a\-b]{1,2}?)\.\p{L}$)", R"([\w-.])"},
      {"unicode-regex", "", R"(a\_b)"},
      {"unicode-regex", "(?!a)(?:b)", "(?i)a"},
  }));
  CAPTURE(format, bad);
  const Json schema{{"format", format}};
  CHECK(ajv_accepts(schema, good));
  CHECK(!ajv_accepts(schema, bad));
  CHECK(validate(schema, bad).outcome == Validity::valid);
}

TEST_CASE("Ajv and the standard part ways") {
  const auto [schema, instance, standard] = GENERATE(table<std::string, std::string, bool>({
      {R"({"type":"string","nullable":true})", "null", false},
      {R"({"multipleOf":0.01})", "19.99", true},
      {R"({"dependencies":{"a":["b"]}})", R"({"a":1})", true},
      {R"({"$schema":"http://json-schema.org/draft-07/schema","$ref":"#/a","a":{},"maximum":1})", "2", true},
  }));
  CHECK((validate(parsed(schema), parsed(instance)).outcome == Validity::valid) == standard);
  CHECK(ajv_accepts(parsed(schema), parsed(instance)) != standard);
}

TEST_CASE("explain tells of every violation, and of no alternative that was merely tried") {
  const Json schema = parsed(R"({"required":["a","b"],"additionalProperties":false,"properties":{
      "c":{"items":{"anyOf":[{"type":"string"},{"type":"null"}]}},"d":{"not":{"type":"null"}}}})");
  const Json instance = parsed(R"({"c":[null,7],"d":1,"e":8,"f":9})");
  std::vector<std::string> told;
  Validator(schema).explain(schema, instance, [&](const Violation& violation) {
    told.push_back(dump(violation.missing != nullptr ? *violation.missing : *violation.trail.back().instance));
  });
  CHECK(told == std::vector<std::string>{R"("a")", R"("b")", "7", "8", "9"});
}

TEST_CASE("subschemas know whether they are used, and whether they dangle") {
  const Json schema = parsed(R"({"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"$ref":"#/b"},"c":{"not":{}}}})");
  std::vector<std::pair<bool, bool>> states;
  for (const Subschema& subschema : subschemas_of(schema)) states.emplace_back(subschema.used, subschema.dangles());
  CHECK(states == decltype(states){{true, false}, {true, false}, {true, true}, {false, false}, {false, false}});
}

}  // namespace
}  // namespace smoke::schema
