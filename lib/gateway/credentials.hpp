// The two ways to an Entra access token. Neither asks a metadata address for a managed identity.
#pragma once

#include "run/run.hpp"

namespace smoke::gateway {

/// What a token is wanted for.
struct TokenRequest {
  std::string audience;  ///< a resource that ends in a slash, or its .default scope
  std::string subscription;
};

/// A token, and when to get another.
struct AccessToken {
  std::string value;
  int64_t expires_at = 0;  ///< epoch seconds
};

/// The command that makes the Azure CLI print the token.
Texts az_command(const TokenRequest& request);
Result<AccessToken> token_from_az(Run& run, const TokenRequest& request, const std::stop_token& stop);

/// Whether a service principal's secret or federated token is in the AZURE_* variables.
bool has_service_principal();
Result<AccessToken> token_for_service_principal(Run& run, const TokenRequest& request, const std::stop_token& stop);

}  // namespace smoke::gateway
