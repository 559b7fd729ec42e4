// private_key_jwt (RFC 7523): a client proves itself with a signed JWT instead of a secret.
#pragma once

#include "auth/grant.hpp"
#include "auth/settings.hpp"
#include "base/result.hpp"

namespace smoke::auth {

/// For a request to `endpoint`. Signed with ES256, RS256 or PS256, as the key's type and the provider decide.
Result<std::string> client_assertion(const std::string& endpoint, const Grant& grant, const OAuthSettings& settings);

}  // namespace smoke::auth
