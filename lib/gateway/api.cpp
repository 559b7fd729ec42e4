#include "gateway/api.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"

namespace smoke::gateway {
namespace {

constexpr std::string_view managed_kind = "ManagedMcpServer";

/// A name that would move up the path becomes one that names nothing.
std::string segment(std::string_view name) { return is_segment(name) ? percent_encode(name) : "-"; }

ConsentState read_consent(const Json& properties, std::string_view status) {
  const std::string_view reason = view_at(first_at(properties, "statuses"), "error", "code");
  if (iequals(status, "Connected")) return ConsentState::holds;
  if (iequals(reason, "Unauthorized") || !view_at(properties, "authenticatedUser", "name").empty())
    return ConsentState::lapsed;
  return iequals(reason.empty() ? status : reason, "Unauthenticated") ? ConsentState::never_given
                                                                      : ConsentState::unknown;
}

Connection read_connection(const Json& resource) {
  const Json& properties = at(resource, "properties");
  const Json& first = first_at(properties, "statuses");
  const std::string status =
      text_at(first, "status").empty() ? text_at(properties, "overallStatus") : text_at(first, "status");
  return {.name = text_at(resource, "name"),
          .api_name = text_at(properties, "connectorName"),
          .status = excerpt(status),
          .consent = read_consent(properties, status),
          .created_by = text_at(properties, "createdBy", "objectId")};
}

ServerConfig read_config(const Json& resource, const Json& connector) {
  const Json& properties = at(resource, "properties");
  return {.name = text_at(resource, "name"),
          // A config that acts for its caller names its connector in another field, and has no connection.
          .api_name = text_at(connector, connector.contains("name") ? "name" : "connectorName"),
          .connection = text_at(connector, "connectionName"),
          .endpoint = text_at(properties, "mcpEndpointUrl"),
          .disabled = iequals(text_at(properties, "state"), "Disabled"),
          .takes_key = at(properties, "disableApiKeyAuth") != true,
          .is_managed = iequals(text_at(resource, "kind"), managed_kind)};
}

std::string mcp_operation(const Json& swagger) {
  for (const auto& [route, methods] :
       members_at(swagger.contains("paths") ? swagger : at(swagger, "properties", "swagger"), "paths")) {
    const Json& post = at(methods, "post");
    const auto tags = texts_at(post, "tags");
    const auto tagged = [&](std::string_view tag) {
      return std::ranges::any_of(tags, [&](const auto& each) { return iequals(each, tag); });
    };
    if (tagged("Agentic") && !tagged("Deprecated") && at(post, "deprecated") != true)
      return text_at(post, "operationId");
  }
  return "";
}

}  // namespace

bool is_segment(std::string_view name) { return !one_of(name, {"", ".", ".."}) && !contains(name, "/"); }

std::string GatewayApi::path(std::initializer_list<std::string_view> segments) const {
  std::string text =
      GatewayId{segment(gateway_.subscription), segment(gateway_.resource_group), segment(gateway_.name)}.id();
  for (const auto name : segments) text += "/" + segment(name);
  return text + "?api-version=2026-05-01-preview";
}

std::string GatewayApi::path_of(const Resource& resource) const {
  return path({resource.kind == ResourceKind::config ? "mcpServerConfigs" : "connections", resource.name});
}

Result<std::string> GatewayApi::location() {
  const Json gateway = TRY(client_.call("GET", path({})));
  return replace_all(lower(text_at(gateway, "location")), " ", "");
}

Result<std::vector<Connector>> GatewayApi::catalog() {
  std::vector<Connector> all;
  TRY(client_.list(path({"managedApis"}), [&](const Json& api) {
    const std::string name = text_at(api, "name");
    const std::string display_name = text_at(api, "properties", "generalInformation", "displayName");
    if (is_segment(name)) all.push_back({name, display_name.empty() ? name : display_name});
  }));
  return all;
}

Result<std::vector<Connection>> GatewayApi::connections() {
  std::vector<Connection> all;
  TRY(client_.list(path({"connections"}), [&](const Json& resource) { all.push_back(read_connection(resource)); }));
  return all;
}

Result<std::vector<ServerConfig>> GatewayApi::configs() {
  std::vector<ServerConfig> all;
  TRY(client_.list(path({"mcpServerConfigs"}), [&](const Json& resource) {
    for (const Json& connector : list_at(resource, "properties", "connectors"))
      all.push_back(read_config(resource, connector));
  }));
  return all;
}

Result<void> GatewayApi::read_installs(std::vector<Connection>& connections, std::vector<ServerConfig>& configs) {
  connections = TRY(this->connections());
  configs = TRY(this->configs());
  return {};
}

Result<void> GatewayApi::add_if_unlisted(std::vector<Connection>& listed, const std::string& name) {
  if (name.empty() || find_named(listed, name) != nullptr) return {};
  if (const auto found = TRY(connection(name))) listed.push_back(*found);
  return {};
}

Result<Json> GatewayApi::managed_api(const std::string& api_name, const std::string& location, std::string_view query) {
  const auto read = [&](std::string_view version) {
    return client_.call(
        "GET", fmt::format("/subscriptions/{}/providers/Microsoft.Web/locations/{}/managedApis/{}?api-version={}{}",
                           segment(gateway_.subscription), segment(location), segment(api_name), version, query));
  };
  // Copilot CLI's extension uses the preview version; only the older one is documented.
  auto reply = read("2022-09-01-preview");
  return reply || !one_of(reply.error().evidence.status, {400, 404}) ? reply : read("2016-06-01");
}

Result<Requirements> GatewayApi::requirements(const std::string& api_name, const std::string& location) {
  Requirements needs;
  const Json properties = at(TRY(managed_api(api_name, location, "")), "properties");
  const Json& set = first_at(properties, "connectionParameterSets", "values");
  for (const auto& [name, parameter] :
       set.is_null() ? members_at(properties, "connectionParameters") : members_at(set, "parameters")) {
    const bool is_oauth =
        iequals(text_at(parameter, "type"), "oauthSetting") || !at(parameter, "oAuthSettings").is_null();
    if (is_oauth && needs.oauth_parameter.empty()) needs.oauth_parameter = name;
    needs.parameters.push_back(name);
  }
  const auto swagger = managed_api(api_name, location, "&export=true");
  if (swagger) needs.operation = mcp_operation(*swagger);
  if (!needs.operation.empty()) return needs;

  const auto listed = client_.list(path({"managedMcpOperations"}), [&](const Json& operation) {
    if (iequals(text_at(operation, "properties", "api", "name"), api_name))
      needs.operation = text_at(operation, "name");
  });
  if (!needs.operation.empty()) return needs;
  if (!swagger) return fail(swagger.error());
  if (!listed && listed.error().evidence.status != 404) return fail(listed.error());
  return fail(
      code::connector_unusable("The connector {} has no MCP operation.", api_name).with_hint("Name an MCP connector."));
}

Result<std::optional<Connection>> GatewayApi::connection(const std::string& name) {
  const Json resource = TRY(client_.find(path({"connections", name})));
  return resource.is_null() ? std::nullopt : std::optional(read_connection(resource));
}

Result<Connection> GatewayApi::create_connection(const std::string& name, const Connector& connector,
                                                 const std::string& location) {
  const Json properties{{"displayName", connector.display_name}, {"connectorName", connector.api_name}};
  return client_.call("PUT", path({"connections", name}), {{"location", location}, {"properties", properties}})
      .map(read_connection);
}

Result<void> GatewayApi::grant_access(const std::string& connection, const std::string& location) {
  const Principal caller = arm_.token.caller();
  if (caller.object_id.empty()) return fail(code::arm_failed("The token has no oid claim to name the caller."));
  Json policy{{"location", location}};
  policy["properties"]["principal"] = {{"type", "ActiveDirectory"},
                                       {"identity", {{"objectId", caller.object_id}, {"tenantId", caller.tenant_id}}}};
  TRY(client_.call("PUT", path({"connections", connection, "accessPolicies", caller.object_id}), policy));
  return {};
}

Result<std::string> GatewayApi::consent_link(const std::string& connection, const std::string& oauth_parameter) {
  Json request;
  request["parameters"].push_back(
      {{"parameterName", oauth_parameter}, {"redirectUrl", std::string(consent_redirect) + segment(connection)}});
  const Json reply = TRY(client_.call("POST", path({"connections", connection, "listConsentLinks"}), request));
  std::string link = text_at(first_at(reply, "value"), "link");
  if (!net::Url::parse(link))
    return fail(code::arm_failed("listConsentLinks for {} gave no http or https link.", connection));
  return link;
}

Result<void> GatewayApi::confirm_consent(const std::string& connection, const std::string& code) {
  arm_.run.secrets.add(code);
  const Principal caller = arm_.token.caller();
  TRY(client_.call("POST", path({"connections", connection, "confirmConsentCode"}),
                   {{"code", code}, {"objectId", caller.object_id}, {"tenantId", caller.tenant_id}}));
  return {};
}

Result<std::optional<ServerConfig>> GatewayApi::config(const std::string& name) {
  const Json resource = TRY(client_.find(path({"mcpServerConfigs", name})));
  return resource.is_null() ? std::nullopt
                            : std::optional(read_config(resource, first_at(resource, "properties", "connectors")));
}

Result<ServerConfig> GatewayApi::create_config(const std::string& name, const std::string& connection,
                                               const Connector& connector, const std::string& operation,
                                               const std::string& location) {
  Json used{{"name", connector.api_name}, {"connectionName", connection}, {"displayName", connector.display_name}};
  used["operations"].push_back(
      {{"name", operation}, {"displayName", connector.display_name}, {"description", connector.display_name}});
  const Json properties{{"description", connector.display_name + ", installed by mcp-smoke"},
                        {"state", "Enabled"},
                        {"disableApiKeyAuth", false},
                        {"settings", {{"textOnlyContent", false}}},
                        {"connectors", Json::array({used})}};
  const Json made = TRY(client_.call("PUT", path({"mcpServerConfigs", name}),
                                     {{"kind", managed_kind}, {"location", location}, {"properties", properties}}));
  ServerConfig config = read_config(made, used);
  config.name = name;
  config.is_managed = true;
  return config;
}

Result<std::string> GatewayApi::mint_key(const std::string& config, std::chrono::hours lifetime) {
  // A key with an empty scope would open every config on the gateway.
  if (config.empty()) return fail(code::arm_failed("ARM listed a config with no name, so no key was made for it."));
  const std::string not_after = iso_time(epoch_millis() + Millis(lifetime).count());
  const Json reply = TRY(
      client_.call("POST", path({"listApiKey"}), {{"keyType", "Primary"}, {"notAfter", not_after}, {"scope", config}}));
  std::string key = text_at(reply, "key");
  if (key.empty()) return fail(code::arm_failed("listApiKey for {} gave no key.", config));
  arm_.run.secrets.add(key);
  return key;
}

Result<Resources> GatewayApi::existing(const Resources& resources) {
  Resources found;
  for (const Resource& resource : resources) {
    if (!TRY(client_.find(path_of(resource))).is_null()) found.push_back(resource);
  }
  return found;
}

Result<void> GatewayApi::remove(const Resource& resource, Millis patience) {
  TRY(client_.remove(path_of(resource)));
  if (resource.kind == ResourceKind::connection) return {};
  // A config can linger, and its connection cannot go while it does.
  for (Backoff backoff(patience, stop_); TRY(config(resource.name)).has_value();) {
    if (!backoff.wait())
      return fail(code::arm_failed("The config {} is still there after its deletion.", resource.name));
  }
  return {};
}

}  // namespace smoke::gateway
