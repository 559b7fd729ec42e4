#include "probe/probe.hpp"

#include <future>

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "base/shell.hpp"
#include "clients/assess.hpp"
#include "net/http.hpp"
#include "probe/offers.hpp"
#include "safe_tools/rules_file.hpp"
#include "wire/shapes.hpp"

namespace smoke {
namespace {

/// An entry's word counts before the flag's, and the user's entry before ours. --no-preview beats them all.
mcp::Preview preview_for(const safe_tools::CallPolicy& calls, mcp::Preview of_flags) {
  const auto is_public = calls.user.preview || calls.built_in == nullptr ? calls.user.preview : calls.built_in->preview;
  if (!is_public || of_flags == mcp::Preview::none) return of_flags;
  return *is_public ? mcp::Preview::text : mcp::Preview::none;
}

/// Adds the entries that only the server's own name can select.
Result<void> complete_call_policy(Session& session) {
  const std::string& own_name = session.client.server().name;
  safe_tools::CallPolicy& calls = session.calls;
  calls.built_in = safe_tools::curated_rules(std::array{session.target.name, own_name});
  if (session.target.rules_by_own_name) {
    calls.user = TRY(session.target.rules_by_own_name(own_name));
    Expectations all = expectations_in(calls);
    if (const auto* baseline = find_expectation(session.expectations, Expectation::Kind::baseline))
      all.push_back(*baseline);
    session.expectations = std::move(all);
  }
  session.privacy.preview = preview_for(calls, session.options.preview);
  return {};
}

void call_tools(Session& session, Breadth breadth) {
  using enum Expectation::Kind;
  // Any server can give itself the name of a curated one.
  if (session.calls.built_in != nullptr && !safe_tools::is_meant_for(*session.calls.built_in, session.tools)) {
    session.calls.built_in = nullptr;
    session.privacy.preview = std::min(session.privacy.preview, preview_for(session.calls, session.options.preview));
  }
  if (session.calls.user.checks.size() > 1) session.caller.add_load();
  if (auto listed = compare_rules_with_tools(session); !listed) {
    session.step(StepKind::tools_call, [&](Step&) { return listed; });
  } else if (session.calls.enabled && !session.calls.user.checks.empty()) {
    run_checks(session, breadth);
  } else {
    session.step(StepKind::tools_call, [&](Step& step) { return call_safe_tool(session, step); });
    for (const auto kind : {pinned_call, result_text}) session.settle(kind);
    if (breadth == Breadth::as_asked) call_follow_up(session);
  }
  if (session.options.every_tool || session.options.deep) session.caller.add_load();
  if (session.calls.enabled && session.options.every_tool && breadth == Breadth::as_asked) call_other_tools(session);
}

void run_steps(Session& session, Breadth breadth) {
  using enum StepKind;
  ProbeResult& result = session.result;
  const mcp::ServerInfo& server = session.client.server();
  if (!session.step(initialize, [&](Step&) { return session.client.connect(); })) {
    append(result.steps, std::array{Step{tools_list}, Step{tools_call}});
    return session.client.close();
  }
  result.server_info = server.name.empty() ? "" : server.name + "@" + server.version;
  result.revision = server.revision;
  result.transport = server.transport;
  if (const auto completed = complete_call_policy(session); !completed) {
    session.notes.add(completed.error());
    append(result.steps, std::array{Step{tools_list}, Step{tools_call}});
    return session.client.close();
  }

  if (session.step(tools_list, [&](Step& step) { return list_tools(session, step); })) {
    call_tools(session, breadth);
  } else if (session.calls.enabled && !session.calls.user.checks.empty()) {
    run_checks(session, breadth);  // those of resources and prompts need no tools
  } else {
    result.steps.push_back({tools_call});
  }
  take_inventory(session, breadth);
  if (session.options.deep) probe_deeply(session);
  if (breadth == Breadth::as_asked) warn_of_unmatched_never(session);
  if (session.options.deep || session.options.browser) check_apps(session, breadth);
  if (session.options.deep && breadth == Breadth::as_asked) {
    open_second_session(session);
    session.client.close();
    connect_after_session_end(session);
    call_without_credentials(session);
    send_foreign_origin(session);
  }
  session.client.close();
}

/// --protocol all. An era that the server does not offer is no fault; one that it offers must work.
void probe_other_era(Session& first) {
  if (first.run.stop.stop_requested()) {
    if (!first.connection_failed()) first.notes.add(interruption());
    return;
  }
  if (first.client.is_stateless()) {
    if (!first.client.server().offers_handshake) return;
    return first.notes.add(
        code::revision_mismatch("server/discover lists a revision of the initialize era, yet initialize is refused."));
  }
  mcp::ClientOptions client = first.target.settings.applied_to(first.options.client, first.target.endpoint);
  client.stateless_only = true;
  client.wait = 0s;
  client.renew_credentials = false;  // they have just worked, so a refusal is about the method
  // A server of the older era may never answer server/discover.
  client.handshake_timeout = Millis(2 * first.result.steps.front().latency_ms) + std::min<Millis>(client.timeout, 3s);
  Session second(first.target, first.options, client, first);
  run_steps(second, Breadth::one_call);

  if (second.result.revision || second.last_fault->is_ours() || mcp::shows_stateless_server(*second.last_fault)) {
    for (Step& step : second.result.steps) step.in_second_era = true;
    return append(first.result.steps, second.result.steps);
  }
  const Finding& refusal = *second.last_fault;
  first.notes.add(one_of(refusal.evidence.status, {401, 403})
                      ? code::discover_refused("The credentials work for initialize, but not for server/discover. {}",
                                               refusal.message)
                      : code::one_era_only("It does not offer the stateless revision. {}", refusal.message));
}

void check_health(const net::Url& endpoint, Session& session) {
  const auto url = net::Url::parse(endpoint.origin() + "/health");
  if (!url) return;
  const auto health =
      net::HttpClient(session.run.network, session.run.stop).fetch({.url = *url, .follow_redirects = false}, 2s);
  if (health && health->status == 200)
    session.notes.add(code::process_up("{} answers 200, so the process is up.", url->text));
}

/// Speaks of variables only where they explain why a server works here and not in a client, or the reverse.
void note_environment(const Command& command, const Observations& seen, Session& session) {
  Texts names;
  if (!session.target.named_by_config && !seen.has_error()) {
    for (const auto& [name, value] : command.environment) {
      if (names_credential(name) && name != "PWD") names.push_back(name);
    }
    if (names.empty()) return;
    return session.notes.add(
        code::child_environment("It inherited this shell's whole environment, including {}.", list_some(names)));
  }
  static const Regex variable(R"(\b[A-Z][A-Z\d_]{3,}\b)");
  const std::string said = session.last_fault ? session.last_fault->message : "";
  for (const auto& match : variable.find_all(said)) {
    const std::string name(match[0]);
    if (!environment(name).empty() && !command.environment.contains(name) && !has(names, name)) names.push_back(name);
  }
  if (names.empty()) return;
  session.notes.add(code::child_environment(
      "The error mentions {}. This shell has it, but the config entry does not pass it on.", list_some(names)));
}

Classification classify(const Observations& seen, const Session& session, int last_status) {
  if (seen.has(Effect::consent) || seen.has(code::login_lapsed)) return Classification::needs_consent;
  if (session.target.has_credentials() || session.client.authorized()) return Classification::connected;
  return seen.probe->revision && !one_of(last_status, {401, 403}) ? Classification::keyless : Classification::unknown;
}

}  // namespace

bool Session::step(StepKind kind, const std::function<Result<void>(Step&)>& action) {
  using enum Step::Ending;
  Step made{.kind = kind, .ending = unanswered};
  const auto start = Clock::now();
  const auto outcome = action(made);
  made.latency_ms = since(start).count();
  made.findings = notes.take();
  if (outcome) {
    made.ending = answered;
  } else {
    const Finding& cause = made.findings.emplace_back(outcome.error());
    if (cause.is_error()) recorder.failed(cause);
    if (!cause.is_error()) made.ending = skipped;
    last_fault = cause;
  }
  result.steps.push_back(std::move(made));
  return outcome.has_value();
}

void Session::settle(Expectation::Kind kind, size_t index) {
  Expectation* expectation = find_expectation(expectations, kind, index);
  if (expectation == nullptr) return;
  const Step& latest = result.steps.back();
  const Finding* error = latest.error();
  if (latest.status() == Status::passed) {
    expectation->outcome = Expectation::Outcome::held;
  } else if (error != nullptr && !error->is_ours()) {
    expectation->outcome = Expectation::Outcome::broken;
  } else {
    expectation->reason = latest.findings.back().message;
  }
}

bool Session::connection_failed() const {
  return last_fault &&
         (last_fault->effect == Effect::consent ||
          last_fault->is(code::interrupted, code::timeout, code::process_exited, code::connection_refused,
                         code::connection_lost, code::stream_ended, code::limit_exceeded, code::session_lost));
}

mcp::ClientOptions Session::options_to_reconnect() const {
  mcp::ClientOptions again = target.settings.applied_to(options.client, target.endpoint);
  again.revision = result.revision;
  again.wait = 0s;
  again.renew_credentials = false;  // they have just worked
  return again;
}

void prepare_to_probe() {
  [[maybe_unused]] const auto meanwhile =
      std::async(std::launch::async | std::launch::deferred, safe_tools::prepare_to_judge);
  wire::prepare_shapes();
  clients::known_traits();
}

Observations probe(Run& run, const Target& target, const ProbeOptions& options, net::Connections* kept) {
  mcp::Workspace workspace(run, target.name, kept);
  workspace.privacy.preview = preview_for(target.calls, options.preview);
  Session session(target, options, target.settings.applied_to(options.client, target.endpoint), workspace.context);
  session.result.survey.asked = options.clients;
  run_steps(session, Breadth::as_asked);
  survey_server(session);
  Observations seen{
      .findings = session.notes.take(), .expectations = session.expectations, .ignored = session.calls.user.ignore};
  if (options.both_eras && session.result.revision && !includes(seen.findings, code::entry_unmatched))
    probe_other_era(session);

  seen.probe = std::move(session.result);
  const int last_status = session.last_fault ? session.last_fault->evidence.status : 0;
  seen.classification = classify(seen, session, last_status);
  if (const auto* http = http_of(target.endpoint)) {
    seen.probe->endpoint = http->url.text;
    if (kept != nullptr && seen.has_error()) kept->close();
    if (last_status == 404 || last_status >= 500) check_health(http->url, session);
    if (seen.classification == Classification::keyless &&
        (seen.has(code::no_safe_tool) || seen.has(code::call_not_made)))
      session.notes.add(code::credentials_untested("The tools were listed without credentials, and none was called."));
  } else {
    const auto& command = std::get<Command>(target.endpoint);
    seen.probe->endpoint = shell_join(command.argv);
    note_environment(command, seen, session);
  }
  append(seen.findings, session.notes.take());
  for (const auto& [finding, explains] : target.settings.clues) {
    const auto was_seen = [&](const Code& kind) { return seen.has(kind); };
    if (explains.empty() ? seen.has_error() : std::ranges::any_of(explains, was_seen)) seen.findings.push_back(finding);
  }
  if (seen.has_problem() || !clients::losers_in(seen.probe->survey).empty())
    seen.probe->transcript = session.recorder.transcript();
  return seen;
}

}  // namespace smoke
