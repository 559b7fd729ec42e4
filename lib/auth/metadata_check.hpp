// Says whether real clients could begin a sign-in with a provider's metadata. No I/O.
#pragma once

#include "auth/discovery.hpp"

namespace smoke::auth {

/// For a server that needs consent. tests/interop holds these rules to both official TypeScript clients.
Findings check_metadata(const Provider& provider, const OAuthSettings& settings);

}  // namespace smoke::auth
