#include "schema/keyword.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace smoke::schema {
namespace {

bool is_type_name(const Json& value) {
  return value.is_string() &&
         one_of(text_of(value), {"null", "boolean", "integer", "number", "string", "array", "object"});
}

bool all_have_shape(const Json& container, ArgumentType shape) {
  return std::all_of(container.begin(), container.end(), [&](const Json& part) { return has_shape(part, shape); });
}

bool is_schema_or_names(const Json& value) {
  return has_shape(value, ArgumentType::schema) || has_shape(value, ArgumentType::names);
}

}  // namespace

bool is_about(Subject subject, const Json& instance) {
  switch (subject) {
    case Subject::any:
      return true;
    case Subject::number:
      return instance.is_number();
    case Subject::string:
      return instance.is_string();
    case Subject::array:
      return instance.is_array();
    case Subject::object:
      return instance.is_object();
  }
  return false;
}

bool has_shape(const Json& argument, ArgumentType shape) {
  const bool is_filled_list = argument.is_array() && !argument.empty();
  switch (shape) {
    case ArgumentType::any:
      return true;
    case ArgumentType::boolean:
      return argument.is_boolean();
    case ArgumentType::number:
      return argument.is_number();
    case ArgumentType::positive_number:
      return argument.is_number() && exact(argument) > 0;
    case ArgumentType::count:
      return is_integer(argument) && exact(argument) >= 0;
    case ArgumentType::text:
      return argument.is_string();
    case ArgumentType::list:
      return argument.is_array();
    case ArgumentType::types:
      return is_filled_list ? std::ranges::all_of(list_at(argument), is_type_name) : is_type_name(argument);
    case ArgumentType::names:
      return argument.is_array() && all_have_shape(argument, ArgumentType::text);
    case ArgumentType::names_by_name:
      return argument.is_object() && all_have_shape(argument, ArgumentType::names);
    case ArgumentType::schema:
      return argument.is_object() || argument.is_boolean();
    case ArgumentType::schemas:
      return is_filled_list && all_have_shape(argument, ArgumentType::schema);
    case ArgumentType::schema_or_schemas:
      return argument.is_array() ? all_have_shape(argument, ArgumentType::schema)
                                 : has_shape(argument, ArgumentType::schema);
    case ArgumentType::schemas_by_name:
      return argument.is_object() && all_have_shape(argument, ArgumentType::schema);
    case ArgumentType::schemas_or_names_by_name:
      return argument.is_object() && std::all_of(argument.begin(), argument.end(), is_schema_or_names);
  }
  return false;
}

}  // namespace smoke::schema
