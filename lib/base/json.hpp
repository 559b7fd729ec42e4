// The one way in and out of JSON, and lenient readers for values that others wrote.
#pragma once

#include <nlohmann/json.hpp>
#include <tl/expected.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smoke {

/// Objects keep their order. Looking up a key is linear, and so `==` minds the order of keys.
using Json = nlohmann::ordered_json;

inline constexpr size_t max_message_bytes = size_t{32} << 20;
inline constexpr size_t max_nesting = 128;
/// A value takes some 50 bytes of memory, though `{}` is two.
inline constexpr size_t max_values = 4'000'000;

/// Where and why a text is not JSON. Its reader knows what the text was, and makes the finding.
struct JsonError {
  enum class Kind { syntax, too_deep, too_many };
  Kind kind = Kind::syntax;
  std::string reason;  ///< never quotes the text, which may hold a secret
  size_t line = 0;
  size_t column = 0;
};

template <class T>
using Parsed = tl::expected<T, JsonError>;

/// Strict JSON, no deeper than `max_nesting`, in time linear in the text.
Parsed<Json> parse_json(std::string_view text, size_t most_values = max_values);

/// Like Json's own braces, which first make an array of each member, and copy all the values as the object grows.
struct JsonMember {
  std::string_view key;
  mutable Json value;  ///< to be moved out of the list
};
Json object_of(std::initializer_list<JsonMember> members);

/// The parsed text, or null.
Json json_or_null(std::string_view text);

/// A key that stands twice in one object. The document keeps the last value.
struct RepeatedKey {
  std::vector<std::string> path;  ///< from the root to the key itself
  Json replaced;
};

/// JSON as people write it, with comments and trailing commas.
struct RelaxedJson {
  Json value;
  std::optional<size_t> comment_line;  ///< of the first one
  std::optional<size_t> trailing_comma_line;
  std::vector<RepeatedKey> repeated_keys;
};
Parsed<RelaxedJson> parse_relaxed_json(std::string_view text);

/// Compact JSON; invalid UTF-8 becomes U+FFFD.
std::string dump(const Json& value);
/// Indented JSON, with whatever a terminal or a CI runner would act on escaped.
std::string dump_pretty(const Json& value);
std::string valid_utf8(std::string_view bytes);

/// Rewrites every string in a value, keys included. `key` is that of the member that holds the string, if one does.
using Rewrite = std::function<std::string(const std::string& text, std::string_view key)>;
Json map_strings(const Json& value, const Rewrite& rewrite, std::string_view key = "");

/// What the readers below return by reference where there is nothing.
inline const Json null_json;
inline const Json::array_t no_items;
inline const Json::object_t no_members;

/// The value at a path of keys, or null if any step is missing.
inline const Json& at(const Json& value) { return value; }  // NOLINT(*-const-ref-from-parameter): each returns a part
const Json& member(const Json& value, std::string_view key);
template <class... Keys>
const Json& at(const Json& value, std::string_view key, const Keys&... rest) {
  return at(member(value, key), rest...);
}

/// The string at a path, or "".
template <class... Keys>
std::string_view view_at(const Json& value, const Keys&... keys) {
  const auto* text = at(value, keys...).template get_ptr<const std::string*>();
  return text != nullptr ? std::string_view(*text) : "";
}
template <class... Keys>
std::string text_at(const Json& value, const Keys&... keys) {
  return std::string(view_at(value, keys...));
}

/// The array at a path, or an empty one.
template <class... Keys>
const Json::array_t& list_at(const Json& value, const Keys&... keys) {
  const auto* items = at(value, keys...).template get_ptr<const Json::array_t*>();
  return items != nullptr ? *items : no_items;
}

/// The members of the object at a path, or none.
template <class... Keys>
const Json::object_t& members_at(const Json& value, const Keys&... keys) {
  const auto* members = at(value, keys...).template get_ptr<const Json::object_t*>();
  return members != nullptr ? *members : no_members;
}

/// The strings in the array at a path.
template <class... Keys>
std::vector<std::string> texts_at(const Json& value, const Keys&... keys) {
  std::vector<std::string> texts;
  for (const Json& item : list_at(value, keys...)) {
    if (item.is_string()) texts.push_back(item.get<std::string>());
  }
  return texts;
}

/// The first item of the array at a path, or null.
template <class... Keys>
const Json& first_at(const Json& value, const Keys&... keys) {
  const auto& items = list_at(value, keys...);
  return items.empty() ? null_json : items.front();
}

/// A whole number, even if it was sent as a string.
std::optional<int64_t> integer(const Json& value);

/// A string as it is; any other value as JSON.
std::string as_text(const Json& value);

}  // namespace smoke
