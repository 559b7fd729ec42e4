// What a user may say about OAuth for a server: by flags, or in the `oauth` block of a config entry.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace smoke::auth {

/// Whatever is empty is discovered or left to its default.
struct OAuthSettings {
  std::string client_id;
  std::string client_secret;
  std::string private_key;  ///< PEM text, for private_key_jwt; it may hold the key's certificate too
  std::string key_id;
  std::string client_metadata_url;  ///< a client ID metadata document
  std::vector<std::string> scopes;
  std::string redirect_uri;
  std::string redirect_path = "/callback";  ///< on any free port, if there is no redirect URI
  std::string resource;                     ///< "none" leaves the parameter out
  std::string issuer;
  std::string authorization_endpoint;
  std::string token_endpoint;
  bool client_credentials = false;  ///< the grant for CI, with no person

  bool operator==(const OAuthSettings&) const = default;
};

inline constexpr std::array text_settings{&OAuthSettings::client_id,
                                          &OAuthSettings::client_secret,
                                          &OAuthSettings::private_key,
                                          &OAuthSettings::key_id,
                                          &OAuthSettings::client_metadata_url,
                                          &OAuthSettings::redirect_uri,
                                          &OAuthSettings::resource,
                                          &OAuthSettings::issuer,
                                          &OAuthSettings::authorization_endpoint,
                                          &OAuthSettings::token_endpoint};

}  // namespace smoke::auth
