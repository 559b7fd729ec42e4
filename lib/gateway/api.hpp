// The gateway's ARM routes, in our types. The service is a preview, so replies are read leniently.
#pragma once

#include "gateway/arm.hpp"
#include "gateway/options.hpp"

namespace smoke::gateway {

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

enum class ConsentState {
  unknown,  ///< ARM says nothing either way
  never_given,
  lapsed,
  holds,
};

struct Connection {
  std::string name;
  std::string api_name;
  std::string status;
  ConsentState consent = ConsentState::unknown;

  bool is_connected() const { return consent == ConsentState::holds; }
  bool was_consented() const { return is_connected() || consent == ConsentState::lapsed; }
};

struct ServerConfig {
  std::string name;
  std::string api_name;
  std::string connection;
  std::string endpoint;
  bool disabled = false;
  bool takes_key = true;
};

inline constexpr int64_t link_lives_seconds = 3600;  ///< of a consent link, roughly

/// How long a deleted config may take to go.
inline constexpr Millis config_lingers = 30s;

class GatewayApi {
 public:
  GatewayApi(ArmSession& arm, const GatewayId& gateway, const std::stop_token& stop)
      : arm_(arm), gateway_(gateway), stop_(stop), client_(arm, stop) {}

  Result<std::string> location();
  Result<std::vector<Connector>> catalog();
  Result<std::vector<Connection>> connections();
  /// One for each connector in each config.
  Result<std::vector<ServerConfig>> configs();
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

  /// These succeed if it is already gone.
  Result<void> remove_config(const std::string& name, Millis patience = config_lingers);
  Result<void> remove_connection(const std::string& name);

  bool write_in_doubt() const { return client_.write_in_doubt(); }

 private:
  std::string path(std::initializer_list<std::string_view> segments) const;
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
