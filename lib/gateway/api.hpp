// The gateway's ARM routes, in our types. The service is a preview, so replies are read leniently.
#pragma once

#include "gateway/arm.hpp"
#include "gateway/names.hpp"
#include "gateway/options.hpp"

namespace smoke::gateway {

/// An entry of the gateway's catalog.
struct Connector {
  std::string api_name;
  std::string display_name;
};

/// What it takes to install a connector.
struct Requirements {
  std::string operation;        ///< the MCP one
  std::string oauth_parameter;  ///< empty if it declares none
  std::vector<std::string> parameters;
};

/// Whether a person has signed in to a connection.
enum class ConsentState {
  unknown,  ///< ARM says nothing either way
  never_given,
  lapsed,
  holds,
};

/// One account's sign-in to a connector, which the gateway keeps.
struct Connection {
  std::string name;
  std::string api_name;
  std::string status;
  ConsentState consent = ConsentState::unknown;
  std::string created_by;  ///< an Entra object id; empty if ARM does not say

  bool is_connected() const { return consent == ConsentState::holds; }
  bool was_consented() const { return is_connected() || consent == ConsentState::lapsed; }
};

/// An MCP server config: an endpoint on the gateway that serves a connector through a connection.
struct ServerConfig {
  std::string name;
  std::string api_name;
  std::string connection;
  std::string endpoint;
  bool disabled = false;
  bool takes_key = true;
  bool is_managed = true;  ///< it forwards to Microsoft's server. Other kinds wrap REST operations, or host a container

  bool is_ours() const { return is_managed && is_our_config_name(name, connection); }
};

/// The connection or config of that name, or null.
template <class Item>
const Item* find_named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](const Item& item) { return iequals(item.name, name); });
  return found == items.end() ? nullptr : &*found;
}

/// The two things that we create on a gateway.
enum class ResourceKind { connection, config };

/// A connection or config, by name.
struct Resource {
  ResourceKind kind;
  std::string name;

  std::string text() const { return (kind == ResourceKind::config ? "config " : "connection ") + name; }
  bool operator==(const Resource&) const = default;
};
using Resources = std::vector<Resource>;

inline constexpr int64_t link_lives_seconds = 3600;  ///< of a consent link, roughly

/// How long a deleted config may take to go.
inline constexpr Millis config_lingers = 30s;

/// One thread's requests to one gateway.
class GatewayApi {
 public:
  GatewayApi(ArmSession& arm, const GatewayId& gateway, const std::stop_token& stop)
      : arm_(arm), gateway_(gateway), stop_(stop), client_(arm, stop) {}

  Result<std::string> location();
  Result<std::vector<Connector>> catalog();
  Result<std::vector<Connection>> connections();
  /// One for each connector in each config.
  Result<std::vector<ServerConfig>> configs();
  /// Reads both lists again.
  Result<void> read_installs(std::vector<Connection>& connections, std::vector<ServerConfig>& configs);
  /// A list may lag behind a write, so this looks up the connection if the list lacks it. The name may be empty.
  Result<void> add_if_unlisted(std::vector<Connection>& listed, const std::string& name);
  Result<Requirements> requirements(const std::string& api_name, const std::string& location);

  Result<std::optional<Connection>> connection(const std::string& name);
  Result<Connection> create_connection(const std::string& name, const Connector& connector,
                                       const std::string& location);
  Result<void> grant_access(const std::string& connection, const std::string& location);
  Result<std::string> consent_link(const std::string& connection, const std::string& oauth_parameter);
  Result<void> confirm_consent(const std::string& connection, const std::string& code);

  Result<std::optional<ServerConfig>> config(const std::string& name);
  Result<ServerConfig> create_config(const std::string& name, const std::string& connection, const Connector& connector,
                                     const std::string& operation, const std::string& location);
  Result<std::string> mint_key(const std::string& config, std::chrono::hours lifetime);

  /// Those of them that are on the gateway.
  Result<Resources> existing(const Resources& resources);
  /// Succeeds if it is already gone. `patience` is for a config that lingers.
  Result<void> remove(const Resource& resource, Millis patience = config_lingers);

  bool write_in_doubt() const { return client_.write_in_doubt(); }

 private:
  std::string path(std::initializer_list<std::string_view> segments) const;
  std::string path_of(const Resource& resource) const;
  Result<Json> managed_api(const std::string& api_name, const std::string& location, std::string_view query);

  ArmSession& arm_;
  const GatewayId& gateway_;
  std::stop_token stop_;
  ArmClient client_;
};

/// Where the browser is sent after consent, less the connection's name.
inline constexpr std::string_view consent_redirect = "http://127.0.0.1:7333/auth/callback/";

/// Whether it can stand as one segment of an ARM path.
bool is_segment(std::string_view name);

}  // namespace smoke::gateway
