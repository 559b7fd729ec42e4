#include "gateway/copilot_files.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"

namespace smoke::gateway {
namespace {

Path artifacts_in(const Path& home) { return home / "extensions" / "connector-namespaces" / "artifacts"; }

Json read_if_there(const Path& file, Console& console) {
  if (!file_exists(file)) return {};
  auto read = read_json(file);
  if (!read) console.warn("{} It is passed over and left as it is.", read.error().message);
  return read ? std::move(read->value) : Json();
}

/// The file's content, if writing it back would lose nothing.
Result<Json> read_for_update(const Path& file) {
  if (!file_exists(file)) return Json::object();
  auto read = TRY(read_json(file));
  if (read.comment_line)
    return fail(code::file_malformed("{} has a comment on line {}, which rewriting it would lose.", file.string(),
                                     *read.comment_line));
  const Json& servers = at(read.value, "mcpServers");
  if (!read.value.is_object() || !(servers.is_null() || servers.is_object()))
    return fail(code::file_malformed("{} is not a JSON object of the expected form.", file.string()));
  return std::move(read.value);
}

/// Copilot CLI's way to lock a file: whoever creates FILE.lock holds it.
Result<void> take_lock(const Path& lock) {
  TRY(make_folders(lock.parent_path()));
  for (const Deadline deadline = after(10s); !TRY(write_new(lock, "")); pause(50ms, {})) {
    std::error_code gone;
    const auto made = std::filesystem::last_write_time(lock, gone);
    if (!gone && std::filesystem::file_time_type::clock::now() - made > 30s) remove_file(lock);
    if (passed(deadline)) return fail(code::file_unwritable("Another program has held {} for 10 s.", lock.string()));
  }
  return {};
}

}  // namespace

Result<Path> copilot_home(const GatewayOptions& options) {
  if (!options.copilot_home.empty()) return options.copilot_home;
  if (Path named = environment("COPILOT_HOME"); !named.empty()) return named;
  if (const auto home = home_folder()) return *home / ".copilot";
  return cannot_run("Copilot CLI's files cannot be found, since {0} is not set.\nSet {0} or COPILOT_HOME.",
                    home_variable);
}

Result<GatewayId> read_gateway_id(const GatewayOptions& options, const Path& home) {
  const Path file = options.config_file.empty() ? artifacts_in(home) / "gateway-config.json" : options.config_file;
  constexpr std::string_view form = R"({"subscriptionId": "...", "resourceGroup": "...", "gatewayName": "..."})";
  if (!file_exists(file)) {
    return fail(code::file_unreadable("There is no saved gateway: {} does not exist.", file.string())
                    .with_hint(fmt::format("Pick a gateway in the Copilot app, with the azure-connectornamespace "
                                           "plugin, or write {} to a file and give it to --gateway-config.",
                                           form)));
  }
  const Json saved = TRY(read_json(file)).value;
  const auto field = [&](std::string_view key) -> Result<std::string> {
    std::string value(trim(text_at(saved, key)));
    if (is_segment(value)) return value;
    return cannot_run("{}: \"{}\" is {}.\nThe file should be {}.", file.string(), key,
                      value.empty() ? "missing, empty or not a string" : "not a plain name", form);
  };
  const std::string subscription = TRY(field("subscriptionId"));
  const std::string resource_group = TRY(field("resourceGroup"));
  const std::string name = TRY(field("gatewayName"));
  return GatewayId{subscription, resource_group, name};
}

CopilotFiles::CopilotFiles(Run& run, const Path& home, GatewayId gateway)
    : mcp_config_file_(home / "mcp-config.json"),
      artifacts_(artifacts_in(home)),
      pending_file_(artifacts_ / "smoke-pending-consent.json"),
      gateway_(std::move(gateway)),
      mcp_config_(read_if_there(mcp_config_file_, run.console)),
      pending_(read_if_there(pending_file_, run.console)) {}

Result<void> CopilotFiles::locked(const Path& file, const std::function<Result<void>()>& work) {
  const std::scoped_lock one_thread(writing_);
  const Path lock = file.string() + ".lock";
  Result<void>& taken = lock_outcomes_[lock];
  if (taken) taken = take_lock(lock);
  TRY(taken);
  auto outcome = work();
  remove_file(lock);
  return outcome;
}

Result<void> CopilotFiles::update(const Path& file, const std::function<void(Json&)>& change) {
  return locked(file, [&]() -> Result<void> {
    Json content = TRY(read_for_update(file));
    change(content);
    return write_atomically(file, dump_pretty(content) + "\n");
  });
}

Path CopilotFiles::install_lock(const std::string& api_name) const {
  return artifacts_ / fmt::format("smoke-{}.lock", hex(sha256(lower(gateway_.id() + "/" + api_name)).substr(0, 8)));
}

LocalRecords CopilotFiles::records_in(const Json& pending, const Json& mcp_config, const std::string& api_name) const {
  LocalRecords records{.entries = at(mcp_config, "mcpServers")};
  const Json& record = at(pending, api_name);
  if (const std::string owner = text_at(record, "gatewayId"); owner.empty() || iequals(owner, gateway_.id())) {
    records.pending_connection = text_at(record, "connName");
    records.asked_at = integer(at(record, "savedAt")).value_or(0) / 1000;
  }
  return records;
}

LocalRecords CopilotFiles::records_now(const std::string& api_name) const {
  // One that does not parse was reported at the start.
  const auto read = [](const Path& file) { return read_json(file).value_or(RelaxedJson{}).value; };
  return records_in(read(pending_file_), read(mcp_config_file_), api_name);
}

Result<void> CopilotFiles::save_pending(const Connector& connector, const std::string& connection,
                                        const std::string& location, const std::string& link) {
  return update(pending_file_, [&](Json& records) {
    records[connector.api_name] = {
        {"connName", connection}, {"location", location},      {"displayName", connector.display_name},
        {"consentUrl", link},     {"savedAt", epoch_millis()}, {"gatewayId", gateway_.id()}};
  });
}

Result<void> CopilotFiles::drop_pending(const std::string& api_name, const std::string& connection) {
  return update(pending_file_, [&](Json& records) {
    if (iequals(text_at(records, api_name, "connName"), connection)) records.erase(api_name);
  });
}

const Json& LocalRecords::entry_for(const ServerConfig& config) const {
  for (const auto& [name, entry] : members_at(entries)) {
    if (iequals(name, config.name) && at(entry, "url") == config.endpoint) return entry;
  }
  return null_json;
}

std::string LocalRecords::saved_key(const ServerConfig& config) const {
  for (const auto& [name, value] : members_at(entry_for(config), "headers")) {
    if (iequals(name, "X-API-Key")) return text_at(value);
  }
  return "";
}

bool LocalRecords::differs(const LocalRecords& earlier, const std::string& api_name) const {
  for (const auto& [name, entry] : members_at(entries)) {
    if (iequals(text_at(entry, "_connectorNamespace", "apiName"), api_name) && !earlier.entries.contains(name))
      return true;
  }
  return pending_connection != earlier.pending_connection;
}

Result<void> CopilotFiles::can_save_entry() {
  return locked(mcp_config_file_, [&] { return read_for_update(mcp_config_file_).map([](const Json&) {}); });
}

Result<void> CopilotFiles::save_entry(const ServerConfig& config, const std::string& key) {
  const Json origin{{"gatewayId", gateway_.id()},
                    {"mcpServerConfigId", gateway_.id() + "/mcpServerConfigs/" + config.name},
                    {"connectionId", gateway_.id() + "/connections/" + config.connection},
                    {"apiName", config.api_name}};
  return update(mcp_config_file_, [&](Json& file) {
    file["mcpServers"][config.name] = {{"type", "http"},
                                       {"url", config.endpoint},
                                       {"headers", {{"X-API-Key", key}}},
                                       {"tools", Json::array({"*"})},
                                       {"_connectorNamespace", origin}};
  });
}

bool CopilotFiles::is_entry_of_ours(const std::string& name, const Json& entry, const std::string& api_name) const {
  const Json& origin = at(entry, "_connectorNamespace");
  const std::string connection_id = text_at(origin, "connectionId");
  return iequals(text_at(origin, "gatewayId"), gateway_.id()) && iequals(text_at(origin, "apiName"), api_name) &&
         is_our_config_name(name, connection_id.substr(connection_id.rfind('/') + 1));
}

Result<Texts> CopilotFiles::remove_entries(const std::function<bool(const std::string&, const Json&)>& is_stale) {
  const auto stale_in = [&](const Json& file) {
    Texts names;
    for (const auto& [name, entry] : members_at(file, "mcpServers")) {
      if (is_stale(name, entry)) names.push_back(name);
    }
    return names;
  };
  Texts removed;
  if (!file_exists(mcp_config_file_) || stale_in(TRY(read_json(mcp_config_file_)).value).empty()) return removed;
  TRY(update(mcp_config_file_, [&](Json& file) {
    removed = stale_in(file);
    for (const std::string& name : removed) file["mcpServers"].erase(name);
  }));
  return removed;
}

}  // namespace smoke::gateway
