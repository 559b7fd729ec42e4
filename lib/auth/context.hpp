// What all of a run's OAuth work shares.
#pragma once

#include "auth/settings.hpp"
#include "auth/vault.hpp"
#include "base/codes.hpp"
#include "net/http.hpp"

namespace smoke::auth {

/// The connections that the requests for one token share, since each new one costs two round trips.
class SharedConnections {
 public:
  /// `to_server` are the probe's, and may be null. They outlive the sign-in, so none to a provider joins them.
  SharedConnections(const net::Url& server, net::Pool to_server) : server_(server), to_server_(std::move(to_server)) {}

  const net::Pool& to(const net::Url& url) const {
    return to_server_ && url.shares_origin(server_) ? to_server_ : own_;
  }
  void close_own() { own_ = net::new_pool(); }

 private:
  const net::Url& server_;
  net::Pool to_server_;
  net::Pool own_ = net::new_pool();
};

/// The vault, and how a person can be asked to sign in.
struct AuthContext {
  Run& run;
  Millis timeout;  ///< of a request
  /// Shows a person the link to sign in at. If absent, no sign-in is ever begun.
  std::function<void(const std::string& link)> show_link;
  Millis sign_in_limit = 5min;
  Vault vault{run};
  std::mutex one_sign_in;  ///< a person signs in to one server at a time
  std::mutex binding;
  std::map<std::string, std::string> secret_owners;  ///< the token endpoint to which each secret or key has gone

  /// Fails if the client's secret has gone to another provider, as two servers of one origin could ask.
  Result<void> bind_secret(const OAuthSettings& settings, const std::string& token_endpoint) {
    const std::string secret = settings.client_secret + settings.private_key;
    if (secret.empty() || !settings.issuer.empty()) return {};
    const std::scoped_lock lock(binding);
    const std::string& owner = secret_owners.emplace(secret, token_endpoint).first->second;
    if (owner == token_endpoint) return {};
    return fail(code::entry_invalid("The client's secret has gone to {}, so it was not also sent to {}.", owner,
                                    excerpt(token_endpoint))
                    .with_hint("Name the issuer that the client belongs to with --issuer, or in the entry."));
  }
};

}  // namespace smoke::auth
