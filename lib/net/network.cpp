#include "net/network.hpp"

#include <curl/curl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/encoding.hpp"
#include "base/host.hpp"
#include "platform/trust.hpp"

namespace smoke::net {
namespace {

/// The certificates that the server sent.
Texts in_der(X509_STORE_CTX* chain) {
  Texts encoded;
  const auto* sent = X509_STORE_CTX_get0_untrusted(chain);
  for (int i = 0; i < sk_X509_num(sent); ++i) {
    X509* certificate = sk_X509_value(sent, i);
    unsigned char* into = buffer_of(encoded.emplace_back(std::max(0, i2d_X509(certificate, nullptr)), '\0'));
    i2d_X509(certificate, &into);
  }
  return encoded;
}

int verify_and_observe(X509_STORE_CTX* chain, void* network) {
  if (X509_verify_cert(chain) > 0) return 1;
  const int error = X509_STORE_CTX_get_error(chain);
  const bool issuer_unknown =
      one_of(error, {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY, X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN,
                     X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT});
  const bool may_ask = issuer_unknown && static_cast<const Network*>(network)->trusts_the_system();
  const Trust trust = may_ask ? ask_system_about(in_der(chain)) : Trust::untrusted;
  if (trust != Trust::untrusted)
    X509_STORE_CTX_set_error(chain, trust == Trust::trusted ? X509_V_OK : X509_V_ERR_CERT_HAS_EXPIRED);
  if (trust == Trust::trusted) return 1;

  if (const X509* certificate = X509_STORE_CTX_get_current_cert(chain)) {
    std::array<char, 256> issuer{};
    last_handshake().issuer = X509_NAME_oneline(X509_get_issuer_name(certificate), issuer.data(), issuer.size());
  }
  last_handshake().expired =
      one_of(X509_STORE_CTX_get_error(chain), {X509_V_ERR_CERT_HAS_EXPIRED, X509_V_ERR_CERT_NOT_YET_VALID});
  return 0;
}

int observe_certificate_request(SSL* /*connection*/, void* /*unused*/) {
  last_handshake().client_certificate_asked = true;
  return 1;
}

CURLcode share_trust(CURL* /*easy*/, void* context, void* network) {
  auto* tls = static_cast<SSL_CTX*>(context);
  X509_STORE* store = static_cast<const Network*>(network)->trust_store();
  if (store == nullptr) return CURLE_SSL_CACERT_BADFILE;
  SSL_CTX_set1_cert_store(tls, store);
  SSL_CTX_set_cert_verify_callback(tls, verify_and_observe, network);
  SSL_CTX_set_cert_cb(tls, observe_certificate_request, nullptr);
  last_handshake() = {};
  return CURLE_OK;
}

/// A probe's second connection, for the GET stream, resumes the TLS session of its first.
CURLSH* this_threads_sessions() {
  thread_local const std::unique_ptr<CURLSH, decltype(&curl_share_cleanup)> share = [] {
    CURLSH* made = curl_share_init();
    curl_share_setopt(made, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    return std::unique_ptr<CURLSH, decltype(&curl_share_cleanup)>(made, curl_share_cleanup);
  }();
  return share.get();
}

/// OpenSSL's own default is a folder of the machine that built it.
void load_system_certificates(X509_STORE* store) {
  Texts places = split(environment("SSL_CERT_DIR"), list_separator);
  if (const std::string file = environment("SSL_CERT_FILE"); !file.empty()) places.push_back(file);
  if (const auto usual = environment("SSL_CERT_DIR").empty() ? system_certificates() : std::nullopt)
    places.push_back(usual->string());
  for (std::error_code missing; const std::string& place : places)
    (std::filesystem::is_directory(place, missing) ? X509_STORE_load_path : X509_STORE_load_file)(store, place.c_str());
  ERR_clear_error();  // or a later failure would be put down to a file that is missing
}

/// From the bundle, or from the system if none is named. Null if the bundle holds no certificate.
std::shared_ptr<X509_STORE> load_trust_store(const std::string& bundle) {
  std::shared_ptr<X509_STORE> store(X509_STORE_new(), X509_STORE_free);
  X509_STORE_set_flags(store.get(), X509_V_FLAG_TRUSTED_FIRST | X509_V_FLAG_PARTIAL_CHAIN);  // as curl does
  if (bundle.empty()) load_system_certificates(store.get());
  return bundle.empty() || X509_STORE_load_file(store.get(), bundle.c_str()) == 1 ? store : nullptr;
}

std::optional<Proxy> choose_proxy(const NetworkOptions& options, const std::string& scheme) {
  if (options.proxy) return options.proxy->empty() ? std::nullopt : std::optional(Proxy{*options.proxy, "--proxy"});
  // Like curl, we pass over upper-case HTTP_PROXY: a CGI request can set it.
  const std::string own = scheme + "_proxy";
  for (const std::string& name : Texts{own, scheme == "https" ? upper(own) : own, "all_proxy", "ALL_PROXY"}) {
    if (const auto address = environment(name); !address.empty()) return Proxy{address, name};
  }
  return std::nullopt;
}

/// Not from curl_version(): that starts the LDAP library, which looks up this machine's name and loads its plug-ins.
bool curl_uses_openssl() {
  static const char* const tls_library = curl_version_info(CURLVERSION_NOW)->ssl_version;
  return tls_library != nullptr && std::string_view(tls_library).starts_with("OpenSSL/");
}

void set_if_given(CURL* easy, CURLoption option, const std::string& value) {
  if (!value.empty()) curl_easy_setopt(easy, option, value.c_str());
}

}  // namespace

TlsObservation& last_handshake() {
  thread_local TlsObservation observation;
  return observation;
}

Result<void> Network::set_up(NetworkOptions options) {
  [[maybe_unused]] static const CURLcode once = [] {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);  // freeing its tables would only delay the exit
    return curl_global_init(CURL_GLOBAL_DEFAULT);
  }();
  options_ = std::move(options);
  if (const size_t colon = options_.cert.find(':', on_windows ? 2 : 0);
      colon != std::string::npos && !file_exists(options_.cert)) {
    key_password_ = options_.cert.substr(colon + 1);
    options_.cert.erase(colon);
    secrets.add(key_password_);
  }
  for (const auto& [flag, file] :
       Fields{{"--cacert", options_.cacert}, {"--cert", options_.cert}, {"--key", options_.key}}) {
    if (file.empty() || file_exists(file)) continue;
    if (Path(file).has_extension()) return cannot_run("{}: there is no file {}.", flag, file);
    return cannot_run("{} takes a PEM file, and there is none of that name.\nAn API key goes in a header: -H.", flag);
  }
  if (!options_.cacert.empty() && trust_store() == nullptr)
    return cannot_run("--cacert: {} holds no PEM certificate.", options_.cacert);
  if (options_.cacert.empty()) options_.cacert = environment("CURL_CA_BUNDLE");  // read only if https needs it
  proxies_ = {choose_proxy(options_, "http"), choose_proxy(options_, "https")};
  for (const auto& proxy : proxies_) {
    if (proxy)
      secrets.add(secrets_in_url(contains(proxy->address, "://") ? proxy->address : "http://" + proxy->address));
  }
  return {};
}

void Network::begin_loading_trust() const {
  std::call_once(trust_begun_, [&] {
    trust_ = std::async(std::launch::async | std::launch::deferred, load_trust_store, options_.cacert);
  });
}

x509_store_st* Network::trust_store() const {
  begin_loading_trust();
  return trust_.get().get();
}

std::string Network::trust_description() const {
  return options_.cacert.empty() ? "the system's trust store" : options_.cacert;
}

void Network::configure(void* easy, const Url& url, bool with_client_certificate) const {
  const std::string proxy = proxy_for(url).value_or(Proxy{}).address;
  curl_easy_setopt(easy, CURLOPT_PROXY, proxy.c_str());
  if (options_.noproxy) curl_easy_setopt(easy, CURLOPT_NOPROXY, options_.noproxy->c_str());
  if (!url.is_https() && !proxy.starts_with("https://")) return;

  // A resumed session would carry the client certificate's identity past a redirect.
  if (!has_client_certificate()) curl_easy_setopt(easy, CURLOPT_SHARE, this_threads_sessions());
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, options_.insecure ? 0L : 1L);
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, options_.insecure ? 0L : 2L);
  set_if_given(easy, options_.ciphers.starts_with("TLS_") ? CURLOPT_TLS13_CIPHERS : CURLOPT_SSL_CIPHER_LIST,
               options_.ciphers);
  if (with_client_certificate && has_client_certificate()) {
    set_if_given(easy, CURLOPT_SSLCERT, options_.cert);
    set_if_given(easy, CURLOPT_SSLKEY, options_.key);
    curl_easy_setopt(easy, CURLOPT_KEYPASSWD, key_password_.c_str());  // even if empty, or OpenSSL prompts for one
  }

  // Left to itself, libcurl parses the whole CA bundle again for each connection.
  if (!curl_uses_openssl()) {
    set_if_given(easy, CURLOPT_CAINFO, options_.cacert);
    return;
  }
  begin_loading_trust();
  curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
  curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, share_trust);
  curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, this);
}

}  // namespace smoke::net
