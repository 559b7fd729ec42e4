#include "config/fields.hpp"

#include "base/codes.hpp"

namespace smoke::config {
namespace {

auto must_be(std::string_view field, std::string_view kind) {
  return fail(code::entry_invalid("The field \"{}\" must be {}.", field, kind));
}

/// Ports and switches are often written without quotes.
Result<std::string> scalar(const Json& value, std::string_view field) {
  if (!value.is_primitive() || value.is_null()) return must_be(field, "a string");
  std::string text = as_text(value);
  if (has(text, '\0')) return must_be(field, "free of NUL characters");
  return text;
}

}  // namespace

bool is_same_key(std::string_view a, std::string_view b) {
  const auto letters = std::views::filter([](char c) { return c != '_'; });
  return std::ranges::equal(a | letters, b | letters, {}, lower_letter, lower_letter);
}

const Json& find_key(const Json& object, std::string_view key) {
  if (const Json& exact = at(object, key); !exact.is_null()) return exact;
  for (const auto& [name, value] : members_at(object)) {
    if (is_same_key(name, key)) return value;
  }
  return null_json;
}

std::string_view FieldReader::first_of(std::initializer_list<std::string_view> keys) const {
  for (const auto key : keys) {
    if (const Json& value = (*this)[key]; !value.is_null() && value != "") return key;
  }
  return "";
}

Result<bool> FieldReader::flag(std::string_view key, bool otherwise) const {
  const Json& value = (*this)[key];
  if (value.is_null()) return otherwise;
  if (!value.is_boolean()) return must_be(key, "true or false, without quotes");
  return value.get<bool>();
}

Result<std::string> FieldReader::written(std::string_view key) const {
  const Json& value = (*this)[key];
  return key.empty() || value.is_null() ? "" : scalar(value, key);
}

Result<std::string> FieldReader::text(std::string_view key) const {
  std::string as_written = TRY(written(key));
  if (as_written.empty()) return as_written;
  return variables_.expand_into(as_written, {.description = fmt::format("the field \"{}\"", key), .name = key});
}

Result<Path> FieldReader::path(std::string_view key) const {
  const std::string name = TRY(text(key));
  return name.empty() ? Path() : variables_.workspace() / expand_tilde(name);
}

Result<std::vector<std::string>> FieldReader::list(std::string_view key) const {
  const Json& value = (*this)[key];
  if (!value.is_null() && !value.is_array()) return must_be(key, "a list of strings");
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(TRY(scalar(item, fmt::format("{}[{}]", key, items.size()))));
  return items;
}

Result<Fields> FieldReader::map(std::string_view key) const {
  const Json& value = (*this)[key];
  if (!value.empty() && !value.is_object()) return must_be(key, "an object of names and values");
  Fields fields;
  for (const auto& [name, item] : members_at(value)) {
    if (item.is_null()) continue;
    std::string text = TRY(scalar(item, fmt::format("{}.{}", key, name)));
    fields.push_back({name, std::move(text)});
  }
  return fields;
}

std::string FieldReader::expand_tilde(const std::string& text) const {
  const bool in_home = text == "~" || text.starts_with("~/") || (on_windows && text.starts_with("~\\"));
  return in_home && !variables_.home().empty() ? variables_.home() + text.substr(1) : text;
}

}  // namespace smoke::config
