#include "gateway/context.hpp"

#include "base/shell.hpp"

namespace smoke::gateway {

GatewayContext::GatewayContext(Run& current, GatewayOptions settings, const net::Url& arm_endpoint, const Path& home,
                               GatewayId gateway)
    : run(current),
      options(std::move(settings)),
      files(run, home, std::move(gateway)),
      arm{run, arm_endpoint,
          TokenSource(run, {arm_endpoint.origin() + "/", files.gateway().subscription},
                      options.token.empty() ? environment("MCP_SMOKE_ARM_TOKEN") : options.token)},
      endpoint_token(run, {"https://apihub.azure.com/.default", files.gateway().subscription}) {}

std::string GatewayContext::command(const std::string& verb, const std::string& api_name) const {
  Texts words{"mcp-smoke", verb, "--only", api_name};
  if (!options.config_file.empty()) append(words, Texts{"--gateway-config", options.config_file.string()});
  if (options.arm_endpoint != default_arm_endpoint) append(words, Texts{"--arm-endpoint", options.arm_endpoint});
  return shell_join(words);
}

}  // namespace smoke::gateway
