#include "gateway/gateway.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"
#include "gateway/installer.hpp"
#include "gateway/names.hpp"
#include "net/redirect_catcher.hpp"

namespace smoke::gateway {
namespace {

constexpr int64_t stale_after_seconds = 3600;

void record(Removals& sweep, const std::string& name, const Result<bool>& removed) {
  if (!removed)
    sweep.failures.push_back(code::cleanup_failed("{} is still on the gateway. {}", name, removed.error().message));
  if (removed.value_or(false) && !has(sweep.removed, name)) sweep.removed.push_back(name);
}

/// It is looked at once more, since the list may be minutes old by now.
Result<bool> remove_if_never_consented(GatewayApi& api, const std::string& name) {
  const auto connection = TRY(api.connection(name));
  if (!connection || connection->consent != ConsentState::never_given) return false;
  TRY(api.remove_connection(name));
  return true;
}

}  // namespace

GatewayContext::GatewayContext(Run& current, Options settings, const net::Url& arm_endpoint, const Path& home,
                               GatewayId gateway)
    : run(current),
      options(std::move(settings)),
      files(run, home, std::move(gateway)),
      arm{run, arm_endpoint,
          TokenSource(run, {arm_endpoint.origin() + "/", files.gateway().subscription},
                      options.token.empty() ? environment("MCP_SMOKE_ARM_TOKEN") : options.token)},
      endpoint_token(run, {"https://apihub.azure.com/.default", files.gateway().subscription}) {}

Result<std::shared_ptr<Gateway>> Gateway::open(Run& run, const Options& options) {
  const Path home = TRY(copilot_home(options));
  const GatewayId gateway = TRY(read_gateway_id(options, home));
  const auto arm_endpoint = net::Url::parse(options.arm_endpoint);
  if (!arm_endpoint || !arm_endpoint->is_secure())
    return cannot_run(
        "--arm-endpoint must be an https URL with no user-info, or be on loopback: the token is sent there.");
  return std::make_shared<Gateway>(std::make_shared<GatewayContext>(run, options, *arm_endpoint, home, gateway));
}

GatewayName Gateway::name() const { return {context_->files.gateway().name, context_->files.gateway().resource_group}; }

Result<Removals> Gateway::recover_journal() {
  const std::stop_token& stop = context_->run.stop;
  TRY(context_->arm.token.get(stop));
  Removals sweep;
  for (const JournalEntry& entry :
       JournalEntry::abandoned(context_->files.journal_folder(), context_->files.gateway(), context_->run.console)) {
    GatewayApi api = context_->api(stop);
    const auto undone = entry.undo(api);
    record(sweep, entry.name(), undone);
    if (undone) entry.close();
  }
  return sweep;
}

Result<void> Gateway::begin() {
  Run& run = context_->run;
  const Removals sweep = TRY(recover_journal());
  for (const auto& name : sweep.removed)
    run.console.info("Removed {}, which an earlier run left on the gateway.", name);
  for (const auto& failure : sweep.failures) run.console.warn("{}", failure.message);
  if (sweep.removed.empty() && sweep.failures.empty()) return {};
  GatewayApi api = context_->api(run.stop);
  context_->inventory.configs = TRY(api.configs());
  context_->inventory.connections = TRY(api.connections());
  return {};
}

Result<Forecast> Gateway::forecast(const PlannedServer& /*planned*/) {
  return Forecast{.credentials = {"the gateway"}};
}

Result<std::vector<ServerSpec>> Gateway::servers() {
  Run& run = context_->run;
  TRY(context_->arm.token.get(run.stop));
  Inventory& inventory = context_->inventory;
  std::vector<Connector> catalog;
  const auto read_into = [&](auto& place, auto read) -> std::function<Result<void>()> {
    return [&, read] { return (context_->api(run.stop).*read)().map([&](auto value) { place = std::move(value); }); };
  };
  const std::array reads{read_into(catalog, &GatewayApi::catalog), read_into(inventory.configs, &GatewayApi::configs),
                         read_into(inventory.connections, &GatewayApi::connections),
                         read_into(inventory.location, &GatewayApi::location)};
  std::array<Result<void>, 4> outcomes;
  in_parallel(reads.size(), reads.size(), [&](size_t i) { outcomes.at(i) = reads.at(i)(); });
  for (const auto& outcome : outcomes) TRY(outcome);

  const std::string address = gateway_address(name().name, name().resource_group);
  std::vector<ServerSpec> servers;
  for (const Connector& connector : catalog) {
    const std::string& name = connector.api_name;
    if (!installers_.emplace(name, std::make_shared<Installer>(*context_, connector)).second)
      continue;  // pages can overlap
    servers.push_back({.identity = {id_for(name), name, connector.display_name, address, id_for(address)},
                       .kind = SourceKind::gateway,
                       .own_clients = {ClientKind::copilot_cli},
                       .only_if_named = !is_microsoft_mcp(connector),
                       .rerun = {"mcp-smoke", "--only", name}});
    append(servers.back().rerun, context_->options.rerun_flags);
  }
  return servers;
}

Lease Gateway::prepare(const PlannedServer& planned) {
  Installer& installer = *installers_.at(planned.server.identity.name);
  Lease lease = installer.prepare(context_->run.stop);
  lease.await_consent = std::bind_front(&Gateway::await_consent, this, installer.connection());
  return lease;
}

Result<Removals> Gateway::clean_up() {
  Removals sweep = TRY(recover_journal());
  const auto is_stale = [](const std::string& name) {
    const auto ours = parse_name(name);
    return ours && ours->lifetime == Lifetime::temporary && ours->age_in_seconds() > stale_after_seconds;
  };
  GatewayApi api = context_->api(context_->run.stop);
  Inventory inventory;
  inventory.connections = TRY(api.connections());
  inventory.configs = TRY(api.configs());
  for (const ServerConfig& config : inventory.configs) {
    if (is_stale(config.name)) record(sweep, config.name, api.remove_config(config.name).map([] { return true; }));
  }
  for (const Connection& connection : inventory.connections) {
    if (is_stale(connection.name))
      record(sweep, connection.name, api.remove_connection(connection.name).map([] { return true; }));
  }
  for (const Connection& duplicate : spent_duplicates(inventory)) {
    const LocalRecords records = context_->files.records_at_start(duplicate.api_name);
    const bool has_live_link =
        iequals(records.pending_connection, duplicate.name) && records.asked_at > epoch_seconds() - link_lives_seconds;
    if (!has_live_link) record(sweep, duplicate.name, remove_if_never_consented(api, duplicate.name));
  }
  return sweep;
}

Result<void> Gateway::await_consent(const std::string& name, Millis limit,
                                    const std::function<void()>& once_listening) {
  Run& run = context_->run;
  const std::stop_token& stop = run.stop;
  const net::Url redirect = net::Url::parse(std::string(consent_redirect) + percent_encode(name)).value_or(net::Url{});
  net::RedirectCatcher catcher(run.secrets);
  if (const auto listening = catcher.listen(redirect); !listening) {
    run.console.warn("{} If the browser's last page is an error, paste its address here.", listening.error().message);
  }
  once_listening();

  GatewayApi api = context_->api(stop);
  for (Backoff backoff(limit, stop); backoff.wait();) {
    while (const auto arrived = catcher.poll()) {
      const auto code = find_field(net::form_decode(arrived->query), "code");
      if (!code || !iequals(arrived->path, redirect.path)) continue;
      // The gateway may have completed the consent without it, so only the status below decides.
      if (const auto confirmed = api.confirm_consent(name, *code); !confirmed)
        run.console.warn("{}", confirmed.error().message);
    }
    const auto connection = TRY(api.connection(name));
    if (!connection) return fail(code::connector_unusable("The connection {} is gone.", name));
    if (connection->is_connected()) return {};
  }
  return fail(stop.stop_requested() ? interruption() : code::consent_needed("No consent came in {}.", describe(limit)));
}

}  // namespace smoke::gateway
