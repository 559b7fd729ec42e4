// Decides what is sent again. Only statuses, JSON-RPC codes and headers count, and never the words of an error.
#include "base/codes.hpp"
#include "mcp/client.hpp"

namespace smoke::mcp {
namespace {

constexpr Millis pause_before_second_try = 200ms;

/// A tool may pass on the 401 of its back end, but with no challenge and as an error of its own.
bool may_come_from_tool(const Evidence& refusal) {
  return !refusal.rpc_error.is_null() && !find_field(refusal.headers, "WWW-Authenticate");
}

/// Fails if a refusal that we have given up on is the run's doing, and not the server's.
Result<void> check_crowding(const net::Caller& caller, net::RetrySafety safety, const Finding& refusal,
                            std::string_view method) {
  const int status = refusal.evidence.status;
  const bool is_crowded_call =
      safety != net::RetrySafety::always && caller.is_crowding(status) && !caller.is_refused_alone();
  if (!is_crowded_call && !caller.has_spent_allowance(status)) return {};
  if (!caller.may_have_run(safety))
    return fail(code::origin_crowded("The run has used up the rate limit of its origin. {}", refusal.message));
  return fail(code::origin_crowded(
      "Its origin refused {} under this run's load. That may have run, so it was not sent again. {}", method,
      refusal.message));
}

/// What a proxy answers while one of its replicas is away. A 503 with Retry-After has rules of its own.
bool is_blip(const Finding& fault) {
  const Evidence& seen = fault.evidence;
  return fault.is(code::connection_lost) || one_of(seen.status, {502, 504}) ||
         (seen.status == 503 && !find_field(seen.headers, "Retry-After"));
}

}  // namespace

/// Sends a request again only after the server has refused it outright, so nothing is ever done twice.
Result<Json> Client::exchange_with_recovery(const RpcRequest& request) {
  auto reply = exchange(request, options_.timeout);
  if (const auto refusal = std::exchange(doubtful_refusal_, {}); refusal && reply)
    report_refused_notification(*refusal);
  if (!reply && request.tests_session && reply.error().evidence.status != 401 &&
      may_have_lost_session(reply.error().evidence))
    return reply;
  if (!reply && !request.may_write && !restarted_ && has_lost_session(request, reply.error().evidence)) {
    restarted_ = true;
    const int status = reply.error().evidence.status;
    const int refusals_before = refusals_;
    connection_.reset();
    TRY(open({server_.transport, server_.revision}));
    reply = exchange(request, options_.timeout);
    if (reply && refusals_ == refusals_before) {  // else it was the token that had gone stale
      context_.notes.add(code::session_restarted("It lost the session and answered {} with {}{}. A new session worked.",
                                                 request.method, status,
                                                 status == 404 ? "" : ", where 404 is required"));
    }
  }
  while (!reply && !(request.may_write && may_come_from_tool(reply.error().evidence)) &&
         TRY(recover(reply.error(), request.method, request.may_write))) {
    reply = exchange(request, options_.timeout);
  }
  end_second_try(reply.has_value());
  if (reply) return reply;

  // Nothing more is sent, so the server's words may now help to name the fault.
  const Evidence& refusal = reply.error().evidence;
  const bool says_lost = refusal.has_request_id ? refusal.has_rpc_code(rpc_code::session_not_found) ||
                                                      (restarted_ && refusal.mentions("session"))
                                                : refusal.status == 404 || refusal.mentions("session");
  if (!may_have_lost_session(refusal) || !says_lost || !(restarted_ || request.may_write)) return reply;
  return fail(code::session_lost("It lost its session{}. {}",
                                 request.may_write ? ". The request may have run, so it was not sent again"
                                                   : " again after a new initialize",
                                 reply.error().message)
                  .with_evidence({.headers = refusal.headers, .body = refusal.said()}));
}

bool Client::may_have_lost_session(const Evidence& refusal) const {
  if (!refusal.in_session || refusal.has_rpc_code(rpc_code::invalid_params) ||
      refusal.has_rpc_code(rpc_code::method_not_found))
    return false;
  // The specification asks for 404. Deployed servers also use 400, and 401 with a token that is good.
  return refusal.status == 401 ? authorized() || route_.has_headers : one_of(refusal.status, {400, 404});
}

bool Client::has_lost_session(const RpcRequest& request, const Evidence& refusal) {
  if (!may_have_lost_session(refusal)) return false;
  const bool is_thrown = refusal.rpc_error.is_null() ? refusal.status == 400 && !trim(refusal.body).empty()
                                                     : refusal.has_rpc_code(rpc_code::internal_error);
  const bool may_be_handlers =
      (refusal.has_request_id && !refusal.has_rpc_code(rpc_code::session_not_found)) || is_thrown;
  if (!may_be_handlers || request.method == "tools/list") return true;
  // The error may be the tool's own. It is the session's only if a harmless request is refused in the same way.
  const auto listed = exchange({"tools/list"}, options_.timeout);
  return !listed && listed.error().evidence.status == refusal.status && may_have_lost_session(listed.error().evidence);
}

Result<bool> Client::recover(const Finding& fault, const std::string& method, bool may_write) {
  if (fault.is(code::http_unauthorized, code::http_forbidden)) {
    ++refusals_;
    if (route_.authorizer == nullptr || !options_.renew_credentials) return false;
    Findings findings;
    auto again = route_.authorizer->handle_refusal(fault.evidence, context_.caller.challenged_on(), findings);
    for (Finding& finding : findings) context_.notes.add(std::move(finding));
    return again.map_error([](const Finding& why) { return why.with_evidence({}); });  // it is not the server's
  }
  if (if_second_try_works_ && is_blip(fault)) return false;
  if (net::means_busy(fault.evidence.status) && TRY(wait_out_refusal(fault, method, may_write))) return true;
  return try_once_more(fault, method);
}

Result<bool> Client::wait_out_refusal(const Finding& fault, const std::string& method, bool may_write) {
  const int status = fault.evidence.status;
  const bool from_handler = fault.evidence.has_request_id;
  const auto safety = is_harmless(method)         ? net::RetrySafety::always
                      : may_write || from_handler ? net::RetrySafety::never
                                                  : net::RetrySafety::if_not_run;
  net::Caller& caller = context_.caller;
  const auto waited = caller.wait_to_retry(safety, options_.timeout);
  if (context_.run.stop.stop_requested()) return fail(interruption());
  if (!waited) {
    if (!from_handler) TRY(check_crowding(caller, safety, fault, method));
    return false;
  }
  context_.notes.add(
      caller.may_be_crowding(status)
          ? code::paced("Its origin answered {} with {} under this run's load, so we slowed down and tried again.",
                        method, status)
          : code::retried("It answered {} with {} and Retry-After, so we waited {} and tried again.", method, status,
                          describe(*waited)));
  return true;
}

bool Client::try_once_more(const Finding& fault, const std::string& method) {
  if (if_second_try_works_ || !is_harmless(method)) return false;
  const bool opens_session = one_of(method, {"initialize", "server/discover"});
  // Under --wait, such a fault only means that the server is not up yet. An HTTP+SSE session ends with its stream.
  const bool can_repeat =
      opens_session ? options_.wait == 0ms : server_.transport == TransportKind::http || fault.evidence.status != 0;
  if (is_blip(fault) && can_repeat) {
    if_second_try_works_ = code::retried("{} worked only when it was sent a second time. {}", method, fault.message);
  } else if (fault.evidence.status == 500 && connection_ && connection_->transport().stop_listening()) {
    if_second_try_works_ = wire::weigh(
        code::get_stream_blocks(
            "It answered {} with 500 while the GET stream was open, and worked once that was closed.", method)
            .with_hint(
                "Make a new server object for each request or session: the GET stream seems to hold the only one. "
                "Or answer the GET with 405."),
        {wire::typescript}, context_.message_context);
  } else {
    return false;
  }
  context_.caller.repeat_last();
  const Clock::Halt halt;
  return pause(pause_before_second_try, context_.run.stop);
}

void Client::end_second_try(bool has_worked) {
  if (auto finding = std::exchange(if_second_try_works_, {}); finding && has_worked)
    context_.notes.add(std::move(*finding));
}

}  // namespace smoke::mcp
