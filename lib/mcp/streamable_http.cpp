// Streamable HTTP: each message is a POST, answered in JSON or on an event stream.
#include "base/codes.hpp"
#include "mcp/http_link.hpp"

namespace smoke::mcp {
namespace {

/// The transport of one session, with its POST in flight and its GET stream.
class StreamableHttp : public Transport {
 public:
  StreamableHttp(const HttpEndpoint& endpoint, const Context& context) : link_(endpoint, context), context_(context) {}

  Result<void> send(const Outgoing& outgoing, const TimeLimit& limit) override {
    if (!outgoing.message.contains("method")) return send_reply(outgoing, limit);
    // A stream ends just after its reply. A moment's wait lets its connection be used again.
    for (const Deadline moment = after(3ms); call_ && !call_->transfer->done && link_.http.pump(moment);) continue;
    call_.reset();
    if (outgoing.is_request()) TRY(link_.authorize());
    revision_ = find_field(outgoing.headers, "MCP-Protocol-Version").value_or("");
    stateless_ = find_field(outgoing.headers, "Mcp-Method").has_value();
    body_taken_ = false;

    HttpCall& call = call_.emplace(post(outgoing));
    if (at(outgoing.message, "method") == "initialize") return await_session(call, outgoing, limit);
    // The server may hold back even the headers until we answer a ping on the GET stream, so `receive` does the
    // waiting.
    if (outgoing.is_request()) return {};
    TRY(link_.await_success(call, limit));
    if (call.response().status != 202) {
      context_.notes.add(code::notification_status("{} was answered with {}, where the specification requires 202.",
                                                   text_at(outgoing.message, "method"), call.response().status));
    }
    return {};
  }

  Result<Frame> receive(const TimeLimit& limit) override {
    if (!call_) return fail(code::internal_error("No request is waiting for a reply."));
    HttpCall& call = *call_;
    while (frames_.empty()) {
      if (call.needs_judging()) TRY(link_.await_success(call, limit));
      TRY(read_standalone());
      if (call.is_event_stream()) TRY(read_events(call));
      if (!frames_.empty()) break;
      if (!call.transfer->done) {
        TRY(await_more(call, limit));
      } else if (const auto more = call.is_event_stream() ? resume(call, limit) : read_body(call); !more) {
        TRY(await_get_stream(call, more.error(), limit));
      }
    }
    Frame frame(std::move(frames_.front().first), frames_.front().second);
    if (frame.channel != Channel::get_stream && call.response().status == 202)
      frame.oddities.push_back({"comes with status 202, whose body is not read", wire::official});
    replies_by_get_ |= frame.channel == Channel::get_stream && frame.message && frame.message->contains("result");
    frames_.pop_front();
    return frame;
  }

  /// The GET takes the warm connection, so it is there before the next request can make the server use it.
  void listen() override {
    standalone_ = link_.start("GET", link_.url, with_revision({{"Accept", "text/event-stream"}}));
  }

  bool stop_listening() override {
    const bool was_open = standalone_ && standalone_->is_event_stream() && !standalone_->transfer->done;
    if (was_open) standalone_.reset();
    return was_open;
  }

  void abandon() override {
    call_.reset();
    link_.http.ignore_interrupt();
  }

  void close() override {
    abandon();
    const auto is_redirected = [&] {
      return standalone_ && standalone_->transfer->redirects > 0 && !standalone_->transfer->has_headers &&
             !standalone_->transfer->done;
    };
    for (const Deadline moment = after(500ms); is_redirected() && link_.http.pump(moment);) continue;
    std::ignore = read_standalone();
    standalone_.reset();
    if (link_.session.empty()) return;
    do {
      HttpCall farewell = link_.start("DELETE", link_.url, with_revision({}));
      const auto ended = link_.await_success(farewell, TimeLimit(2s));  // a server may refuse this
      if (ended || !context_.caller.is_crowding(ended.error().evidence.status)) return;
    } while (context_.caller.wait_to_retry(net::RetrySafety::always, 2s));
    context_.notes.add(code::session_left_open("Its origin's rate limit refused the request that ends our session."));
  }

 private:
  HttpCall post(const Outgoing& outgoing) {
    Fields headers = outgoing.headers;
    headers.push_back(
        {"Accept", stream_first_ ? "text/event-stream, application/json" : "application/json, text/event-stream"});
    return link_.start("POST", link_.url, std::move(headers), outgoing);
  }

  /// A reply to the server does not hold up our request, unless the server asks faster than it takes the replies.
  Result<void> send_reply(const Outgoing& reply, const TimeLimit& limit) {
    constexpr size_t most_in_flight = 4;
    while (true) {
      std::erase_if(replies_, [](const HttpCall& sent) { return sent.transfer->done; });
      if (replies_.size() < most_in_flight) break;
      TRY(link_.pump(call_ ? *call_ : replies_.front(), limit));
    }
    replies_.push_back(post(reply));
    return {};
  }

  Result<void> await_session(HttpCall& call, const Outgoing& initialize, const TimeLimit& limit) {
    auto accepted = link_.await_success(call, limit);
    if (!accepted && accepted.error().evidence.status == 406) {
      stream_first_ = !stream_first_;
      accepted = link_.await_success(call = post(initialize), limit);
      if (accepted)
        context_.notes.add(code::accept_order("It answers 406 unless Accept lists text/event-stream first."));
    }
    if (accepted) link_.session = call.response().header("Mcp-Session-Id");
    // A shorter one guards nothing, and may be a word.
    if (link_.session.size() >= 16) context_.run.secrets.add(link_.session);
    return accepted;
  }

  Fields with_revision(Fields headers) const {
    if (!revision_.empty()) headers.push_back({"MCP-Protocol-Version", revision_});
    return headers;
  }

  /// A server with one worker can take no request while it holds the GET stream. Hanging up shows whether it is one.
  Result<void> await_more(HttpCall& call, const TimeLimit& limit) {
    auto moved = link_.pump(call, limit);
    if (moved || call.transfer->has_headers || !standalone_ || standalone_->transfer->done) return moved;
    standalone_.reset();
    for (const Deadline moment = after(500ms); !call.transfer->done && link_.http.pump(moment);) continue;
    if (!call.transfer->has_headers) return moved;
    context_.report(
        code::get_stream_blocks("It answered {} only once the GET stream was closed, so it seems to take one "
                                "request at a time.",
                                context_.message_context.method),
        {wire::typescript});
    return {};
  }

  /// A POST ended with no reply. The official clients would still take one from the GET stream.
  Result<void> await_get_stream(const HttpCall& call, const Finding& ended, const TimeLimit& limit) {
    const bool is_promised = call.response().status == 202;
    if (call.transfer->error || !(is_promised || call.is_event_stream())) return fail(ended);
    const Deadline deadline = is_promised || replies_by_get_ ? limit.deadline : std::min(limit.deadline, after(1s));
    while (frames_.empty()) {
      if (!standalone_ || standalone_->transfer->done || !link_.http.pump(deadline))
        return fail(link_.http.interrupted() ? interruption() : ended);
      TRY(read_standalone());
    }
    return {};
  }

  Result<void> read_events(HttpCall& call, Channel channel = Channel::event) {
    if (call.response().body.starts_with(byte_order_mark))
      context_.report("An event stream begins with a byte order mark.", {{ClientKind::python}});
    auto events = TRY(call.take_events());
    for (auto& event : events) {
      if (event.type == "message") frames_.emplace_back(std::move(event.data), channel);
      if (event.type == "endpoint" && revision_.empty()) {
        context_.recorder.keep_body(call.entry, "event: endpoint\ndata: " + event.data + "\n\n");
        return fail(code::sse_answers_post("{} was answered with the endpoint event of the old HTTP+SSE transport.",
                                           call.transfer->describe()));
      }
    }
    return {};
  }

  Result<void> read_standalone() {
    if (standalone_ && standalone_->transfer->redirects > 0 && !standalone_->transfer->has_headers &&
        standalone_->transfer->error) {
      context_.notes.add(
          code::get_stream_status("The GET for server messages failed. {}", standalone_->transfer->error->message));
      standalone_.reset();
    }
    if (!standalone_ || !standalone_->transfer->has_headers) return {};
    context_.recorder.answered(standalone_->entry, standalone_->response());
    if (standalone_->is_event_stream()) return read_events(*standalone_, Channel::get_stream);
    // A 401 or 403 is left for a request to meet, which can do something about it.
    const int status = standalone_->response().status;
    if (!one_of(status, {401, 403, 405}) && !context_.caller.may_be_crowding(status)) {
      context_.notes.add(
          code::get_stream_status("The GET for server messages was answered with {} and no event stream.", status));
    }
    standalone_.reset();
    return {};
  }

  /// A reply that is not an event stream.
  Result<void> read_body(HttpCall& call) {
    if (call.transfer->error) return fail(*call.transfer->error);
    const auto what = [&] { return call.transfer->describe(); };
    if (std::exchange(body_taken_, true)) return fail(code::stream_ended("{} ended without a reply.", what()));
    const std::string_view body = trim(call.response().body);
    const std::string type = call.response().media_type();
    const bool framed = body.starts_with("event:") || body.starts_with("data:");
    if (body.empty())
      return fail(
          code::rpc_malformed("{} answered {} with no body, where a reply is due.", what(), call.response().status)
              .with_evidence({.nothing_received = true}));
    if (type != "application/json" || body.starts_with('<') || framed) {
      if (!framed && !(body.starts_with('{') && contains(body, "\"jsonrpc\""))) return fail(link_.reject(call));
      context_.report(code::content_type_wrong("{} answered with Content-Type \"{}\", which its body is not.", what(),
                                               excerpt(type)),
                      {framed || !type.starts_with("application/json") ? wire::official : wire::typescript});
    }
    if (framed) TRY(read_events(call));
    if (!framed) frames_.emplace_back(std::move(call.transfer->response.body), Channel::body);
    return {};
  }

  /// The stream ended before the reply. "Resumption is always via HTTP GET with Last-Event-ID", after `retry`.
  Result<void> resume(HttpCall& call, const TimeLimit& limit) {
    const auto& error = call.transfer->error;
    const Finding ended =
        error.value_or(code::stream_ended("{} ended its event stream without a reply.", call.transfer->describe()));
    const std::string last_id = call.parser.last_event_id;
    if (!error) {
      call.transfer->response.body = "\n\n";
      TRY(read_events(call));
      if (!frames_.empty() && json_or_null(frames_.back().first).is_null()) frames_.pop_back();
      if (!frames_.empty()) {
        context_.report("The last event of a stream has no blank line after it, and so is discarded.", {wire::official},
                        "End each event with two line breaks.");
        return {};
      }
    }
    if (stateless_ || last_id.empty() || ended.is(code::limit_exceeded)) return fail(ended);

    const auto retry = call.parser.retry;
    for (const Deadline due = std::min(after(retry.value_or(250ms)), limit.deadline); link_.http.pump(due);) continue;
    if (link_.http.interrupted()) return fail(interruption());
    if (passed(limit.deadline)) return fail(call.transfer->timed_out(limit.length));
    call = link_.start("GET", link_.url, with_revision({{"Accept", "text/event-stream"}, {"Last-Event-ID", last_id}}));
    call.parser.last_event_id = last_id;
    call.parser.retry = retry;
    const auto reopened = link_.await_success(call, limit);
    // A refusal here must not look like a refusal of the request, which would then be sent again.
    if (!reopened) return fail(reopened.error().evidence.status == 0 ? reopened.error() : ended);
    return {};
  }

  HttpLink link_;
  Context context_;
  std::optional<HttpCall> call_;
  std::optional<HttpCall> standalone_;
  std::vector<HttpCall> replies_;
  std::deque<std::pair<std::string, Channel>> frames_;
  std::string revision_;
  bool stateless_ = false;
  bool stream_first_ = false;
  bool body_taken_ = false;
  bool replies_by_get_ = false;
};

}  // namespace

std::unique_ptr<Transport> open_streamable_http(const HttpEndpoint& endpoint, const Context& context) {
  return std::make_unique<StreamableHttp>(endpoint, context);
}

}  // namespace smoke::mcp
