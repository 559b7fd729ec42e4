#include "net/http.hpp"

#include <curl/curl.h>

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/json.hpp"
#include "platform/sockets.hpp"

namespace smoke::net {
namespace {

constexpr int max_redirects = 5;
constexpr size_t max_headers = 1000;

}  // namespace

Transfer::Transfer(const Network& network, void* multi, size_t& sendings, Request first_request)
    : request(std::move(first_request)), network_(network), multi_(multi), sendings_(sendings) {
  begin();
}

Transfer::~Transfer() { release(); }

void Transfer::release() {
  if (easy_ != nullptr) curl_multi_remove_handle(multi_, easy_);
  curl_easy_cleanup(std::exchange(easy_, nullptr));
  curl_slist_free_all(std::exchange(header_list_, nullptr));
}

void Transfer::begin() {
  release();
  easy_ = curl_easy_init();
  sending_ = 0;
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(easy_, option, value); };

  Fields headers = request.headers;
  for (const Field& credential : request.credentials) set_field(headers, credential);
  for (const Field& header : headers) {
    if (!is_valid_header(header))
      error = code::entry_invalid("The header \"{}\" has a line break or an illegal name.", header.name);
    const auto line = header.value.empty() ? header.name + ";" : header.name + ": " + header.value;
    header_list_ = curl_slist_append(header_list_, line.c_str());
  }
  if (request.body.size() > 1024) header_list_ = curl_slist_append(header_list_, "Expect:");  // or libcurl asks first

  set(CURLOPT_URL, request.url.text.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, header_list_);
  if (one_of(request.method, {"POST", "PUT"})) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.c_str());
  }
  set(CURLOPT_USERAGENT, "mcp-smoke/" SMOKE_VERSION);
  set(CURLOPT_ACCEPT_ENCODING, "gzip, deflate");
  set(CURLOPT_HTTP_CONTENT_DECODING, 0L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_FRESH_CONNECT, request.fresh_connection ? 1L : 0L);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(max_message_bytes));
  set(CURLOPT_ERRORBUFFER, curl_message_.data());
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  set(CURLOPT_QUICK_EXIT, 1L);  // or abandoning a request waits for its DNS lookup
#endif
  network_.configure(easy_, request.url, !request.left_origin);

  for (const auto option :
       {CURLOPT_PRIVATE, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_PREREQDATA, CURLOPT_OPENSOCKETDATA}) {
    set(option, this);
  }
  set(
      CURLOPT_HEADERFUNCTION, +[](const char* bytes, size_t /*one*/, size_t size, Transfer* self) {
        return self->take_header(trim({bytes, size})) ? size : 0;
      });
  set(
      CURLOPT_WRITEFUNCTION, +[](const char* bytes, size_t /*one*/, size_t size, Transfer* self) {
        return self->take_body({bytes, size}) ? size : 0;
      });
  set(
      CURLOPT_PREREQFUNCTION, +[](Transfer* self, char* /*ip*/, char* /*local_ip*/, int port, int /*local_port*/) {
        self->dialled_port_ = port;
        return self->may_send() ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
      });
  set(
      CURLOPT_OPENSOCKETFUNCTION, +[](Transfer* self, curlsocktype /*purpose*/, curl_sockaddr* peer) {
        self->dialled_port_ = port_of(&peer->addr);
        self->socket_ = open_socket(peer->family, peer->socktype, peer->protocol, self->socket_error_);
        self->dialled_ = true;
        return static_cast<curl_socket_t>(self->socket_);
      });
  if (!error && curl_multi_add_handle(multi_, easy_) != CURLM_OK)
    error = code::out_of_resources("Cannot start a request.");
  done = error.has_value();
}

/// libcurl sends a request again if a reused connection dies under it, when it may have run, and if HTTP/2 says
/// REFUSED_STREAM, when it has not. It does not say which; but on a connection that nothing else has used, it is the
/// latter.
bool Transfer::may_send() {
  const bool was_refused = on_own_socket_ && sending_ == sendings_;
  if (sending_ != 0 && !request.repeatable && !was_refused) return false;
  if (sending_ != 0) ++resendings;
  sending_ = ++sendings_;
  on_own_socket_ = std::exchange(dialled_, false);
  return true;
}

bool Transfer::is_multiplexed() const {
  long version = 0;
  curl_easy_getinfo(easy_, CURLINFO_HTTP_VERSION, &version);
  return version >= CURL_HTTP_VERSION_2_0;
}

bool Transfer::take_body(std::string_view bytes) try {
  const size_t before = response.body.size();
  if (!inflater_) {
    response.body.append(bytes);
  } else if (!inflater_->feed(bytes, response.body, max_message_bytes)) {
    error = code::http_error("{} answered {} with a body that is not compressed as its Content-Encoding says.",
                             describe(), response.status)
                .with_hint("Look for a proxy that unpacks the body and passes the header on.");
    return false;
  }
  body_bytes_ += response.body.size() - before;
  if (request.on_body) request.on_body(std::string_view(response.body).substr(before));
  // A GET stream carries many messages, and its reader keeps the body short.
  return (request.method == "GET" ? response.body.size() : body_bytes_) <= max_message_bytes;
} catch (const std::bad_alloc&) {  // no exception may pass through libcurl
  response.body = std::string();
  error = out_of_memory();
  return false;
}

bool Transfer::take_header(std::string_view line) try {
  if (has_headers) return true;  // a trailer
  if (line.starts_with("HTTP/")) {
    response = {};
    response.headers.reserve(8);
  } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    response.headers.push_back({std::string(line.substr(0, colon)), std::string(trim(line.substr(colon + 1)))});
  } else if (line.empty()) {
    long status = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
    response.status = static_cast<int>(status);
    has_headers = status >= 200 && !is_redirect();
    if (has_headers) inflater_ = Inflater::for_encoding(response.header("Content-Encoding"));
    network_.console.debug("{} {} answered {}", request.method, request.url.text, status);
  }
  return response.headers.size() <= max_headers;
} catch (const std::bad_alloc&) {
  error = out_of_memory();
  return false;
}

bool Transfer::is_redirect() const {
  return request.follow_redirects && one_of(response.status, {301, 302, 303, 307, 308}) &&
         !response.header("Location").empty();
}

Result<void> Transfer::follow_redirect() {
  const std::string location = response.header("Location");
  network_.secrets.add(secrets_in_url(location));
  const auto next = request.url.resolve(location);
  const auto seen = fmt::format("{} answered {} with Location {}", describe(), response.status, location);
  if (++redirects > max_redirects)
    return fail(code::limit_exceeded("{}, past the limit of {} redirects.", seen, max_redirects));
  if (!next) return fail(code::redirect_refused("{}, which is not an http or https URL.", seen));
  if (request.url.is_https() && !next->is_https()) {
    return fail(
        code::redirect_refused("{}. That leaves https, so it was not followed and got no credentials.", seen)
            .with_hint(fmt::format("The server probably does not trust its proxy's X-Forwarded-Proto. Use {}{}.",
                                   request.url.origin(), next->path))
            .with_evidence({.url = next->text}));
  }
  if (!next->shares_origin(request.url)) {
    request.left_origin = true;
    request.credentials.clear();
  }
  // As fetch does. The POST may have run, so it must not be sent again.
  if (request.method != "GET" && (response.status == 303 || (response.status < 303 && request.method == "POST"))) {
    request.method = "GET";
    made_a_get_by = response.status;
  }
  request.url = *next;
  response = {};
  begin();
  return {};
}

void Transfer::end(int curl_code) {
  if (curl_code != CURLE_OK) {
    if (!error) error = diagnose(curl_code);
  } else if (is_redirect()) {
    const auto followed = follow_redirect();
    if (followed) return;
    error = followed.error();
  }
  done = true;
}

Pool new_pool() { return {curl_multi_init(), curl_multi_cleanup}; }

HttpClient::HttpClient(const Network& network, std::stop_token stop, Pool pool)
    : network_(network),
      multi_(std::move(pool)),
      stop_(std::move(stop)),
      wake_(stop_, [multi = multi_.get()] { curl_multi_wakeup(multi); }) {}

std::unique_ptr<Transfer> HttpClient::start(Request request) {
  has_new_work_ = true;
  return std::make_unique<Transfer>(network_, multi_.get(), sendings_, std::move(request));
}

bool HttpClient::pump(Deadline deadline) {
  if (interrupted() || passed(deadline)) return false;
  if (!std::exchange(has_new_work_, false))
    curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(std::min(until(deadline), 1000ms).count()), nullptr);
  int count = 0;
  curl_multi_perform(multi_.get(), &count);
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
    Transfer* transfer = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    transfer->end(message->data.result);
  }
  return true;
}

Result<Response> HttpClient::finish(Transfer& transfer, Millis limit) {
  for (const Deadline deadline = after(limit); !transfer.done;) {
    if (!pump(deadline)) return fail(interrupted() ? interruption() : transfer.timed_out(limit));
  }
  if (transfer.error) return fail(*transfer.error);
  return transfer.response;
}

}  // namespace smoke::net
