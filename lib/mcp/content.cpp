#include "mcp/content.hpp"

#include "base/regex.hpp"
#include "base/result.hpp"

namespace smoke::mcp {
namespace {

constexpr int deepest_shape = 3;
constexpr size_t most_fields_shown = 8;

std::string types_in(const Json& value, int depth) {
  if (value.is_primitive()) return value.type_name();
  if (value.empty()) return dump(value);
  if (depth == deepest_shape) return value.type_name();
  if (value.is_array()) return fmt::format("[{}] × {}", types_in(value.front(), depth + 1), value.size());
  if (is_keyed_by_data(value)) return fmt::format("{{*: {}}} × {}", types_in(value.front(), depth + 1), value.size());
  Texts fields;
  for (const auto& [key, item] : members_at(value) | std::views::take(most_fields_shown))
    fields.push_back(fmt::format("{}: {}", key, types_in(item, depth + 1)));
  return fmt::format("{{{}{}}}", join(fields, ", "), value.size() > most_fields_shown ? ", …" : "");
}

std::string size_in_words(size_t bytes) {
  const auto amount = static_cast<double>(bytes);
  if (bytes < 1000) return fmt::format("{} B", bytes);
  return bytes < 1'000'000 ? fmt::format("{:.1f} KB", amount / 1e3) : fmt::format("{:.1f} MB", amount / 1e6);
}

Json blank_data(const Json& value) {
  if (value.is_string()) return view_at(value).empty() ? "" : ellipsis;
  if (value.is_number()) return value.is_number_float() ? Json(0.5) : Json(0);
  if (value.is_primitive()) return value;
  Json::array_t items;
  Json::object_t members;
  const bool hides_keys = value.is_object() && is_keyed_by_data(value);
  for (const Json& item : list_at(value)) items.push_back(blank_data(item));
  for (const auto& [key, item] : members_at(value))
    members.emplace_back(hides_keys ? fmt::format("key{}", members.size() + 1) : key, blank_data(item));
  return value.is_array() ? Json(std::move(items)) : Json(std::move(members));
}

}  // namespace

bool returns_content(std::string_view method) {
  return one_of(method, {"tools/call", "resources/read", "prompts/get"});
}

std::string text_of_blocks(const Json& result) {
  std::string text;
  const auto add = [&](const Json& block) {
    const Json& inner = at(block, "resource").is_object() ? at(block, "resource") : block;
    const std::string kind = inner.contains("blob") ? "blob" : text_at(block, "type");
    if (!text.empty()) text += '\n';
    inner.contains("text") ? text.append(view_at(inner, "text")) : text.append("[" + kind + "]");
  };
  for (const Json& block : list_at(result, "content")) add(block);
  for (const Json& block : list_at(result, "contents")) add(block);
  for (const Json& message : list_at(result, "messages")) add(at(message, "content"));
  return text;
}

std::string content_text(const Json& result) {
  std::string text = text_of_blocks(result);
  if (text.empty() && result.contains("structuredContent")) return dump(at(result, "structuredContent"));
  return text;
}

Json data_of(const Json& result) {
  if (!at(result, "structuredContent").is_null()) return at(result, "structuredContent");
  const auto read = [](const Json& text) { return parse_json(view_at(text)).value_or(text); };
  for (const Json& block : list_at(result, "content")) {
    if (at(block, "type") == "text") return read(at(block, "text"));
  }
  const Json& text = result.contains("messages") ? at(first_at(result, "messages"), "content", "text")
                                                 : at(first_at(result, "contents"), "text");
  return read(text);
}

bool is_field_name(std::string_view key) {
  static const Regex name(R"(^[_$@]{0,2}[A-Za-z][A-Za-z_-]{0,31}\d{0,3}\z)");
  return name.matches(key);
}

bool is_keyed_by_data(const Json& object) {
  const auto is_like_first = [&](const Json& item) {
    return item.is_object() && !item.empty() &&
           std::ranges::equal(members_at(item) | std::views::keys, members_at(object.front()) | std::views::keys);
  };
  return !std::ranges::all_of(members_at(object) | std::views::keys, is_field_name) ||
         (object.size() > 1 && std::ranges::all_of(object, is_like_first));
}

std::string shape_of(const Json& data) {
  const std::string types = data.is_string() ? "text" : types_in(data, 0);
  return fmt::format("{}, {}", excerpt(types, 300), size_in_words(as_text(data).size()));
}

Json without_content(const Json& reply) {
  if (!reply.is_structured()) return blank_data(reply);
  Json blanked = reply;
  for (auto item = blanked.begin(); item != blanked.end(); ++item) {
    const std::string key = blanked.is_object() ? item.key() : "";
    const bool is_protocols = one_of(key, {"jsonrpc", "id", "type", "mimeType", "role", "resultType", "cacheScope"});
    const bool holds_blocks = one_of(key, {"", "result", "content", "contents", "messages", "resource", "resources"});
    if (key == "uri" && item->is_string()) {
      *item = "withheld:uri";
    } else if (!is_protocols || item->is_structured()) {
      *item = holds_blocks ? without_content(*item) : blank_data(*item);
    }
  }
  return blanked;
}

}  // namespace smoke::mcp
