// HTTP+SSE, the transport of 2024-11-05: one GET stream carries all that the server says, and names the URL to POST to.
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "mcp/http_link.hpp"

namespace smoke::mcp {
namespace {

/// The old HTTP+SSE transport: each message is a POST, and every reply comes on one GET stream.
class LegacySse : public Transport {
 public:
  LegacySse(const HttpEndpoint& endpoint, const Context& context)
      : link_(endpoint, context), secrets_(context.run.secrets) {}

  Result<void> open(const TimeLimit& limit) {
    TRY(link_.authorize());
    stream_ = link_.start("GET", link_.url, {{"Accept", "text/event-stream"}});
    const auto announced = await_endpoint(limit);
    if (!announced) {
      const Finding& cause = announced.error();
      return fail(cause.is(code::timeout) ? code::sse_no_endpoint("{} No endpoint event came.", cause.message)
                                          : announced.error());
    }
    secrets_.add(secrets_in_url(*announced));
    const auto resolved = link_.url.resolve(*announced);
    if (!resolved || !resolved->shares_origin(link_.url)) {
      return fail(
          code::sse_foreign_endpoint("{} names {} for messages, which is another origin. Nothing was sent there.",
                                     stream_.transfer->describe(), *announced));
    }
    post_url_ = *resolved;
    return {};
  }

  Result<void> send(const Outgoing& outgoing, const TimeLimit& limit) override {
    if (outgoing.is_request()) TRY(link_.authorize());
    HttpCall call = link_.start("POST", post_url_, outgoing.headers, outgoing);
    if (outgoing.is_request()) {
      request_ = std::move(call);  // some servers answer the POST only after the reply, or after our answer to a ping
      return {};
    }
    return await_acceptance(call, limit);
  }

  Result<Frame> receive(const TimeLimit& limit) override {
    return Frame(TRY(next_event("message", limit)), Channel::event);
  }

  void abandon() override {
    request_.reset();
    link_.http.ignore_interrupt();
  }

  void close() override {}  // the session ends with its stream

 private:
  Result<std::string> await_endpoint(const TimeLimit& limit) {
    TRY(link_.await_success(stream_, limit));
    if (!stream_.is_event_stream()) return fail(link_.reject(stream_));
    return next_event("endpoint", limit);
  }

  /// The server chose the URL for messages, and put the session in it, so a 404 there is not the user's mistake.
  Result<void> await_acceptance(HttpCall& call, const TimeLimit& limit) {
    return link_.await_success(call, limit).map_error([](Finding fault) {
      fault.evidence.in_session = true;
      if (fault.evidence.status != 404) return fault;
      return fault.evidence.mentions("session")
                 ? code::session_lost("{}", fault.message).with_evidence(fault.evidence)
                 : fault.with_hint(
                       "The server announced this URL. Behind a proxy, it must include the proxy's path prefix.");
    });
  }

  Result<std::string> next_event(std::string_view type, const TimeLimit& limit) {
    while (true) {
      if (request_ && request_->needs_judging()) TRY(await_acceptance(*request_, limit));
      auto arrived = TRY(stream_.take_events());
      std::ranges::move(arrived, std::back_inserter(events_));
      while (!events_.empty()) {
        net::Event event = std::move(events_.front());
        events_.pop_front();
        if (event.type == type) return std::move(event.data);
      }
      if (stream_.transfer->done) {
        return fail(stream_.transfer->error.value_or(
            code::stream_ended("{} ended before the awaited {} event.", stream_.transfer->describe(), type)));
      }
      TRY(link_.pump(stream_, limit));
    }
  }

  HttpLink link_;
  Secrets& secrets_;
  HttpCall stream_;
  std::optional<HttpCall> request_;
  net::Url post_url_;
  std::deque<net::Event> events_;
};

}  // namespace

Result<std::unique_ptr<Transport>> open_legacy_sse(const HttpEndpoint& endpoint, const Context& context,
                                                   const TimeLimit& limit) {
  auto transport = std::make_unique<LegacySse>(endpoint, context);
  TRY(transport->open(limit));
  return transport;
}

}  // namespace smoke::mcp
