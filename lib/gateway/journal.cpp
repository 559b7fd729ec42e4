#include "gateway/journal.hpp"

#include "base/encoding.hpp"
#include "gateway/names.hpp"

namespace smoke::gateway {
namespace {

constexpr int format_version = 1;
constexpr std::array<std::string_view, 3> undo_names{"both", "unless-connected", "config-if-orphaned"};

std::string record_of(const GatewayId& gateway, const std::string& name, UndoRule undo) {
  const Json record{
      {"version", format_version}, {"gatewayId", gateway.id()}, {"name", name}, {"undo", name_in(undo_names, undo)}};
  return dump_pretty(record) + "\n";
}

}  // namespace

Result<JournalEntry> JournalEntry::write(const Path& folder, const GatewayId& gateway, const std::string& name,
                                         UndoRule undo) {
  // Two runs that adopt one connection journal the same name, and its creator may still be running.
  const auto file_name =
      undo == UndoRule::config_if_orphaned ? fmt::format("{}.{}.json", name, hex(random_bytes(4))) : name + ".json";
  auto file = TRY(LockedFile::create(folder / file_name, record_of(gateway, name, undo)));
  return JournalEntry(std::move(file), name, undo);
}

Result<void> JournalEntry::mark_keyless(const GatewayId& gateway) {
  TRY(file_.overwrite(record_of(gateway, name_, UndoRule::both)));
  undo_ = UndoRule::both;
  return {};
}

std::vector<JournalEntry> JournalEntry::abandoned(const Path& folder, const GatewayId& gateway, Console& console) {
  std::vector<JournalEntry> entries;
  std::error_code no_folder;
  for (const auto& item : std::filesystem::directory_iterator(folder, no_folder)) {
    auto file = item.path().extension() == ".json" ? LockedFile::claim(item.path()) : std::nullopt;
    if (!file) continue;
    const Json record = json_or_null(read_text(item.path()).value_or(""));
    const std::string name = text_at(record, "name");
    const auto undo = named_in<UndoRule>(undo_names, text_at(record, "undo"));
    if (at(record, "version") != format_version || !undo || !parse_name(name)) {
      console.warn("{} is damaged or from a newer mcp-smoke. It is left as it is.", item.path().string());
    } else if (iequals(text_at(record, "gatewayId"), gateway.id())) {
      entries.push_back(JournalEntry(std::move(*file), name, *undo));
    }
  }
  return entries;
}

Result<bool> JournalEntry::undo(GatewayApi& api) const {
  if (undo_ == UndoRule::config_if_orphaned) {
    const auto config = TRY(api.config(name_));
    if (!config || TRY(api.connection(config->connection)).has_value()) return false;
    TRY(api.remove_config(name_));
    return true;
  }
  if (undo_ == UndoRule::unless_connected) {
    const auto connection = TRY(api.connection(name_));
    // One with a config was consented once, even if that has lapsed since.
    if (!connection || connection->was_consented() || TRY(api.config(name_)).has_value()) return false;
    TRY(api.remove_connection(name_));
    return true;
  }
  const auto remove_both = [&](Millis patience) {
    return api.remove_config(name_, patience).and_then([&] { return api.remove_connection(name_); });
  };
  // A run that adopted the connection may put the config back in between, so that kind gets two tries.
  if (has_lifetime(name_, Lifetime::lasting) && remove_both(2s)) return true;
  TRY(remove_both(config_lingers));
  return true;
}

}  // namespace smoke::gateway
