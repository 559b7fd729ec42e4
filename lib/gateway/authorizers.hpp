// The two ways into a gateway's MCP endpoint.
#pragma once

#include "gateway/context.hpp"
#include "mcp/endpoint.hpp"

namespace smoke::gateway {

/// Whether a key comes from mcp-config.json, or was made by this run.
enum class KeyOrigin { saved, fresh };

/// Sends X-API-Key. A saved key that is refused is replaced, for this run only, by a one-hour key.
std::shared_ptr<mcp::Authorizer> key_authorizer(GatewayContext& context, std::string config, std::string key,
                                                KeyOrigin origin, std::stop_token stop);

/// Sends an Entra token, for a config with disableApiKeyAuth.
std::shared_ptr<mcp::Authorizer> entra_authorizer(GatewayContext& context, std::stop_token stop);

}  // namespace smoke::gateway
