// Where well-known providers depart from the standards, and what to tell their users. README.md names the sources.
#pragma once

#include <string_view>

namespace smoke::auth {

/// How to ask for a refresh token.
enum class Offline {
  scope_and_prompt,  ///< offline_access, which OpenID Connect (section 11) ignores without prompt=consent
  scope,             ///< offline_access and no prompt
  access_type,       ///< access_type=offline and prompt=consent
};

/// What one provider does differently. The defaults are the standards', and serve any provider that has no row.
struct ProviderQuirks {
  std::string_view endpoints;  ///< a pattern for its authorization and token endpoints, under any domain if possible
  Offline offline = Offline::scope_and_prompt;
  bool has_default_scopes = false;         ///< which a request for offline_access alone would lose
  bool takes_secret_in_form = false;       ///< whatever its metadata says
  bool assertion_names_endpoint = false;   ///< as its audience, and not the issuer
  bool assertion_is_pss = false;           ///< PS256, and not RS256
  std::string_view to_get_refresh_token =  //
      "Allow the client the refresh_token grant at the provider, add offline_access to --scope if the provider knows "
      "it, and log in again.";
  std::string_view if_client_refused;  ///< these two are empty where the finding's own hint will do
  std::string_view if_token_refused;
  std::string_view why_consent_lapses;
};

const ProviderQuirks& quirks_of(std::string_view endpoint);

}  // namespace smoke::auth
