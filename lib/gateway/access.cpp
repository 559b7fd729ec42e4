#include "gateway/access.hpp"

#include "base/codes.hpp"
#include "base/credentials.hpp"

namespace smoke::gateway {
namespace {

constexpr Millis endpoint_lag = 20s;
/// The gateway itself refuses, so that is quick. A slow answer comes from the server behind it.
constexpr Millis refusal_limit = 3s;

/// The status of the answer, or 0 if none came. A session that the message opened is ended.
int status_of_post(net::HttpClient& http, net::Request request, const Json& message) {
  request.body = dump(message);
  auto transfer = http.start(request);
  for (const Deadline deadline = after(refusal_limit); !transfer->has_headers && !transfer->done;) {
    if (!http.pump(deadline)) return 0;
  }
  const int status = transfer->response.status;
  if (const std::string session = transfer->response.header("Mcp-Session-Id"); !session.empty()) {
    request.method = "DELETE";
    request.headers = {{"Mcp-Session-Id", session}};
    request.body.clear();
    std::ignore = http.fetch(request, refusal_limit);
  }
  return status;
}

}  // namespace

Result<net::Url> await_endpoint(GatewayContext& context, GatewayApi& api, ServerConfig& config,
                                const std::stop_token& stop) {
  for (Backoff backoff(endpoint_lag, stop); config.endpoint.empty();) {
    const auto current = backoff.wait() ? TRY(api.config(config.name)) : std::nullopt;
    if (stop.stop_requested()) return fail(interruption());
    if (!current) return fail(code::connector_unusable("The config {} has no mcpEndpointUrl.", config.name));
    config.endpoint = current->endpoint;
  }
  context.run.secrets.add(secrets_in_url(config.endpoint));
  const auto url = net::Url::parse(config.endpoint);
  if (url && ((url->is_https() && !url->has_user_info) || context.arm.endpoint.is_loopback())) return *url;
  return fail(code::connector_unusable(
      "The endpoint of {} is not https without user-info, so no key was sent to it: {}", config.name, config.endpoint));
}

bool may_refuse_us(const ServerConfig& config, const LocalRecords& records) {
  return !config.is_ours() && records.saved_key(config).empty() && !records.earns_entry(config);
}

Result<void> check_access(Run& run, const std::string& config, const mcp::HttpEndpoint& endpoint,
                          const std::stop_token& stop) {
  const auto credentials = endpoint.authorizer->credentials();
  if (stop.stop_requested()) return fail(interruption());
  if (!credentials) {
    return fail(code::foreign_config_refused("Someone else's config {} takes only an Entra token, and we got none. {}",
                                             config, credentials.error().message));
  }
  const net::Request request{
      .method = "POST",
      .url = endpoint.url,
      .headers = {{"Content-Type", "application/json"}, {"Accept", "application/json, text/event-stream"}},
      .credentials = *credentials,
      .follow_redirects = false};
  net::HttpClient http(run.network, stop);
  const auto is_refusal = [](int status) { return one_of(status, {401, 403}); };
  // A ping takes one round trip and opens no session. Some servers answer it with 401 for that reason alone.
  Json message{{"jsonrpc", "2.0"}, {"id", 0}, {"method", "ping"}};
  if (!is_refusal(status_of_post(http, request, message))) return {};
  message["method"] = "initialize";
  message["params"] = {{"protocolVersion", "2025-11-25"},
                       {"capabilities", Json::object()},
                       {"clientInfo", {{"name", "mcp-smoke"}, {"version", SMOKE_VERSION}}}};
  const int status = status_of_post(http, request, message);
  if (!is_refusal(status)) return {};
  return fail(code::foreign_config_refused(
      "Someone else's config {} answered {}. Only its creator may use it without an access policy.", config, status));
}

}  // namespace smoke::gateway
