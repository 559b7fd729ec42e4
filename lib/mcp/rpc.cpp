#include "mcp/rpc.hpp"

#include "base/codes.hpp"

namespace smoke::mcp {
namespace {

Json envelope(const std::string& method, Json params, std::optional<int64_t> id = {}) {
  Json message = id ? object_of({{"jsonrpc", "2.0"}, {"id", *id}, {"method", method}})
                    : object_of({{"jsonrpc", "2.0"}, {"method", method}});
  if (!params.is_null()) message["params"] = std::move(params);
  return message;
}

Finding rpc_fault(const std::string& method, const Json& error) {
  if (const Json& visit = first_at(error, "data", "elicitations");
      at(error, "code") == rpc_code::visit_required && visit.contains("url")) {
    return code::visit_needed("{} cannot go on until a person has visited {} ({})", method,
                              excerpt(text_at(visit, "url"), 4000), excerpt(text_at(visit, "message")));
  }
  const std::string text = error.is_object() ? text_at(error, "message") : as_text(error);
  return code::rpc_error("{} was answered with error {}: {}", method, excerpt(dump(at(error, "code"))),
                         excerpt(text, 500))
      .with_evidence({.rpc_error = error});
}

/// After what is probably the reply, garbled, there is little point in waiting out the whole timeout.
void lose_patience(TimeLimit& limit) { limit.deadline = std::min(limit.deadline, after(2s)); }

}  // namespace

Result<Json> RpcConnection::request(const std::string& method, Json params, Millis timeout,
                                    const Fields& more_headers) {
  begin(method);
  bytes_received = 0;
  Pending pending{
      .method = method, .limit = TimeLimit(timeout), .follows_notification = std::exchange(notified_, false)};
  ++last_id_;
  // Real clients ask for progress in every call, and some servers cannot take that.
  if (method == "tools/call" && !at(params, "_meta").contains("progressToken"))
    params["_meta"]["progressToken"] = last_id_;
  if (const Json& token = at(params, "_meta", "progressToken"); !token.is_null()) progress_tokens_.push_back(token);
  Outgoing outgoing{envelope(method, std::move(params), last_id_), headers};
  append(outgoing.headers, more_headers);
  auto reply = transport_->send(outgoing, pending.limit).and_then([&] { return await_reply(pending); });
  if (reply) return reply;

  const Finding& cause = reply.error();
  transport_->failed(cause);
  if (cause.is(code::timeout, code::interrupted) || pending.questions > max_question_rounds) {
    transport_->abandon();
    // "The initialize request MUST NOT be cancelled by clients."
    if (cancels_by_notice && method != "initialize") {
      std::ignore = notify("notifications/cancelled", {{"requestId", last_id_}, {"reason", cause.code}}, 1s);
    }
  }
  return reply;
}

Result<void> RpcConnection::notify(const std::string& method, Json params, Millis timeout) {
  begin(method);
  notified_ = true;
  return transport_->send({envelope(method, std::move(params)), headers}, TimeLimit(timeout));
}

void RpcConnection::begin(const std::string& method) {
  context_.run.console.debug("sending {}", method);
  context_.privacy.content_requested |= returns_content(method);
  context_.message_context.method = method;
  context_.message_context.may_quote = !context_.privacy.withholding();
}

Result<Json> RpcConnection::await_reply(Pending& pending) {
  while (true) {
    auto frame = transport_->receive(pending.limit);
    if (!frame) {
      const bool silence = frame.error().is(code::timeout, code::startup_timeout, code::stream_ended);
      return fail(silence && pending.stray ? *pending.stray : frame.error());
    }
    bytes_received += frame->text.size();
    auto& parsed = frame->message;
    if (!parsed) {
      if (parsed.error().kind == JsonError::Kind::too_many) {
        return fail(code::out_of_resources("The reply to {} is {}.", pending.method, parsed.error().reason)
                        .with_hint("That limit is mcp-smoke's, to bound its memory. Pin a call that returns less."));
      }
      if (parsed.error().kind == JsonError::Kind::too_deep)
        return fail(code::limit_exceeded("The reply to {} is {}.", pending.method, parsed.error().reason));
      pending.stray = code::rpc_malformed("The reply to {} is not valid JSON ({}): {}.", pending.method,
                                          parsed.error().reason, context_.privacy.quote(frame->text));
      if (frame->text.starts_with('{')) lose_patience(pending.limit);
      continue;
    }
    // 2025-03-26 allows batches.
    for (Json& message : parsed->is_array() && !parsed->empty() ? std::span(parsed->get_ref<Json::array_t&>())
                                                                : std::span(&*parsed, 1)) {
      auto reply = TRY(handle(message, pending));
      if (!reply) continue;
      check_arrival(*frame, pending);
      return unwrap(*reply, pending.method);
    }
  }
}

Result<std::optional<Json>> RpcConnection::handle(Json& message, Pending& pending) {
  const Json& id = at(message, "id");
  const bool is_reply = !message.contains("method") || message.contains("result");
  if (pending.follows_notification && is_reply && id.is_null() && message.contains("jsonrpc")) {
    pending.notification_answered = true;
    pending.notification_refused |= message.contains("error");
  }
  if (!is_reply && id == last_id_ && at(message, "method") == pending.method && pending.method != "ping") {
    pending.stray = code::rpc_malformed("It echoed our {} request.", pending.method)
                        .with_hint("Check that this is an MCP server, and that it logs to stderr.");
    if (last_id_ == answers_.manners.first_id) lose_patience(pending.limit);
  } else if (!is_reply) {
    check_envelope(message);
    check_progress_token(message);
    if (!id.is_null()) TRY(answer(message, pending));
    if (id.is_null() && on_notification) on_notification(message);
  } else if (integer(id) == last_id_) {
    if (id.is_string())
      context_.notes.add(code::rpc_id_type("The id {} came back as the string {}.", last_id_, dump(id)));
    return std::optional<Json>(std::move(message));
  } else if (message.contains("$content")) {
    return fail(
        code::content_wrapped("The reply to {} is wrapped in base64 $content: textOnlyContent is on.", pending.method));
  } else if (id.is_null() && at(message, "error", "code").is_number()) {
    pending.stray = rpc_fault(pending.method, at(message, "error"));
    pending.stray->message += " (The error's id is null, so clients never match it to their request.)";
  } else if (!message.contains("result") && !message.contains("jsonrpc")) {
    pending.stray = code::rpc_malformed("The reply to {} is JSON, but not JSON-RPC: {}.", pending.method,
                                        context_.privacy.quote_error(dump(message)))
                        .with_hint(std::string(code::http_not_mcp.hint));
  } else {
    pending.stray = code::rpc_wrong_id("{} was sent with id {} and answered with id {}.", pending.method, last_id_,
                                       excerpt(dump(id)));
    const bool answers_earlier_request = integer(id) >= answers_.manners.first_id && integer(id) < last_id_;
    if (!id.is_null() && !answers_earlier_request) lose_patience(pending.limit);
  }
  return std::nullopt;
}

Result<void> RpcConnection::answer(const Json& question, Pending& pending) {
  const std::string method = text_at(question, "method");
  if (method != "ping" && ++pending.questions > max_question_rounds) {
    return fail(code::limit_exceeded("During {} it asked more than the limit of {} rounds of questions.",
                                     pending.method, max_question_rounds));
  }
  Json reply{{"jsonrpc", "2.0"}, {"id", at(question, "id")}};
  if (auto result = answers_.answer(question, context_)) {
    reply["result"] = std::move(*result);
  } else {
    // -1 is the specification's code for a sampling request that the user rejected.
    const bool rejected = answers_.offers_sampling() && method == "sampling/createMessage";
    reply["error"] = {{"code", rejected ? -1 : rpc_code::method_not_found},
                      {"message", "mcp-smoke does not answer this request"}};
  }
  const auto sent = transport_->send({std::move(reply), headers}, pending.limit);
  if (!sent) return fail(sent.error().with_evidence({}));  // it is no refusal of our request
  return {};
}

/// A server that bends one envelope bends them all, so each breach is noted once.
void RpcConnection::check_envelope(const Json& message) {
  wire::Audit audit(context_.message_context);
  audit.check_envelope(message);
  for (const wire::Breach& breach : audit.breaches()) {
    if (context_.notes.is_new(breach.places.front().pointer + breach.due))
      context_.notes.add_distinct(wire::finding_of(breach, context_.message_context));
  }
}

void RpcConnection::check_progress_token(const Json& message) const {
  const Json& token = at(message, "params", "progressToken");
  if (at(message, "method") != "notifications/progress" || token.is_null() || has(progress_tokens_, token)) return;
  if (!context_.notes.is_new("progress token")) return;
  context_.notes.add_distinct(
      code::rpc_nonconforming("It sent progress with a token that no request had. TypeScript clients report an error.")
          .with_hint("Send progress only with the progressToken from the request's _meta."));
}

/// Notes what we had to put up with to get the reply that `frame` holds.
void RpcConnection::check_arrival(const Frame& frame, const Pending& pending) {
  for (const auto& [what, stops] : frame.oddities) context_.report(fmt::format("A reply {}.", what), {stops});
  if (frame.channel == Channel::get_stream) {
    context_.notes.add(code::reply_on_get_stream(
        "The reply to {} came on the GET stream, which the specification forbids.", pending.method));
  }
  if (pending.notification_answered) {
    context_.notes.add_distinct(
        code::rpc_nonconforming("It answered a notification, which takes no reply.{}",
                                pending.notification_refused && frame.channel == Channel::line
                                    ? " Claude Code is reported to drop the connection at such an error."
                                    : "")
            .with_hint("Send nothing for a message that has no id."));
  } else if (pending.stray) {
    context_.notes.add_distinct(
        code::rpc_nonconforming("Before its reply, it sent something else. {}", pending.stray->message));
  }
}

Result<Json> RpcConnection::unwrap(Json& reply, const std::string& method) {
  if (!at(reply, "error").is_null()) return fail(rpc_fault(method, at(reply, "error")));
  if (!at(reply, "result").is_object())
    return fail(code::rpc_malformed("The reply to {} has neither a result object nor an error.", method));
  check_envelope(reply);
  return std::move(reply["result"]);
}

}  // namespace smoke::mcp
