// Turns what libcurl reports about a transfer into a finding that names the cause.
#include <curl/curl.h>

#include "base/codes.hpp"
#include "base/text.hpp"
#include "net/http.hpp"
#include "platform/files.hpp"
#include "platform/sockets.hpp"

namespace smoke::net {
namespace {

/// Nothing if TLS was not the cause.
std::optional<Finding> diagnose_tls(int curl_code, std::string_view detail, const std::string& what,
                                    const Request& request, const Network& network) {
  const TlsObservation& seen = last_handshake();
  if (curl_code == CURLE_PEER_FAILED_VERIFICATION) {
    if (seen.expired) return code::tls_expired("{} failed: {}.", what, detail);
    if (contains(detail, "subject name")) return code::tls_wrong_host("{} failed: {}.", what, detail);
    return code::tls_untrusted("{} failed: {}. The issuer {} is not in {}.", what, detail, seen.issuer,
                               network.trust_description())
        .with_evidence({.body = fmt::format("{}; issuer {}", detail, seen.issuer)});
  }
  const bool is_bad_key = curl_code == CURLE_BAD_FUNCTION_ARGUMENT && network.has_client_certificate();  // in curl 8.23
  if (is_bad_key || one_of<int>(curl_code, {CURLE_SSL_CERTPROBLEM, CURLE_SSL_CIPHER})) {
    return code::tls_settings("{} could not start: {}.", what, detail);
  }
  const bool cut_off =
      one_of<int>(curl_code, {CURLE_SSL_CONNECT_ERROR, CURLE_RECV_ERROR, CURLE_SEND_ERROR, CURLE_GOT_NOTHING});
  if (cut_off && seen.client_certificate_asked && !request.admitted) {
    return code::tls_client_certificate("{} failed: the server asked for a client certificate and hung up on {} ({}).",
                                        what, network.has_client_certificate() ? "ours" : "getting none", detail);
  }
  if (curl_code != CURLE_SSL_CONNECT_ERROR) return std::nullopt;
  if (contains(detail, "wrong version number") || contains(detail, "packet length too long")) {
    return code::tls_not_spoken("{} failed: the port answered, but not with TLS.", what);
  }
  return code::tls_failed("{} failed in the TLS handshake: {}.", what, detail);
}

}  // namespace

bool Transfer::used_proxy() const {
  // libcurl applies the bypass list and does not say what came of it, but the port that it dialled does.
  return network_.proxy_for(request.url) && dialled_port_ != 0 && dialled_port_ != request.url.port;
}

std::string Transfer::describe() const {
  const auto proxy = used_proxy() ? network_.proxy_for(request.url) : std::nullopt;
  const auto via = proxy ? fmt::format(" through the proxy {} (from {})", proxy->address, proxy->chosen_by) : "";
  return fmt::format("{} {}{}", request.method, request.url.text, via);
}

Finding Transfer::timed_out(Millis limit) const {
  std::string phase = fmt::format("the server answered {} and sent {}, but no complete reply", response.status,
                                  count_of(body_bytes_, "byte"));
  if (!has_headers) phase = "the request was sent, and 0 bytes came back";
  if (sending_ == 0) {
    phase = dialled_port_ == 0 ? "the DNS lookup did not end" : "no connection was made";
    if (is_connected(socket_))  // libcurl 7.88 gives no connect time until TLS is up too
      phase = fmt::format("it connected, but the {}TLS handshake did not end", used_proxy() ? "tunnel or the " : "");
  }
  const auto finding = code::timeout("{} timed out after {}: {}.", describe(), smoke::describe(limit), phase);
  return sending_ == 0 ? finding.with_hint(std::string(code::host_unreachable.hint))
                       : finding.with_evidence({.nothing_received = body_bytes_ == 0});
}

Finding Transfer::diagnose(int curl_code) const {
  const std::string what = describe();
  const std::string_view detail =
      curl_message_[0] != 0 ? curl_message_.data() : curl_easy_strerror(static_cast<CURLcode>(curl_code));
  long os_error = 0;
  long tunnel_status = 0;
  curl_easy_getinfo(easy_, CURLINFO_OS_ERRNO, &os_error);
  curl_easy_getinfo(easy_, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);

  const std::error_code cause = socket_error(static_cast<int>(os_error));
  const bool no_thread_for_dns = contains(detail, "thread failed to start");
  if (is_shortage(socket_error_) || no_thread_for_dns || curl_code == CURLE_OUT_OF_MEMORY) {
    return code::out_of_resources("{} could not start: this machine is out of sockets, threads or memory.", what);
  }
  if (one_of<int>(curl_code, {CURLE_WRITE_ERROR, CURLE_FILESIZE_EXCEEDED})) {
    return code::limit_exceeded("{} sent more than the limit of 32 MiB in a message.", what);
  }
  if (curl_code == CURLE_SSL_CACERT_BADFILE) {  // a bad --cacert was refused at the start
    return code::tls_settings("{} could not start: {} is missing or holds no PEM certificate.", what,
                              network_.trust_description())
        .with_hint("Correct or unset CURL_CA_BUNDLE, or pass --cacert FILE.");
  }
  const Proxy proxy = network_.proxy_for(request.url).value_or(Proxy{});
  const bool in_tls_with_proxy = used_proxy() && proxy.address.starts_with("https://") && tunnel_status == 0 &&
                                 one_of<int>(curl_code, {CURLE_PEER_FAILED_VERIFICATION, CURLE_SSL_CONNECT_ERROR});
  if (in_tls_with_proxy || one_of<int>(curl_code, {CURLE_COULDNT_RESOLVE_PROXY, CURLE_PROXY}) || tunnel_status >= 300 ||
      (curl_code == CURLE_COULDNT_CONNECT && used_proxy())) {
    const Finding finding = code::proxy_failed("{} {} failed at the proxy {} (from {}): {}.", request.method,
                                               request.url.text, proxy.address, proxy.chosen_by, detail);
    return in_tls_with_proxy ? finding.with_hint(
                                   "Pass the CA of the proxy's certificate with --cacert FILE. If the proxy does not "
                                   "speak TLS, use http://.")
                             : finding;
  }
  if (curl_code == CURLE_COULDNT_RESOLVE_HOST)
    return code::dns_failed("{} failed: DNS could not resolve {}.", what, request.url.host);
  if (curl_code == CURLE_COULDNT_CONNECT) {
    if (cause == std::errc::connection_refused)
      return code::connection_refused("{} failed: connection refused by {}.", what, request.url.authority());
    return code::host_unreachable("{} failed: {}.", what, cause.message());
  }
  if (request.url.is_https() && !has_headers) {
    if (auto finding = diagnose_tls(curl_code, detail, what, request, network_)) return *finding;
  }
  if (one_of<int>(curl_code, {CURLE_UNSUPPORTED_PROTOCOL, CURLE_WEIRD_SERVER_REPLY})) {
    return code::http_not_mcp("{} was answered with something that is not HTTP.", what)
        .with_hint("Check the port and the scheme.");
  }
  const bool silent = one_of<int>(curl_code, {CURLE_ABORTED_BY_CALLBACK, CURLE_GOT_NOTHING});
  return code::connection_lost("{} lost its connection after {}: {}.", what, count_of(body_bytes_, "byte"),
                               silent ? "the server closed it without a reply" : detail)
      .with_evidence({.nothing_received = body_bytes_ == 0});
}

}  // namespace smoke::net
