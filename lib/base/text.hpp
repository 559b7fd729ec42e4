// Small string tools. Case is ASCII case.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smoke {

using Texts = std::vector<std::string>;

inline constexpr auto lower_letter = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
std::string lower(std::string_view text);
std::string upper(std::string_view text);
bool iequals(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

template <class Value,
          class Option = std::conditional_t<std::is_convertible_v<Value, std::string_view>, std::string_view, Value>>
bool one_of(const Value& value, std::initializer_list<std::type_identity_t<Option>> options) {
  return std::ranges::find(options, Option(value)) != options.end();
}

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

void append(auto& items, const auto& more) { items.insert(items.end(), more.begin(), more.end()); }

/// These two take the names of an enum's values, in its order.
std::string_view name_in(const auto& names, auto value) { return names.at(static_cast<size_t>(value)); }
template <class Enum>
std::optional<Enum> named_in(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

std::string join(std::span<const std::string> items, std::string_view separator);
/// The trimmed, non-empty pieces between separators.
std::vector<std::string> split(std::string_view text, char separator);

/// The lower-case words of a name in any style: `getHTTPStatus_v2` gives get, http, status, v2.
std::vector<std::string> words(std::string_view name);

size_t characters_in(std::string_view utf8);

/// A key, as a part of a JSON pointer.
std::string pointer_token(std::string_view key);

/// For suggesting the name that was meant.
size_t edit_distance(std::string_view a, std::string_view b);

inline constexpr std::string_view ellipsis = "…";
/// The start of a text. The only way to shorten text from outside: redaction knows half a secret by the ellipsis.
std::string excerpt(std::string_view text, size_t most_characters = 200);

/// "a, b, c and 7 more".
std::string list_some(std::span<const std::string> items, size_t most = 5);

/// "1 tool", "2 tools".
std::string count_of(size_t count, std::string_view noun);

/// One line of valid UTF-8 that cannot move a terminal's cursor or pass for a CI workflow command.
std::string printable(std::string_view text);

/// An environment variable; empty if unset.
std::string environment(const std::string& name);

}  // namespace smoke
