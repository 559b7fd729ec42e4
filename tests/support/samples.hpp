// Results as a probe would leave them.
#pragma once

#include "base/codes.hpp"
#include "probe/result.hpp"

namespace smoke {

inline ServerIdentity identity_named(const std::string& name) { return {"id-of-" + name, name, name}; }

inline ServerResult not_probed(const std::string& name, Status status, const Finding& cause) {
  return {{.findings = {cause}}, identity_named(name), {}, status};
}

inline ServerResult passing(const std::string& name, std::vector<ToolSignature> tools = {{"list_items"}}) {
  constexpr auto answered = Step::Ending::answered;
  const ProbeResult probe{.endpoint = "https://mcp.example/mcp",
                          .server_info = "shop@1.0.0",
                          .revision = mcp::Revision::v2025_11_25,
                          .transport = mcp::TransportKind::http,
                          .steps = {{.kind = StepKind::initialize, .ending = answered, .latency_ms = 40},
                                    {.kind = StepKind::tools_list, .ending = answered, .latency_ms = 10},
                                    {.kind = StepKind::tools_call,
                                     .ending = answered,
                                     .latency_ms = 9,
                                     .result = "three items",
                                     .call = ToolCall{"list_items", safe_tools::Tier::annotated, Json::object()}}},
                          .tools = std::move(tools)};
  return {{.classification = Classification::keyless, .probe = probe}, identity_named(name), {}, Status::passed};
}

inline ServerResult failing(const std::string& name, const Finding& cause, std::vector<mcp::Exchange> exchanges = {}) {
  ServerResult server = passing(name);
  server.probe->steps.back().findings = {cause};
  server.probe->steps.back().result.reset();
  server.probe->transcript = {std::move(exchanges)};
  server.status = Status::failed;
  return server;
}

}  // namespace smoke
