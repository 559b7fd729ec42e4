// The keywords that look at the instance itself. Their reasons quote the schema, never the instance.
#include <algorithm>
#include <cmath>
#include <functional>
#include <unordered_map>

#include "schema/evaluator.hpp"
#include "schema/formats.hpp"

namespace smoke::schema {
namespace {

bool as_ajv(const KeywordUse& use) { return use.evaluator.program().reading.as_ajv; }

Validation check_type(const KeywordUse& use) {
  const Json* nullable = use.instance.is_null() && as_ajv(use) ? use.evaluator.find(use.schema, "nullable") : nullptr;
  if (nullable != nullptr && *nullable == true) return {};
  const auto names = use.argument.is_array() ? std::span(list_at(use.argument)) : std::span(&use.argument, 1);
  use.evaluator.budget().spend(names.size() - 1);
  const auto fits = [&](const Json& name) {
    return text_of(name) == "integer" ? is_integer(use.instance) : text_of(name) == use.instance.type_name();
  };
  if (std::ranges::any_of(names, fits)) return {};
  std::string expected;
  for (const Json& name : names) expected.append(expected.empty() ? "" : " or ").append(text_of(name));
  return invalid(fmt::format("expected {}, got {}", excerpt(expected), use.instance.type_name()));
}

Validation check_const(const KeywordUse& use) {
  return use.evaluator.is_among(use.instance, {&use.argument, 1}) ? Validation{} : invalid("not the one allowed value");
}

Validation check_enum(const KeywordUse& use) {
  return use.evaluator.is_among(use.instance, list_at(use.argument)) ? Validation{}
                                                                     : invalid("not one of the allowed values");
}

template <class Compare>
Validation check_bound(const KeywordUse& use, Exact measured, std::string_view relation, std::string_view unit = "") {
  if (Compare()(measured, exact(use.argument))) return {};
  return invalid(fmt::format("expected {} {}{}", relation, dump(use.argument), unit));
}

Validation at_least(const KeywordUse& use, Exact measured, std::string_view unit = "") {
  return check_bound<std::greater_equal<>>(use, measured, "at least", unit);
}

Validation at_most(const KeywordUse& use, Exact measured, std::string_view unit = "") {
  return check_bound<std::less_equal<>>(use, measured, "at most", unit);
}

size_t length_of_instance(const KeywordUse& use) {
  use.evaluator.budget().spend(value_cost(use.instance));
  return characters_in(text_of(use.instance));
}

Validation check_minimum(const KeywordUse& use) { return at_least(use, exact(use.instance)); }
Validation check_maximum(const KeywordUse& use) { return at_most(use, exact(use.instance)); }
Validation check_above(const KeywordUse& use) {
  return check_bound<std::greater<>>(use, exact(use.instance), "more than");
}
Validation check_below(const KeywordUse& use) {
  return check_bound<std::less<>>(use, exact(use.instance), "less than");
}
Validation check_min_length(const KeywordUse& use) { return at_least(use, length_of_instance(use), " character(s)"); }
Validation check_max_length(const KeywordUse& use) { return at_most(use, length_of_instance(use), " character(s)"); }
Validation check_min_items(const KeywordUse& use) { return at_least(use, use.instance.size(), " item(s)"); }
Validation check_max_items(const KeywordUse& use) { return at_most(use, use.instance.size(), " item(s)"); }
Validation check_min_properties(const KeywordUse& use) { return at_least(use, use.instance.size(), " member(s)"); }
Validation check_max_properties(const KeywordUse& use) { return at_most(use, use.instance.size(), " member(s)"); }

Validation check_multiple_of(const KeywordUse& use) {
  const auto divides = is_multiple(use.instance, use.argument);
  if (!divides) return not_checked("a number has too many digits");
  if (!*divides) return invalid(fmt::format("expected a multiple of {}", dump(use.argument)));
  const double quotient = use.instance.get<double>() / use.argument.get<double>();
  if (!as_ajv(use) || std::trunc(quotient) == quotient) return {};
  return invalid(fmt::format("not a multiple of {} in floating point", dump(use.argument)));
}

Validation check_format(const KeywordUse& use) {
  use.evaluator.budget().spend(use.instance.is_string() ? value_cost(use.instance) : 0);
  if (has_format(use.instance, text_of(use.argument))) return {};
  return invalid(fmt::format("expected the format {}", text_of(use.argument)));
}

Validation check_pattern(const KeywordUse& use) {
  const auto found = use.evaluator.matches(text_of(use.argument), text_of(use.instance));
  if (!found) return unmatchable();
  return *found ? Validation{} : invalid(fmt::format("does not match {}", excerpt(text_of(use.argument))));
}

Validation check_unique_items(const KeywordUse& use) {
  if (!use.argument.get<bool>()) return {};
  use.evaluator.budget().spend(value_cost(use.instance));
  std::unordered_map<std::string, size_t> positions;
  for (size_t position = 0; position < use.instance.size(); ++position) {
    const auto [first, is_new] = positions.try_emplace(canonical(use.instance[position]), position);
    if (!is_new) return invalid(fmt::format("items {} and {} are equal", first->second, position));
  }
  return {};
}

Validation check_required(const KeywordUse& use) { return require_properties(use, use.argument); }

constexpr Keyword assertion_table[] = {
    {"type", Subject::any, ArgumentType::types, check_type},
    {"const", Subject::any, ArgumentType::any, check_const},
    {"enum", Subject::any, ArgumentType::list, check_enum},
    {"minimum", Subject::number, ArgumentType::number, check_minimum},
    {"maximum", Subject::number, ArgumentType::number, check_maximum},
    {"exclusiveMinimum", Subject::number, ArgumentType::number, check_above},
    {"exclusiveMaximum", Subject::number, ArgumentType::number, check_below},
    {"multipleOf", Subject::number, ArgumentType::positive_number, check_multiple_of},
    {"minLength", Subject::string, ArgumentType::count, check_min_length},
    {"maxLength", Subject::string, ArgumentType::count, check_max_length},
    {"pattern", Subject::string, ArgumentType::text, check_pattern},
    {"minItems", Subject::array, ArgumentType::count, check_min_items},
    {"maxItems", Subject::array, ArgumentType::count, check_max_items},
    {"uniqueItems", Subject::array, ArgumentType::boolean, check_unique_items},
    {"minProperties", Subject::object, ArgumentType::count, check_min_properties},
    {"maxProperties", Subject::object, ArgumentType::count, check_max_properties},
    {"required", Subject::object, ArgumentType::names, check_required},
    {"format", Subject::any, ArgumentType::text, check_format, std::nullopt, true},
};

}  // namespace

std::span<const Keyword> assertions() { return assertion_table; }

Validation require_properties(const KeywordUse& use, const Json& names) {
  return check_all(list_at(names), [&](const Json& name) {
    if (use.evaluator.find(use.instance, text_of(name)) != nullptr) return Validation{};
    return use.evaluator.tell(invalid(fmt::format("missing property \"{}\"", excerpt(text_of(name)))), &name);
  });
}

}  // namespace smoke::schema
