// What a sign-in yields, and all that it takes to renew it with no discovery.
#pragma once

#include "base/clock.hpp"
#include "base/text.hpp"

namespace smoke::auth {

/// How a client proves itself at the token endpoint.
enum class ClientAuth { none, secret_basic, secret_post, private_key_jwt };
inline constexpr std::array<std::string_view, 4> client_auth_names{"none", "client_secret_basic", "client_secret_post",
                                                                   "private_key_jwt"};

inline std::string_view name_of(ClientAuth method) { return name_in(client_auth_names, method); }

/// How we identify ourselves to a provider.
struct OAuthClient {
  std::string id;
  std::string secret;
  ClientAuth method = ClientAuth::none;
  bool repeats_id = false;  ///< in the form, beside the Basic header
  bool is_given = false;    ///< by the user, and not registered by us

  bool operator==(const OAuthClient&) const = default;
};

/// The tokens for one server, and where to renew them.
struct Grant {
  std::string server;    ///< the only URL that gets the access token
  std::string resource;  ///< RFC 8707; empty if the parameter is left out
  std::string issuer;
  std::string token_endpoint;
  std::string revocation_endpoint;
  OAuthClient client;
  std::vector<std::string> scopes;  ///< as requested
  std::string access_token;
  std::string refresh_token;
  int64_t renew_at = 0;  ///< epoch seconds; 0 if the provider gave no lifetime

  /// As the provider last stated them, to tell the user. They are not stored.
  std::optional<std::chrono::seconds> access_lifetime;
  std::optional<std::chrono::seconds> refresh_lifetime;

  bool is_due() const { return renew_at != 0 && epoch_seconds() >= renew_at; }
};

}  // namespace smoke::auth
