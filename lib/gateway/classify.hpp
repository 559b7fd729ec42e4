// Decides, from what is on the gateway, where one connector stands. No I/O.
#pragma once

#include "gateway/api.hpp"

namespace smoke::gateway {

struct Inventory {
  std::string location;
  std::vector<Connection> connections;
  std::vector<ServerConfig> configs;
};

/// Best first: a connector stands where its best config or connection does.
enum class InstallState {
  ready,           ///< a config whose connection is Connected
  consented,       ///< our earlier connection, now Connected, with no config yet
  disabled,        ///< a config that is turned off
  lapsed,          ///< our config, or one that Copilot CLI uses, whose connection has lapsed
  waiting,         ///< our earlier connection, still waiting for consent
  foreign_lapsed,  ///< someone else's config whose connection has lapsed
  absent,
};

struct Install {
  InstallState state = InstallState::absent;
  ServerConfig config;
  Connection connection;
};

/// What this machine knows about the connector.
struct LocalKnowledge {
  std::string pending_connection;
  std::function<bool(const ServerConfig&)> in_copilot_config;
  std::vector<std::string> vanished;  ///< connections that have gone since the inventory was read
};

Install classify(const std::string& api_name, const Inventory& inventory, const LocalKnowledge& local);

/// Our connections that nobody ever consented to, that another of ours makes needless, and whose links have expired.
std::vector<Connection> spent_duplicates(const Inventory& inventory);

/// Whether a run with no --only tests it.
bool is_microsoft_mcp(const Connector& connector);

}  // namespace smoke::gateway
