#include "gateway/classify.hpp"

#include "gateway/names.hpp"

namespace smoke::gateway {
namespace {

bool has_config(const Connection& connection, const GatewayContents& inventory) {
  return std::ranges::any_of(inventory.configs,
                             [&](const ServerConfig& config) { return iequals(config.connection, connection.name); });
}

/// Whether a connection of ours is served by the config, and so needs neither a config nor a link of its own.
bool is_taken_by(const Connection& connection, const ServerConfig& config, const LocalRecords& records) {
  if (!iequals(config.connection, connection.name)) return false;
  // Consent would put the user's data behind the keys of any config on it, whoever made that and of whatever kind.
  if (!connection.is_connected()) return true;
  return config.is_managed && (config.is_ours() || records.has_entry(config) || !parse_name(connection.name));
}

InstallState state_of(const ServerConfig& config, const Connection& connection, const LocalRecords& records) {
  if (config.disabled) return InstallState::disabled;
  if (connection.is_connected()) return InstallState::ready;
  return config.is_ours() || records.has_entry(config) ? InstallState::lapsed : InstallState::foreign_lapsed;
}

/// Lower is better.
auto rank_of(const Install& one, const LocalRecords& records) {
  const bool pending = records.is_pending(one.connection.name);
  // Whoever has consented gets their own connection, whatever has been installed since.
  const InstallState state = one.state == InstallState::consented && pending ? InstallState::ready : one.state;
  const bool ours = one.config.name.empty() || one.config.is_ours() || records.earns_entry(one.config);
  // Among ours, every machine must ask consent for the same one: the oldest, whatever its own record says.
  const bool preferred = pending && (state != InstallState::waiting || !parse_name(one.connection.name));
  return std::tuple(state, !records.has_entry(one.config), !ours, !preferred, !one.config.takes_key,
                    lower(one.connection.name), lower(one.config.name));
}

}  // namespace

Install classify(const std::string& api_name, const GatewayContents& inventory, const LocalRecords& records,
                 const Exclusions& excluded) {
  // Once one has vanished, the connector is keyless after all, and other runs will remove their recent ones too.
  const auto will_vanish = [&](const std::string& name) {
    const auto ours = parse_name(name);
    return !excluded.vanished.empty() && ours && ours->is_recent() && !records.is_pending(name);
  };
  // A temporary install belongs to the run that made it.
  const auto off_limits = [&](const std::string& name) {
    return has_lifetime(name, Lifetime::temporary) || has(excluded.vanished, name) || will_vanish(name);
  };

  std::vector<Install> found;
  for (const ServerConfig& config : inventory.configs) {
    if (!iequals(config.api_name, api_name) || !config.is_managed) continue;
    if (has_lifetime(config.name, Lifetime::temporary) || has(excluded.refusing, config.name)) continue;
    Connection connection{.consent = ConsentState::holds};  // a config that acts for its caller has none
    if (!config.connection.empty()) {
      const Connection* named = find_named(inventory.connections, config.connection);
      if (named == nullptr || off_limits(named->name)) continue;
      connection = *named;
    }
    const InstallState state = state_of(config, connection, records);
    if (state != InstallState::foreign_lapsed || !excluded.foreign_lapsed) found.push_back({state, config, connection});
  }
  for (const Connection& connection : inventory.connections) {
    if (!iequals(connection.api_name, api_name) || off_limits(connection.name)) continue;
    if (!parse_name(connection.name) && !records.is_pending(connection.name)) continue;
    const auto takes_it = [&](const ServerConfig& config) { return is_taken_by(connection, config, records); };
    if (std::ranges::any_of(inventory.configs, takes_it)) continue;
    found.push_back({connection.is_connected() ? InstallState::consented : InstallState::waiting, {}, connection});
  }
  const auto rank = [&](const Install& one) { return rank_of(one, records); };
  return found.empty() ? Install{} : *std::ranges::min_element(found, {}, rank);
}

std::vector<Connection> temporary_connections(const std::string& api_name, const GatewayContents& inventory) {
  std::vector<Connection> found;
  std::ranges::copy_if(inventory.connections, std::back_inserter(found), [&](const Connection& one) {
    return iequals(one.api_name, api_name) && has_lifetime(one.name, Lifetime::temporary);
  });
  std::ranges::sort(found, {}, [](const Connection& one) { return std::pair(!one.is_connected(), lower(one.name)); });
  return found;
}

std::vector<Connection> spent_duplicates(const GatewayContents& inventory) {
  const auto is_settled = [&](const Connection& one) { return one.is_connected() || has_config(one, inventory); };
  std::vector<Connection> spent;
  for (const Connection& one : inventory.connections) {
    const auto name = parse_name(one.name);
    if (!name || name->lifetime != Lifetime::lasting || one.consent != ConsentState::never_given || is_settled(one))
      continue;
    const auto displaces = [&](const Connection& other) {
      if (!iequals(other.api_name, one.api_name) || !has_lifetime(other.name, Lifetime::lasting)) return false;
      if (lower(other.name) < lower(one.name)) return name->age_in_seconds() > link_lives_seconds;
      // As the oldest it got new links until the other was consented, which that one's own link had an hour for.
      return is_settled(other) && name->age_in_seconds() > 2 * link_lives_seconds;
    };
    if (std::ranges::any_of(inventory.connections, displaces)) spent.push_back(one);
  }
  return spent;
}

bool is_microsoft_mcp(const Connector& connector) {
  const std::string name = lower(connector.api_name);
  const std::string shown = lower(connector.display_name);
  if (one_of(name, {"office365", "kusto"})) return true;  // their names are older than MCP
  return (contains(name, "mcp") || contains(shown, "mcp")) &&
         (name.starts_with("a365") || name.starts_with("d365") || name.starts_with("workiq") ||
          shown.starts_with("microsoft") || shown.starts_with("work iq") || shown.starts_with("dynamics 365"));
}

}  // namespace smoke::gateway
