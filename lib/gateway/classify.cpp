#include "gateway/classify.hpp"

#include "gateway/names.hpp"

namespace smoke::gateway {
namespace {

bool has_config(const Connection& connection, const Inventory& inventory) {
  return std::ranges::any_of(inventory.configs,
                             [&](const ServerConfig& config) { return iequals(config.connection, connection.name); });
}

}  // namespace

Install classify(const std::string& api_name, const Inventory& inventory, const LocalKnowledge& local) {
  const auto is_pending = [&](const std::string& connection) {
    return !connection.empty() && iequals(connection, local.pending_connection);
  };
  // Once one has vanished, the connector is keyless after all, and other runs will remove their recent ones too.
  const auto will_vanish = [&](const std::string& name) {
    const auto ours = parse_name(name);
    return !local.vanished.empty() && ours && ours->is_recent() && !is_pending(name);
  };
  // A temporary install belongs to the run that made it.
  const auto off_limits = [&](const std::string& name) {
    return has_lifetime(name, Lifetime::temporary) || has(local.vanished, name) || will_vanish(name);
  };

  std::vector<Install> found;
  for (const ServerConfig& config : inventory.configs) {
    if (!iequals(config.api_name, api_name) || has_lifetime(config.name, Lifetime::temporary)) continue;
    Connection connection{.consent = ConsentState::holds};  // a config that acts for its caller has none
    if (!config.connection.empty()) {
      const auto named = std::ranges::find_if(
          inventory.connections, [&](const Connection& each) { return iequals(each.name, config.connection); });
      if (named == inventory.connections.end() || off_limits(named->name)) continue;
      connection = *named;
    }
    const bool ours = parse_name(config.name) || local.in_copilot_config(config);
    const InstallState state = config.disabled             ? InstallState::disabled
                               : connection.is_connected() ? InstallState::ready
                               : ours                      ? InstallState::lapsed
                                                           : InstallState::foreign_lapsed;
    found.push_back({state, config, connection});
  }
  for (const Connection& connection : inventory.connections) {
    if (!iequals(connection.api_name, api_name) || off_limits(connection.name)) continue;
    if (has_config(connection, inventory) || !(parse_name(connection.name) || is_pending(connection.name))) continue;
    found.push_back({connection.is_connected() ? InstallState::consented : InstallState::waiting, {}, connection});
  }

  const auto rank = [&](const Install& one) {
    const bool pending = is_pending(one.connection.name);
    // Whoever has consented gets their own connection, whatever has been installed since.
    const InstallState state = one.state == InstallState::consented && pending ? InstallState::ready : one.state;
    // Among ours, every machine must ask consent for the same one: the oldest, whatever its own record says.
    const bool preferred = pending && (state != InstallState::waiting || !parse_name(one.connection.name));
    return std::tuple(state, !local.in_copilot_config(one.config), !preferred, lower(one.config.name),
                      lower(one.connection.name));
  };
  return found.empty() ? Install{} : *std::ranges::min_element(found, {}, rank);
}

std::vector<Connection> spent_duplicates(const Inventory& inventory) {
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
