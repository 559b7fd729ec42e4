#include "safe_tools/arguments.hpp"

#include "schema/validate.hpp"
#include "tools.hpp"

namespace smoke::safe_tools {
namespace {

std::string arguments_for(const Tool& tool) {
  const auto arguments = make_up_arguments(tool);
  return arguments ? dump(arguments->values) : "none";
}

}  // namespace

TEST_CASE("required parameters get the value that the schema offers, or a harmless one") {
  const auto [properties, expected] = GENERATE(table<std::string, std::string>({
      {R"({"sort": {"default": "new", "enum": ["old", "new"]}})", R"({"sort":"new"})"},
      {R"({"kind": {"enum": ["secrets", "boats"]}})", R"({"kind":"boats"})"},
      {R"({"action": {"enum": ["scuttle", "list"]}})", R"({"action":"list"})"},
      {R"({"hull": {"type": "string", "examples": ["wood"]}})", R"({"hull":"wood"})"},
      {R"({"currency": {"type": "string", "description": "A code, e.g. EUR, USD"}})", R"({"currency":"EUR"})"},
      {R"({"query": {"type": "string", "minLength": 6, "maxLength": 7}})", R"({"query":"test te"})"},
      {R"({"since": {"type": "string", "format": "date"}})", R"({"since":"2025-01-01"})"},
      {R"({"from_date": {"type": "string", "description": "As YYYY-MM-DD"}})", R"({"from_date":"2025-01-01"})"},
      {R"({"location": {"type": "string", "description": "A city or a port"}})", R"({"location":"London"})"},
      {R"({"libraryName": {"type": "string", "description": "e.g., 'Rope.js'"}})", R"({"libraryName":"Rope.js"})"},
      {R"({"year": {"type": "string"}})", R"({"year":"2024"})"},
      {R"({"timeZone": {"type": "string"}})", R"({"timeZone":"UTC"})"},
      {R"({"limit": {"type": "integer", "default": 50, "minimum": 5}})", R"({"limit":5})"},
      {R"({"verbose": {"anyOf": [{"type": "null"}, {"type": "boolean"}]}})", R"({"verbose":false})"},
      {R"({"keywords": {"type": "array", "items": {"type": "string"}}})", R"({"keywords":["test"]})"},
  }));
  CAPTURE(properties);
  CHECK(arguments_for(needing(tool("search_boats"), properties)) == expected);
}

TEST_CASE("nothing is made up for identifiers, paths, addresses, free text or impossible bounds") {
  const std::string properties = GENERATE(
      R"({"boatId": {"type": "integer", "minimum": 1}})", R"({"path": {"type": "string", "examples": ["/tmp"]}})",
      R"({"url": {"type": "string", "default": "https://example.com"}})", R"({"message": {"type": "string"}})",
      R"({"query": {"type": "string", "format": "uri"}})", R"({"query": {"type": "string", "pattern": "^[0-9]+$"}})",
      R"({"query": {"type": "string", "description": "The URL to fetch"}})",
      R"({"dock": {"type": "string", "description": "e.g. 'my-dock'"}})",
      R"({"query": {"type": "string", "minLength": 1e12}})", R"({"limit": {"type": "integer", "minimum": 1e300}})",
      R"({"flags": {"type": "array", "minItems": 1e12, "items": {"type": "boolean"}}})");
  CAPTURE(properties);
  CHECK(arguments_for(needing(tool("search_boats"), properties)) == "none");
}

TEST_CASE("only a search is given a phrase") {
  CHECK(arguments_for(needing(tool("get_boats"), R"({"query": {"type": "string"}})")) == "none");
}

TEST_CASE("a docstring's example serves its own parameter and no other") {
  const auto needing_currency = [](const char* description) {
    return arguments_for(needing(tool("get_fees", description), R"({"currency": {"type": "string"}})"));
  };
  CHECK(needing_currency("Args:\n  currency: str\n    A code, e.g. 'EUR'") == R"({"currency":"EUR"})");
  CHECK(needing_currency("Args:\n  currency: A code\n  rig: e.g. 'sloop'") == "none");
}

TEST_CASE("of the optional parameters, only a page size and a search's phrase are sent") {
  const auto properties =
      R"({"query": {"type": "string"}, "per_page": {"type": "integer"}, "sort": {"default": "new"}})";
  CHECK(arguments_for(taking(tool("list_boats"), properties)) == R"({"per_page":1})");
  CHECK(arguments_for(taking(tool("search_boats"), properties)) == R"({"query":"test","per_page":1})");
}

TEST_CASE("an optional value that the schema refuses is left out") {
  CHECK(arguments_for(taking(tool("list_boats"), R"({"limit": {"type": "integer", "not": {"const": 1}}})")) == "{}");
}

TEST_CASE("local references are followed, and recursive ones end") {
  Tool boats = needing(tool("list_boats"), R"({"filter": {"$ref": "#/$defs/filter"}})");
  boats.input_schema["$defs"]["filter"] = needing(tool(""), R"({"rig": {"const": "sloop"}})").input_schema;
  CHECK(arguments_for(boats) == R"({"filter":{"rig":"sloop"}})");

  CHECK(arguments_for(needing(tool("list_boats"), R"({"a": {"$ref": "#"}, "b": {"$ref": "#"}})")) == "none");
  CHECK(arguments_for(needing(tool("list_boats"), R"({"a": {"allOf": [{"$ref": "#/properties/a"}]}})")) == "none");
}

TEST_CASE("made-up arguments validate") {
  check_property("and exist whenever the bounds leave room", [] {
    const int least = *rc::gen::inRange(-50, 50);
    const int step = *rc::gen::inRange(1, 6);
    const int shortest = *rc::gen::inRange(0, 40);
    Json properties;
    properties["days"] = {{"type", "integer"},
                          {*rc::gen::element("minimum", "exclusiveMinimum"), least},
                          {*rc::gen::element("maximum", "exclusiveMaximum"), least + *rc::gen::inRange(2, 50)}};
    properties["limit"] = {{"type", "number"}, {"minimum", least}, {"multipleOf", step}};
    properties["query"] = {
        {"type", "string"}, {"minLength", shortest}, {"maxLength", shortest + *rc::gen::inRange(1, 9)}};
    properties["flags"] = {{"type", "array"}, {"minItems", step}, {"items", {{"type", "boolean"}}}};
    const Tool boats = needing(tool("search_boats"), dump(properties));

    const auto arguments = make_up_arguments(boats);
    RC_ASSERT(arguments.has_value());
    RC_ASSERT(schema::validate(boats.input_schema, arguments->values).outcome == schema::Validity::valid);
  });
}

}  // namespace smoke::safe_tools
