#include "safe_tools/tool.hpp"

#include "base/regex.hpp"
#include "base/text.hpp"

namespace smoke::safe_tools {
namespace {

std::optional<bool> hint(const Json& entry, std::string_view name) {
  const Json& value = at(entry, "annotations", name);
  return value.is_boolean() ? std::optional(value.get<bool>()) : std::nullopt;
}

/// Whether the author says so in any spelling or place. That is enough to keep us away, and never to vouch.
bool is_marked(const Json& entry, const Regex& name, std::initializer_list<std::string_view> values) {
  for (const Json* place : {&entry, &at(entry, "annotations"), &at(entry, "_meta")}) {
    for (const auto& [key, value] : members_at(*place)) {
      if (name.test(key) == true && one_of(lower(trim(as_text(value))), values)) return true;
    }
  }
  return false;
}

std::string either(std::string preferred, std::string fallback) {
  return preferred.empty() ? std::move(fallback) : std::move(preferred);
}

}  // namespace

Tool Tool::from_wire(const Json& entry) {
  static const Regex read_only_key("(?i)^(?:is.?)?read.?only(?:.?hint)?$");
  static const Regex destructive_key("(?i)^(?:is.?)?destructive(?:.?hint)?$");
  return {
      .name = text_at(entry, "name"),
      .title = either(text_at(entry, "title"), text_at(entry, "annotations", "title")),
      .description = text_at(entry, "description"),
      .input_schema = at(entry, "inputSchema"),
      .output_schema = at(entry, "outputSchema"),
      .read_only = is_marked(entry, read_only_key, {"false", "no", "0"}) ? false : hint(entry, "readOnlyHint"),
      .destructive = is_marked(entry, destructive_key, {"true", "yes", "1"}) ? true : hint(entry, "destructiveHint"),
      .open_world = hint(entry, "openWorldHint"),
      .needs_task = text_at(entry, "execution", "taskSupport") == "required",
      .app_uri = either(text_at(entry, "_meta", "ui", "resourceUri"), text_at(entry, "_meta", "ui/resourceUri")),
      .app_meta = at(entry, "_meta", "ui"),
  };
}

}  // namespace smoke::safe_tools
