#include "auth/cipher.hpp"

#include <openssl/evp.h>

#include "base/encoding.hpp"

namespace smoke::auth {
namespace {

constexpr size_t nonce_size = 12;
constexpr size_t tag_size = 16;

/// Which way the cipher runs.
enum class Direction { decrypt, encrypt };

/// Encrypting fills in the tag; decrypting checks it.
std::optional<std::string> aes_gcm(Direction direction, std::string_view key, std::string_view nonce,
                                   std::string_view input, std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* context = owner.get();
  const bool encrypting = direction == Direction::encrypt;
  std::string output(input.size(), '\0');
  int size = 0;
  const bool worked =
      EVP_CipherInit_ex(context, EVP_aes_256_gcm(), nullptr, bytes_of(key), bytes_of(nonce), encrypting ? 1 : 0) == 1 &&
      EVP_CipherUpdate(context, buffer_of(output), &size, bytes_of(input), static_cast<int>(input.size())) == 1 &&
      (encrypting || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, tag_size, tag.data()) == 1) &&
      EVP_CipherFinal_ex(context, buffer_of(output) + size, &size) == 1 &&
      (!encrypting || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, tag_size, tag.data()) == 1);
  return worked ? std::optional(output) : std::nullopt;
}

}  // namespace

void Cipher::use_salt(const std::string& salt) {
  if (salt == salt_ && !key_.empty()) return;
  salt_ = salt;
  key_.resize(32);
  // N, r and p are part of the vault's format.
  if (EVP_PBE_scrypt(passphrase_.data(), passphrase_.size(), bytes_of(salt), salt.size(), 32768, 8, 1, 64U << 20U,
                     buffer_of(key_), key_.size()) != 1) {
    throw std::runtime_error("OpenSSL could not derive the vault's key.");
  }
}

Json Cipher::seal(std::string_view plain) {
  if (salt_.empty()) use_salt(random_bytes(16));
  const std::string nonce = random_bytes(nonce_size);
  std::string tag(tag_size, '\0');
  const auto data = aes_gcm(Direction::encrypt, key_, nonce, plain, tag);
  if (!data) throw std::runtime_error("OpenSSL could not encrypt the vault.");
  return {{"salt", base64(salt_)}, {"nonce", base64(nonce)}, {"data", base64(*data)}, {"tag", base64(tag)}};
}

std::optional<std::string> Cipher::open(const Json& sealed) {
  const auto field = [&](std::string_view name) { return from_base64(text_at(sealed, name)); };
  std::string tag = field("tag");
  if (field("nonce").size() != nonce_size || tag.size() != tag_size) return std::nullopt;
  use_salt(field("salt"));
  return aes_gcm(Direction::decrypt, key_, field("nonce"), field("data"), tag);
}

}  // namespace smoke::auth
