#include "gateway/gateway.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"
#include "gateway/forecast.hpp"
#include "gateway/installer.hpp"
#include "gateway/removal.hpp"
#include "net/redirect_catcher.hpp"

namespace smoke::gateway {
namespace {

/// Tells the user, before they hand over their data, if the run would make no call with it. Empty otherwise.
std::string what_consent_proves(const PlannedServer& planned) {
  if (planned.calls.user.has_calls()) return "";
  const auto* curated = safe_tools::curated_rules(std::array{planned.server.identity.name});
  if (curated == nullptr) return " It has no built-in call, so consent may prove only that it lists its tools.";
  return curated->skip ? fmt::format(" Consent will prove only that it lists its tools: {}.", *curated->skip) : "";
}

/// The code in the browser's redirect to that path, if one comes before the deadline.
std::optional<std::string> await_code(net::RedirectCatcher& catcher, std::string_view path, Deadline deadline,
                                      const std::stop_token& stop) {
  while (!passed(deadline) && !stop.stop_requested()) {
    const auto arrived = catcher.poll();
    if (!arrived || !iequals(arrived->path, path)) continue;
    if (auto code = find_field(net::form_decode(arrived->query), "code")) return code;
  }
  return std::nullopt;
}

}  // namespace

Result<std::shared_ptr<Gateway>> Gateway::open(Run& run, const GatewayOptions& options) {
  const Path home = TRY(copilot_home(options));
  const GatewayId gateway = TRY(read_gateway_id(options, home));
  const auto arm_endpoint = net::Url::parse(options.arm_endpoint);
  if (!arm_endpoint || !arm_endpoint->is_secure())
    return cannot_run(
        "--arm-endpoint must be an https URL with no user-info, or be on loopback: the token is sent there.");
  return std::make_shared<Gateway>(std::make_shared<GatewayContext>(run, options, *arm_endpoint, home, gateway));
}

GatewayName Gateway::name() const { return {context_->files.gateway().name, context_->files.gateway().resource_group}; }

Result<void> Gateway::begin() {
  Run& run = context_->run;
  const Removals removals = TRY(recover_journal(*context_));
  for (const auto& name : removals.removed)
    run.console.info("Removed {}, which an earlier run left on the gateway.", name);
  for (const auto& failure : removals.failures) run.console.warn("{}", failure.message);
  if (removals.removed.empty() && removals.failures.empty()) return {};
  return context_->api(run.stop).read_installs(context_->inventory.connections, context_->inventory.configs);
}

Result<Texts> Gateway::forecast_begin() {
  Texts changes;
  for (const Resource& leftover : TRY(journal_leftovers(*context_))) {
    changes.push_back(fmt::format("remove the {}, which an earlier run left", leftover.text()));
    const auto is_it = [&](const auto& item) { return iequals(item.name, leftover.name); };
    if (leftover.kind == ResourceKind::config) std::erase_if(context_->inventory.configs, is_it);
    if (leftover.kind == ResourceKind::connection) std::erase_if(context_->inventory.connections, is_it);
  }
  return changes;
}

Result<Forecast> Gateway::forecast(const PlannedServer& planned) {
  return forecast_install(*context_, planned.server.identity.name);
}

Result<std::vector<ServerSpec>> Gateway::servers() {
  Run& run = context_->run;
  TRY(context_->arm.token.get(run.stop));
  GatewayContents& inventory = context_->inventory;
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
  for (Finding& finding : lease.findings) {
    if (finding.is(code::consent_needed)) finding.message += what_consent_proves(planned);
  }
  lease.await_consent = std::bind_front(&Gateway::await_consent, this, installer.connection());
  return lease;
}

Result<Removals> Gateway::clean_up() { return sweep_gateway(*context_); }

Result<Removals> Gateway::log_out(const PlannedServer& planned) {
  return uninstall(*context_, planned.server.identity.name);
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

  // The status is read at growing intervals, and at once when the browser comes back.
  constexpr Millis first_gap = 50ms;
  constexpr Millis longest_gap = 1s;
  GatewayApi api = context_->api(stop);
  const Deadline deadline = after(limit);
  for (Millis gap = first_gap; !passed(deadline) && !stop.stop_requested(); gap = std::min(2 * gap, longest_gap)) {
    if (const auto code = await_code(catcher, redirect.path, std::min(after(gap), deadline), stop)) {
      // The gateway may have completed the consent without it, so only the status below decides.
      if (const auto confirmed = api.confirm_consent(name, *code); !confirmed)
        run.console.warn("{}", confirmed.error().message);
      gap = first_gap;
    }
    const auto connection = TRY(api.connection(name));
    if (!connection) return fail(code::connector_unusable("The connection {} is gone.", name));
    if (connection->is_connected()) return {};
  }
  return fail(stop.stop_requested() ? interruption() : code::consent_needed("No consent came in {}.", describe(limit)));
}

}  // namespace smoke::gateway
