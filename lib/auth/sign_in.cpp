#include "auth/sign_in.hpp"

#include "auth/quirks.hpp"
#include "auth/tokens.hpp"
#include "base/codes.hpp"
#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "net/redirect_catcher.hpp"
#include "platform/browser.hpp"

namespace smoke::auth {
namespace {

bool supports(const Provider& provider, ClientAuth method) {
  return has(provider.client_auth_methods, name_of(method));
}

/// RFC 8414 makes client_secret_basic the default.
ClientAuth method_for_secret(const Provider& provider) {
  const bool only_form = supports(provider, ClientAuth::secret_post) && !supports(provider, ClientAuth::secret_basic);
  return only_form || quirks_of(provider.token_endpoint).takes_secret_in_form ? ClientAuth::secret_post
                                                                              : ClientAuth::secret_basic;
}

/// With no secret if that is allowed. Providers disagree least about one in the form.
ClientAuth method_to_register(const Provider& provider) {
  for (const auto method : {ClientAuth::none, ClientAuth::secret_post, ClientAuth::secret_basic}) {
    if (supports(provider, method)) return method;
  }
  return ClientAuth::none;
}

OAuthClient given_client(std::string id, const Provider& provider, const OAuthSettings& settings) {
  if (!settings.private_key.empty()) return {std::move(id), "", ClientAuth::private_key_jwt};
  return {std::move(id), settings.client_secret,
          settings.client_secret.empty() ? ClientAuth::none : method_for_secret(provider)};
}

/// RFC 7591.
Result<OAuthClient> register_client(const Provider& provider, const std::string& redirect_uri, const Grant& grant,
                                    const AuthContext& context) {
  const auto url = net::Url::parse(provider.registration_endpoint);
  if (!url)
    return fail(code::oauth_registration_failed("{} does not let clients register themselves.",
                                                provider.issuer.empty() ? "The provider" : provider.issuer));
  const ClientAuth method = method_to_register(provider);
  Json metadata{{"client_name", "mcp-smoke"},
                {"application_type", "native"},
                {"redirect_uris", Json::array({redirect_uri})},
                {"grant_types", Json::array({"authorization_code", "refresh_token"})},
                {"response_types", Json::array({"code"})},
                {"token_endpoint_auth_method", name_of(method)}};
  if (!grant.scopes.empty()) metadata["scope"] = join(grant.scopes, " ");
  const net::Request request{.method = "POST",
                             .url = *url,
                             .headers = {{"Content-Type", "application/json"}},
                             .body = dump(metadata),
                             .follow_redirects = false};
  const auto response = TRY(net::HttpClient(context.run.network, context.run.stop).fetch(request, context.timeout));

  const Json reply = json_or_null(response.body);
  OAuthClient client{text_at(reply, "client_id"), text_at(reply, "client_secret")};
  context.run.secrets.add(client.secret);
  if (!response.ok() || client.id.empty()) {
    if (provider.guessed)
      return fail(code::oauth_discovery_failed("No OAuth metadata could be read from it. Tried: {}, {} ({}).",
                                               provider.tried, url->text, response.status));
    if (response.status >= 500) {
      return fail(code::oauth_registration_failed("{} answered {}.", url->text, response.status)
                      .with_hint("The provider may be down. Try again, or pass a client with --client-id."));
    }
    return fail(code::oauth_registration_failed(
        "{} refused to register us, with {} {}.", url->text, response.status,
        reply.contains("error") ? describe_oauth_error(reply) : excerpt(response.body)));
  }
  if (!client.secret.empty())
    client.method = named_in<ClientAuth>(client_auth_names, text_at(reply, "token_endpoint_auth_method"))
                        .value_or(method == ClientAuth::none ? method_for_secret(provider) : method);
  context.run.console.info("Registered as a client at {}", url->text);
  return client;
}

/// In the order that the specification gives.
Result<OAuthClient> choose_client(const Provider& provider, const std::string& redirect_uri, const Grant& grant,
                                  const OAuthSettings& settings, const AuthContext& context) {
  if (!settings.client_id.empty()) {
    OAuthClient client = given_client(settings.client_id, provider, settings);
    client.is_given = true;
    return client;
  }
  if (!settings.client_metadata_url.empty() && provider.takes_metadata_documents)
    return given_client(settings.client_metadata_url, provider, settings);
  return register_client(provider, redirect_uri, grant, context);
}

/// The redirect URI. One that is not on loopback can still be pasted.
Result<std::string> start_listening(net::RedirectCatcher& catcher, const OAuthSettings& settings) {
  const std::string& wanted = settings.redirect_uri;
  if (wanted.empty()) {
    TRY(catcher.listen({.host = "127.0.0.1"}));
    return fmt::format("http://127.0.0.1:{}{}", catcher.port(), settings.redirect_path);
  }
  const auto url = net::Url::parse(wanted);
  if (!url || !url->is_secure())
    return fail(code::entry_invalid("The redirect URI {} is neither on loopback nor https.", wanted));
  if (!url->is_https()) TRY(catcher.listen(*url));
  return wanted;
}

Result<Fields> await_redirect(net::RedirectCatcher& catcher, const std::string& state, const std::string& redirect_uri,
                              const AuthContext& context) {
  Finding failure =
      code::oauth_authorization_failed("No redirect came to {} in {}.", redirect_uri, describe(context.sign_in_limit));
  for (Deadline deadline = after(context.sign_in_limit); !passed(deadline);) {
    if (context.run.stop.stop_requested()) return fail(interruption());
    const auto arrived = catcher.poll();
    Fields query = arrived ? net::form_decode(arrived->query) : Fields();
    if (!find_field(query, "code") && !find_field(query, "error")) continue;
    if (find_field(query, "state") == state) return query;
    // Forged, or from an old tab. If the real one is not right behind it, the provider has lost our state.
    failure = code::oauth_authorization_failed("The redirect to {} had another state than ours, so it was not used.",
                                               redirect_uri);
    deadline = std::min(deadline, after(3s));
  }
  return fail(failure);
}

Result<std::string> code_from(const Fields& query, const Provider& provider, const Grant& grant,
                              const std::string& redirect_uri) {
  // RFC 9207: compared as it stands, and before anything else in the redirect is believed.
  const auto iss = find_field(query, "iss");
  if (iss ? !provider.issuer.empty() && *iss != provider.issuer : provider.sends_iss)
    return fail(issuer_mismatch(provider.issuer, iss.value_or("")));
  if (const auto error = find_field(query, "error")) {
    const Json fields{{"error", *error}, {"error_description", find_field(query, "error_description").value_or("")}};
    return fail(explain_refused_resource(code::oauth_authorization_failed("The sign-in for {} ended with {}.",
                                                                          redirect_uri, describe_oauth_error(fields)),
                                         grant));
  }
  return find_field(query, "code").value_or("");
}

/// Whether to add offline_access to these scopes.
bool needs_offline_scope(const Provider& provider, const std::vector<std::string>& scopes) {
  if (!has(provider.scopes, "offline_access") || has(scopes, "offline_access")) return false;
  // Asked for alone it displaces any default scopes, which is worth it where no refresh token comes without it.
  return !scopes.empty() ||
         (has(provider.scopes, "openid") && !quirks_of(provider.authorization_endpoint).has_default_scopes);
}

/// The parameters that ask for a refresh token, but for any that the endpoint's own query has set.
Fields offline_parameters(const net::Url& endpoint, const std::vector<std::string>& scopes) {
  const Offline offline = quirks_of(endpoint.text).offline;
  Fields parameters;
  if (offline == Offline::access_type) parameters = {{"access_type", "offline"}, {"prompt", "consent"}};
  if (offline == Offline::scope_and_prompt && has(scopes, "offline_access")) parameters = {{"prompt", "consent"}};
  const Fields given = net::form_decode(endpoint.query);
  std::erase_if(parameters, [&](const Field& field) { return find_field(given, field.name).has_value(); });
  return parameters;
}

Result<Grant> sign_in_person(const Provider& provider, Grant grant, const OAuthSettings& settings,
                             const AuthContext& context, Findings& findings) {
  const auto endpoint = net::Url::parse(provider.authorization_endpoint);
  if (!endpoint || !endpoint->is_secure())
    return fail(code::oauth_discovery_failed("There is no https authorization endpoint. Tried: {}.", provider.tried));
  if (!provider.pkce_methods.empty() && !has(provider.pkce_methods, "S256"))
    return fail(code::oauth_discovery_failed("{} does not support PKCE with S256.", provider.issuer));

  net::RedirectCatcher catcher(context.run.secrets);
  const std::string redirect_uri = TRY(start_listening(catcher, settings));
  grant.client = TRY(choose_client(provider, redirect_uri, grant, settings, context));
  // The specification would have us refuse. Entra supports PKCE without saying so.
  const Finding no_pkce =
      code::oauth_pkce_unadvertised("The provider does not advertise PKCE. S256 was used regardless.");
  if (provider.pkce_methods.empty() && !has(findings, no_pkce)) findings.push_back(no_pkce);
  const std::string state = base64url(random_bytes(16));
  const std::string verifier = base64url(random_bytes(32));
  context.run.secrets.add(verifier);
  Fields query{{"response_type", "code"},
               {"client_id", grant.client.id},
               {"redirect_uri", redirect_uri},
               {"state", state},
               {"code_challenge", base64url(sha256(verifier))},
               {"code_challenge_method", "S256"}};
  if (!grant.scopes.empty()) query.push_back({"scope", join(grant.scopes, " ")});
  if (!grant.resource.empty()) query.push_back({"resource", grant.resource});
  append(query, offline_parameters(*endpoint, grant.scopes));

  const std::string link = endpoint->with_query(query).text;
  context.show_link(link);
  if (const auto opened = open_in_browser(context.run.processes, link); !opened)
    context.run.console.info("{} Open the link yourself.", opened.error().message);
  context.run.console.info(
      "Waiting for the redirect to {}. On a remote shell, paste the address that the browser ends on.", redirect_uri);
  const Fields redirect = TRY(await_redirect(catcher, state, redirect_uri, context));
  const std::string authorization_code = TRY(code_from(redirect, provider, grant, redirect_uri));
  context.run.secrets.add(authorization_code);

  context.run.console.info("Exchanging the code at {}", grant.token_endpoint);
  const Fields form{{"grant_type", "authorization_code"},
                    {"code", authorization_code},
                    {"code_verifier", verifier},
                    {"redirect_uri", redirect_uri}};
  return request_tokens(std::move(grant), form, settings, context);
}

Result<Grant> sign_in_to_last(const Provider& provider, const Grant& wanted, const OAuthSettings& settings,
                              const AuthContext& context, Findings& findings) {
  if (!needs_offline_scope(provider, wanted.scopes))
    return sign_in_person(provider, wanted, settings, context, findings);
  Grant lasting = wanted;
  lasting.scopes.emplace_back("offline_access");
  auto grant = sign_in_person(provider, std::move(lasting), settings, context, findings);
  // A provider may advertise the scope and keep it from this client or user, who has no flag to leave it out.
  static const Regex scope_refused(R"((?i)invalid_scope|offline[_ ](access|tokens?) .{0,20}not )");
  if (grant || !scope_refused.matches(grant.error().message)) return grant;
  context.run.console.warn("{} Trying again without offline_access.", grant.error().message);
  return sign_in_person(provider, wanted, settings, context, findings);
}

}  // namespace

Result<Grant> sign_in(const Provider& provider, std::vector<std::string> scopes, const OAuthSettings& settings,
                      const AuthContext& context, const SharedConnections& connections, Findings& findings) {
  Grant grant{.resource = provider.resource,
              .issuer = provider.issuer,
              .token_endpoint = provider.token_endpoint,
              .revocation_endpoint = provider.revocation_endpoint,
              .scopes = std::move(scopes)};
  if (!settings.client_credentials) return sign_in_to_last(provider, grant, settings, context, findings);

  grant.client = given_client(settings.client_id, provider, settings);
  if (grant.client.id.empty() || grant.client.method == ClientAuth::none) {
    return fail(code::entry_invalid("The client-credentials grant needs a client id, and a secret or a key.")
                    .with_hint("Pass --client-id, and --client-secret or --client-key."));
  }
  Fields form{{"grant_type", "client_credentials"}};
  if (!grant.scopes.empty()) form.push_back({"scope", join(grant.scopes, " ")});
  return request_tokens(std::move(grant), form, settings, context, &connections);
}

}  // namespace smoke::auth
