// Makes the attempts that negotiation.cpp chooses.
#include "base/codes.hpp"
#include "mcp/client.hpp"

namespace smoke::mcp {
namespace {

bool is_not_up_yet(const Finding& fault) {
  return one_of(fault.evidence.status, {502, 503, 504}) ||
         fault.is(code::connection_refused, code::connection_lost, code::dns_failed, code::host_unreachable);
}

}  // namespace

Result<void> Client::connect() {
  auto notes = negotiate();
  for (Backoff backoff(options_.wait, context_.run.stop); !notes && is_not_up_yet(notes.error()) && backoff.wait();)
    notes = negotiate();
  if (!notes && context_.run.stop.stop_requested()) return fail(interruption());
  if (!notes && options_.wait > 0ms && notes.error().is(code::connection_refused)) {
    return fail(notes.error().with_hint(fmt::format(
        "Nothing listened in {}. Check the port and the server's log, or raise --wait.", describe(options_.wait))));
  }
  if (!notes) return fail(notes.error());
  if (startup_ > 1s) startup_ -= std::min(startup_, connection_->transport().time_without_core());
  for (const Finding& note : *notes) context_.notes.add(note);
  if (server_.revision == Revision::v2024_11_05 && !options_.revision)
    context_.notes.add(code::revision_old("It speaks only the first revision, 2024-11-05."));
  return {};
}

Result<Findings> Client::negotiate() {
  const Constraints constraints{route_.transport, options_.revision, options_.stateless_only};
  std::vector<Tried> history;
  while (const auto attempt = next_attempt(constraints, history)) {
    if (history.empty() || history.back().attempt.transport != attempt->transport) connection_.reset();
    const auto opened = open(*attempt);
    history.push_back({*attempt, opened ? std::nullopt : std::optional(opened.error()), connection_ != nullptr});
  }
  return conclude(constraints, history);
}

Result<void> Client::open(const Attempt& attempt) {
  // While a person signs in, a router may drop the connection without a word.
  constexpr Millis longest_idle = 5s;
  net::Pool kept_open;  // for the next try, when the transport that owns it has gone
  while (true) {
    const auto start = Clock::now();
    auto opened = open_once(attempt);
    // A process starts during its first attempt, whichever succeeds.
    startup_ = since(start) + (attempt.transport == TransportKind::stdio ? startup_ : 0ms);
    const auto idle_since = WallClock::now();
    const bool is_wrong_guess = !opened && attempt.is_guess && opened.error().is(code::connection_lost);
    if (opened || is_wrong_guess || !TRY(recover(opened.error(), is_stateless() ? "server/discover" : "initialize"))) {
      end_second_try(opened.has_value());
      return opened;
    }
    if (WallClock::now() - idle_since > longest_idle) context_.caller.set_challenged_on(nullptr);
    kept_open = context_.caller.challenged_on();
    connection_.reset();
  }
}

Result<void> Client::open_once(const Attempt& attempt) {
  server_ = {.transport = attempt.transport};
  settle_on(attempt.revision);
  const bool starting = !connection_ && attempt.transport == TransportKind::stdio;
  const Millis usual = options_.handshake_timeout.value_or(starting ? options_.startup_timeout : options_.timeout);
  const Millis timeout = attempt.is_guess ? std::min<Millis>(options_.timeout, 3s) : usual;
  if (!connection_) {
    auto transport = TRY(route_.open(attempt.transport, TimeLimit(timeout)));
    connection_ = std::make_unique<RpcConnection>(std::move(transport), options_.answers, context_);
    connection_->on_notification = options_.on_notification;
  }
  connection_->headers.clear();
  connection_->cancels_by_notice = !mirrors_headers();
  return is_stateless() ? discover(timeout) : initialize(timeout);
}

void Client::settle_on(Revision revision) {
  server_.revision = revision;
  context_.message_context.revision = name_of(revision);
  context_.message_context.stateless = is_stateless();
}

Result<void> Client::initialize(Millis timeout) {
  RpcConnection& connection = *connection_;
  Json params = object_of({{"protocolVersion", name_of(server_.revision)},
                           {"capabilities", options_.answers.capabilities(server_.revision)},
                           {"clientInfo", client_info()}});
  const Json result = TRY(connection.request("initialize", std::move(params), timeout));
  const auto agreed = revision_named(text_at(result, "protocolVersion"));
  if (!agreed || era_of(*agreed) != Era::handshake) {
    return fail(code::revision_unknown(
        "initialize: /protocolVersion is {}, and must be one of {}.",
        result.contains("protocolVersion") ? excerpt(dump(at(result, "protocolVersion"))) : "missing",
        fmt::join(revision_names.begin() + 1, revision_names.end() - 1, ", ")));
  }
  if (options_.revision && agreed != options_.revision) {
    return fail(code::revision_mismatch("--protocol asks for {}, and the server answered with {}.",
                                        name_of(*options_.revision), name_of(*agreed)));
  }
  settle_on(*agreed);
  check_result(result);
  if (options_.on_handshake) options_.on_handshake(result);
  if (agreed == Revision::v2024_10_07 && !options_.revision) {
    context_.report("It speaks only 2024-10-07, a draft from before the first revision.", {{ClientKind::python}},
                    code::revision_old.hint);
  }
  server_.name = excerpt(text_at(result, "serverInfo", "name"));
  server_.version = excerpt(text_at(result, "serverInfo", "version"));
  server_.capabilities = at(result, "capabilities");

  connection.headers = {{"MCP-Protocol-Version", std::string(name_of(*agreed))}};
  const auto announce = [&] { return connection.notify("notifications/initialized", {}, options_.timeout); };
  const auto is_not_servers_answer = [](const Finding& fault) {
    return one_of(fault.evidence.status, {0, 429}) || fault.evidence.status >= 502;
  };
  end_second_try(true);
  auto sent = announce();
  while (!sent && is_not_servers_answer(sent.error()) && TRY(recover(sent.error(), "notifications/initialized")))
    sent = announce();
  if (!sent) {
    const Finding& fault = sent.error();
    if (is_not_servers_answer(fault)) return sent;
    // The next request shows whether it is about the session or the token, and can do something about that.
    if (one_of(fault.evidence.status, {401, 403}) || may_have_lost_session(fault.evidence)) {
      doubtful_refusal_ = fault;
    } else {
      report_refused_notification(fault);
    }
  }
  connection.transport().listen();
  return {};
}

void Client::report_refused_notification(const Finding& refusal) {
  const Evidence& seen = refusal.evidence;
  const Finding fault =
      may_have_lost_session(seen) && seen.mentions("session")
          ? code::session_lost(
                "It did not know the session for notifications/initialized, and knew it for the next request. {}",
                refusal.message)
                .with_evidence({.headers = seen.headers})
          : code::wire_invalid("notifications/initialized must get 202. {}", refusal.message)
                .with_hint(std::string(code::notification_status.hint));
  context_.notes.add_distinct(
      wire::weigh(fault, {seen.status == 404 ? wire::typescript : wire::official}, {"initialize"}));
}

Result<void> Client::discover(Millis timeout) {
  const std::string revision(name_of(server_.revision));
  connection_->headers = {{"MCP-Protocol-Version", revision}};
  auto reply = exchange({"server/discover"}, timeout);
  // "The client SHOULD select a mutually supported version from the `supported` list and retry."
  if (!reply && has(texts_at(reply.error().evidence.rpc_error, "data", "supported"), revision))
    reply = exchange({"server/discover"}, timeout);
  const Json result = TRY(std::move(reply));
  const auto supported = texts_at(result, "supportedVersions");
  if (!has(supported, revision)) {
    return fail(
        code::revision_mismatch("server/discover lists [{}], and not {}.", excerpt(list_some(supported)), revision));
  }
  check_result(result);
  if (options_.on_handshake) options_.on_handshake(result);
  const Json& info = at(result, "_meta", "io.modelcontextprotocol/serverInfo");
  server_.name = excerpt(text_at(info, "name"));
  server_.version = excerpt(text_at(info, "version"));
  server_.capabilities = at(result, "capabilities");
  server_.offers_handshake = std::ranges::any_of(supported, [&](const std::string& name) { return name < revision; });
  return {};
}

Json Client::client_info() { return object_of({{"name", "mcp-smoke"}, {"version", SMOKE_VERSION}}); }

}  // namespace smoke::mcp
