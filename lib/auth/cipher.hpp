// Encrypts the vault: AES-256-GCM under a key that scrypt derives from MCP_SMOKE_VAULT_KEY.
#pragma once

#include "base/json.hpp"

namespace smoke::auth {

/// Encrypts and decrypts the vault's content with one passphrase.
class Cipher {
 public:
  explicit Cipher(std::string passphrase) : passphrase_(std::move(passphrase)) {}

  Json seal(std::string_view plain);
  /// Nothing if the passphrase is wrong or the data was altered.
  std::optional<std::string> open(const Json& sealed);

 private:
  void use_salt(const std::string& salt);

  std::string passphrase_;
  std::string salt_;  ///< kept from one write to the next, since deriving a key is slow on purpose
  std::string key_;
};

}  // namespace smoke::auth
