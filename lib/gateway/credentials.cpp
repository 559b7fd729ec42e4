#include "gateway/credentials.hpp"

#include <iomanip>
#include <sstream>

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "gateway/options.hpp"
#include "net/http.hpp"
#include "platform/files.hpp"

namespace smoke::gateway {
namespace {

constexpr std::string_view default_scope = ".default";

Result<Json> run_az(Processes& processes, const Texts& command, const std::stop_token& stop) {
  const auto az = processes.spawn({command, our_environment()});
  if (!az)
    return fail(
        code::azure_token_failed("No Azure token was given, so we tried the Azure CLI. {}", az.error().message));
  Child& child = **az;
  for (const Deadline deadline = after(60s); !child.finished() || !child.ending(); child.pump(after(5ms))) {
    if (stop.stop_requested()) return fail(interruption());
    if (passed(deadline) || child.output.size() > max_message_bytes)
      return fail(code::azure_token_failed("az gave no token in 60 s."));
  }
  child.pump(Clock::now());
  // A proxy's or an extension's notice may come before the JSON.
  Json reply = json_or_null(child.output.substr(std::min(child.output.find('{'), child.output.size())));
  if (child.succeeded() && !text_at(reply, "accessToken").empty()) return reply;
  return fail(
      code::azure_token_failed("az {} and gave no token: {}", child.ending().value_or(""),
                               excerpt(trim(child.errors), 500))
          .with_hint("Run `az login`, or set the AZURE_* variables of a service principal, or MCP_SMOKE_ARM_TOKEN."));
}

int64_t expiry_of(const Json& reply) {
  if (const auto seconds = integer(at(reply, "expires_on"))) return *seconds;
  std::tm local{.tm_isdst = -1};  // az before 2.54 gives only local time
  std::istringstream text(text_at(reply, "expiresOn"));
  return text >> std::get_time(&local, "%Y-%m-%d %H:%M:%S") ? std::mktime(&local) : 0;
}

auto principal_failed(const Finding& why) {
  return fail(code::azure_token_failed("The service principal got no token. {}", why.message)
                  .with_hint("Check AZURE_TENANT_ID, AZURE_CLIENT_ID, and AZURE_CLIENT_SECRET or "
                             "AZURE_FEDERATED_TOKEN_FILE. A sovereign cloud also needs AZURE_AUTHORITY_HOST."));
}

std::string variable(const std::string& name) { return std::string(trim(environment(name))); }

Result<net::Url> token_endpoint() {
  static const Regex plain(R"(^[A-Za-z0-9][A-Za-z0-9.-]*\z)");
  const std::string tenant = variable("AZURE_TENANT_ID");
  if (!plain.matches(tenant)) return fail(code::azure_token_failed("AZURE_TENANT_ID is not set to an id or a domain."));
  std::string host = variable("AZURE_AUTHORITY_HOST");
  if (host.empty()) host = "login.microsoftonline.com";
  if (!contains(host, "://")) host.insert(0, "https://");
  const auto authority = net::Url::parse(host);
  const auto endpoint = authority ? authority->resolve("/" + tenant + "/oauth2/v2.0/token") : std::nullopt;
  if (endpoint && authority->is_secure()) return *endpoint;
  return fail(code::azure_token_failed("AZURE_AUTHORITY_HOST must be https with no user-info, or be on loopback."));
}

Result<Fields> client_fields(Secrets& secrets) {
  Fields form{{"client_id", variable("AZURE_CLIENT_ID")}};
  if (form.front().value.empty()) return fail(code::azure_token_failed("AZURE_CLIENT_ID is not set."));
  if (const std::string secret = variable("AZURE_CLIENT_SECRET"); !secret.empty()) {
    form.push_back({"client_secret", secret});
  } else {
    // Read each time: its issuer replaces it before it expires. The name is not shown, in case it is the token itself.
    const std::string assertion(trim(read_text(variable("AZURE_FEDERATED_TOKEN_FILE")).value_or("")));
    if (assertion.empty())
      return fail(code::azure_token_failed("The file that AZURE_FEDERATED_TOKEN_FILE names is unreadable or empty."));
    form.push_back({"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"});
    form.push_back({"client_assertion", assertion});
  }
  secrets.add(form.back().value);
  return form;
}

Result<AccessToken> ask_entra(Run& run, std::string scope, const std::stop_token& stop) {
  Fields form = TRY(client_fields(run.secrets));
  if (!scope.ends_with(default_scope)) scope += default_scope;
  append(form, Fields{{"grant_type", "client_credentials"}, {"scope", scope}});
  const net::Url endpoint = TRY(token_endpoint());
  const net::Request request{.method = "POST",
                             .url = endpoint,
                             .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                             .body = net::form_encode(form),
                             .follow_redirects = false};
  net::HttpClient http(run.network, stop);
  auto reply = http.fetch(request, 30s);
  for (const Millis wait : {200ms, 1000ms}) {
    if (reply && reply->status < 500 && reply->status != 429) break;
    if (!pause(std::clamp<Millis>(reply ? net::retry_after(reply->headers).value_or(wait) : wait, wait, 30s), stop))
      break;
    reply = http.fetch(request, 30s);
  }
  const net::Response response = TRY(std::move(reply));
  const Json fields = json_or_null(response.body);
  const int64_t lifetime = std::clamp<int64_t>(integer(at(fields, "expires_in")).value_or(0), 0, 86400);
  AccessToken token{text_at(fields, "access_token"), epoch_seconds() + lifetime};
  if (response.ok() && !token.value.empty()) return token;
  const std::string said = text_at(fields, fields.contains("error_description") ? "error_description" : "error");
  return fail(code::azure_token_failed("{} answered {}: {}", request.url.text, response.status,
                                       said.empty() ? "no token" : excerpt(said, 500)));
}

}  // namespace

Texts az_command(const TokenRequest& request) {
  Texts command{"az", "account", "get-access-token"};
  // `az login` caches ARM's token under another name. After an OIDC login, az soon cannot get one that is not cached.
  if (net::without_slash(request.audience) != default_arm_endpoint)
    append(command, Texts{request.audience.ends_with(default_scope) ? "--scope" : "--resource", request.audience});
  append(command, Texts{"--subscription", request.subscription, "--output", "json", "--only-show-errors"});
  return command;
}

Result<AccessToken> token_from_az(Run& run, const TokenRequest& request, const std::stop_token& stop) {
  const Json reply = TRY(run_az(run.processes, az_command(request), stop));
  return AccessToken{text_at(reply, "accessToken"), expiry_of(reply)};
}

bool has_service_principal() {
  return !variable("AZURE_CLIENT_SECRET").empty() || !variable("AZURE_FEDERATED_TOKEN_FILE").empty();
}

Result<AccessToken> token_for_service_principal(Run& run, const TokenRequest& request, const std::stop_token& stop) {
  auto token = ask_entra(run, request.audience, stop);
  if (stop.stop_requested()) return fail(interruption());
  return token ? token : principal_failed(token.error());
}

}  // namespace smoke::gateway
