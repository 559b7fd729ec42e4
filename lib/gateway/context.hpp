// What every thread of a gateway run shares.
#pragma once

#include "gateway/classify.hpp"
#include "gateway/copilot_files.hpp"

namespace smoke::gateway {

struct GatewayContext {
  GatewayContext(Run& current, Options settings, const net::Url& arm_endpoint, const Path& home, GatewayId gateway);

  GatewayApi api(const std::stop_token& stop) { return {arm, files.gateway(), stop}; }

  Run& run;
  Options options;
  CopilotFiles files;
  ArmSession arm;
  TokenSource endpoint_token;  ///< for configs that take no key
  Inventory inventory;
};

}  // namespace smoke::gateway
