#include "gateway/installer.hpp"

#include "base/codes.hpp"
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
    for (auto outcome = take_turn(); !outcome; outcome = take_turn()) {
      lease.findings.push_back(outcome.error());
      if (!outcome.error().is(code::foreign_config_refused)) break;
      excluded_.refusing.push_back(std::exchange(attempt_->config, ""));
      lease.classification = Classification::unknown;
    }
  });
  lease.release = [this](LeaseOutcome how) { return release(how); };
  return std::move(lease);
}

Install Installer::best_install() const {
  return classify(connector_.api_name, attempt_->inventory, attempt_->records, excluded_);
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
  if (attempt.records.differs(earlier, connector_.api_name))
    TRY(attempt.api.read_installs(attempt.inventory.connections, attempt.inventory.configs));
  return attempt.api.add_if_unlisted(attempt.inventory.connections, attempt.records.pending_connection);
}

Result<void> Installer::act(const Install& found) {
  const auto& [state, config, connection] = found;
  Lease& lease = attempt_->lease;
  attempt_->connection = connection.name;
  const LocalRecords& records = attempt_->records;
  attempt_->adopted = parse_name(connection.name) && !records.is_pending(connection.name) && !records.has_entry(config);
  switch (state) {
    case InstallState::ready:
      lease.classification = Classification::connected;
      return use(config, records.earns_entry(config));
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
      return fail(
          code::foreign_connection_lapsed(
              "Nobody can use someone else's config {}, because its connection {} has lapsed: its status is {}.",
              config.name, connection.name, connection.status)
              .with_hint(fmt::format("{} To test with a connection of your own, run `{}`.",
                                     code::foreign_connection_lapsed.hint,
                                     context_.command("login", connector_.api_name))));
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
  const bool lasts = may_need_consent || stays;
  attempt.connection = new_name(lasts ? Lifetime::lasting : Lifetime::temporary, connector_.api_name);
  TRY(journal(may_need_consent ? UndoRule::unless_connected : UndoRule::both));
  if (const auto leftover = lasts ? std::nullopt : leftover_under_lock()) return reuse(*leftover);
  attempt.began_here = true;
  attempt.left.push_back({ResourceKind::connection, attempt.connection});
  const auto made = attempt.api.create_connection(attempt.connection, connector_, context_.inventory.location);
  attempt.certainly_unconsented = after(context_.options.settle_time + consent_margin);
  // Whoever may not create may not delete either, and would be told for ever of a leftover that does not exist.
  if (!made && one_of(made.error().evidence.status, {401, 403}) && !attempt.api.write_in_doubt()) {
    attempt.left.pop_back();
    keep();
  }
  const bool connected_at_once = TRY(made).is_connected();

  // With nothing to ask of anyone, a connection can only be slow.
  const int patience = needs.parameters.empty() ? 6 : may_need_consent ? 1 : 2;
  const bool connected = connected_at_once || TRY(connects_by_itself(patience * context_.options.settle_time));
  const bool keyless = connected && (!may_need_consent || !passed(attempt.certainly_unconsented));
  if (keyless && may_need_consent) TRY(attempt.journal->mark_keyless(context_.files.gateway()));
  if (connected || may_need_consent) TRY(grant_access());
  if (!keyless) return connected ? finish_consented() : may_need_consent ? converge() : ask_consent();

  attempt.lease.classification = Classification::keyless;
  const ServerConfig config = TRY(create_config());
  TRY(use(config, stays));
  if (stays) keep();
  return {};
}

/// Another run's temporary connection, if a delete lock means that it will stay.
std::optional<Connection> Installer::leftover_under_lock() {
  const auto others = temporary_connections(connector_.api_name, attempt_->inventory);
  if (others.empty()) return std::nullopt;
  for (const Connection& other : others) {
    if (has(context_.locked_connections, other.name)) return other;
  }
  // A machine with an empty home has no journal to tell it of the lock. So it deletes the name that it is about to
  // create: that removes nothing, and a lock refuses it all the same.
  const auto removed = attempt_->api.remove({ResourceKind::connection, attempt_->connection});
  return !removed && removed.error().is(code::delete_locked) ? std::optional(others.front()) : std::nullopt;
}

/// Under a delete lock nobody can remove a temporary install, so all runs share one instead of each adding its own.
Result<void> Installer::reuse(const Connection& leftover) {
  Attempt& attempt = *attempt_;
  keep();
  attempt.connection = leftover.name;
  attempt.adopted = true;
  attempt.left.push_back({ResourceKind::connection, leftover.name});
  attempt.lease.findings.push_back(code::delete_locked(
      "The gateway has a delete lock (ScopeLocked), so this run reused {}, which an earlier run left.", leftover.name));
  if (!leftover.is_connected() && !TRY(connects_by_itself(context_.options.settle_time))) return ask_consent();

  attempt.lease.classification = Classification::keyless;
  if (const ServerConfig* config = find_named(attempt.inventory.configs, leftover.name); config && config->is_ours()) {
    attempt.left.push_back({ResourceKind::config, config->name});
    return use(*config, false);
  }
  TRY(journal(UndoRule::config_if_orphaned));
  return use(TRY(create_config()), false);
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
  const bool may_be_undecided = name && name->is_recent() && !attempt_->records.is_pending(attempt_->connection);
  if (!may_be_undecided) return ask_consent();
  return TRY(connects_by_itself(context_.options.settle_time + consent_margin)) ? finish_consented() : converge();
}

/// Another machine may have made a connection at the same moment. Before any link is shown, all turn to the oldest.
Result<void> Installer::converge() {
  Attempt& attempt = *attempt_;
  attempt.inventory.connections = TRY(attempt.api.connections());
  TRY(attempt.api.add_if_unlisted(attempt.inventory.connections, attempt.connection));
  const Install best = best_install();
  if (!one_of(best.state, {InstallState::consented, InstallState::waiting})) return ask_consent();
  if (iequals(best.connection.name, attempt.connection))
    return best.state == InstallState::consented ? finish_consented() : ask_consent();

  // Later than this someone may hold a link for ours, so it is left for `cleanup`.
  if (!passed(std::exchange(attempt.certainly_unconsented, {})))
    append(attempt.lease.findings, undo_journal(attempt.api, true).findings);
  keep();
  return act(best);
}

Result<void> Installer::finish_consented() {
  keep();
  attempt_->lease.classification = Classification::connected;
  TRY(journal(UndoRule::config_if_orphaned));
  const ServerConfig config = TRY(create_config());
  return use(config, attempt_->records.earns_entry(config));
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
  Attempt& attempt = *attempt_;
  if (attempt.began_here || attempt.records.earns_entry(attempt.connection)) {
    const auto saved = context_.files.save_pending(connector_, attempt.connection, context_.inventory.location,
                                                   attempt.lease.consent_link);
    warn_if_unsaved(saved);
    if (saved && !attempt.records.is_pending(attempt.connection))
      attempt.saved.push_back("pending record for " + connector_.api_name);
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

Result<ServerConfig> Installer::create_config() {
  Attempt& attempt = *attempt_;
  const std::string name = config_name_for(attempt.connection);
  if (find_named(attempt.inventory.configs, name) != nullptr)  // a PUT would replace it
    return fail(code::connector_unusable("The config {} exists, but is not as mcp-smoke made it.", name));
  const Requirements needs = TRY(requirements());
  attempt.left.push_back({ResourceKind::config, name});
  return attempt.api.create_config(name, attempt.connection, connector_, needs.operation, context_.inventory.location);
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

/// Writes down the attempt's connection and its config, before either is created.
Result<void> Installer::journal(UndoRule rule) {
  attempt_->journal =
      TRY(JournalEntry::write(context_.files.journal_folder(), context_.files.gateway(), attempt_->connection, rule));
  return {};
}

/// Nothing that is journalled is to be undone.
void Installer::keep() {
  if (const auto entry = std::exchange(attempt_->journal, std::nullopt)) entry->close();
}

}  // namespace smoke::gateway
