#include "gateway/installer.hpp"

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "gateway/authorizers.hpp"
#include "gateway/names.hpp"
#include "platform/browser.hpp"

namespace smoke::gateway {
namespace {

/// A connection that turns Connected soon after it is made is taken for keyless, and removed. So that this never
/// happens to one that was consented, no other run asks for its link until this long after its settling time.
constexpr Millis consent_margin = 1s;

/// Past this a run goes on without its turn, and converges as one on another machine would.
constexpr Millis turn_patience = 15s;

}  // namespace

Lease Installer::prepare(const std::stop_token& stop) {
  // NOLINTNEXTLINE(*-make-unique): GatewayApi cannot move
  attempt_.reset(new Attempt{.api = context_.api(stop),
                             .stop = stop,
                             .records = context_.files.records_at_start(connector_.api_name),
                             .inventory = context_.inventory});
  Lease& lease = attempt_->lease;
  guarded(lease.findings, [&] {
    if (const auto outcome = take_turn(); !outcome) lease.findings.push_back(outcome.error());
  });
  lease.release = [this](Use how) { return release(how); };
  return std::move(lease);
}

Install Installer::best_install() const {
  const LocalRecords& records = attempt_->records;
  return classify(
      connector_.api_name, attempt_->inventory,
      {records.pending_connection, [&](const ServerConfig& config) { return records.has_entry(config); }, vanished_});
}

/// Runs in one home make lasting changes to a connector one at a time, each from where the last left it.
Result<void> Installer::take_turn() {
  if (!TRY(changes_what_lasts(best_install()))) return act(best_install());
  const Path lock = context_.files.install_lock(connector_.api_name);
  const auto turn = LockedFile::acquire(lock, turn_patience, attempt_->stop);
  if (!turn && turn.error().is(code::interrupted)) return fail(turn.error());
  auto outcome = catch_up().and_then([&] { return act(best_install()); });
  if (turn) remove_file(lock);
  return outcome;
}

Result<bool> Installer::changes_what_lasts(const Install& found) {
  if (found.state == InstallState::absent)
    return context_.options.keep_installs || !TRY(requirements()).oauth_parameter.empty();
  return one_of(found.state, {InstallState::consented, InstallState::waiting}) ||
         !attempt_->records.pending_connection.empty();
}

Result<void> Installer::catch_up() {
  Attempt& attempt = *attempt_;
  const LocalRecords earlier = std::exchange(attempt.records, context_.files.records_now(connector_.api_name));
  if (attempt.records.differs(earlier, connector_.api_name)) {
    attempt.inventory.connections = TRY(attempt.api.connections());
    attempt.inventory.configs = TRY(attempt.api.configs());
  }
  return look_for(attempt.records.pending_connection);
}

/// A list may lag behind a write.
Result<void> Installer::look_for(const std::string& connection) {
  auto& listed = attempt_->inventory.connections;
  if (connection.empty() ||
      std::ranges::any_of(listed, [&](const auto& each) { return iequals(each.name, connection); }))
    return {};
  if (const auto found = TRY(attempt_->api.connection(connection))) listed.push_back(*found);
  return {};
}

Result<void> Installer::act(const Install& found) {
  const auto& [state, config, connection] = found;
  Lease& lease = attempt_->lease;
  attempt_->connection = connection.name;
  attempt_->adopted = parse_name(connection.name) && !holds_pending_record() && !attempt_->records.has_entry(config);
  switch (state) {
    case InstallState::ready:
      lease.classification = Classification::connected;
      return use(config, earns_entry());
    case InstallState::consented:
      return finish_consented();
    case InstallState::disabled:
      return fail(code::server_disabled("Its config {} is Disabled on the gateway.", config.name));
    case InstallState::lapsed:
      return offer_link(code::consent_lapsed("The connection {} of the config {} has lapsed: its status is {}.",
                                             connection.name, config.name, connection.status));
    case InstallState::waiting:
      return resume_waiting();
    case InstallState::foreign_lapsed:
      lease.classification = Classification::needs_consent;
      return fail(code::foreign_connection_lapsed(
          "The config {} is someone else's, and its connection {} has lapsed: its status is {}.", config.name,
          connection.name, connection.status));
    case InstallState::absent:
      break;
  }
  return install();
}

Result<void> Installer::install() {
  Attempt& attempt = *attempt_;
  const Requirements needs = TRY(requirements());
  const bool may_need_consent = !needs.oauth_parameter.empty();
  const bool stays = context_.options.keep_installs;
  const std::string name = attempt.connection =
      new_name(may_need_consent || stays ? Lifetime::lasting : Lifetime::temporary, connector_.api_name);
  TRY(journal(name, may_need_consent ? UndoRule::unless_connected : UndoRule::both));
  attempt.began_here = true;
  const auto made = attempt.api.create_connection(name, connector_, context_.inventory.location);
  attempt.certainly_unconsented = after(context_.options.settle_time + consent_margin);
  // Whoever may not create may not delete either, and would be told for ever of a leftover that does not exist.
  if (!made && one_of(made.error().evidence.status, {401, 403}) && !attempt.api.write_in_doubt()) keep();
  const bool connected_at_once = TRY(made).is_connected();

  // With nothing to ask of anyone, a connection can only be slow.
  const int patience = needs.parameters.empty() ? 6 : may_need_consent ? 1 : 2;
  const bool connected = connected_at_once || TRY(connects_by_itself(patience * context_.options.settle_time));
  const bool keyless = connected && (!may_need_consent || !passed(attempt.certainly_unconsented));
  if (keyless && may_need_consent) TRY(attempt.journal->mark_keyless(context_.files.gateway()));
  if (connected || may_need_consent) TRY(grant_access());
  if (!keyless) return connected ? finish_consented() : may_need_consent ? converge() : ask_consent();

  attempt.lease.classification = Classification::keyless;
  const ServerConfig config = TRY(create_config(name));
  TRY(use(config, stays));
  if (stays) keep();
  return {};
}

Result<void> Installer::grant_access() {
  const auto granted = attempt_->api.grant_access(attempt_->connection, context_.inventory.location);
  if (granted) return {};
  if (granted.error().is(code::interrupted) || granted.error().is(code::arm_foreign_link)) return fail(granted.error());
  attempt_->lease.findings.push_back(code::access_policy_failed("{}", granted.error().message));
  return {};
}

Result<void> Installer::resume_waiting() {
  const auto name = parse_name(attempt_->connection);
  const bool may_be_undecided = name && name->is_recent() && !holds_pending_record();
  if (!may_be_undecided) return ask_consent();
  return TRY(connects_by_itself(context_.options.settle_time + consent_margin)) ? finish_consented() : converge();
}

/// Another machine may have made a connection at the same moment. Before any link is shown, all turn to the oldest.
Result<void> Installer::converge() {
  Attempt& attempt = *attempt_;
  attempt.inventory.connections = TRY(attempt.api.connections());
  TRY(look_for(attempt.connection));
  const Install best = best_install();
  if (!one_of(best.state, {InstallState::consented, InstallState::waiting})) return ask_consent();
  if (iequals(best.connection.name, attempt.connection))
    return best.state == InstallState::consented ? finish_consented() : ask_consent();

  // Later than this someone may hold a link for ours, so it is left for `cleanup`.
  if (!passed(std::exchange(attempt.certainly_unconsented, {})))
    append(attempt.lease.findings, undo_journal(attempt.api).findings);
  keep();
  return act(best);
}

Result<void> Installer::finish_consented() {
  keep();
  attempt_->lease.classification = Classification::connected;
  // Named after its connection, so that two runs that finish the same install make one config.
  const std::string& connection = attempt_->connection;
  const std::string name = parse_name(connection) ? connection : new_name(Lifetime::lasting, connector_.api_name);
  TRY(journal(name, UndoRule::config_if_orphaned));
  const ServerConfig config = TRY(create_config(name));
  return use(config, earns_entry());
}

Result<void> Installer::ask_consent() {
  const Requirements needs = TRY(requirements());
  if (needs.oauth_parameter.empty()) {
    const auto wanted =
        needs.parameters.empty() ? "it names no parameters" : "it wants " + list_some(needs.parameters, 10);
    return fail(code::parameters_needed("It does not connect by itself and has no sign-in: {}.", wanted));
  }
  TRY(offer_link(code::consent_needed("A person must sign in to {} once.", connector_.display_name)));
  // The record earns its machine a one-year key, so only a machine that began an install has one.
  if (attempt_->began_here || earns_entry()) {
    warn_if_unsaved(context_.files.save_pending(connector_, attempt_->connection, context_.inventory.location,
                                                attempt_->lease.consent_link));
  }
  keep();
  return {};
}

Result<void> Installer::offer_link(Finding why) {
  Lease& lease = attempt_->lease;
  lease.classification = Classification::needs_consent;
  const std::string parameter = TRY(requirements()).oauth_parameter;
  if (parameter.empty()) return fail(why.with_hint("It has no sign-in. Renew its credentials in the Azure portal."));
  lease.consent_link = TRY(attempt_->api.consent_link(attempt_->connection, parameter));
  lease.findings.push_back(std::move(why));
  if (!context_.options.open_consent) return {};
  if (const auto opened = open_in_browser(context_.run.processes, lease.consent_link); !opened)
    lease.findings.push_back(opened.error());
  return {};
}

Result<ServerConfig> Installer::create_config(const std::string& name) {
  const Requirements needs = TRY(requirements());
  return attempt_->api.create_config(name, attempt_->connection, connector_, needs.operation,
                                     context_.inventory.location);
}

Result<void> Installer::use(ServerConfig config, bool save_entry) {
  Attempt& attempt = *attempt_;
  attempt.config = config.name;
  for (Backoff backoff(20s, attempt.stop); config.endpoint.empty();) {
    const auto current = backoff.wait() ? TRY(attempt.api.config(config.name)) : std::nullopt;
    if (!current)
      return fail(attempt.stop.stop_requested()
                      ? interruption()
                      : code::connector_unusable("The config {} has no mcpEndpointUrl.", config.name));
    config.endpoint = current->endpoint;
  }
  context_.run.secrets.add(secrets_in_url(config.endpoint));
  const auto url = net::Url::parse(config.endpoint);
  if (!url || ((!url->is_https() || url->has_user_info) && !context_.arm.endpoint.is_loopback())) {
    return fail(
        code::connector_unusable("The endpoint of {} is not https without user-info, so no key was sent to it: {}",
                                 config.name, config.endpoint));
  }

  mcp::HttpEndpoint endpoint{.url = *url};
  if (config.takes_key) {
    std::string key = attempt.records.saved_key(config);
    context_.run.secrets.add(key);
    const KeyOrigin origin = key.empty() ? KeyOrigin::fresh : KeyOrigin::saved;
    if (save_entry) key = TRY(lasting_key(config));
    if (key.empty()) key = TRY(attempt.api.mint_key(config.name, 1h));
    endpoint.authorizer = key_authorizer(context_, config.name, key, origin, attempt.stop);
  } else {
    TRY(context_.endpoint_token.get(attempt.stop));
    endpoint.authorizer = entra_authorizer(context_, attempt.stop);
  }
  attempt.lease.endpoint = std::move(endpoint);
  return {};
}

/// Gives Copilot CLI an entry for the config, and returns its key; empty if the entry cannot be written.
Result<std::string> Installer::lasting_key(const ServerConfig& config) {
  std::string key = attempt_->records.saved_key(config);
  // A key cannot be revoked, so none is minted for a year unless there is somewhere to keep it.
  auto saved = key.empty() ? context_.files.can_save_entry() : Result<void>();
  if (saved && key.empty()) {
    key = TRY(attempt_->api.mint_key(config.name, 365 * 24h));
    saved = context_.files.save_entry(config, key);
  }
  if (saved && earns_entry())
    saved = context_.files.drop_pending(connector_.api_name, attempt_->records.pending_connection);
  warn_if_unsaved(saved);
  return key;
}

Result<bool> Installer::connects_by_itself(Millis within) {
  for (Backoff backoff(within, attempt_->stop); backoff.wait();) {
    const auto connection = TRY(attempt_->api.connection(attempt_->connection));
    if (connection && connection->is_connected()) return true;
  }
  if (attempt_->stop.stop_requested()) return fail(interruption());
  return false;
}

Result<Requirements> Installer::requirements() {
  auto& known = attempt_->requirements;
  return known ? *known
               : known.emplace(TRY(attempt_->api.requirements(connector_.api_name, context_.inventory.location)));
}

Result<void> Installer::journal(const std::string& name, UndoRule undo) {
  attempt_->journal = TRY(JournalEntry::write(context_.files.journal_folder(), context_.files.gateway(), name, undo));
  return {};
}

void Installer::keep() {
  if (const auto entry = std::exchange(attempt_->journal, std::nullopt)) entry->close();
}

bool Installer::holds_pending_record() const {
  return !attempt_->connection.empty() && iequals(attempt_->records.pending_connection, attempt_->connection);
}

/// The record may name a duplicate that lost to this connection.
bool Installer::earns_entry() const {
  return holds_pending_record() ||
         (parse_name(attempt_->records.pending_connection) && parse_name(attempt_->connection));
}

void Installer::warn_if_unsaved(const Result<void>& saved) {
  if (!saved) attempt_->lease.findings.push_back(code::state_not_saved("{}", saved.error().message));
}

Release Installer::undo_journal(GatewayApi& api) {
  auto entry = std::exchange(attempt_->journal, std::nullopt);
  if (!entry) return {};
  if (!passed(attempt_->certainly_unconsented)) entry->rule_out_consent();
  const auto undone = entry->undo(api);
  if (!undone)
    return {
        .findings = {code::cleanup_failed("{} may be left on the gateway. {}", entry->name(), undone.error().message)}};
  if (!attempt_->api.write_in_doubt()) entry->close();
  return {.removed = *undone};
}

Release Installer::release(Use how) {
  Attempt& attempt = *attempt_;
  const bool suspect = attempt.adopted && how == Use::failed && !attempt.stop.stop_requested();
  if (!suspect && !attempt.journal) return {};

  // A CI runner follows its signal with a kill, which would cost the report. The journal covers what is left.
  const Grace grace(attempt.stop, 7s);
  GatewayApi api = context_.api(grace.token());
  const auto is_gone = [](const auto& looked_up) { return looked_up && !looked_up->has_value(); };
  const bool vanished = suspect && (is_gone(api.connection(attempt.connection)) ||
                                    (!attempt.config.empty() && is_gone(api.config(attempt.config))));
  if (vanished) vanished_.push_back(attempt.connection);
  Release release = undo_journal(api);
  release.vanished = vanished;
  return release;
}

}  // namespace smoke::gateway
