// What every request of a run shares: the user's network flags and one trust store.
#pragma once

#include <array>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/console.hpp"
#include "base/result.hpp"
#include "net/url.hpp"

struct x509_store_st;

namespace smoke::net {

/// Named and meant as in curl.
struct NetworkOptions {
  std::optional<std::string> proxy;
  std::optional<std::string> noproxy;
  std::string cacert;
  std::string cert;
  std::string key;
  std::string ciphers;
  bool insecure = false;
};

/// A proxy's address, and the flag or variable that chose it.
struct Proxy {
  std::string address;
  std::string chosen_by;  ///< the flag or variable
};

/// What the last TLS handshake on this thread showed. libcurl's messages leave these out.
struct TlsObservation {
  bool expired = false;
  std::string issuer;  ///< of a certificate that did not verify
  bool client_certificate_asked = false;
};
TlsObservation& last_handshake();

/// Applies the user's proxy and TLS settings to each request.
class Network {
 public:
  Network(Secrets& found, Console& log) : secrets(found), console(log) {}

  /// Call it before the first request. Fails if a file that the options name is missing.
  Result<void> set_up(NetworkOptions options);

  /// Applies the options to a libcurl easy handle. The client certificate is a credential, so it is optional.
  void configure(void* easy, const Url& url, bool with_client_certificate) const;

  /// The proxy for this scheme, before the bypass list, which libcurl applies.
  const std::optional<Proxy>& proxy_for(const Url& url) const { return proxies_.at(url.is_https() ? 1 : 0); }
  /// Null if the file that was named for it holds no certificate.
  x509_store_st* trust_store() const;
  bool trusts_the_system() const { return options_.cacert.empty(); }
  std::string trust_description() const;
  bool has_client_certificate() const { return !options_.cert.empty(); }

  Secrets& secrets;  ///< takes those that redirects and proxies carry
  Console& console;

 private:
  /// A bundle is slow to parse, so that is done while the first connection is made.
  void begin_loading_trust() const;

  NetworkOptions options_;
  std::array<std::optional<Proxy>, 2> proxies_;
  std::string key_password_;
  mutable std::once_flag trust_begun_;
  mutable std::shared_future<std::shared_ptr<x509_store_st>> trust_;
};

}  // namespace smoke::net
