// HTTP on one libcurl multi handle. One thread drives a client; its transfers run side by side and share connections.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "base/result.hpp"
#include "net/connections.hpp"
#include "net/inflater.hpp"
#include "net/message.hpp"
#include "net/network.hpp"

struct curl_slist;

namespace smoke::net {

/// A request under way. It must not outlive its client; destroying it abandons the request.
class Transfer {
 public:
  Transfer(const Network& network, void* multi, size_t& sendings, Request request);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  Request request;    ///< as last sent, after any redirects
  Response response;  ///< the body grows; a reader of a stream takes bytes out of it
  std::optional<Finding> error;
  bool has_headers = false;  ///< of the final response
  bool done = false;
  int redirects = 0;
  int resendings = 0;     ///< by libcurl, after a connection died under the request
  int made_a_get_by = 0;  ///< the status of a redirect that turned the request into a GET

  /// Whether any of it may have left this machine.
  bool was_sent() const { return sending_ > 0; }
  bool reused_connection() const { return has_headers && socket_ < 0; }
  bool is_multiplexed() const;
  /// "POST https://host/mcp", and the proxy if one was used.
  std::string describe() const;
  /// Says how far the request had got.
  Finding timed_out(Millis limit) const;

 private:
  friend class HttpClient;

  void begin();
  void release();
  void end(int curl_code);
  Result<void> follow_redirect();
  bool is_redirect() const;
  bool used_proxy() const;
  Finding diagnose(int curl_code) const;
  bool take_header(std::string_view line);
  bool take_body(std::string_view bytes);
  bool may_send();

  const Network& network_;
  void* multi_;
  void* easy_ = nullptr;
  curl_slist* header_list_ = nullptr;
  std::array<char, 256> curl_message_{};
  std::unique_ptr<Inflater> inflater_;
  size_t& sendings_;            ///< by all the client's transfers
  size_t sending_ = 0;          ///< which of them was this one's latest
  bool dialled_ = false;        ///< a socket was opened since then
  bool on_own_socket_ = false;  ///< and one was opened for it
  int dialled_port_ = 0;
  int socket_ = -1;  ///< the last one opened for this request; libcurl owns it
  std::error_code socket_error_;
  size_t body_bytes_ = 0;
};

/// Starts requests, and moves them on.
class HttpClient {
 public:
  explicit HttpClient(const Network& network, std::stop_token stop = {}, Pool pool = new_pool());

  std::unique_ptr<Transfer> start(Request request);
  /// Waits for something to happen and moves every transfer on. False at the deadline, or if interrupted.
  bool pump(Deadline deadline);
  /// Pumps until the transfer is done.
  Result<Response> finish(Transfer& transfer, Millis limit);
  Result<Response> fetch(Request request, Millis limit) { return finish(*start(std::move(request)), limit); }

  const Pool& connections() const { return multi_; }
  bool interrupted() const { return stop_.stop_requested(); }
  /// For the requests that tidy up after an interrupt.
  void ignore_interrupt() { stop_ = {}; }

 private:
  const Network& network_;
  Pool multi_;
  size_t sendings_ = 0;
  bool has_new_work_ = false;
  std::stop_token stop_;
  std::stop_callback<std::function<void()>> wake_;
};

}  // namespace smoke::net
