// What the user says about the gateway.
#pragma once

#include "platform/files.hpp"

namespace smoke::gateway {

inline constexpr std::string_view default_arm_endpoint = "https://management.azure.com";

/// Which gateway to use, and how.
struct GatewayOptions {
  Path copilot_home;  ///< empty: $COPILOT_HOME, else ~/.copilot
  Path config_file;   ///< empty: the one that Copilot CLI saved
  std::string arm_endpoint{default_arm_endpoint};
  std::string token;  ///< empty: $MCP_SMOKE_ARM_TOKEN, else the Azure CLI's
  bool open_consent = false;
  bool keep_installs = false;
  bool wants_own_connection = false;  ///< make one where someone else's has lapsed, instead of failing
  Texts rerun_flags;                  ///< those that a printed command must repeat
  Millis settle_time = 1500ms;        ///< how long a new connection gets to connect by itself before we ask for consent
};

/// The three names that identify a gateway in Azure.
struct GatewayId {
  std::string subscription;
  std::string resource_group;
  std::string name;

  /// Its ARM resource id.
  std::string id() const {
    return fmt::format("/subscriptions/{}/resourceGroups/{}/providers/Microsoft.Web/connectorGateways/{}", subscription,
                       resource_group, name);
  }
};

}  // namespace smoke::gateway
