// The steps of --deep that need another connection: does the server take two clients, outlive a session, and turn
// strangers away?
#include "base/codes.hpp"
#include "probe/calls.hpp"
#include "safe_tools/results.hpp"

namespace smoke {
namespace {

/// Another client of the session's server, on the transport that worked.
class OtherClient {
 public:
  OtherClient(const Session& first, mcp::HttpEndpoint endpoint, const mcp::Context& context)
      : endpoint_(on_transport(std::move(endpoint), first.result.transport)),
        client_(first.options.route(endpoint_, context), first.options_to_reconnect(), context) {}

  mcp::Client* operator->() { return &client_; }
  mcp::Client& operator*() { return client_; }

 private:
  static mcp::Endpoint on_transport(mcp::HttpEndpoint endpoint, std::optional<mcp::TransportKind> transport) {
    endpoint.transport = transport;
    return endpoint;
  }

  mcp::Endpoint endpoint_;
  mcp::Client client_;
};

/// A finding of that kind, unless the failure was ours or a rate limit's.
auto blamed(const Code& kind, std::string_view what, const Finding& why) {
  if (why.is(code::http_rate_limited))
    return fail(code::paced("A rate limit kept it from being tested. {}", why.message));
  return fail(why.is_ours() ? why : kind("{}. {}", what, why.message));
}

Result<void> use_both(Session& first, mcp::Client& second) {
  const auto ask = [](mcp::Client& client) {
    return client.request({.method = "tools/list", .tests_session = true}).map([](const Json&) {});
  };
  if (const auto opened = second.connect().and_then([&] { return ask(second); }); !opened)
    return blamed(code::second_session_failed, "A second session beside the first did not work", opened.error());
  if (const auto kept = ask(first.client); !kept)
    return blamed(code::second_session_failed, "The first session broke once a second was open", kept.error());
  return {};
}

/// Whether the step left the server in a state in which another connection would tell nothing new.
bool has_met_trouble(const Session& session, StepKind kind) {
  const Step& step = session.result.step(kind);
  return step.error() != nullptr || (step.status() == Status::skipped && includes(step.findings, code::paced));
}

/// One of the user's own is repeated only if we too take its tool for one that reads.
bool is_repeatable(const safe_tools::Tool& tool, const safe_tools::Call& call) {
  const auto judgement = safe_tools::judge(tool, safe_tools::Tier::heuristic);
  return call.source != safe_tools::Tier::user || judgement ||
         judgement.error().obstacle == safe_tools::Obstacle::arguments;
}

}  // namespace

void open_second_session(Session& session) {
  const auto* http = http_of(session.target.endpoint);
  // Over stdio each client has a process of its own, and what fails in one session says nothing about two.
  if (http == nullptr || session.tools.empty() || session.connection_failed()) return;
  OtherClient second(session, *http, session);
  session.step(StepKind::second_session, [&](Step&) { return use_both(session, *second); });
}

void connect_after_session_end(Session& session) {
  const auto* http = http_of(session.target.endpoint);
  const bool has_failed = has_met_trouble(session, StepKind::second_session);
  if (http == nullptr || session.client.is_stateless() || has_failed || session.connection_failed()) return;
  OtherClient next(session, *http, session);
  session.step(StepKind::after_session_end, [&](Step&) -> Result<void> {
    const auto opened = next->connect();
    if (opened) return {};
    return blamed(code::ends_with_session, "After the end of its session, the server took no new one", opened.error());
  });
}

void send_foreign_origin(Session& session) {
  const auto* http = http_of(session.target.endpoint);
  const bool is_gone =
      has_met_trouble(session, StepKind::second_session) || has_met_trouble(session, StepKind::after_session_end);
  if (http == nullptr || !http->url.is_loopback() || is_gone || session.connection_failed()) return;
  mcp::HttpEndpoint from_page = *http;
  set_field(from_page.headers, {"Origin", "https://other-site.example"});
  mcp::Workspace apart(session);
  OtherClient page(session, from_page, apart.context);
  session.step(StepKind::foreign_origin, [&](Step& step) -> Result<void> {
    const auto opened = page->connect();
    if (!opened && opened.error().is_ours()) return fail(opened.error());
    step.result = opened ? "accepted" : "refused";
    if (opened)
      session.notes.add(
          code::origin_not_checked("It listens on this machine, and accepted a request with a foreign Origin."));
    return {};
  });
}

void call_without_credentials(Session& session) {
  const auto* http = http_of(session.target.endpoint);
  const bool given = session.target.has_credentials() || session.client.authorized();
  if (http == nullptr || !given || session.connection_failed()) return;
  const auto skip = [&](const char* why) {
    session.result.steps.push_back({.kind = StepKind::without_credentials, .result = why});
  };
  if (has(session.target.credential_names, credential_in_url)) return skip("its key is part of its URL");
  const auto tool_of = [&](const safe_tools::Call& call) -> const safe_tools::Tool& {
    return *std::ranges::find(session.tools, call.tool, &safe_tools::Tool::name);
  };
  const auto call = std::ranges::find_if(session.worked, [&](const safe_tools::Call& made) {
    return !made.reads_itself && is_repeatable(tool_of(made), made);
  });
  if (call == session.worked.end()) return skip("no call that worked is safe to repeat");

  mcp::HttpEndpoint bare{http->url, http->headers};
  std::erase_if(bare.headers, [&](const Field& header) { return has(session.target.credential_names, header.name); });
  mcp::Workspace apart(session);  // the refusal that is due is no fault
  OtherClient stranger(session, bare, apart.context);
  session.step(StepKind::without_credentials, [&](Step& step) -> Result<void> {
    const Json params{{"name", call->tool}, {"arguments", call->arguments}};
    const auto reply = stranger->connect().and_then(
        [&] { return stranger->request({"tools/call", params, tool_of(*call).input_schema, /*may_write=*/true}); });
    if (!reply && reply.error().is_ours()) return fail(reply.error());
    if (!reply || safe_tools::is_error_result(tool_of(*call), *reply)) {
      step.result = !reply && reply.error().is(code::timeout, code::http_rate_limited) ? "not answered" : "refused";
      return {};
    }
    session.notes.add(code::credentials_not_required("{} also worked without the credentials.", call->tool));
    return {};
  });
}

}  // namespace smoke
