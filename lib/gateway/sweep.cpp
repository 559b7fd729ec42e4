// Removes what dead runs left.
#include "base/codes.hpp"
#include "gateway/journal.hpp"
#include "gateway/names.hpp"
#include "gateway/removal.hpp"

namespace smoke::gateway {
namespace {

constexpr int64_t stale_after_seconds = 3600;

void note_outcome(Removals& removals, const std::string& name, const Result<bool>& removed) {
  if (!removed) removals.failures.push_back(not_removed(name, removed.error()));
  if (removed.value_or(false) && !has(removals.removed, name)) removals.removed.push_back(name);
}

/// It is looked at once more, since the list may be minutes old by now.
Result<bool> remove_if_never_consented(GatewayApi& api, const std::string& name) {
  const auto connection = TRY(api.connection(name));
  if (!connection || connection->consent != ConsentState::never_given) return false;
  TRY(api.remove({ResourceKind::connection, name}));
  return true;
}

std::vector<JournalEntry> abandoned_entries(GatewayContext& context) {
  return JournalEntry::abandoned(context.files.journal_folder(), context.files.gateway(), context.run.console);
}

}  // namespace

Finding not_removed(const std::string& what, const Finding& cause, const std::string& retry) {
  const std::string first = cause.is(code::delete_locked) ? "Ask the gateway's owner to lift the lock." : cause.hint;
  return code::cleanup_failed("{} could not be removed. {}", what, cause.message)
      .with_hint(cause.is(code::interrupted) ? fmt::format("Run `{}`.", retry)
                                             : fmt::format("{} Then run `{}`.", first, retry));
}

Result<Removals> recover_journal(GatewayContext& context) {
  TRY(context.arm.token.get(context.run.stop));
  Removals removals;
  for (const JournalEntry& entry : abandoned_entries(context)) {
    const JournalRecord& record = entry.record();
    GatewayApi api = context.api(context.run.stop);
    const auto undone = record.undo(api);
    note_outcome(removals, record.resources().back().name, undone);
    if (undone) entry.close();
    if (!undone && undone.error().is(code::delete_locked)) context.locked_connections.push_back(record.name);
  }
  return removals;
}

Result<Resources> journal_leftovers(GatewayContext& context) {
  // The entries are let go before any request, so that a real run can take them over meanwhile.
  std::vector<JournalRecord> records;
  for (const JournalEntry& entry : abandoned_entries(context)) records.push_back(entry.record());
  GatewayApi api = context.api(context.run.stop);
  Resources all;
  for (const JournalRecord& record : records) append(all, TRY(record.leftovers(api)));
  return all;
}

Result<Removals> sweep_gateway(GatewayContext& context) {
  Removals removals = TRY(recover_journal(context));
  GatewayApi api = context.api(context.run.stop);
  const auto remove_if_stale = [&](const Resource& resource) {
    const auto ours = parse_name(resource.name);
    if (ours && ours->lifetime == Lifetime::temporary && ours->age_in_seconds() > stale_after_seconds)
      note_outcome(removals, resource.name, api.remove(resource).map([] { return true; }));
  };
  GatewayContents inventory;
  TRY(api.read_installs(inventory.connections, inventory.configs));
  for (const ServerConfig& config : inventory.configs) remove_if_stale({ResourceKind::config, config.name});
  for (const Connection& connection : inventory.connections)
    remove_if_stale({ResourceKind::connection, connection.name});
  for (const Connection& duplicate : spent_duplicates(inventory)) {
    const LocalRecords records = context.files.records_at_start(duplicate.api_name);
    const bool has_live_link =
        records.is_pending(duplicate.name) && records.asked_at > epoch_seconds() - link_lives_seconds;
    if (!has_live_link) note_outcome(removals, duplicate.name, remove_if_never_consented(api, duplicate.name));
  }
  return removals;
}

}  // namespace smoke::gateway
