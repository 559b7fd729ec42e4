// A config's MCP endpoint: where it is, and whether it lets us in.
#pragma once

#include "gateway/context.hpp"
#include "mcp/endpoint.hpp"

namespace smoke::gateway {

/// Waits for the config's mcpEndpointUrl, which may appear late. Fails if a key must not be sent there.
Result<net::Url> await_endpoint(GatewayContext& context, GatewayApi& api, ServerConfig& config,
                                const std::stop_token& stop);

/// Whether it is someone else's config, which this machine has never used. Its access policies may leave us out.
bool may_refuse_us(const ServerConfig& config, const LocalRecords& records);

/// Fails with foreign-config-refused if we have no credentials for the endpoint, or it answers a handshake with 401
/// or 403. Any other fault is for the probe to report.
Result<void> check_access(Run& run, const std::string& config, const mcp::HttpEndpoint& endpoint,
                          const std::stop_token& stop);

}  // namespace smoke::gateway
