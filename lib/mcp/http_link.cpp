#include "mcp/http_link.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"

namespace smoke::mcp {
namespace {

const Code& code_for(int status) {
  static const std::map<int, Code> named{
      {401, code::http_unauthorized},       {403, code::http_forbidden},      {404, code::http_not_found},
      {405, code::http_method_not_allowed}, {406, code::http_not_acceptable}, {407, code::proxy_failed},
      {415, code::http_unsupported_media},  {421, code::http_host_rejected},  {429, code::http_rate_limited}};
  if (named.contains(status)) return named.at(status);
  return status >= 500 ? code::http_server_error : status >= 300 ? code::http_error : code::http_not_mcp;
}

bool is_html(const net::Response& response) { return response.media_type() == "text/html"; }

std::string describe_body(const net::Response& response, const Json& rpc_error, const Privacy& privacy) {
  if (trim(response.body).empty()) return "no body";
  if (rpc_error.is_object())
    return fmt::format("error {}: {}", excerpt(dump(at(rpc_error, "code"))),
                       excerpt(text_at(rpc_error, "message"), 500));
  if (!is_html(response) && !trim(response.body).starts_with('<')) return privacy.quote_error(response.body);
  static const Regex title("(?is)<title[^>]{0,200}>(.{1,2000}?)</title>");
  const auto match = title.find(std::string_view(response.body).substr(0, 100'000));
  return match ? "an HTML page titled " + privacy.quote_error((*match)[1]) : "an HTML page";
}

Finding diagnose(const net::Transfer& transfer, const Json& rpc_error, const Privacy& privacy) {
  const auto& [request, response] = std::tie(transfer.request, transfer.response);
  const auto seen =
      fmt::format("{}{} answered {} with {}", transfer.describe(), transfer.redirects > 0 ? " (after a redirect)" : "",
                  response.status, describe_body(response, rpc_error, privacy));
  const std::string said = lower(response.body.substr(0, 2000));
  if (response.status == 421 || (one_of(response.status, {400, 403}) && contains(said, "invalid host"))) {
    return code::http_host_rejected("{}. The Host sent was {}.", seen,
                                    find_field(request.credentials, "Host").value_or(request.url.authority()));
  }
  if (contains(said, "already connected to a transport") || contains(said, "server already initialized")) {
    return code::single_session("{}. It takes one session at a time.", seen);
  }
  if (at(rpc_error, "code") == rpc_code::header_mismatch) {
    return code::http_error("{}.", seen)
        .with_hint("Check that any gateway in front of the server passes the Mcp-* headers on unchanged.");
  }
  if (response.status == 406)
    return code::http_not_acceptable("{}. Accept was \"{}\".", seen,
                                     find_field(request.headers, "Accept").value_or(""));
  if (one_of(response.status, {401, 403}) && request.left_origin) {
    return code::redirect_refused("{}. Credentials never follow a redirect to another origin.", seen);
  }
  if (response.status == 401 && request.credentials.empty() && !request.url.has_user_info &&
      request.url.query.empty()) {
    return code::http_unauthorized("{}. No credentials were sent.", seen)
        .with_hint("Pass its key with -H 'Name: value', or in its config entry's headers.");
  }
  if (one_of(response.status, {401, 403})) {
    static const Regex unexpanded(R"((?:^| )\$[A-Z][A-Z\d_]+$)");
    for (const Field& header : request.credentials) {
      if (!unexpanded.matches(header.value)) continue;
      return code_for(response.status)("{}.", seen)
          .with_hint(fmt::format("The header {} has a $NAME that is not set, and so was sent as it is.", header.name));
    }
  }
  // A login page refuses the POST that was redirected to it.
  if (transfer.redirects > 0 && response.status == 405 && is_html(response)) return code::http_not_mcp("{}.", seen);
  return code_for(response.status)("{}.", seen);
}

auto counted_in(Memory::Claim& memory) {
  return [&memory](std::string_view bytes) { memory.take(bytes); };
}

}  // namespace

HttpLink::HttpLink(const HttpEndpoint& endpoint, const Context& context)
    : http(context.run.network, context.run.stop, context.caller.connections_to(endpoint.url)),
      url(endpoint.url),
      endpoint_(endpoint),
      context_(context) {}

Result<void> HttpLink::authorize() {
  credentials_ = endpoint_.headers;
  if (!endpoint_.authorizer) return {};
  const Clock::Halt halt;  // a slow provider must not use up the server's time
  const Fields granted = TRY(endpoint_.authorizer->credentials());
  for (const auto& header : granted) set_field(credentials_, header);
  return {};
}

HttpCall HttpLink::start(std::string verb, const net::Url& to, Fields headers, const Outgoing& outgoing) {
  const Json& message = outgoing.message;
  context_.caller.wait_turn(endpoint_.url);
  net::Request request{.method = std::move(verb),
                       .url = to,
                       .headers = std::move(headers),
                       .left_origin = !to.shares_origin(endpoint_.url),
                       .repeatable = !message.contains("id") || is_harmless(text_at(message, "method")),
                       .admitted = admitted_,
                       .on_body = counted_in(context_.memory)};
  // Some proxies close each connection without saying so. A request that has one try only must not race with that.
  request.fresh_connection = !request.repeatable && !keeps_alive_;
  if (!request.left_origin) request.credentials = credentials_;
  if (!session.empty()) request.credentials.push_back({"Mcp-Session-Id", session});
  if (!message.is_null()) {
    request.headers.push_back({"Content-Type", "application/json"});
    request.body = outgoing.text;
  }
  auto entry = context_.recorder.over_http(outgoing, request);
  return {http.start(std::move(request)), std::move(entry)};
}

Result<void> HttpLink::pump(const HttpCall& awaited, const TimeLimit& limit) {
  if (http.pump(limit.deadline)) return {};
  if (http.interrupted()) return fail(interruption());
  Finding timeout = awaited.transfer->timed_out(limit.length);
  if (awaited.is_event_stream() && awaited.response().is_compressed()) {
    timeout.message += " The event stream is compressed, so the reply may be waiting in the compressor's buffer.";
    timeout.hint = "Turn off gzip for text/event-stream, or flush the compressor after each event.";
  }
  return fail(timeout);
}

Result<void> HttpLink::await_success(HttpCall& call, const TimeLimit& limit) {
  const net::Transfer& transfer = *call.transfer;
  while (!transfer.has_headers && !transfer.done) TRY(pump(call, limit));
  call.judged = true;
  admitted_ |= transfer.has_headers;
  keeps_alive_ |= transfer.reused_connection();
  note_resending(transfer);
  if (!transfer.has_headers)
    return fail(transfer.error.value_or(code::connection_lost("{} got no response.", transfer.describe())));
  context_.caller.answered(call.response());
  // Not over HTTP/1.1, where a server may refuse without reading the body, which then spoils the next request.
  const bool invites_retry = one_of(call.response().status, {401, 403}) && transfer.is_multiplexed();
  context_.caller.set_challenged_on(invites_retry ? http.connections() : nullptr);
  context_.recorder.answered(call.entry, call.response());
  const bool is_page = call.response().ok() && is_html(call.response());  // a login page has a cause of its own
  if (transfer.made_a_get_by != 0 && !is_page) {
    return fail(code::redirect_refused("{} {} answered {} with Location {}. Clients do not repeat a POST there: they "
                                       "give up, or send a GET.",
                                       call.entry->verb, call.entry->url, transfer.made_a_get_by,
                                       transfer.request.url.text)
                    .with_hint("Configure that URL, or redirect with 307 or 308.")
                    .with_evidence({.status = transfer.made_a_get_by, .url = transfer.request.url.text}));
  }
  if (!call.response().ok()) return fail(reject(call));
  if (transfer.redirects > 0 && !is_page && call.entry->url == url.text) note_redirect(transfer);
  note_headers(call.response());
  return {};
}

/// libcurl sends a request again, without a word, if a connection that it has used before dies under it. That is
/// normal behind a proxy that closes every connection, and a fault of one that usually keeps them.
void HttpLink::note_resending(const net::Transfer& transfer) {
  if (transfer.resendings > 0 && transfer.has_headers && !transfer.is_multiplexed() &&
      transfer.request.method == "POST")
    resent_ = transfer.describe();
  if (keeps_alive_ && !resent_.empty())
    context_.notes.add(code::retried("{} lost its connection, and worked when it was sent a second time.", resent_));
}

void HttpLink::note_redirect(const net::Transfer& transfer) {
  const net::Url& target = transfer.request.url;
  const bool only_adds_tls = target.is_https() && target.authority() == url.host && url.authority() == url.host;
  if (target.shares_origin(url) || only_adds_tls) {
    context_.notes.add(code::redirected("{} redirects to {}.", url.text, target.text));
  } else {
    context_.report(code::redirect_refused("{} redirects to {}, which is another origin.", url.text, target.text)
                        .with_evidence({.url = target.text}),
                    {wire::typescript});
  }
  if (session.empty() || !transfer.request.left_origin) url = target;  // a session id is a credential
}

void HttpLink::note_headers(const net::Response& response) {
  const std::string encoding = response.header("Content-Encoding");
  if (!response.is_compressed() && !one_of(lower(encoding), {"", "identity"}))
    context_.report(fmt::format("Its Content-Encoding is \"{}\", which we did not offer.", excerpt(encoding)), {});
  const auto is_session = [](const Field& header) { return iequals(header.name, "Mcp-Session-Id"); };
  if (std::ranges::count_if(response.headers, is_session) > 1) {
    context_.notes.add_distinct(
        code::rpc_nonconforming("It sent Mcp-Session-Id twice. Clients join the values, and send back an unknown id.")
            .with_hint("Look for a proxy or a middleware that adds the header again."));
  }
}

Finding HttpLink::reject(HttpCall& call) {
  const net::Transfer& transfer = *call.transfer;
  for (const Deadline deadline = after(1s);
       !transfer.done && call.response().body.size() < 100'000 && http.pump(deadline);)
    continue;
  context_.recorder.keep_body(call.entry, call.response().body);
  const Json reply = json_or_null(call.response().body);
  Json rpc_error = at(reply, "error");
  if (!at(rpc_error, "code").is_number_integer()) rpc_error = nullptr;  // some gateway's error, not JSON-RPC's
  const auto& [status, headers, body] = call.response();
  return diagnose(transfer, rpc_error, context_.privacy)
      .with_evidence({status, headers, body, rpc_error, !session.empty(), integer(at(reply, "id")).has_value(),
                      transfer.request.url.text});
}

}  // namespace smoke::mcp
