#include "gateway/journal.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"
#include "gateway/names.hpp"

namespace smoke::gateway {
namespace {

constexpr int format_version = 1;
constexpr std::array<std::string_view, 3> rule_names{"both", "unless-connected", "config-if-orphaned"};

std::string record_as_text(const GatewayId& gateway, const JournalRecord& record) {
  const Json content{{"version", format_version},
                     {"gatewayId", gateway.id()},
                     {"name", record.name},
                     {"config", record.config},
                     {"undo", name_in(rule_names, record.rule)}};
  return dump_pretty(content) + "\n";
}

/// Nothing unless all that it could have us delete has a name of ours.
std::optional<JournalRecord> read_record(const Json& content) {
  const auto rule = named_in<UndoRule>(rule_names, text_at(content, "undo"));
  if (at(content, "version") != format_version || !rule) return std::nullopt;
  const JournalRecord record{text_at(content, "name"), text_at(content, content.contains("config") ? "config" : "name"),
                             *rule};
  const bool may_delete = is_our_config_name(record.config, record.name) &&
                          (*rule == UndoRule::config_if_orphaned || parse_name(record.name));
  return may_delete ? std::optional(record) : std::nullopt;
}

Result<void> remove_all(GatewayApi& api, const Resources& resources, Millis patience = config_lingers) {
  for (const Resource& resource : resources) TRY(api.remove(resource, patience));
  return {};
}

}  // namespace

Resources JournalRecord::resources() const {
  Resources all{{ResourceKind::config, config}};
  if (rule == UndoRule::config_if_orphaned) return all;
  // A run that adopts an earlier release's connection gives it a config with a short name.
  if (const std::string adopted = config_name_for(name); !iequals(adopted, config))
    all.push_back({ResourceKind::config, adopted});
  all.push_back({ResourceKind::connection, name});
  return all;
}

Result<Resources> JournalRecord::leftovers(GatewayApi& api) const {
  if (rule == UndoRule::config_if_orphaned) {
    const auto found = TRY(api.config(config));
    if (!found || !found->is_ours()) return Resources();
    return TRY(api.connection(found->connection)).has_value() ? Resources() : resources();
  }
  Resources existing = TRY(api.existing(resources()));
  if (rule == UndoRule::both) return existing;
  // One with a config was consented once, even if that has lapsed since.
  if (existing != Resources{{ResourceKind::connection, name}}) return Resources();
  const auto connection = TRY(api.connection(name));
  return connection && !connection->was_consented() ? existing : Resources();
}

Result<bool> JournalRecord::undo(GatewayApi& api) const {
  const Resources due = rule == UndoRule::both ? resources() : TRY(leftovers(api));
  // A run that adopted the connection may put the config back in between, so that kind gets two tries.
  const bool may_come_back = rule == UndoRule::both && has_lifetime(name, Lifetime::lasting);
  auto removed = remove_all(api, due, may_come_back ? 2s : config_lingers);
  if (!removed && may_come_back && !removed.error().is(code::delete_locked)) removed = remove_all(api, due);
  // A lock also refuses the deletion of what was never created.
  if (!removed && removed.error().is(code::delete_locked) && TRY(api.existing(due)).empty()) return false;
  return removed.map([&] { return !due.empty(); });
}

Result<JournalEntry> JournalEntry::write(const Path& folder, const GatewayId& gateway, const std::string& connection,
                                         UndoRule rule) {
  JournalRecord record{connection, config_name_for(connection), rule};
  // Two runs that adopt one connection journal the same config, and the connection's creator may still be running.
  const auto file_name = rule == UndoRule::config_if_orphaned
                             ? fmt::format("{}.{}.json", record.config, hex(random_bytes(4)))
                             : connection + ".json";
  auto file = TRY(LockedFile::create(folder / file_name, record_as_text(gateway, record)));
  return JournalEntry(std::move(file), std::move(record));
}

Result<void> JournalEntry::mark_keyless(const GatewayId& gateway) {
  TRY(file_.overwrite(record_as_text(gateway, {record_.name, record_.config, UndoRule::both})));
  record_.rule = UndoRule::both;
  return {};
}

std::vector<JournalEntry> JournalEntry::abandoned(const Path& folder, const GatewayId& gateway, Console& console) {
  std::vector<JournalEntry> entries;
  std::error_code no_folder;
  for (const auto& item : std::filesystem::directory_iterator(folder, no_folder)) {
    auto file = item.path().extension() == ".json" ? LockedFile::claim(item.path()) : std::nullopt;
    if (!file) continue;
    const Json content = json_or_null(read_text(item.path()).value_or(""));
    if (auto record = read_record(content); !record) {
      console.warn("{} is damaged or from a newer mcp-smoke. It is left as it is.", item.path().string());
    } else if (iequals(text_at(content, "gatewayId"), gateway.id())) {
      entries.push_back(JournalEntry(std::move(*file), std::move(*record)));
    }
  }
  return entries;
}

}  // namespace smoke::gateway
