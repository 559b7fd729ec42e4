// What every thread of a gateway run shares.
#pragma once

#include "gateway/classify.hpp"
#include "gateway/copilot_files.hpp"

namespace smoke::gateway {

/// One gateway, the ways to reach it, and what it held when the run began. Only `arm`, `files` and `endpoint_token`
/// change once servers are being prepared, and they have locks of their own.
struct GatewayContext {
  GatewayContext(Run& current, GatewayOptions settings, const net::Url& arm_endpoint, const Path& home,
                 GatewayId gateway);

  GatewayApi api(const std::stop_token& stop) { return {arm, files.gateway(), stop}; }
  /// "mcp-smoke VERB --only NAME" for this gateway, ready to be pasted.
  std::string command(const std::string& verb, const std::string& api_name) const;

  Run& run;
  GatewayOptions options;
  CopilotFiles files;
  ArmSession arm;
  TokenSource endpoint_token;  ///< for configs that take no key
  GatewayContents inventory;
  Texts locked_connections;  ///< those that dead runs left, and that a delete lock kept this run from removing
};

}  // namespace smoke::gateway
