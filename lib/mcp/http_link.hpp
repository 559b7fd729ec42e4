// What the two HTTP transports share: authorized requests, recorded, with their bodies read as event streams.
#pragma once

#include <deque>

#include "mcp/route.hpp"
#include "net/http.hpp"
#include "net/sse.hpp"

namespace smoke::mcp {

/// One HTTP request under way, with its entry in the transcript.
struct HttpCall {
  std::unique_ptr<net::Transfer> transfer;
  Recorder::Entry entry;
  net::EventParser parser;
  bool judged = false;  ///< `await_success` has seen its status

  const net::Response& response() const { return transfer->response; }
  bool needs_judging() const { return !judged && (transfer->has_headers || transfer->done); }
  bool is_event_stream() const {
    return transfer->has_headers && response().ok() && response().media_type() == "text/event-stream";
  }
  /// The events that have arrived since the last time.
  Result<std::vector<net::Event>> take_events() { return parser.feed(std::exchange(transfer->response.body, {})); }
};

/// The requests of one session to one endpoint.
class HttpLink {
 public:
  HttpLink(const HttpEndpoint& endpoint, const Context& context);

  /// Fetches the credentials that later calls carry.
  Result<void> authorize();
  /// A GET or DELETE has nothing `outgoing`.
  HttpCall start(std::string verb, const net::Url& to, Fields headers, const Outgoing& outgoing = {});
  /// Moves all calls on. At the limit, the error says how far `awaited` had got.
  Result<void> pump(const HttpCall& awaited, const TimeLimit& limit);
  /// Waits for the status line, and returns the fault if it is not a success.
  Result<void> await_success(HttpCall& call, const TimeLimit& limit);
  /// Waits for the rest of a response that is of no use, and says why it is not.
  Finding reject(HttpCall& call);

  net::HttpClient http;
  net::Url url;  ///< the endpoint's, or where it redirects to
  std::string session;

 private:
  void note_resending(const net::Transfer& transfer);
  void note_redirect(const net::Transfer& transfer);
  void note_headers(const net::Response& response);

  const HttpEndpoint& endpoint_;
  Context context_;
  Fields credentials_;
  std::string resent_;  ///< a request that libcurl has sent twice
  bool admitted_ = false;
  bool keeps_alive_ = false;  ///< a connection has carried a second request
};

}  // namespace smoke::mcp
