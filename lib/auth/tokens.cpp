#include "auth/tokens.hpp"

#include "auth/assertion.hpp"
#include "auth/quirks.hpp"
#include "base/codes.hpp"
#include "base/encoding.hpp"

namespace smoke::auth {
namespace {

Result<net::Request> as_client(const std::string& endpoint, Fields form, const Grant& grant,
                               const OAuthSettings& settings, Secrets& secrets) {
  const auto url = net::Url::parse(endpoint);
  if (!url || !url->is_secure())
    return fail(code::oauth_discovery_failed("The OAuth endpoint \"{}\" is not https.", excerpt(endpoint)));
  net::Request request{
      .method = "POST",
      .url = *url,
      .headers = {{"Accept", "application/json"}, {"Content-Type", "application/x-www-form-urlencoded"}},
      .follow_redirects = false};
  OAuthClient client = grant.client;
  if (client.id == settings.client_id && !settings.client_secret.empty())
    client.secret = settings.client_secret;  // it may have been rotated
  if (client.method == ClientAuth::secret_basic) {
    // RFC 6749 section 2.3.1 encodes both before base64.
    request.credentials = {
        {"Authorization", "Basic " + base64(percent_encode(client.id) + ":" + percent_encode(client.secret))}};
    secrets.add(percent_encode(client.secret));
  }
  if (client.method != ClientAuth::secret_basic || client.repeats_id) form.push_back({"client_id", client.id});
  if (client.method == ClientAuth::secret_post) form.push_back({"client_secret", client.secret});
  if (client.method == ClientAuth::private_key_jwt) {
    form.push_back({"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"});
    const std::string assertion = TRY(client_assertion(endpoint, grant, settings));
    secrets.add(assertion);
    form.push_back({"client_assertion", assertion});
  }
  request.body = net::form_encode(form);
  return request;
}

/// GitHub answers with a form, whatever we ask for.
Json fields_of(const net::Response& response) {
  if (response.media_type() != "application/x-www-form-urlencoded") return json_or_null(response.body);
  Json fields;
  for (const auto& [name, value] : net::form_decode(response.body.substr(0, 100'000))) fields[name] = value;
  return fields;
}

/// What an endpoint of the provider answered.
struct Answer {
  int status = 0;
  Json fields;
  int64_t asked_at = 0;  ///< epoch seconds

  bool ok() const { return status / 100 == 2 && text_at(fields, "error").empty(); }
  bool has_token() const { return status / 100 == 2 && !text_at(fields, "access_token").empty(); }
  /// As against an outage.
  bool is_refusal() const { return one_of(status, {400, 401, 403}) || (status / 100 == 2 && !ok()); }
  bool refuses_client() const {
    return status == 401 || one_of(text_at(fields, "error"), {"invalid_client", "unauthorized_client"}) ||
           (at(fields, "error") == "invalid_request" &&
            contains(lower(text_at(fields, "error_description")), "client"));
  }
  std::string describe() const {
    return fmt::format("{} with {}", status, fields.contains("error") ? describe_oauth_error(fields) : "no token");
  }
};

Result<Answer> post_as_client(const std::string& endpoint, const Fields& form, const Grant& grant,
                              const OAuthSettings& settings, const AuthContext& context,
                              const SharedConnections* shared = nullptr) {
  if (context.run.stop.stop_requested()) return fail(interruption());
  const int64_t asked_at = epoch_seconds();
  net::Request request = TRY(as_client(endpoint, form, grant, settings, context.run.secrets));
  request.repeatable = shared != nullptr;
  net::HttpClient http(context.run.network, context.run.stop,
                       shared != nullptr ? shared->to(request.url) : net::new_pool());
  const auto transfer = http.start(std::move(request));
  auto reply = http.finish(*transfer, context.timeout);
  if (!transfer->done && transfer->was_sent() && find_field(form, "refresh_token")) {
    context.run.console.warn("Waiting up to {} more for {} to answer a refresh. To stop now could end the sign-in.",
                             describe(refresh_patience), endpoint);
    http.ignore_interrupt();
    reply = http.finish(*transfer, refresh_patience);
  }
  const net::Response response = TRY(std::move(reply));
  Answer answer{response.status, fields_of(response), asked_at};
  for (const auto* secret : {"access_token", "refresh_token", "id_token"})
    context.run.secrets.add(text_at(answer.fields, secret));
  return answer;
}

Result<Answer> ask_for_tokens(const Grant& grant, Fields form, const OAuthSettings& settings,
                              const AuthContext& context, const SharedConnections* shared = nullptr) {
  if (!grant.resource.empty()) form.push_back({"resource", grant.resource});
  return post_as_client(grant.token_endpoint, form, grant, settings, context, shared);
}

std::optional<std::chrono::seconds> lifetime_at(const Json& fields, std::string_view name) {
  const auto seconds = integer(at(fields, name));
  if (!seconds) return std::nullopt;
  return std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, int64_t{1} << 32U));
}

Grant with_tokens(Grant grant, const Answer& answer) {
  grant.access_token = text_at(answer.fields, "access_token");
  if (const auto rotated = text_at(answer.fields, "refresh_token"); !rotated.empty()) grant.refresh_token = rotated;
  grant.access_lifetime = lifetime_at(answer.fields, "expires_in");
  const int64_t seconds = grant.access_lifetime.value_or(0s).count();
  grant.renew_at = grant.access_lifetime ? answer.asked_at + seconds - std::clamp<int64_t>(seconds / 10, 1, 60) : 0;
  // GitHub's name and Keycloak's, whose 0 means no limit.
  for (const auto* name : {"refresh_token_expires_in", "refresh_expires_in"}) {
    if (const auto lifetime = lifetime_at(answer.fields, name); lifetime > 0s) grant.refresh_lifetime = lifetime;
  }
  return grant;
}

Finding provider_is_down(const Grant& grant, const Answer& answer) {
  return code::oauth_token_failed("{} answered {}.", grant.token_endpoint, answer.describe())
      .with_hint("The provider may be down, or blocked. Try again; nothing stored was lost.");
}

/// The client's own way first. The Python SDK reads the id only from the form, and the secret only where it was
/// registered.
std::vector<OAuthClient> ways_to_prove(const OAuthClient& client) {
  std::vector ways{client};
  if (!one_of(client.method, {ClientAuth::secret_basic, ClientAuth::secret_post})) return ways;
  for (const OAuthClient& other : {OAuthClient{client.id, client.secret, ClientAuth::secret_post},
                                   OAuthClient{client.id, client.secret, ClientAuth::secret_basic, true}}) {
    if (other != client) ways.push_back(other);
  }
  return ways;
}

Result<void> revoke_one(const Field& token, const Grant& grant, const OAuthSettings& settings,
                        const AuthContext& context) {
  Fields form{{"token", token.value}, {"token_type_hint", token.name}};
  Answer answer = TRY(post_as_client(grant.revocation_endpoint, form, grant, settings, context));
  // The Python SDK wants this field even from a client that has no secret, or sends it in the header.
  if (answer.status == 400 && contains(text_at(answer.fields, "error_description"), "client_secret") &&
      grant.client.method != ClientAuth::secret_post) {
    form.push_back({"client_secret", ""});
    answer = TRY(post_as_client(grant.revocation_endpoint, form, grant, settings, context));
  }
  if (answer.ok()) return {};
  return fail(
      code::oauth_token_failed("{} answered {}.", grant.revocation_endpoint,
                               answer.fields.contains("error") ? answer.describe() : std::to_string(answer.status)));
}

}  // namespace

std::string describe_oauth_error(const Json& error) {
  const std::string detail = text_at(error, "error_description");
  return excerpt(text_at(error, "error")) +
         (detail.empty() ? "" : ": " + excerpt(detail.substr(0, detail.find_last_not_of('.') + 1), 500));
}

Finding explain_refused_resource(Finding refusal, const Grant& grant) {
  if (!contains(refusal.message, "AADSTS901") && !contains(refusal.message, "invalid_target")) return refusal;
  refusal.message +=
      fmt::format(" We sent the resource {} and the scope \"{}\".", grant.resource, join(grant.scopes, " "));
  return refusal.with_hint(
      "Make the app's identifier URI that resource, or pass --resource none (or another resource).");
}

Result<Grant> request_tokens(Grant grant, const Fields& form, const OAuthSettings& settings, const AuthContext& context,
                             const SharedConnections* shared) {
  Texts refusals;
  for (const OAuthClient& way : ways_to_prove(grant.client)) {
    grant.client = way;
    const Answer answer = TRY(ask_for_tokens(grant, form, settings, context, shared));
    if (answer.has_token()) return with_tokens(std::move(grant), answer);
    if (!answer.is_refusal()) return fail(provider_is_down(grant, answer));
    if (!has(refusals, answer.describe())) refusals.push_back(answer.describe());
    if (!answer.refuses_client()) break;
  }
  Finding refusal = code::oauth_token_failed("{} answered {}.", grant.token_endpoint, refusals.front());
  if (refusals.size() > 1)
    refusal.message +=
        fmt::format(" With the secret sent in other ways: {}.", join(std::span(refusals).subspan(1), "; "));
  if (const auto hint = quirks_of(grant.token_endpoint).if_client_refused; !hint.empty()) refusal.hint = hint;
  return fail(explain_refused_resource(std::move(refusal), grant));
}

Result<Grant> refresh(const Grant& grant, const OAuthSettings& settings, const AuthContext& context) {
  const Fields form{{"grant_type", "refresh_token"}, {"refresh_token", grant.refresh_token}};
  const Answer answer = TRY(ask_for_tokens(grant, form, settings, context));
  if (answer.has_token()) return with_tokens(grant, answer);
  const bool is_blocked = answer.status == 403 && !answer.fields.contains("error");  // by a firewall, say
  if (!answer.is_refusal() || is_blocked) return fail(provider_is_down(grant, answer));
  if (at(answer.fields, "error") == "invalid_client" && !settings.client_id.empty()) {
    return fail(code::oauth_token_failed("{} refused the client, with {}.", grant.token_endpoint, answer.describe())
                    .with_hint("Check that the client still exists, and that its secret or key has not expired."));
  }
  const auto why = quirks_of(grant.token_endpoint).why_consent_lapses;
  return fail(code::login_lapsed("Consent has lapsed: the refresh was refused. {} answered {}.{}{}",
                                 grant.token_endpoint, answer.describe(), why.empty() ? "" : " ", why));
}

Result<void> revoke(const Grant& grant, const OAuthSettings& settings, const AuthContext& context) {
  if (grant.revocation_endpoint.empty()) return fail(code::oauth_token_failed("The provider offers no revocation."));
  const Field access{"access_token", grant.access_token};
  if (grant.refresh_token.empty()) return revoke_one(access, grant, settings, context);
  // Section 2.1: the access token should go with the refresh token, so many providers refuse the second request.
  auto ended = revoke_one({"refresh_token", grant.refresh_token}, grant, settings, context);
  std::ignore = revoke_one(access, grant, settings, context);
  return ended;
}

}  // namespace smoke::auth
