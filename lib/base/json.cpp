#include "base/json.hpp"

#include <charconv>
#include <unordered_map>

#include "base/regex.hpp"
#include "base/result.hpp"

namespace smoke {
namespace {

using Members = std::vector<std::pair<std::string, Json>>;

/// Inserting into a Json object is linear, so large ones are put together here. A repeated key keeps its last value.
Json make_object(std::span<Members::value_type> members, Members* replaced = nullptr) {
  constexpr size_t worth_indexing = 16;
  Json result = Json::object();
  auto& object = result.get_ref<Json::object_t&>();
  object.reserve(members.size());
  std::unordered_map<std::string_view, Json*> index;
  const auto earlier = [&](const std::string& key) -> Json* {
    if (members.size() > worth_indexing) return index.contains(key) ? index[key] : nullptr;
    const auto found = object.find(key);
    return found == object.end() ? nullptr : &found->second;
  };
  for (auto& [key, value] : members) {
    if (Json* slot = earlier(key)) {
      if (replaced != nullptr) replaced->emplace_back(key, std::move(*slot));
      *slot = std::move(value);
    } else {
      auto& added = object.emplace_back(std::move(key), std::move(value));
      if (members.size() > worth_indexing) index.emplace(added.first, &added.second);
    }
  }
  return result;
}

size_t line_at(std::string_view text, size_t offset) {
  return 1 + static_cast<size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

/// Builds the value from the parser's events, and stops at the nesting limit: nlohmann's copy and dump recurse.
class Builder {
 public:
  Builder(std::string_view text, size_t most_values, std::vector<RepeatedKey>* repeated = nullptr)
      : text_(text), values_left_(most_values), repeated_(repeated) {
    members_.reserve(16);
    open_.reserve(8);
  }

  Parsed<Json> build() {
    if (!Json::sax_parse(text_, this)) return fail(error_);
    // nlohmann takes a zero byte for the end of the text.
    if (const size_t zero = text_.find('\0'); zero != std::string_view::npos)
      return fail(error_at(zero, "a zero byte"));
    return std::move(root);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*spelling*/) { return add(value); }
  bool string(std::string& value) { return add(value.size() < 4096 ? Json(value) : Json(std::move(value))); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*size*/) { return open(); }
  bool start_array(size_t /*size*/) { return open(); }
  bool end_object() {
    const size_t first = open_.back().first_member;
    Members replaced;
    Json object = make_object(std::span(members_).subspan(first), repeated_ != nullptr ? &replaced : nullptr);
    for (auto& [key, value] : replaced) repeated_->push_back({path_to(key), std::move(value)});
    members_.resize(first);
    return close(std::move(object));
  }
  bool end_array() { return close(std::move(open_.back().items)); }
  bool key(std::string& name) {
    members_.emplace_back(name, nullptr);
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& cause) {
    static const Regex reason(R"( - (.*?)(?:; last read|$))");
    const auto match = reason.find(cause.what());
    error_ = error_at(std::min(position - 1, text_.size()), match ? (*match)[1] : "a number is out of range");
    return false;
  }

  bool add(Json value) {
    if (values_left_-- == 0)
      return refuse(JsonError::Kind::too_many,
                    fmt::format("over the limit of {} million values", max_values / 1'000'000));
    if (open_.empty()) {
      root = std::move(value);
    } else if (auto& parent = open_.back(); parent.first_member == members_.size()) {
      parent.items.push_back(std::move(value));
    } else {
      members_.back().second = std::move(value);
    }
    return true;
  }

  Json root;

 private:
  struct Container {
    size_t first_member;  ///< in `members_`
    Json::array_t items;
  };

  JsonError error_at(size_t offset, std::string_view reason) const {
    return {.reason = std::string(reason),
            .line = line_at(text_, offset),
            .column = offset - text_.substr(0, offset).rfind('\n')};
  }

  /// Of a key in the innermost open object.
  Texts path_to(const std::string& key) const {
    Texts path;
    for (size_t depth = 1; depth < open_.size(); ++depth) {
      const size_t first = open_[depth].first_member;
      const bool in_array = first == open_[depth - 1].first_member;
      path.push_back(in_array ? std::to_string(open_[depth - 1].items.size()) : members_[first - 1].first);
    }
    path.push_back(key);
    return path;
  }

  bool open() {
    open_.push_back({members_.size()});
    return open_.size() <= max_nesting ||
           refuse(JsonError::Kind::too_deep, fmt::format("nested deeper than the limit of {} levels", max_nesting));
  }

  bool refuse(JsonError::Kind kind, std::string reason) {
    error_ = {.kind = kind, .reason = std::move(reason)};
    return false;
  }

  bool close(Json value) {
    open_.pop_back();
    return add(std::move(value));
  }

  std::string_view text_;
  size_t values_left_;
  std::vector<RepeatedKey>* repeated_;
  Members members_;  ///< of all the objects that are open
  std::vector<Container> open_;
  JsonError error_;
};

size_t end_of_string(std::string_view text, size_t quote) {
  size_t i = quote + 1;
  while (i < text.size() && text[i] != '"') i += text[i] == '\\' ? 2 : 1;
  return i;
}

/// Where a comment that starts at `start` ends; `start` if none starts there or it is never closed.
size_t end_of_comment(std::string_view text, size_t start) {
  if (text.substr(start, 2) == "//") return std::min(text.find_first_of("\r\n", start), text.size());
  const size_t close = text.substr(start, 2) == "/*" ? text.find("*/", start + 2) : std::string_view::npos;
  return close == std::string_view::npos ? start : close + 2;
}

}  // namespace

Parsed<Json> parse_json(std::string_view text, size_t most_values) { return Builder(text, most_values).build(); }

Json object_of(std::initializer_list<JsonMember> members) {
  Json result = Json::object();
  auto& object = result.get_ref<Json::object_t&>();
  object.reserve(members.size() + 2);
  for (const JsonMember& member : members) object.emplace_back(member.key, std::move(member.value));
  return result;
}

Json json_or_null(std::string_view text) {
  // Most texts are prose, and the parser is slow to say why it refuses one.
  const std::string_view bare = trim(text);
  if (bare.empty() || (std::isalpha(static_cast<unsigned char>(bare[0])) != 0 && !one_of(bare, {"true", "false"})))
    return {};
  auto parsed = parse_json(text);
  return parsed ? std::move(*parsed) : Json();
}

Parsed<RelaxedJson> parse_relaxed_json(std::string_view text) {
  RelaxedJson relaxed;
  std::string strict(text);  // extras become spaces, so that an error keeps its line and column
  size_t previous = 0;       // the last character that was neither blank nor comment
  bool comma_after_value = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '/') {
      const size_t end = end_of_comment(text, i);
      if (end == i) break;  // the parser names it
      if (!relaxed.comment_line) relaxed.comment_line = line_at(text, i);
      for (; i < end; ++i) strict[i] = text[i] == '\n' ? '\n' : ' ';
      --i;
    } else if (!trim(text.substr(i, 1)).empty()) {
      if (comma_after_value && one_of(text[i], {']', '}'})) {
        if (!relaxed.trailing_comma_line) relaxed.trailing_comma_line = line_at(text, previous);
        strict[previous] = ' ';
      }
      comma_after_value = text[i] == ',' && !one_of(text[previous], {'[', '{', ','});
      previous = i;
      if (text[i] == '"') i = end_of_string(text, i);
    }
  }
  relaxed.value = TRY(Builder(strict, max_values, &relaxed.repeated_keys).build());
  return relaxed;
}

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string dump_pretty(const Json& value) {
  std::string text = value.dump(2, ' ', false, Json::error_handler_t::replace);
  if (std::ranges::all_of(text, [](unsigned char c) { return c <= '~' && c != '#'; })) return text;

  static const Regex active(R"([\x{7F}-\x{9F}\x{2028}-\x{202E}\x{2066}-\x{2069}]|#(?=#))", Regex::Mode::unicode);
  std::string out;
  size_t copied = 0;
  for (const auto& match : active.find_all(text)) {
    const std::string escaped = match[0] == "#" ? R"("\u0023")" : Json(match[0]).dump(-1, ' ', /*ensure_ascii=*/true);
    out.append(text, copied, offset_of(match[0], text) - copied).append(escaped, 1, escaped.size() - 2);
    copied = offset_of(match[0], text) + match[0].size();
  }
  return out.append(text, copied);
}

std::string valid_utf8(std::string_view bytes) {
  const bool is_ascii = std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
  return is_ascii ? std::string(bytes) : text_at(json_or_null(dump(bytes)));
}

Json map_strings(const Json& value, const Rewrite& rewrite, std::string_view key) {
  if (value.is_string()) return rewrite(value.get_ref<const std::string&>(), key);
  if (value.is_array()) {
    Json::array_t items;
    for (const Json& item : value) items.push_back(map_strings(item, rewrite, key));
    return items;
  }
  if (!value.is_object()) return value;
  Members members;
  for (const auto& [name, item] : members_at(value))
    members.emplace_back(rewrite(name, ""), map_strings(item, rewrite, name));
  return make_object(members);
}

const Json& member(const Json& value, std::string_view key) {
  for (const auto& [name, item] : members_at(value)) {
    if (name == key) return item;
  }
  return null_json;
}

std::optional<int64_t> integer(const Json& value) {
  if (!value.is_number() && !value.is_string()) return std::nullopt;
  if (value.is_number_integer() && value.get<int64_t>() >= 0) return value.get<int64_t>();
  const std::string digits = as_text(value);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const bool whole = one_of(std::string_view(end), {"", ".0"});
  return error == std::errc() && whole ? std::optional(number) : std::nullopt;
}

std::string as_text(const Json& value) { return value.is_string() ? value.get<std::string>() : dump(value); }

}  // namespace smoke
