// Where grants are kept between runs. Any thread or process may use it at the same time as others.
#pragma once

#include <map>
#include <mutex>

#include "auth/cipher.hpp"
#include "auth/grant.hpp"
#include "platform/files.hpp"
#include "run/run.hpp"

namespace smoke::auth {

/// The file of grants, one for each server URL.
class Vault {
 public:
  /// At $MCP_SMOKE_VAULT or its default, with $MCP_SMOKE_VAULT_KEY. It is read on first use.
  explicit Vault(Run& run);

  /// The form of a server's URL under which its grant is kept.
  static std::string key_for(const net::Url& server);

  /// Fails if it is damaged or locked, which matters only to a server that turns out to need a token.
  Result<void> check_readable();
  /// As last read.
  std::optional<Grant> find(const std::string& server);
  Result<void> reload();
  /// Replaces the server's grant, from whatever issuer.
  Result<void> store(const Grant& grant);
  Result<void> forget(const std::string& server);
  /// Rewrites it, to find out before a token is spent or a person troubled whether the outcome can be saved.
  Result<void> check_writable();

  /// Held while a server's refresh token is spent. Each has its own, so that a slow provider delays no other.
  Path refresh_lock(const std::string& server) const;

 private:
  Result<void> read();
  Result<void> change(const std::function<void()>& edit);

  Run& run_;
  Path file_;  ///< empty if there is no place for it
  std::optional<Cipher> cipher_;
  std::mutex mutex_;
  std::optional<Result<void>> first_read_;
  std::map<std::string, Grant> grants_;
};

}  // namespace smoke::auth
