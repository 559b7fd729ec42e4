#include "safe_tools/arguments.hpp"

#include <cmath>
#include <ranges>

#include "base/regex.hpp"
#include "base/text.hpp"
#include "safe_tools/parameters.hpp"
#include "safe_tools/shape.hpp"
#include "safe_tools/vocabulary.hpp"
#include "schema/validate.hpp"

namespace smoke::safe_tools {
namespace {

using enum Sense;

constexpr size_t most_values = 32;  // also what ends a recursive schema
constexpr size_t longest_value = 256;
constexpr size_t longest_docstring = 4 << 10;
constexpr double largest_number = 1e9;

using Value = std::optional<Json>;

double number_or(const Json& value, double otherwise) { return value.is_number() ? value.get<double>() : otherwise; }

/// The whole number nearest to `wanted` that the bounds allow, or else the middle of them.
Value number_near(double wanted, const Shape& shape) {
  const double above = number_or(shape["exclusiveMinimum"], -largest_number);
  const double below = number_or(shape["exclusiveMaximum"], largest_number);
  const double least = number_or(shape["minimum"], above);
  const double most = number_or(shape["maximum"], below);
  const double lowest = std::max(std::ceil(least), std::floor(above) + 1);
  const double highest = std::min(std::floor(most), std::ceil(below) - 1);
  double number = lowest > highest ? (least + most) / 2 : std::clamp(wanted, lowest, highest);
  if (const double step = number_or(shape["multipleOf"], 0); step > 0) number = std::ceil(number / step) * step;
  if (!(std::abs(number) < largest_number)) return {};
  return number == std::floor(number) ? Json(static_cast<int64_t>(number)) : Json(number);
}

Value search_phrase(const Shape& shape) {
  const double shortest = number_or(shape["minLength"], 0);
  if (shortest > longest_value || !shape["format"].is_null()) return {};
  std::string phrase = "test";
  while (static_cast<double>(phrase.size()) < shortest) phrase += " test";
  const double longest = std::clamp(number_or(shape["maxLength"], longest_value), 1.0, double{longest_value});
  return phrase.substr(0, static_cast<size_t>(longest));
}

Value text_in_format(const std::string& format) {
  if (format == "date") return "2025-01-01";
  if (format == "date-time") return "2025-01-01T00:00:00Z";
  if (format == "time") return "00:00:00Z";
  if (format == "duration") return "PT1H";
  return {};
}

/// The BTC of "A symbol (e.g. BTC, ETH)", or a quoted value in its place.
Json example_in(std::string_view description) {
  static const Regex example(R"((?i:e\.g\.?|for example|such as|examples?:)[,:]? ?)"
                             R"((?|["'`](\w[\w .:-]{0,60})["'`]|([A-Z]\w{1,20})(?=[,)]|$)))");
  const auto match = example.find(description);
  return match ? Json(match->at(1)) : Json();
}

/// What the schema says of a parameter, or else its entry in a Python docstring.
std::string explanation_of(std::string_view parameter, const Shape& shape, const Tool& tool) {
  static const Regex entry(R"((?m)^[ \t-]*+(\w++) ?[:(].*+(?:\n(?![ \t-]*+\w++ ?[:(]).*)?)");
  if (shape["description"].is_string()) return text_at(shape["description"]);
  for (const auto& match : entry.find_all(std::string_view(tool.description).substr(0, longest_docstring))) {
    if (match.at(1) == parameter) return std::string(match.front());
  }
  return "";
}

/// Some "queries" are the address of what is to be fetched.
bool asks_for_address(std::string_view explanation) {
  static const Regex address(R"((?i)^(?:\w+\W+){0,3}(?:url|uri|path|domain|ip|hostname)\b)");
  return address.matches(explanation);
}

/// As in "The id of a vault".
bool is_called_an_id(std::string_view explanation) {
  static const Regex id(R"((?i)^(?:\w+\W+){0,3}(?:id|identifier|name)\b)");
  return id.matches(explanation);
}

bool is_search(const Tool& tool) {
  return Words::opening(tool.name).has(searches) || Words::opening(tool.description).first().is(searches);
}

bool is_number(const Shape& shape) { return one_of(shape.type(), {"integer", "number"}); }

bool is_page_size(const Words& name, const Shape& shape) {
  return name.is_just(page_size) && is_number(shape) && shape.choices().empty();
}

bool is_identifier(const Words& name, const Shape& shape) {
  const std::string format = text_at(shape["format"]);
  return (name.last().is(identifier) && !name.is_just(public_thing)) ||
         (shape.type() == "string" && !format.empty() && !text_in_format(format));
}

/// A server may take "." for the folder of a session, which we have not opened.
bool is_default_folder(std::string_view parameter, const Shape& shape) {
  return shape["default"] == "." && takes_path(parameter);
}

bool is_usable(const Json& offered) {
  if (offered.is_null() || offered == "" || is_risky_value(offered)) return false;
  const std::string text = dump(offered);
  return text.size() <= longest_value && !contains(text, "://");
}

/// Makes up values for one tool's parameters.
class Filler {
 public:
  enum class Extras { none, helpful };

  Filler(const Tool& tool, Extras extras, const Identifiers* known = nullptr)
      : tool_(tool), extras_(extras), known_(known) {}

  Value object(const Shape& shape) {
    const auto properties = shape.properties();
    Json members = Json::object();
    for (const std::string& name : shape.required()) {
      const auto property = std::ranges::find(properties, name, &Shape::Property::name);
      Value filled = property == properties.end() ? Value() : value(name, property->shape);
      if (!filled) {
        missing = excerpt(name);
        return {};
      }
      members[name] = std::move(*filled);
    }
    if (extras_ == Extras::helpful && members.empty() && !properties.empty()) add_subject(properties.front(), members);
    if (extras_ == Extras::helpful) add_extras(properties, members);
    return members;
  }

  Value value(std::string_view parameter, const Shape& shape) {
    if (++values_ > most_values || parameter.size() > longest_name) return {};
    const Words name(parameter);
    if (is_page_size(name, shape)) return number_near(1, shape);
    effort = std::max(effort, Effort::offered_values);
    if (Value offered = offered_value(parameter, name, shape)) return offered;
    if (!shape.choices().empty() || name.last().is(selector)) return {};
    if (shape.type() == "boolean") return false;
    if (shape.type() == "object") return shape["properties"].empty() ? Value() : object(shape);
    if (shape.type() == "array") return array(parameter, shape);
    if (is_identifier(name, shape)) return known_value(parameter, shape);
    effort = Effort::invented_values;
    const Value invented = invented_value(parameter, name, shape);
    return invented ? invented : known_value(parameter, shape);
  }

  Effort effort = Effort::none;
  std::string missing;  ///< the parameter that could not be filled
  Texts taken;
  bool lacks_subject = false;

 private:
  /// Some schemas call every parameter optional, though the tool needs the first: the "table" of describe_table.
  void add_subject(const Shape::Property& first, Json& members) {
    const bool is_open = first.shape["default"].is_null() && first.shape.choices().empty();
    if (!is_open || first.shape.type() != "string" || Words::opening(first.name).is_just(phrase_parameter)) return;
    const Value known = known_value(first.name, first.shape);
    if (known) members[std::string(first.name)] = *known;
    lacks_subject = !known;
  }

  /// A page size keeps the answer small, and many searches need the phrase that they declare optional.
  void add_extras(const std::vector<Shape::Property>& properties, Json& members) {
    bool wants_phrase = !properties.empty() && effort != Effort::invented_values && is_search(tool_);
    for (const auto& [parameter, shape] : properties) {
      const Words name = Words::opening(parameter);
      const bool is_phrase = wants_phrase && name.is_just(phrase_parameter) && shape.type() == "string";
      if (is_default_folder(parameter, shape)) {
        if (Value folder = known_value(parameter, shape)) members[std::string(parameter)] = std::move(*folder);
      }
      if (members.contains(parameter) || !(is_phrase || is_page_size(name, shape))) continue;
      if (Value filled = value(parameter, shape)) members[std::string(parameter)] = std::move(*filled);
      if (is_phrase) wants_phrase = false;
    }
  }

  Value offered_value(std::string_view parameter, const Words& name, const Shape& shape) const {
    if (is_usable(shape["default"])) return shape["default"];
    for (const Json* choice : shape.choices()) {
      const bool may_be_action = name.last().is(selector) && !Words::opening(text_at(*choice)).has(reads);
      if (is_usable(*choice) && !may_be_action) return *choice;
    }
    Json example = first_at(shape["examples"]);
    const bool is_public = name.last().is(public_thing) || name.is_just(public_thing);
    if (example.is_null() && is_public && shape.type() == "string") {
      example = example_in(explanation_of(parameter, shape, tool_));
    }
    const bool may_hide_more = example.is_object() || name.last().is(selector) || name.has(phrase_parameter);
    const bool must_exist =
        is_identifier(name, shape) || (!is_public && is_called_an_id(view_at(shape["description"])));
    if (is_usable(example) && !may_hide_more && !must_exist) return example;
    return {};
  }

  Value known_value(std::string_view parameter, const Shape& shape) {
    if (known_ == nullptr) return {};
    const std::string explanation = explanation_of(parameter, shape, tool_);
    const bool is_plain =
        one_of(text_at(shape["format"]), {"", "uuid", "int32", "int64", "path"}) &&
        (takes_path(parameter) ? !contains(lower(explanation), "url") : !asks_for_address(explanation));
    const Json found = is_plain ? known_->find(tool_.name, parameter, explanation) : Json();
    const auto number = integer(found);
    if (found.is_null() || (is_number(shape) && !number)) return {};
    taken.push_back(as_text(found));
    return number && is_number(shape) ? Json(*number) : shape.type() == "string" ? Json(as_text(found)) : found;
  }

  Value array(std::string_view parameter, const Shape& shape) {
    if (number_or(shape["minItems"], 1) > most_values) return {};
    Json items = Json::array();
    do {
      Value item = value(parameter, shape.items());
      if (!item) return {};
      items.push_back(std::move(*item));
    } while (static_cast<double>(items.size()) < number_or(shape["minItems"], 1));
    return items;
  }

  Value invented_value(std::string_view parameter, const Words& name, const Shape& shape) const {
    if (const Json& sample = sample_for(parameter); !sample.is_null()) {
      return sample.is_number() && shape.type() == "string" ? Json(dump(sample)) : sample;
    }
    if (is_number(shape)) return name.has(quantity) ? number_near(1, shape) : Value();
    const std::string explanation = explanation_of(parameter, shape, tool_);
    if (Value formatted = text_in_format(text_at(shape["format"]))) return formatted;
    if (name.first().is({"location"}) && name.size() == 1 && contains(lower(explanation), "city"))
      return sample_for("city");
    if (name.last().text == "date" && contains(lower(explanation), "yyyy-mm-dd")) return text_in_format("date");
    const bool is_phrase = name.last().is(phrase_parameter) || name.is_just(phrase_parameter);
    return is_phrase && (is_search(tool_) || name.first().text.starts_with("keyword")) && !asks_for_address(explanation)
               ? search_phrase(shape)
               : Value();
  }

  const Tool& tool_;
  Extras extras_;
  const Identifiers* known_;
  size_t values_ = 0;
};

tl::expected<Arguments, Refusal> fill(const Tool& tool, Filler::Extras extras, const Identifiers* known) {
  Filler filler(tool, extras, known);
  Value values = filler.object(Shape(tool.input_schema));
  if (!values) return refuse(Obstacle::arguments, "it needs \"{}\", which cannot be made up safely", filler.missing);
  TRY(check_arguments(tool, *values));
  return Arguments{std::move(*values), filler.effort, filler.taken, filler.lacks_subject};
}

}  // namespace

tl::expected<Arguments, Refusal> make_up_arguments(const Tool& tool, const Identifiers* known) {
  if (!is_of_readable_size(tool.input_schema)) return refuse(Obstacle::arguments, "its schema is too large to judge");
  if (const auto parameter = sql_parameter(tool)) {
    Json values = {{*parameter, null_query}};
    TRY(check_arguments(tool, values));
    return Arguments{std::move(values), Effort::offered_values};
  }
  if (auto helpful = fill(tool, Filler::Extras::helpful, known)) return helpful;
  return fill(tool, Filler::Extras::none, known);
}

Clearance check_arguments(const Tool& tool, const Json& arguments) {
  if (!tool.input_schema.is_object()) return {};
  const schema::Validation verdict = schema::validate(tool.input_schema, arguments);
  if (verdict.outcome != schema::Validity::invalid) return {};
  return refuse(Obstacle::arguments, "its schema refuses our arguments{}{}: {}", verdict.pointer.empty() ? "" : " at ",
                excerpt(verdict.pointer), excerpt(verdict.reason));
}

Json argument_template(const Tool& tool) {
  Json arguments = Json::object();
  if (!is_of_readable_size(tool.input_schema)) return arguments;
  const Shape shape(tool.input_schema);
  const auto properties = shape.properties();
  for (const std::string& name : shape.required() | std::views::take(most_values)) {
    const auto property = std::ranges::find(properties, name, &Shape::Property::name);
    const Value filled =
        property == properties.end() ? Value() : Filler(tool, Filler::Extras::none).value(name, property->shape);
    arguments[name] = filled.value_or(fmt::format("<{}>", name));
  }
  return arguments;
}

}  // namespace smoke::safe_tools
