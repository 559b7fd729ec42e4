// --deep: whether a server takes two clients at once, and whether it asks for the credentials that it was given.
#include "base/codes.hpp"
#include "probe/calls.hpp"
#include "safe_tools/results.hpp"

namespace smoke {
namespace {

Result<void> use_both(Session& first, mcp::Client& second) {
  const auto blamed = [](std::string_view what, const Finding& why) {
    if (why.is(code::http_rate_limited))
      return fail(code::paced("A rate limit kept it from being tested. {}", why.message));
    return fail(why.is_ours() ? why : code::second_session_failed("{}. {}", what, why.message));
  };
  const auto ask = [](mcp::Client& client) {
    return client.request({.method = "tools/list", .tests_session = true}).map([](const Json&) {});
  };
  if (const auto opened = second.connect().and_then([&] { return ask(second); }); !opened)
    return blamed("A second session beside the first did not work", opened.error());
  if (const auto kept = ask(first.client); !kept)
    return blamed("The first session broke once a second was open", kept.error());
  return {};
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
  mcp::HttpEndpoint same = *http;
  same.transport = session.result.transport;
  const mcp::Endpoint endpoint = std::move(same);
  mcp::Client second(session.options.route(endpoint, session), session.options_to_reconnect(), session);
  session.step(StepKind::second_session, [&](Step&) { return use_both(session, second); });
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

  mcp::HttpEndpoint bare{http->url, http->headers, session.result.transport};
  std::erase_if(bare.headers, [&](const Field& header) { return has(session.target.credential_names, header.name); });
  const mcp::Endpoint endpoint = std::move(bare);
  mcp::Workspace apart(session);  // the refusal that is due is no fault
  mcp::Client stranger(session.options.route(endpoint, apart.context), session.options_to_reconnect(), apart.context);
  session.step(StepKind::without_credentials, [&](Step& step) -> Result<void> {
    const Json params{{"name", call->tool}, {"arguments", call->arguments}};
    const auto reply = stranger.connect().and_then(
        [&] { return stranger.request({"tools/call", params, tool_of(*call).input_schema, /*may_write=*/true}); });
    if (!reply && reply.error().is_ours()) return fail(reply.error());
    if (!reply || at(*reply, "isError") == true ||
        safe_tools::appraise(tool_of(*call), *reply).reading == safe_tools::Reading::failure) {
      step.result = !reply && reply.error().is(code::timeout, code::http_rate_limited) ? "not answered" : "refused";
      return {};
    }
    session.notes.add(code::credentials_not_required("{} also worked without the credentials.", call->tool));
    return {};
  });
}

}  // namespace smoke
