#include "baseline/file.hpp"

#include "base/codes.hpp"
#include "baseline/offers.hpp"
#include "identity/matching.hpp"

namespace smoke::drift {
namespace {

constexpr std::string_view version_key = "mcpSmokeBaseline";
constexpr int file_version = 2;

Json signature_to_json(const Json& outline) {
  const Json& schema = at(outline, "inputSchema");
  Json::array_t arguments;
  for (const auto& [name, argument] : members_at(schema, "properties"))
    arguments.push_back({{"name", name},
                         {"required", has(list_at(schema, "required"), name)},
                         {"type", join(texts_at(argument, "type"), "|")}});
  return {{"arguments", arguments}, {"name", at(outline, "name")}};
}

ToolSignature signature_from_json(const Json& tool) {
  ToolSignature signature{.name = text_at(tool, "name")};
  for (const Json& argument : list_at(tool, "arguments"))
    signature.arguments.push_back(
        {text_at(argument, "name"), text_at(argument, "type"), at(argument, "required") == true});
  return signature;
}

/// Only namesakes need their address, and it would change the file whenever a port does.
Json server_to_json(const SavedServer& server, bool has_namesake) {
  Json saved{{"id", server.identity.id}, {"name", server.identity.name}};
  if (has_namesake && !server.identity.address_id.empty()) saved["addressId"] = server.identity.address_id;
  if (server.tools) {
    Json& list = saved[server.is_outline ? "signatures" : "tools"] = Json::array();
    for (const Json& tool : *server.tools) list.push_back(server.is_outline ? signature_to_json(tool) : tool);
  }
  write_inventory(server.inventory, saved);
  saved["usable"] = server.usable;
  return saved;
}

bool is_sound(const Json& entry) {
  const auto is_tool_list = [](const Json& list) {
    return list.is_null() || (list.is_array() && std::ranges::none_of(list_at(list), [](const Json& tool) {
                                return text_at(tool, "name").empty();
                              }));
  };
  return at(entry, "id").is_string() && at(entry, "name").is_string() && at(entry, "usable").is_boolean() &&
         is_tool_list(at(entry, "tools")) && is_tool_list(at(entry, "signatures")) && has_sound_inventory(entry);
}

SavedServer server_from_json(const Json& saved) {
  SavedServer server{
      {.id = text_at(saved, "id"), .name = text_at(saved, "name"), .address_id = text_at(saved, "addressId")},
      at(saved, "usable") == true};
  if (at(saved, "tools").is_array()) {
    server.tools = list_at(saved, "tools");
  } else if (at(saved, "signatures").is_array()) {
    std::vector<ToolSignature> signatures;
    std::ranges::transform(list_at(saved, "signatures"), std::back_inserter(signatures), signature_from_json);
    server.tools = outline_of(signatures);
    server.is_outline = true;
  }
  server.inventory = read_inventory(saved);
  return server;
}

SavedServer masked(SavedServer server, const Secrets& secrets) {
  constexpr Masks masks = Masks::one_for_each_word;
  if (server.identity.name_may_hold_secrets) server.identity.name = secrets.redact(server.identity.name);
  std::multimap<std::string, Json> by_name;
  for (const Json& tool : *server.tools) {
    Json shown = secrets.redact_json(tool, masks);
    const std::string name = secrets.redact(text_at(tool, "name"), masks);
    shown["name"] = name;  // even if the word "name" is a secret
    by_name.emplace(name, sorted(shown));
  }
  server.tools->clear();
  for (auto& [name, tool] : by_name) server.tools->push_back(std::move(tool));
  return server;
}

}  // namespace

Json sorted(const Json& value, std::string_view key) {
  if (value.is_array()) {
    Json::array_t items;
    for (const Json& item : value) items.push_back(sorted(item));
    if (!one_of(key, {"enum", "required", "type"})) return items;
    std::multimap<std::string, Json> by_text;
    for (const Json& item : items) by_text.emplace(dump(item), item);
    items.clear();
    for (auto& [text, item] : by_text) items.push_back(std::move(item));
    return items;
  }
  if (!value.is_object()) return value;
  std::map<std::string_view, const Json*> by_key;
  for (const auto& [name, item] : members_at(value)) by_key.emplace(name, &item);
  Json::object_t members;
  members.reserve(by_key.size());
  for (const auto& [name, item] : by_key) members.emplace_back(std::string(name), sorted(*item, name));
  return members;
}

bool is_baseline(const Json& document) { return !at(document, version_key).is_null(); }

Result<SavedServers> servers_in(const Json& document, const Path& file) {
  const int64_t version = integer(at(document, version_key)).value_or(0);
  if (version > file_version) {
    return cannot_run("{} is a baseline of a newer version: {}, and this mcp-smoke reads {}.\nUpdate mcp-smoke.",
                      file.string(), version, file_version);
  }
  const auto& servers = list_at(document, "servers");
  if (version < 1 || !at(document, "servers").is_array() || !std::ranges::all_of(servers, is_sound))
    return cannot_run("{} is a damaged baseline.\nRestore it, or remove it and run with --update-baseline.",
                      file.string());
  SavedServers saved;
  std::ranges::transform(servers, std::back_inserter(saved), server_from_json);
  return saved;
}

SavedServers servers_in(const RunResult& report) {
  SavedServers saved;
  for (const ServerResult& server : report.servers) {
    saved.push_back({.identity = server.identity, .usable = server.status == Status::passed, .is_outline = true});
    if (server.probe && server.probe->tools) saved.back().tools = outline_of(*server.probe->tools);
  }
  return saved;
}

Json::array_t outline_of(const std::vector<ToolSignature>& tools) {
  Json::array_t outlines;
  for (const ToolSignature& tool : tools) {
    Json::object_t properties;
    Texts required;
    for (const auto& [name, type, is_required] : tool.arguments) {
      properties.emplace_back(name, type.empty() ? Json::object() : Json{{"type", split(type, '|')}});
      if (is_required) required.push_back(name);
    }
    const Json schema{{"type", "object"}, {"properties", std::move(properties)}, {"required", required}};
    outlines.push_back({{"name", tool.name}, {"inputSchema", schema}});
  }
  return outlines;
}

std::string updated_text(SavedServers saved, SavedServers fresh, const Secrets& secrets) {
  const auto pairs = pair_up(identities_of(fresh), identities_of(saved), Addresses::may_differ);
  for (size_t index = 0; index < fresh.size(); ++index) {
    if (!fresh[index].tools) continue;
    SavedServer& place = pairs[index] ? saved[*pairs[index]] : saved.emplace_back();
    fresh[index].inventory = updated_inventory(place.inventory, fresh[index].inventory, secrets);
    place = masked(std::move(fresh[index]), secrets);
  }
  std::multimap<std::pair<std::string, std::string>, const SavedServer*> in_order;
  std::map<std::string_view, size_t> with_id;
  for (const SavedServer& server : saved) {
    in_order.emplace(std::pair(server.identity.name, server.identity.id), &server);
    ++with_id[server.identity.id];
  }
  Json document = Json::object({{version_key, file_version}, {"servers", Json::array()}});
  for (const SavedServer* server : in_order | std::views::values)
    document["servers"].push_back(server_to_json(*server, with_id[server->identity.id] > 1));
  return dump_pretty(document) + '\n';
}

}  // namespace smoke::drift
