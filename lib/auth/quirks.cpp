#include "auth/quirks.hpp"

#include <algorithm>
#include <array>

#include "base/regex.hpp"

namespace smoke::auth {
namespace {

constexpr std::array known_habits{
    // Entra. With prompt=consent it asks for an administrator, even if one has consented for the whole tenant.
    ProviderQuirks{
        .endpoints = R"(//login\.(microsoftonline\.\w+|windows\.net)/|/oauth2/v2\.0/(authorize|token)\b)",
        .offline = Offline::scope,
        .assertion_names_endpoint = true,
        .assertion_is_pss = true,
        .to_get_refresh_token = "Add offline_access to --scope, and log in again.",
        .if_client_refused =
            "Check the client's id, secret or key. Entra finds a key by its certificate, so --client-key's file must "
            "hold both. With --client-credentials, --scope is the API's identifier URI and /.default.",
        .why_consent_lapses = "Entra's refresh tokens last 90 days, or 24 hours if the redirect URI is of type spa.",
    },
    // Google
    ProviderQuirks{
        .endpoints = R"(//(accounts\.google|oauth2\.googleapis)\.com/|/o/oauth2/(v2/)?auth\b)",
        .offline = Offline::access_type,
        .to_get_refresh_token = "Remove the app's access in the Google account, and log in again.",
        .why_consent_lapses = "Google ends a sign-in after 7 days while the app's publishing status is Testing.",
    },
    // GitHub
    ProviderQuirks{
        .endpoints = R"(/login/oauth/(authorize|access_token)\b)",
        .takes_secret_in_form = true,
        .to_get_refresh_token = "GitHub gives one only with a token that expires, so there is nothing to change.",
        .why_consent_lapses = "GitHub's refresh tokens last six months, and work once.",
    },
    // Okta
    ProviderQuirks{
        .endpoints = R"(/oauth2/([^/]+/)?v1/(authorize|token)\b)",
        .has_default_scopes = true,
        .assertion_names_endpoint = true,
        .to_get_refresh_token = "Select Refresh Token among the Okta app's grant types, name your scopes with --scope, "
                                "and log in again.",
        .if_client_refused =
            "Check the client's id, secret or key. If it has several keys, Okta needs --client-key-id.",
        .why_consent_lapses = "By default, Okta ends a sign-in that has not been used for 7 days.",
    },
    // Auth0
    ProviderQuirks{
        .endpoints = R"(//[^/]+\.auth0\.com/)",
        .to_get_refresh_token = "Turn on Allow Offline Access in the Auth0 API's settings, and log in again.",
        .if_token_refused = "Auth0 ignores the resource unless the tenant's Resource Parameter Compatibility Profile "
                            "is on. Turn it on, and log in again.",
    },
    // Keycloak
    ProviderQuirks{
        .endpoints = R"(/protocol/openid-connect/(auth|token)\b)",
        .to_get_refresh_token = "Give the user Keycloak's offline_access role and the client that scope, and log in "
                                "again.",
        .if_token_refused = "Keycloak ignores the resource by default. Give the client's scope an Audience mapper for "
                            "the server's URL, and log in again.",
        .why_consent_lapses = "By default, Keycloak ends an offline sign-in that has not been used for 30 days.",
    },
};

}  // namespace

const ProviderQuirks& quirks_of(std::string_view endpoint) {
  static constexpr ProviderQuirks standard;
  endpoint = endpoint.substr(0, 2000);  // a server chooses it, and matching has a limit
  const auto* found = std::ranges::find_if(
      known_habits, [&](const ProviderQuirks& each) { return Regex(each.endpoints).matches(endpoint); });
  return found == known_habits.end() ? standard : *found;
}

}  // namespace smoke::auth
