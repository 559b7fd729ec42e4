// Headers, or the fields of a query or form. Names are compared without regard to case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smoke {

/// A name and its value.
struct Field {
  std::string name;
  std::string value;
};
using Fields = std::vector<Field>;

/// The first field of that name.
std::optional<std::string> find_field(const Fields& fields, std::string_view name);
/// Every field of that name, joined with commas as HTTP joins them. Empty if there is none.
std::string joined_field(const Fields& fields, std::string_view name);
/// Replaces any field of that name.
void set_field(Fields& fields, Field field);

}  // namespace smoke
