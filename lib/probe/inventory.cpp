#include "probe/inventory.hpp"

#include <ranges>

#include "mcp/content.hpp"

namespace smoke {
namespace {

constexpr int deepest_field = 8;
constexpr size_t most_items_shaped = 100;
constexpr size_t most_fields_shaped = 100;

std::string_view plain_key(std::string_view key) { return key.substr(0, key.find('?')); }

/// The shape that covers both. A null Json stands for no value yet.
Json common_shape(const Json& one, const Json& other) {
  if (one.is_null() || (one == "null" && !other.is_null())) return other;
  if (other.is_null() || other == "null" || one == other) return one;
  if (one.is_array() && other.is_array()) return Json::array({common_shape(first_at(one), first_at(other))});
  if (!one.is_object() || !other.is_object()) return mixed_types;
  // If the keys of one are data, so are those of the other, however they look.
  if (one.contains("*") || other.contains("*")) return one.contains("*") ? one : other;
  Json fields = Json::object();
  for (const Json* side : {&one, &other}) {
    for (const auto& [key, shape] : members_at(*side)) {
      if (fields.size() == most_fields_shaped || !field_of(fields, key).is_null()) continue;
      const std::string name(plain_key(key));
      fields[one.contains(name) && other.contains(name) ? name : name + "?"] =
          common_shape(field_of(one, name), field_of(other, name));
    }
  }
  return fields;
}

/// Adds to the rule for reports: {"Ada": 3, "Bo": 4} is far more often a count by name than a record.
bool has_data_for_keys(const Json& object) {
  const auto is_named_like_first = [&](const auto& field) {
    return lower_letter(field.first.front()) != field.first.front() &&
           std::string_view(field.second.type_name()) == object.front().type_name();
  };
  return object.size() > most_fields_shaped || mcp::is_keyed_by_data(object) ||
         std::ranges::all_of(members_at(object), is_named_like_first);
}

Json shape_of_value(const Json& value, int depth) {
  if (value.is_primitive()) return value.type_name();
  if (value.empty()) return value;
  if (depth == deepest_field) return mixed_types;
  if (value.is_object() && !has_data_for_keys(value)) {
    Json fields = Json::object();
    for (const auto& [key, item] : members_at(value)) fields[key] = shape_of_value(item, depth + 1);
    return fields;
  }
  Json items;
  for (const Json& item : value | std::views::take(most_items_shaped))
    items = common_shape(items, shape_of_value(item, depth + 1));
  return value.is_array() ? Json::array({items}) : Json::object({{"*", items}});
}

}  // namespace

const Json& field_of(const Json& shape, std::string_view key) {
  const std::string name(plain_key(key));
  return shape.contains(name) ? member(shape, name) : member(shape, name + "?");
}

Json shape_of_result(const Json& result) {
  Json data = mcp::data_of(result);
  // Python's frameworks wrap a returned string in {"result": ...}, and that string is often JSON.
  if (data.size() == 1 && at(data, "result").is_string()) {
    const Json inner = json_or_null(view_at(data, "result"));
    data = inner.is_structured() ? inner : Json(at(data, "result"));
  }
  if (data.is_string()) return trim(view_at(data)).empty() ? "empty text" : "text";
  return shape_of_value(data, 0);
}

}  // namespace smoke
