// The ways in which what we created leaves the gateway, other than at the end of its own run.
#pragma once

#include "gateway/context.hpp"
#include "gateway/gateway.hpp"

namespace smoke::gateway {

/// sweep.cpp: removes what dead runs on this machine left.
Result<Removals> recover_journal(GatewayContext& context);
/// What that would remove. Sends only GETs.
Result<Resources> journal_leftovers(GatewayContext& context);
/// The same, and from any machine: temporary installs over an hour old, and spent duplicates.
Result<Removals> sweep_gateway(GatewayContext& context);

/// uninstall.cpp: removes our lasting installs of one connector, and what this machine's files say of them.
Result<Removals> uninstall(GatewayContext& context, const std::string& api_name);

/// Says that `what` is still on the gateway, and what to do about the cause.
Finding not_removed(const std::string& what, const Finding& cause, const std::string& retry = "mcp-smoke cleanup");

}  // namespace smoke::gateway
