#include "base/fields.hpp"

#include "base/text.hpp"

namespace smoke {

std::optional<std::string> find_field(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find_if(fields, [&](const Field& field) { return iequals(field.name, name); });
  return found == fields.end() ? std::nullopt : std::optional(found->value);
}

void set_field(Fields& fields, Field field) {
  std::erase_if(fields, [&](const Field& other) { return iequals(other.name, field.name); });
  fields.push_back(std::move(field));
}

std::string joined_field(const Fields& fields, std::string_view name) {
  std::string joined;
  for (const Field& field : fields) {
    if (iequals(field.name, name)) joined.append(joined.empty() ? "" : ", ").append(field.value);
  }
  return joined;
}

}  // namespace smoke
