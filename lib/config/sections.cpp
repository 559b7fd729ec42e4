#include "config/sections.hpp"

#include "base/codes.hpp"
#include "config/dialect.hpp"
#include "config/fields.hpp"

namespace smoke::config {
namespace {

bool has_address(const Entry& entry) {
  return std::ranges::any_of(std::array{"command", "cmd", "url", "serverUrl", "httpUrl", "uri"}, [&](const char* key) {
    const Json& value = find_key(entry.fields, key);
    return value.is_string() || value.is_array() || value.contains("path");
  });
}

Section section_at(const Json& document, const std::string& root) {
  const Json* parent = &document;
  const Json* servers = &document;
  for (const std::string& key : split(root, '/')) parent = std::exchange(servers, &at(*servers, key));
  Section section{.root = root, .inputs = list_at(*parent, "inputs")};
  for (const auto& [name, fields] : members_at(*servers)) section.entries.push_back({name, fields});
  for (const Json& fields : list_at(*servers)) {
    Entry entry{text_at(fields, fields.contains("name") ? "name" : "uses"), fields};
    if (entry.name.empty()) {
      entry.name = fmt::format("{}[{}]", root, section.entries.size());
      entry.obstacle = code::entry_invalid("An entry in a list needs a \"name\".");
    }
    section.entries.push_back(std::move(entry));
  }
  // Goose lists a dozen of its own parts among the servers.
  std::erase_if(section.entries,
                [](const Entry& entry) { return one_of(text_at(entry.fields, "type"), {"builtin", "platform"}); });
  if (std::ranges::all_of(section.entries, [](const Entry& entry) { return entry.obstacle.has_value(); })) return {};
  return section;
}

Section only_if_addressed(Section section) {
  return std::ranges::any_of(section.entries, has_address) ? std::move(section) : Section{};
}

/// Every member must be an object, or a package.json would pass for one by its `repository.url`.
Section bare_map(const Json& document) {
  Section section = document.is_object() ? section_at(document, "") : Section{};
  std::erase_if(section.entries, [](const Entry& entry) {
    return !entry.fields.is_object() && one_of(entry.name, {"$schema", "inputs"});
  });
  const bool all_objects = std::ranges::all_of(section.entries, &Json::is_object, &Entry::fields);
  return all_objects ? only_if_addressed(std::move(section)) : Section{};
}

std::string why_no_servers(const Json& document) {
  if (document.is_null()) return "It is empty.";
  for (const char* root : {"mcpServers", "servers", "mcp_servers", "context_servers", "mcp"}) {
    const Json& value = at(document, root);
    if (value.is_structured() && value.empty()) return fmt::format("Its \"{}\" is empty.", root);
  }
  for (const auto& [key, value] : members_at(document)) {
    if (key != "mcpServers" && is_same_key(key, "mcpServers") && !value.empty())
      return fmt::format("Rename its \"{}\" to \"mcpServers\".", key);
  }
  if (const Json& named = at(document, "mcpServers"); named.is_string() || first_at(named).is_string())
    return "Its \"mcpServers\" names another file. Test that one.";
  return "If its client finds some there, they are in a form that mcp-smoke does not read: give a server's URL, or its "
         "command after --.";
}

}  // namespace

Result<std::vector<Section>> find_sections(const Json& document, const Path& file, const Environment& given) {
  if (document.contains("schemaVersion") && document.contains("totals")) {
    return cannot_run("{0} is a report, and has no MCP servers to test.\nTo serve its recordings: mcp-smoke replay {0}",
                      file.string());
  }
  if (document.contains("gatewayName") && document.contains("subscriptionId")) {
    return cannot_run("{0} describes an Azure connector gateway.\nTo test its servers: mcp-smoke --gateway-config {0}",
                      file.string());
  }
  std::vector<Section> sections;
  const auto keep = [&](Section section) {
    if (!section.entries.empty()) sections.push_back(std::move(section));
  };
  for (const auto& root : texts_at(dialect_table(), "roots")) keep(section_at(document, root));
  for (const auto& root : texts_at(dialect_table(), "doubtfulRoots"))
    keep(only_if_addressed(section_at(document, root)));
  for (const auto& [folder, project] : members_at(document, "projects")) {
    Section section = section_at(project, "mcpServers");
    section.project = folder;
    keep(std::move(section));
  }
  if (sections.empty()) keep(registry_section(document, given));
  if (sections.empty()) keep(bundle_section(document, given));
  if (sections.empty()) keep(bare_map(document));
  if (!sections.empty()) return sections;

  return cannot_run("{} has no MCP servers.\n{}", file.string(), why_no_servers(document));
}

}  // namespace smoke::config
