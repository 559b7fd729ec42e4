// An Entra access token, from the Azure CLI or else for a service principal. Any thread may ask for it.
#pragma once

#include <mutex>

#include "gateway/credentials.hpp"

namespace smoke::gateway {

/// The Entra user or service principal that a token is for.
struct Principal {
  std::string object_id;
  std::string tenant_id;
};

/// Gets one kind of token, and keeps it fresh.
class TokenSource {
 public:
  /// A `fixed` token is used instead of any other.
  TokenSource(Run& run, TokenRequest request, std::string_view fixed = "");

  /// Renews it five minutes before it expires.
  Result<std::string> get(const std::stop_token& stop);
  /// After a 401. False if there is no way to get another.
  bool discard(const std::string& refused);
  /// Whom the last token names; empty if it does not say.
  Principal caller();

 private:
  enum class Origin { undecided, fixed, az, service_principal };

  Result<AccessToken> fetch(const std::stop_token& stop);

  Run& run_;
  TokenRequest request_;
  Origin origin_;  ///< the first that gives a token is kept, so that a run has one identity
  std::mutex mutex_;
  std::string token_;
  int64_t renew_at_ = 0;
};

}  // namespace smoke::gateway
