#include "wire/flaw.hpp"

#include <fmt/ranges.h>

namespace smoke::wire {
namespace {

std::string type_with_article(const Json& name) {
  const std::string type = text_at(name);
  return type == "null" ? type : fmt::format("{} {}", one_of(type, {"object", "array", "integer"}) ? "an" : "a", type);
}

std::string either(const Json& options, std::string (*spell)(const Json&)) {
  if (!options.is_array()) return spell(options);
  std::vector<std::string> spelt;
  for (const Json& option : list_at(options) | std::views::take(8)) spelt.push_back(spell(option));
  return excerpt(fmt::format("{}{}", fmt::join(spelt, " or "), options.size() > spelt.size() ? " or …" : ""));
}

std::string due_of(const schema::Violation& violation) {
  const Json& argument = at(*violation.trail.back().schema, violation.keyword);
  if (violation.missing != nullptr) return "is required";
  if (violation.keyword.empty()) return "is not allowed";
  if (violation.keyword == "type") return "must be " + either(argument, type_with_article);
  if (violation.keyword == "enum" && !argument.empty()) return "must be " + either(argument, dump);
  if (violation.keyword == "const") return "must be " + excerpt(dump(argument));
  if (violation.keyword == "format") return "must have the format " + text_at(argument);
  return fmt::format("breaks \"{}\": {}", violation.keyword, violation.reason);
}

std::string well_known_cause(const Flaw& flaw) {
  if (*flaw.value == Json::array() && one_of(flaw.due, {"must be an object", "must be a schema"}))
    return "PHP encodes an empty array as []. Send an empty object instead.";
  if (flaw.value->is_null() && flaw.due == "must be an array")
    return "Go encodes a nil slice as null. Send an empty array instead.";
  if (contains(flaw.due, "date-time"))
    return "Python's naive datetimes and .NET's unspecified ones lack a zone. Send one like 2026-01-31T09:30:00Z.";
  return "";
}

}  // namespace

void add_flaw(std::vector<Flaw>& flaws, Flaw flaw) {
  constexpr size_t most_alike = 10'000;
  if (std::ranges::count(flaws | std::views::drop(most_alike), flaw.impact, &Flaw::impact) == 0)
    flaws.push_back(std::move(flaw));
}

Flaw plain_flaw(const schema::Violation& violation) {
  Flaw flaw{.value = violation.trail.back().instance, .due = due_of(violation)};
  if (violation.missing != nullptr) flaw.missing = excerpt(text_at(*violation.missing));
  flaw.hint = well_known_cause(flaw);
  return flaw;
}

std::optional<Flaw> annotated_flaw(const schema::Violation& violation, std::span<const std::string_view> tags,
                                   const Clients& readers) {
  for (const schema::Visit& visit : violation.trail) {
    const std::string_view only = view_at(*visit.schema, "only");
    if (!only.empty() && std::ranges::none_of(tags, [&](auto tag) { return contains(only, tag); })) return std::nullopt;
  }
  Flaw flaw = plain_flaw(violation);
  ClientImpact& impact = flaw.impact = {.stops = readers};
  for (const auto& [rule, value] : violation.trail) {
    if (rule->contains("breaks")) {
      const Clients minding = clients::clients_named(text_at(*rule, "breaks"));
      std::erase_if(impact.stops, [&](ClientKind one) { return !minding.contains(one); });
    }
    for (const auto& [names, values] : members_at(*rule, "takenBy")) {
      if (values == true || has(values, *value)) impact.copes.merge(clients::clients_named(names));
    }
  }
  std::erase_if(impact.stops, [&](ClientKind one) { return impact.copes.contains(one); });

  const Json& rule = *violation.trail.back().schema;
  flaw.is_keyword = one_of(violation.keyword, {"enum", "const"}) && flaw.value->is_string();
  flaw.code = text_at(rule, "code");
  if (rule.contains("due")) flaw.due = "must " + text_at(rule, "due");
  flaw.hint = well_known_cause(flaw);
  if (flaw.hint.empty() && flaw.value->is_null())
    flaw.hint = "Leave out a field that has no value: omitempty in Go, exclude_none in Pydantic, NON_NULL in Jackson.";
  if (flaw.hint.empty()) flaw.hint = text_at(rule, "hint");
  return flaw;
}

}  // namespace smoke::wire
