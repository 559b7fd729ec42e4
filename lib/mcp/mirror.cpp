#include "mcp/mirror.hpp"

#include <map>
#include <set>

#include "base/encoding.hpp"
#include "base/result.hpp"
#include "schema/walk.hpp"

namespace smoke::mcp {
namespace {

constexpr std::string_view annotation = "x-mcp-header";

std::string header_value(const Json& value) {
  const std::string text =
      value.is_number() && integer(value) ? std::to_string(integer(value).value_or(0)) : as_text(value);
  const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) && trim(text) == text &&
                     !(text.starts_with("=?base64?") && text.ends_with("?="));
  return plain ? text : "=?base64?" + base64(text) + "?=";
}

void mirror_arguments(const Json& schema, const Json& value, Fields& headers) {
  if (value.is_null()) return;
  if (const auto name = text_at(schema, annotation); !name.empty())
    headers.push_back({"Mcp-Param-" + name, header_value(value)});
  for (const auto& [key, property] : members_at(schema, "properties"))
    mirror_arguments(property, at(value, key), headers);
}

bool is_plain_property(const schema::SchemaTree& tree, const schema::SchemaTree::Node& node) {
  return &node == tree.nodes().data() ||
         (node.keyword == "properties" && is_plain_property(tree, tree.nodes()[node.parent]));
}

}  // namespace

Fields mirrored_headers(const std::string& method, const Json& params, const Json& input_schema) {
  Fields headers{{"Mcp-Method", method}};
  static const std::map<std::string_view, std::string_view> naming_parameter{
      {"tools/call", "name"},  {"prompts/get", "name"},    {"resources/read", "uri"},
      {"tasks/get", "taskId"}, {"tasks/update", "taskId"}, {"tasks/cancel", "taskId"}};
  if (const auto key = naming_parameter.find(method);
      key != naming_parameter.end() && at(params, key->second).is_string())
    headers.push_back({"Mcp-Name", header_value(at(params, key->second))});
  mirror_arguments(input_schema, at(params, "arguments"), headers);
  return headers;
}

std::optional<std::string> header_annotation_fault(const Json& input_schema) {
  std::set<std::string> seen;
  const schema::SchemaTree tree(input_schema);
  for (const auto& node : tree.nodes()) {
    if (!node.value->contains(annotation)) continue;
    const std::string name = text_at(*node.value, annotation);
    const auto fault = [&](std::string_view why) { return fmt::format("\"{}\" {}", excerpt(name, 60), why); };
    if (!net::is_valid_header({name, ""})) return fault("is not a header name");
    if (!seen.insert(lower(name)).second) return fault("is used twice");
    if (!is_plain_property(tree, node)) return fault("is not on a plain property");
    if (!one_of(text_at(*node.value, "type"), {"string", "integer", "boolean"}))
      return fault("is not on a string, integer or boolean that cannot be null");
  }
  return std::nullopt;
}

}  // namespace smoke::mcp
