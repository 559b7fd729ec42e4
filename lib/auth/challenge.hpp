// The Bearer challenge of a WWW-Authenticate header (RFC 9110 section 11.6.1, RFC 6750, RFC 9728).
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace smoke::auth {

/// What a 401 or 403 says about the token that it wants.
struct Challenge {
  std::string resource_metadata;
  std::vector<std::string> scopes;
  std::string error;
};

/// Nothing if the header has no Bearer challenge.
std::optional<Challenge> parse_challenge(std::string_view header);

}  // namespace smoke::auth
