#include "base/text.hpp"
#include "schema/validate.hpp"
#include "support/test.hpp"

namespace smoke::schema {
namespace {

void check_gives_up(const Json& schema, const Json& instance, std::string_view why) {
  const Validation verdict = validate(schema, instance);
  CHECK(verdict.outcome == Validity::not_checked);
  CHECK(contains(verdict.reason, why));
}

TEST_CASE("a reference loop ends") {
  check_gives_up(json_or_null(R"({"allOf":[{"$ref":"#"}]})"), 1, "loop");
  check_gives_up(json_or_null(R"({"not":{"$ref":"#"}})"), 1, "loop");
}

TEST_CASE("alternatives that double at each level end") {
  Json schema = json_or_null(R"({"$ref":"#/$defs/60","$defs":{"0":false}})");
  for (int level = 1; level <= 60; ++level) {
    const Json below = {{"$ref", fmt::format("#/$defs/{}", level - 1)}};
    schema["$defs"][std::to_string(level)]["anyOf"] = Json::array({below, below});
  }
  check_gives_up(schema, 1, "steps");
}

TEST_CASE("many costly matches end") {
  const Json::array_t subjects(1000, std::string(40, 'a') + "!");
  check_gives_up(json_or_null(R"({"items":{"pattern":"^(a+)+$"}})"), subjects, "steps");
}

TEST_CASE("a search that is quadratic in a long string ends") {
  check_gives_up(json_or_null(R"({"pattern":"\\w+\\s"})"), std::string(1'000'000, 'a'), "costly");
}

TEST_CASE("the deepest instance that parses is checked against a recursive schema") {
  const Json schema = json_or_null(R"({"anyOf":[{"type":"null"},{"type":"array","items":{"allOf":[{"$ref":"#"}]}}]})");
  const auto nest = [](const char* core) {
    return json_or_null(std::string(max_nesting, '[') + core + std::string(max_nesting, ']'));
  };
  CHECK(validate(schema, nest("null")).outcome == Validity::valid);
  CHECK(validate(schema, nest("1")).outcome == Validity::invalid);
}

TEST_CASE("a large result is checked to its end") {
  const Json schema = json_or_null(R"({"uniqueItems":true,"items":{"required":["id"],
      "properties":{"id":{"type":"integer"},"name":{"pattern":"^[a-z]+$"}},"additionalProperties":false}})");
  Json rows = Json::array();
  for (int id = 0; id < 40'000; ++id) rows.push_back({{"id", id}, {"name", "row"}});
  rows.back()["id"] = "last";
  CHECK(validate(schema, rows).pointer == "/39999/id");
}

TEST_CASE("a wide object is checked to its end") {
  Json schema = json_or_null(R"({"properties":{},"additionalProperties":false})");
  Json wide = Json::object();
  for (int i = 0; i < 20'000; ++i) {
    schema["required"].push_back(std::to_string(i));
    schema["properties"].get_ref<Json::object_t&>().emplace_back(std::to_string(i), true);
    wide.get_ref<Json::object_t&>().emplace_back(std::to_string(i), i);
  }
  CHECK(validate(schema, wide).outcome == Validity::valid);
  wide["extra"] = 0;
  CHECK(validate(schema, wide).pointer == "/extra");
}

}  // namespace
}  // namespace smoke::schema
