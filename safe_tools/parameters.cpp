#include "safe_tools/parameters.hpp"

#include "base/text.hpp"
#include "safe_tools/defaults.hpp"

namespace smoke::safe_tools {
namespace {

using enum Sense;

constexpr size_t longest_text = 400;

Words opening_words(std::string_view text) { return Words::opening(text, longest_text); }

Words opening_words_at(const Json& value) {
  return opening_words(value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : "");
}

bool takes_code(const Words& name, const Shape& shape, const Wording& wording) {
  if (!shape.choices().empty() || one_of(shape.type(), {"boolean", "integer", "number"})) return false;
  if (name.last().is(code_parameter) || name.is_just(code_parameter) || name.has(language)) return true;
  if (name.size() == 1 && name.first().is({"code", "function"})) return true;
  const bool is_query = name.last().is({"q", "query", "queries"});
  // A search may name languages in passing, as what it finds.
  const auto reach = wording.name().has(searches) ? Wording::Reach::start : Wording::Reach::whole;
  return is_query && (wording.mentions(language, reach) || opening_words_at(shape["description"]).has(language));
}

/// "include_secrets", if it is on.
bool reveals_secrets(const Words& name, const Shape& shape) { return name.has(secret) && shape["default"] == true; }

/// The modes of a search are things, such as "tag" and "comment", that elsewhere could be verbs.
bool offers_action(const Shape& shape, bool is_search) {
  auto offers = shape.choices();
  if (offers.size() == Shape::most_choices) return true;  // and we have not seen the rest
  offers.push_back(&shape["default"]);
  return std::ranges::any_of(offers, [&](const Json* offer) {
    const Words text = opening_words_at(*offer);
    return (text.has(acts) && is_risky_value(*offer)) ||
           (!is_search && text.first().is(acts_or_thing) && !text.first().ends_in_s);
  });
}

Clearance check_parameter(const Shape::Property& parameter, ParameterContext context, const Wording& wording,
                          bool gets_null_query) {
  const Words name = opening_words(parameter.name);
  const auto says = [&](std::string_view what) {
    return refuse(Obstacle::veto, "its parameter \"{}\" {}", excerpt(parameter.name), what);
  };
  if (!gets_null_query && takes_code(name, parameter.shape, wording)) return says("takes code to run");
  if (name.first().is(effect_parameter) || reveals_secrets(name, parameter.shape) ||
      has_effect_by_default(parameter, context))
    return says("suggests an effect");
  if (name.last().is(selector) &&
      offers_action(parameter.shape, name.last().is({"mode"}) && wording.name().has(searches)))
    return says("can ask for an action");
  return {};
}

/// Checks the keys of every "properties" object at any depth, even under a keyword that JSON Schema does not have.
template <class Check>
Clearance check_properties(const Json& root, const Json& part, const Check& check) {
  if (!part.is_structured()) return {};
  for (const auto& [name, schema] : members_at(part, "properties"))
    TRY(check(Shape::Property{name, {root, schema}}, has(list_at(part, "required"), name)));
  for (const Json& inner : part) TRY(check_properties(root, inner, check));
  return {};
}

Clearance check_result_field(const Shape::Property& field, bool /*is_required*/) {
  const Words name = opening_words(field.name);
  const bool is_secret = name.has(secret) || (name.size() == 1 && name.first().text == "token");
  if (!is_secret || one_of(field.shape.type(), {"boolean", "integer", "number"})) return {};
  return refuse(Obstacle::veto, "it may return secrets: its result has a field \"{}\"", excerpt(field.name));
}

}  // namespace

Clearance check_schemas(const Tool& tool, const Wording& wording) {
  if (!is_of_readable_size(tool.input_schema) || !is_of_readable_size(tool.output_schema)) {
    return refuse(Obstacle::veto, "its schema is too large to judge");
  }
  const bool gets_null_query = sql_parameter(tool).has_value();
  TRY(check_properties(tool.input_schema, tool.input_schema, [&](const Shape::Property& parameter, bool is_required) {
    return check_parameter(parameter, {is_required, tool.read_only == true}, wording, gets_null_query);
  }));
  return check_properties(tool.output_schema, tool.output_schema, check_result_field);
}

std::optional<std::string> sql_parameter(const Tool& tool) {
  if (tool.read_only != true || !is_of_readable_size(tool.input_schema)) return std::nullopt;
  const Shape schema(tool.input_schema);
  const auto parameters = schema.properties();
  const Texts required = schema.required();
  const auto main =
      required.empty() ? parameters.begin() : std::ranges::find(parameters, required.front(), &Shape::Property::name);
  if (required.size() > 1 || main == parameters.end() || main->shape.type() != "string") return std::nullopt;

  const auto says_sql = [](std::string_view text) { return has(words(text.substr(0, longest_name)), "sql"); };
  const bool is_statement = opening_words(main->name).last().is({"sql", "query", "statement"});
  const bool is_sql = says_sql(main->name) || says_sql(view_at(main->shape["description"])) || says_sql(tool.name);
  const Words name = opening_words(tool.name);
  const bool is_needed = !required.empty() || name.last().is({"query", "sql"});
  // The query of a search is a phrase, whatever it is about.
  if (!is_statement || !is_sql || !is_needed || name.has(searches)) return std::nullopt;
  return std::string(main->name);
}

bool is_risky_value(const Json& value) {
  if (value.is_structured()) return std::ranges::any_of(value, is_risky_value);
  return std::ranges::any_of(opening_words_at(value), [](const Word& word) {
    return (word.is(acts) && !word.ends_in_s) || word.is(secret) || word.is(holds_secrets);
  });
}

}  // namespace smoke::safe_tools
