// The two ways to a first grant.
#pragma once

#include "auth/discovery.hpp"

namespace smoke::auth {

/// The client-credentials grant if the settings ask for it. Otherwise a person signs in: the authorization code grant
/// with PKCE, redirected to loopback. Adds warnings to `findings`.
Result<Grant> sign_in(const Provider& provider, std::vector<std::string> scopes, const OAuthSettings& settings,
                      const AuthContext& context, const SharedConnections& connections, Findings& findings);

}  // namespace smoke::auth
