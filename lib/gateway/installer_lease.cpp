// The Installer's work on a config that exists: the credentials for its probe, and the undoing afterwards.
#include "base/codes.hpp"
#include "gateway/access.hpp"
#include "gateway/authorizers.hpp"
#include "gateway/installer.hpp"
#include "gateway/names.hpp"
#include "gateway/removal.hpp"

namespace smoke::gateway {

Result<void> Installer::use(ServerConfig config, bool save_entry) {
  Attempt& attempt = *attempt_;
  attempt.config = config.name;
  const net::Url url = TRY(await_endpoint(context_, attempt.api, config, attempt.stop));
  mcp::HttpEndpoint endpoint{.url = url};
  if (config.takes_key) {
    std::string key = attempt.records.saved_key(config);
    context_.run.secrets.add(key);
    const KeyOrigin origin = key.empty() ? KeyOrigin::fresh : KeyOrigin::saved;
    if (save_entry) key = TRY(lasting_key(config));
    if (key.empty()) key = TRY(attempt.api.mint_key(config.name, 1h));
    endpoint.authorizer = key_authorizer(context_, config.name, key, origin, attempt.stop);
  } else {
    endpoint.authorizer = entra_authorizer(context_, attempt.stop);
  }
  if (may_refuse_us(config, attempt.records)) TRY(check_access(context_.run, config.name, endpoint, attempt.stop));
  TRY(endpoint.authorizer->credentials());  // a missing token is our fault, and must not pass for the server's
  attempt.lease.endpoint = std::move(endpoint);
  return {};
}

/// Gives Copilot CLI an entry for the config, and returns its key; empty if the entry cannot be written.
Result<std::string> Installer::lasting_key(const ServerConfig& config) {
  Attempt& attempt = *attempt_;
  std::string key = attempt.records.saved_key(config);
  // A key cannot be revoked, so none is minted for a year unless there is somewhere to keep it.
  auto saved = key.empty() ? context_.files.can_save_entry() : Result<void>();
  if (saved && key.empty()) {
    key = TRY(attempt.api.mint_key(config.name, 365 * 24h));
    attempt.saved.push_back("one-year key for " + config.name);
    saved = context_.files.save_entry(config, key);
    if (saved) attempt.saved.push_back("Copilot entry " + config.name);
  }
  if (saved && attempt.records.earns_entry(attempt.connection))
    saved = context_.files.drop_pending(connector_.api_name, attempt.records.pending_connection);
  warn_if_unsaved(saved);
  return key;
}

void Installer::warn_if_unsaved(const Result<void>& saved) {
  if (!saved) attempt_->lease.findings.push_back(code::state_not_saved("{}", saved.error().message));
}

Release Installer::undo_journal(GatewayApi& api, bool went_well) {
  Attempt& attempt = *attempt_;
  auto entry = std::exchange(attempt.journal, std::nullopt);
  if (!entry) return {};
  if (!passed(attempt.certainly_unconsented)) entry->rule_out_consent();
  const JournalRecord& record = entry->record();
  const auto undone = record.undo(api);
  if (undone && !attempt.api.write_in_doubt()) entry->close();

  // What ARM may yet create counts as left, and so does what it does not answer about.
  if (undone.value_or(false) && !attempt.api.write_in_doubt()) {
    std::erase_if(attempt.left, [&](const Resource& each) { return has(record.resources(), each); });
  } else if ((!undone || !went_well) && !attempt.api.write_in_doubt()) {
    attempt.left = api.existing(attempt.left).value_or(attempt.left);
  }
  if (undone) return {.removed = *undone};
  const bool is_locked = undone.error().is(code::delete_locked);
  return {.findings = {is_locked ? undone.error() : not_removed(record.resources().back().name, undone.error())}};
}

/// Whether the adopted install is being removed. The run that made it removes the config first, and a third run may
/// put that back, so a recent one is watched for as long as its maker may need to remove it again.
bool Installer::vanishes(GatewayApi& api) const {
  constexpr Millis second_removal = 5s;
  const Attempt& attempt = *attempt_;
  const auto is_gone = [](const auto& looked_up) { return looked_up && !looked_up->has_value(); };
  const auto name = parse_name(attempt.connection);
  for (Backoff backoff(name && name->is_recent() ? second_removal : 0ms, attempt.stop);;) {
    if (is_gone(api.connection(attempt.connection))) return true;
    if (!attempt.config.empty() && is_gone(api.config(attempt.config))) return true;
    if (!backoff.wait()) return false;
  }
}

Release Installer::release(LeaseOutcome how) {
  Attempt& attempt = *attempt_;
  const bool suspect = attempt.adopted && how == LeaseOutcome::failed && !attempt.stop.stop_requested();
  Release release;
  if (suspect || attempt.journal) {
    // A CI runner follows its signal with a kill, which would cost the report. The journal covers what is left.
    const Grace grace(attempt.stop, 7s);
    GatewayApi api = context_.api(grace.token());
    const bool vanished = suspect && vanishes(api);
    if (vanished) excluded_.vanished.push_back(attempt.connection);
    release = undo_journal(api, how == LeaseOutcome::worked && !attempt.config.empty());
    release.vanished = vanished;
    if (vanished) attempt.left = api.existing(attempt.left).value_or(attempt.left);
  }
  std::ranges::transform(attempt.left, std::back_inserter(release.kept), &Resource::text);
  append(release.kept, attempt.saved);
  return release;
}

}  // namespace smoke::gateway
