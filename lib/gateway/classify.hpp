// Decides, from what is on the gateway, which install of one connector a run uses. No I/O.
#pragma once

#include "gateway/api.hpp"
#include "gateway/copilot_files.hpp"

namespace smoke::gateway {

/// What is on the gateway, whoever made it.
struct GatewayContents {
  std::string location;
  std::vector<Connection> connections;
  std::vector<ServerConfig> configs;
};

/// How far an install has come, in the order in which a run prefers them. A lapse comes before the states that leave
/// a run green, so that none of those hides it.
enum class InstallState {
  ready,           ///< a config whose connection is Connected
  consented,       ///< our earlier connection, now Connected, with no config yet
  lapsed,          ///< our config, or one that Copilot CLI uses, whose connection has lapsed
  foreign_lapsed,  ///< someone else's config whose connection has lapsed
  disabled,        ///< a config that is turned off
  waiting,         ///< our earlier connection, still waiting for consent
  absent,
};

/// A connection and a managed config on it. Either is empty if there is none.
struct Install {
  InstallState state = InstallState::absent;
  ServerConfig config;
  Connection connection;
};

/// What a run has learnt about a connector since it read the inventory, or was told to leave aside.
struct Exclusions {
  Texts vanished;               ///< connections that have gone
  Texts refusing;               ///< other people's configs that did not let us in
  bool foreign_lapsed = false;  ///< leave aside other people's configs whose connection has lapsed
};

/// The best install of the connector.
Install classify(const std::string& api_name, const GatewayContents& inventory, const LocalRecords& records,
                 const Exclusions& excluded = {});

/// The connector's temporary connections, Connected ones first and then by age. Each belongs to the run that made it.
std::vector<Connection> temporary_connections(const std::string& api_name, const GatewayContents& inventory);

/// Our connections that nobody ever consented to, that another of ours makes needless, and whose links have expired.
std::vector<Connection> spent_duplicates(const GatewayContents& inventory);

/// Whether a run with no --only tests it.
bool is_microsoft_mcp(const Connector& connector);

}  // namespace smoke::gateway
