#include "safe_tools/shape.hpp"

#include <ranges>

#include "base/text.hpp"
#include "schema/alternatives.hpp"

namespace smoke::safe_tools {
namespace {

constexpr size_t most_steps = 2'000;
constexpr size_t most_members = 256;
constexpr size_t most_schema_values = 4'000;
constexpr size_t most_text_bytes = 256 << 10;

/// How much of a schema has been counted so far.
struct Size {
  size_t values = 0;
  size_t text_bytes = 0;
};

bool fits(const Json& value, Size& size) {
  if (value.is_object() && value.size() > most_members) return false;
  if (value.is_string()) size.text_bytes += value.get_ref<const std::string&>().size();
  for (const auto& member : members_at(value)) size.text_bytes += member.first.size();
  if (++size.values > most_schema_values || size.text_bytes > most_text_bytes) return false;
  return !value.is_structured() || std::ranges::all_of(value, [&](const Json& part) { return fits(part, size); });
}

}  // namespace

Shape::Shape(const Json& root, const Json& schema) : root_(&root) {
  schema::WorkLimit work(most_steps);
  parts_ = std::move(schema::AlternativeReader(root, work, schema::Branches::first_not_null).parts_of(schema).front());
}

const Json& Shape::operator[](std::string_view keyword) const {
  static const Json none;
  for (const Json* part : parts_) {
    if (const Json& value = at(*part, keyword); !value.is_null()) return value;
  }
  return none;
}

std::string Shape::type() const {
  const Json& declared = (*this)["type"];
  for (const std::string& name : texts_at(declared)) {
    if (name != "null") return name;
  }
  return text_at(declared);
}

std::vector<const Json*> Shape::choices() const {
  if (const Json& only = (*this)["const"]; !only.is_null()) return {&only};
  std::vector<const Json*> values;
  for (const Json& value : list_at((*this)["enum"]) | std::views::take(most_choices)) values.push_back(&value);
  return values;
}

std::vector<Shape::Property> Shape::properties() const {
  std::vector<Property> all;
  for (const Json* part : parts_) {
    for (const auto& [name, schema] : members_at(*part, "properties")) all.push_back({name, {*root_, schema}});
  }
  return all;
}

std::vector<std::string> Shape::required() const {
  std::vector<std::string> names;
  for (const Json* part : parts_) std::ranges::move(texts_at(*part, "required"), std::back_inserter(names));
  return names;
}

bool is_of_readable_size(const Json& schema) {
  Size size;
  return fits(schema, size);
}

}  // namespace smoke::safe_tools
