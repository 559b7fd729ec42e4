#include "auth/assertion.hpp"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "auth/quirks.hpp"
#include "base/clock.hpp"
#include "base/codes.hpp"
#include "base/encoding.hpp"
#include "base/json.hpp"

namespace smoke::auth {
namespace {

template <class T>
auto owned(T* pointer, auto release) {
  return std::unique_ptr<T, decltype(release)>(pointer, release);
}

/// OpenSSL gives an ECDSA signature in DER; a JWT has r and s side by side (RFC 7518 section 3.4).
std::string raw_ecdsa(const std::string& der) {
  const unsigned char* cursor = bytes_of(der);
  const auto signature = owned(d2i_ECDSA_SIG(nullptr, &cursor, static_cast<long>(der.size())), ECDSA_SIG_free);
  std::string raw(64, '\0');
  BN_bn2binpad(ECDSA_SIG_get0_r(signature.get()), buffer_of(raw), 32);
  BN_bn2binpad(ECDSA_SIG_get0_s(signature.get()), buffer_of(raw) + 32, 32);
  return raw;
}

auto reader_of(const std::string& pem) {
  return owned(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
}

/// Of the key's own certificate, wherever it stands in the file; empty if there is none.
std::string thumbprint(const std::string& pem, EVP_PKEY* key) {
  const auto reader = reader_of(pem);
  while (const auto certificate = owned(PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr), X509_free)) {
    std::string digest(32, '\0');
    if (EVP_PKEY_eq(X509_get0_pubkey(certificate.get()), key) == 1 &&
        X509_digest(certificate.get(), EVP_sha256(), buffer_of(digest), nullptr) == 1)
      return base64url(digest);
  }
  return "";
}

}  // namespace

Result<std::string> client_assertion(const std::string& endpoint, const Grant& grant, const OAuthSettings& settings) {
  if (settings.private_key.empty()) {
    return fail(code::entry_invalid("The stored sign-in was made with the client's key, which is not stored.")
                    .with_hint("Pass the same --client-key as for the login."));
  }
  const auto pem = reader_of(settings.private_key);
  std::string no_password;  // or OpenSSL would prompt for one
  const auto key = owned(PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, no_password.data()), EVP_PKEY_free);
  const bool elliptic = key && EVP_PKEY_is_a(key.get(), "EC") == 1 && EVP_PKEY_get_bits(key.get()) == 256;
  if (!elliptic && (!key || EVP_PKEY_is_a(key.get(), "RSA") != 1)) {
    return fail(code::entry_invalid("The client's key is not an unencrypted P-256 or RSA private key in PEM.")
                    .with_hint("Check --client-key."));
  }
  const ProviderQuirks& quirks = quirks_of(grant.token_endpoint);
  const bool pss = !elliptic && quirks.assertion_is_pss;
  Json header{{"alg", elliptic ? "ES256" : pss ? "PS256" : "RS256"}, {"typ", "JWT"}};
  if (!settings.key_id.empty()) header["kid"] = settings.key_id;
  if (const auto print = thumbprint(settings.private_key, key.get()); !print.empty()) header["x5t#S256"] = print;
  // Never another endpoint than the one that gets it, which could then pass for us there.
  const std::string& audience = quirks.assertion_names_endpoint || grant.issuer.empty() ? endpoint : grant.issuer;
  const int64_t now = epoch_seconds();
  const Json claims{
      {"iss", grant.client.id}, {"sub", grant.client.id},      {"aud", audience}, {"iat", now}, {"nbf", now},
      {"exp", now + 300},       {"jti", hex(random_bytes(16))}};
  const std::string signed_part = base64url(dump(header)) + "." + base64url(dump(claims));

  const auto digest = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  auto size = static_cast<size_t>(EVP_PKEY_get_size(key.get()));
  std::string signature(size, '\0');
  EVP_PKEY_CTX* signer = nullptr;  // the digest owns it
  if (EVP_DigestSignInit(digest.get(), &signer, EVP_sha256(), nullptr, key.get()) != 1 ||
      (pss && (EVP_PKEY_CTX_set_rsa_padding(signer, RSA_PKCS1_PSS_PADDING) != 1 ||
               EVP_PKEY_CTX_set_rsa_pss_saltlen(signer, RSA_PSS_SALTLEN_DIGEST) != 1)) ||
      EVP_DigestSign(digest.get(), buffer_of(signature), &size, bytes_of(signed_part), signed_part.size()) != 1) {
    return fail(code::entry_invalid("OpenSSL could not sign with the client's key."));
  }
  signature.resize(size);
  return signed_part + "." + base64url(elliptic ? raw_ecdsa(signature) : signature);
}

}  // namespace smoke::auth
