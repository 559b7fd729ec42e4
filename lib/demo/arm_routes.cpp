// The part of Azure Resource Manager that a connector gateway answers. It is as strict as the real one is said to be.
#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "demo/state.hpp"

namespace smoke::demo {
namespace {

constexpr size_t page_size = 4;
constexpr std::string_view location = "westus2";
constexpr std::string_view mcp_operation = "InvokeMcp";

/// One request, with what its route needs.
struct ArmCall {
  State& state;
  const net::Request& request;
  Json body;
  std::string name;  ///< of the resource in the path

  std::string query(std::string_view key) const {
    return find_field(net::form_decode(request.url.query), key).value_or("");
  }
};

net::Response not_found(const ArmCall& call) {
  return arm_error(404, "ResourceNotFound", call.name + " was not found.");
}
net::Response invalid(std::string_view why) { return arm_error(400, "InvalidRequestContent", why); }

net::Response page(const ArmCall& call, const Json::array_t& items) {
  const size_t first = std::min(static_cast<size_t>(integer(call.query("skip")).value_or(0)), items.size());
  const size_t end = std::min(first + page_size, items.size());
  Json reply{{"value", Json::array()}};
  for (size_t i = first; i < end; ++i) reply["value"].push_back(items[i]);
  if (end < items.size()) {
    reply["nextLink"] = fmt::format("{}{}?api-version={}&skip={}", call.state.origin, call.request.url.path,
                                    call.query("api-version"), end);
  }
  return json_reply(reply);
}

Json show(const State& /*state*/, const std::string& name, const SimulatedConnection& connection) {
  Json properties{{"connectorName", connection.api_name}};
  Json status{{"status", connection.connected ? "Connected" : "Error"}};
  if (!connection.connected) status["error"]["code"] = connection.lapsed ? "Unauthorized" : "Unauthenticated";
  properties["statuses"].push_back(status);
  properties["createdBy"]["objectId"] = connection.created_by;
  return {{"name", name}, {"properties", properties}};
}

Json show(const State& state, const std::string& name, const SimulatedConfig& config) {
  Json properties{{"state", config.disabled ? "Disabled" : "Enabled"},
                  {"disableApiKeyAuth", !config.takes_key},
                  {"mcpEndpointUrl", state.endpoint(name)}};
  properties["connectors"].push_back({{"name", config.api_name}, {"connectionName", config.connection}});
  Json shown{{"name", name}, {"properties", properties}};
  if (!config.kind.empty()) shown["kind"] = config.kind;
  return shown;
}

template <auto Resources>
net::Response list(const ArmCall& call) {
  Json::array_t items;
  for (const auto& [name, resource] : call.state.*Resources) items.push_back(show(call.state, name, resource));
  return page(call, items);
}

template <auto Resources>
net::Response get(const ArmCall& call) {
  const auto& all = call.state.*Resources;
  return all.contains(call.name) ? json_reply(show(call.state, call.name, all.at(call.name))) : not_found(call);
}

net::Response get_gateway(const ArmCall& /*call*/) {
  return json_reply({{"name", gateway_name}, {"location", "West US 2"}});
}

net::Response list_catalog(const ArmCall& call) {
  Json::array_t items;
  for (const SimulatedConnector& connector : call.state.catalog) {
    Json& item = items.emplace_back(Json{{"name", connector.api_name}});
    item["properties"]["generalInformation"]["displayName"] = connector.display_name;
  }
  return page(call, items);
}

net::Response get_connector(const ArmCall& call) {
  const SimulatedConnector* connector = call.state.connector(call.name);
  if (connector == nullptr) return not_found(call);
  Json reply{{"name", call.name}};
  if (call.query("export") == "true") {
    const Json tags = Json::array({connector->tools.empty() ? "Actions" : "Agentic"});
    reply["paths"]["/old"]["post"] = {{"operationId", "InvokeOld"}, {"tags", tags}, {"deprecated", true}};
    reply["paths"]["/mcp"]["post"] = {{"operationId", mcp_operation}, {"tags", tags}};
  } else if (connector->sign_in == SignIn::parameters) {
    reply["properties"]["connectionParameters"]["workspaceKey"]["type"] = "securestring";
  } else if (connector->sign_in != SignIn::none) {
    reply["properties"]["connectionParameters"]["token"]["type"] = "oauthSetting";
  }
  return json_reply(reply);
}

bool can_create(const ArmCall& call) {
  static const Regex name("^[a-z0-9-]{2,64}$");
  return name.matches(call.name) && text_at(call.body, "location") == location;
}

net::Response put_connection(const ArmCall& call) {
  const SimulatedConnector* connector = call.state.connector(text_at(call.body, "properties", "connectorName"));
  if (!can_create(call) || connector == nullptr) return invalid("The name, location or connector is not valid.");
  SimulatedConnection& connection = call.state.connections[call.name] = {.api_name = connector->api_name};
  const Json as_created = show(call.state, call.name, connection);
  connection.connected = one_of(connector->sign_in, {SignIn::none, SignIn::automatic});
  return json_reply(as_created, 201);
}

net::Response delete_connection(const ArmCall& call) {
  for (const auto& [name, config] : call.state.configs) {
    if (config.connection == call.name) return arm_error(409, "ConnectionInUse", name + " uses the connection.");
  }
  return {.status = call.state.connections.erase(call.name) > 0 ? 200 : 204};
}

net::Response put_access_policy(const ArmCall& call) {
  if (!call.state.connections.contains(call.name)) return not_found(call);
  const bool names_caller = !text_at(call.body, "properties", "principal", "identity", "objectId").empty();
  return names_caller ? json_reply(call.body) : invalid("The policy names no principal.");
}

net::Response list_consent_links(const ArmCall& call) {
  if (!call.state.connections.contains(call.name)) return not_found(call);
  const Json& parameter = first_at(call.body, "parameters");
  if (text_at(parameter, "parameterName") != "token")
    return arm_error(500, "InternalServerError", "No such parameter.");
  call.state.connections[call.name].redirect = text_at(parameter, "redirectUrl");
  Json reply;
  reply["value"].push_back({{"link", fmt::format("{}/consent/{}", call.state.origin, call.name)}});
  return json_reply(reply);
}

net::Response confirm_consent_code(const ArmCall& call) {
  if (!call.state.connections.contains(call.name)) return not_found(call);
  SimulatedConnection& connection = call.state.connections[call.name];
  if (connection.code.empty() || connection.code != text_at(call.body, "code")) return invalid("The code is wrong.");
  connection.connected = true;
  return json_reply(Json::object());
}

net::Response put_config(const ArmCall& call) {
  const Json& used = first_at(call.body, "properties", "connectors");
  const std::string connection = lower(text_at(used, "connectionName"));
  if (!can_create(call) || !call.state.connections.contains(connection)) {
    return invalid("The name, location or connection is not valid.");
  }
  if (list_at(used, "operations").size() != 1 || text_at(first_at(used, "operations"), "name") != mcp_operation) {
    return invalid("A config needs exactly one MCP operation.");
  }
  const SimulatedConfig& config = call.state.configs[call.name] = {
      .connection = connection, .api_name = text_at(used, "name"), .kind = text_at(call.body, "kind")};
  Json as_created = show(call.state, call.name, config);
  as_created["properties"].erase("mcpEndpointUrl");  // it appears a moment later
  return json_reply(as_created, 201);
}

net::Response delete_config(const ArmCall& call) {
  return {.status = call.state.configs.erase(call.name) > 0 ? 200 : 204};
}

net::Response list_api_key(const ArmCall& call) {
  const std::string config = lower(text_at(call.body, "scope"));
  if (!call.state.configs.contains(config)) return invalid("The scope is no config.");
  const std::string key = hex(random_bytes(20));
  call.state.keys[key] = {config, text_at(call.body, "notAfter")};
  return json_reply({{"key", key}});
}

/// One kind of request that the simulated ARM answers.
struct ArmRoute {
  std::string_view method;
  Regex path;  ///< in lower case; its group is the resource's name
  net::Response (*answer)(const ArmCall&);
};

const std::vector<ArmRoute>& routes() {
  const auto under = [](std::string_view rest) {
    return Regex(fmt::format("^/subscriptions/{}/resourcegroups/{}/providers/microsoft.web/connectorgateways/{}{}$",
                             subscription, resource_group, gateway_name, replace_all(rest, "*", "([^/]+)")));
  };
  static const std::vector<ArmRoute> all{
      {"GET", Regex(fmt::format("/providers/microsoft.web/locations/{}/managedapis/([^/]+)$", location)),
       get_connector},
      {"GET", under(""), get_gateway},
      {"GET", under("/managedapis"), list_catalog},
      {"GET", under("/connections"), list<&State::connections>},
      {"GET", under("/connections/*"), get<&State::connections>},
      {"PUT", under("/connections/*"), put_connection},
      {"DELETE", under("/connections/*"), delete_connection},
      {"PUT", under("/connections/*/accesspolicies/*"), put_access_policy},
      {"POST", under("/connections/*/listconsentlinks"), list_consent_links},
      {"POST", under("/connections/*/confirmconsentcode"), confirm_consent_code},
      {"GET", under("/mcpserverconfigs"), list<&State::configs>},
      {"GET", under("/mcpserverconfigs/*"), get<&State::configs>},
      {"PUT", under("/mcpserverconfigs/*"), put_config},
      {"DELETE", under("/mcpserverconfigs/*"), delete_config},
      {"POST", under("/listapikey"), list_api_key},
  };
  return all;
}

}  // namespace

net::Response arm_error(int status, std::string_view code, std::string_view message) {
  net::Response response = json_reply({{"error", {{"code", code}, {"message", message}}}}, status);
  response.headers.push_back({"x-ms-request-id", "request-" + hex(random_bytes(4))});
  return response;
}

net::Response mfa_challenge() {
  net::Response response = arm_error(401, "RequestDisallowedByAzure", "Sign in with MFA to change resources.");
  response.headers.push_back(
      {"WWW-Authenticate", fmt::format(R"(Bearer realm="", error="insufficient_claims", claims="{}")", mfa_claims)});
  return response;
}

net::Response serve_arm(State& state, const net::Request& request) {
  if (find_field(request.headers, "Authorization") != "Bearer " + state.token) {
    return arm_error(401, "InvalidAuthenticationToken", "The access token is invalid.");
  }
  if (state.needs_mfa && request.method != "GET") return mfa_challenge();
  if (state.delete_lock && request.method == "DELETE") return arm_error(409, "ScopeLocked", "The scope is locked.");
  ArmCall call{state, request, json_or_null(request.body)};
  if (call.query("api-version").empty()) return arm_error(400, "MissingApiVersionParameter", "Give an api-version.");
  const std::string path = lower(request.url.path);
  for (const ArmRoute& route : routes()) {
    const auto match = route.method == request.method ? route.path.find(path) : std::nullopt;
    if (!match) continue;
    if (match->size() > 1) call.name = (*match)[1];
    return route.answer(call);
  }
  return arm_error(404, "ResourceNotFound", request.url.path + " was not found.");
}

net::Response serve_consent(State& state, const std::string& connection) {
  const auto found = state.connections.find(connection);
  if (found == state.connections.end() || found->second.redirect.empty()) return {.status = 404};
  SimulatedConnection& asked = found->second;
  if (state.consent_by_code) {
    asked.code = hex(random_bytes(12));
  } else {
    asked.connected = true;
  }
  return {.status = 302, .headers = {{"Location", asked.redirect + (asked.code.empty() ? "" : "?code=" + asked.code)}}};
}

}  // namespace smoke::demo
