#include <ranges>

#include "base/text.hpp"
#include "schema/validate.hpp"
#include "support/test.hpp"

namespace smoke::schema {
namespace {

int below(int limit) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit)); }
std::string any_key() { return *rc::gen::element<std::string>("a", "b", "", "~/"); }

Json any_value(int depth = 3) {
  Json value;
  switch (below(depth == 0 ? 4 : 6)) {
    case 0:
      return value;
    case 1:
      return below(2) == 0;
    case 2:
      return below(4) - 1;
    case 3:
      return any_key();
    case 4:
      value = Json::array();
      for (int left = below(4); left > 0; --left) value.push_back(any_value(depth - 1));
      return value;
    default:
      value = Json::object();
      for (int left = below(4); left > 0; --left) value[any_key()] = any_value(depth - 1);
      return value;
  }
}

/// An equal value, with keys reversed and integers written as fractions.
Json respelled(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (!value.is_structured()) return value;
  Json copy(value.type());
  for (const Json& item : list_at(value)) copy.push_back(respelled(item));
  for (const auto& [key, item] : members_at(value) | std::views::reverse) copy[key] = respelled(item);
  return copy;
}

const Json unknown = {{"$ref", "elsewhere"}};

Json any_schema(int depth = 3) {
  const auto part = [&] { return any_schema(depth - 1); };
  switch (below(depth == 0 ? 3 : 9)) {
    case 0:
      return below(2) == 0;
    case 1:
      return unknown;
    case 2:
      return {{"type", *rc::gen::element<std::string>("array", "object", "integer")}};
    case 3:
      return {{"not", part()}};
    case 4:
      return {{"if", part()}, {"then", part()}, {"else", part()}};
    case 5:
      return {{"contains", part()}, {"minContains", below(3)}, {"maxContains", below(3)}};
    case 6:
      return {{"items", part()}, {"additionalProperties", part()}};
    default:
      return {{*rc::gen::element<std::string>("allOf", "anyOf", "oneOf"), Json::array({part(), part()})}};
  }
}

Json with_unknowns_decided(Json schema) {
  if (schema == unknown) return below(2) == 0;
  if (!schema.is_structured()) return schema;
  for (Json& part : schema) part = with_unknowns_decided(part);
  return schema;
}

bool accepts(const Json& schema, const Json& instance) { return validate(schema, instance).outcome == Validity::valid; }

TEST_CASE("three-valued logic is sound") {
  check_property("a definite verdict stands whatever the unknown parts turn out to be", [] {
    for (int round = 0; round < 20; ++round) {
      const Json schema = any_schema();
      const Json instance = any_value();
      const Validity early = validate(schema, instance).outcome;
      const Validity decided = validate(with_unknowns_decided(schema), instance).outcome;
      RC_ASSERT(decided != Validity::not_checked);
      RC_ASSERT(early == Validity::not_checked || early == decided);
    }
  });
}

TEST_CASE("equality ignores spelling and nothing else") {
  check_property("a respelled value is the same value", [] {
    const Json value = any_value();
    RC_ASSERT(accepts({{"const", value}}, respelled(value)));
    RC_ASSERT(!accepts({{"uniqueItems", true}}, Json::array({value, respelled(value)})));
  });
  check_property("const agrees with nlohmann's unordered equality", [] {
    const Json a = any_value(1);
    const Json b = any_value(1);
    const bool equal = nlohmann::json::parse(dump(a)) == nlohmann::json::parse(dump(b));
    RC_ASSERT(accepts({{"const", a}}, b) == equal);
  });
}

TEST_CASE("multipleOf is decimal") {
  check_property("scaling both numbers by a power of ten changes nothing", [] {
    const int divisor = 1 + below(50);
    const int number = (below(2000) - 1000) * divisor + below(2);
    const int exponent = below(60) - 30;
    const auto scaled = [&](int digits) { return json_or_null(fmt::format("{}e{}", digits, exponent)); };
    RC_ASSERT(accepts({{"multipleOf", scaled(divisor)}}, scaled(number)) == (number % divisor == 0));
  });
}

TEST_CASE("any value may stand for any keyword") {
  const auto keywords = split(
      "type enum minimum multipleOf minLength pattern uniqueItems required $ref $id $anchor properties "
      "patternProperties additionalProperties propertyNames contains minContains anyOf not if then prefixItems items "
      "dependentRequired dependentSchemas",
      ' ');
  check_property("a verdict against an instance points into it, and has a reason", [&] {
    for (int round = 0; round < 20; ++round) {
      Json schema = Json::object();
      for (int left = 1 + below(2); left > 0; --left) schema[*rc::gen::elementOf(keywords)] = any_value(2);
      const Json instance = any_value();
      const Validation verdict = validate(schema, instance);
      RC_ASSERT(verdict.reason.empty() == (verdict.outcome == Validity::valid));
      RC_ASSERT(resolve_pointer(instance, "#" + verdict.pointer) != nullptr);
    }
  });
}

}  // namespace
}  // namespace smoke::schema
