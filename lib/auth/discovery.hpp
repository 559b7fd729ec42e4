// Finds a server's authorization server: RFC 9728, then RFC 8414 or OpenID discovery, else as 2025-03-26 did.
#pragma once

#include "auth/challenge.hpp"
#include "auth/context.hpp"
#include "auth/settings.hpp"

namespace smoke::auth {

/// An authorization server, and what a client needs to know to sign in there.
struct Provider {
  std::string resource;
  std::vector<std::string> resource_scopes;
  std::string issuer;
  std::string authorization_endpoint;
  std::string token_endpoint;
  std::string registration_endpoint;
  std::string revocation_endpoint;
  std::vector<std::string> client_auth_methods;
  std::vector<std::string> pkce_methods;
  std::vector<std::string> scopes;
  bool takes_metadata_documents = false;
  bool sends_iss = false;
  bool found_only_by_challenge = false;  ///< the resource's metadata is not at a well-known URL
  bool resource_is_unnamed = false;      ///< that metadata lacks `resource`, and names a provider at another URL
  bool guessed = false;                  ///< nothing was published, so these are the default paths of 2025-03-26
  Json metadata;                         ///< as it was published, or null
  bool is_openid = false;                ///< that came from an openid-configuration URL
  std::string tried;                     ///< each URL asked, and its answer
  std::optional<Finding> outage;         ///< if `guessed`: something may be published after all, but did not answer
};

/// What the settings give is not discovered. Adds warnings to `findings`.
Result<Provider> discover(const net::Url& server, const Challenge& challenge, const OAuthSettings& settings,
                          const AuthContext& context, const SharedConnections& connections, Findings& findings);

/// For metadata (RFC 8414 section 3.3) or a redirect (RFC 9207) that names another issuer.
Finding issuer_mismatch(const std::string& expected, const std::string& seen);

}  // namespace smoke::auth
