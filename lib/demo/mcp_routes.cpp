// The MCP endpoint of each config: Streamable HTTP, with sessions.
#include "base/encoding.hpp"
#include "demo/state.hpp"

namespace smoke::demo {
namespace {

bool is_let_in(const State& state, const std::string& config, const Fields& headers) {
  if (!state.configs.at(config).takes_key) return find_field(headers, "Authorization") == "Bearer " + state.token;
  const auto key = state.keys.find(find_field(headers, "X-API-Key").value_or(""));
  return key != state.keys.end() && key->second.config == config && key->second.not_after > iso_time(epoch_millis());
}

Json list_tools(const SimulatedConnector& connector) {
  Json result;
  for (const SimulatedTool& tool : connector.tools) {
    Json schema{{"type", "object"}, {"properties", Json::object()}};
    if (!tool.argument.empty()) schema["properties"][tool.argument]["type"] = "string";
    result["tools"].push_back({{"name", tool.name}, {"inputSchema", schema}});
  }
  return result;
}

Json answer(State& state, const SimulatedConnector& connector, const Json& message) {
  const std::string method = text_at(message, "method");
  Json reply{{"jsonrpc", "2.0"}, {"id", at(message, "id")}};
  if (method == "initialize") {
    reply["result"] = {{"protocolVersion", "2025-11-25"},
                       {"capabilities", {{"tools", Json::object()}}},
                       {"serverInfo", {{"name", "simulated-" + connector.api_name}, {"version", "1.0.0"}}}};
  } else if (method == "tools/list") {
    reply["result"] = list_tools(connector);
  } else if (method == "tools/call") {
    state.tools_called.push_back(text_at(message, "params", "name"));
    reply["result"]["content"].push_back({{"type", "text"}, {"text", connector.reply}});
    reply["result"]["isError"] = connector.broken;
  } else if (method == "ping") {
    reply["result"] = Json::object();
  } else {
    reply["error"] = {{"code", -32601}, {"message", "Method not found"}};
  }
  return reply;
}

}  // namespace

net::Response serve_mcp(State& state, const std::string& config, const net::Request& request) {
  if (!state.configs.contains(config)) return {.status = 404};
  if (!is_let_in(state, config, request.headers)) return {.status = 401};
  const SimulatedConfig& served = state.configs.at(config);
  if (!served.admits_us) return arm_error(403, "Forbidden", "The caller has no access policy.");
  const SimulatedConnector* connector = state.connector(served.api_name);
  const auto connection = state.connections.find(served.connection);
  if (connector == nullptr || connection == state.connections.end() || !connection->second.connected) {
    return arm_error(403, "ConnectionNotAuthenticated", "The connection is not Connected.");
  }
  if (request.method == "GET") return {.status = 405};

  const Json message = json_or_null(request.body);
  std::string session = find_field(request.headers, "Mcp-Session-Id").value_or("");
  if (text_at(message, "method") == "initialize") state.sessions[session = hex(random_bytes(8))] = config;
  if (!state.sessions.contains(session)) return {.status = session.empty() ? 400 : 404};
  if (request.method == "DELETE") {
    state.sessions.erase(session);
    return {.status = 200};
  }
  if (at(message, "id").is_null()) return {.status = 202};

  net::Response response = json_reply(answer(state, *connector, message));
  if (connector->event_stream) {
    response = {
        200, {{"Content-Type", "text/event-stream"}}, fmt::format("event: message\ndata: {}\n\n", response.body)};
  }
  response.headers.push_back({"Mcp-Session-Id", session});
  return response;
}

}  // namespace smoke::demo
