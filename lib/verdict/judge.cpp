#include "verdict/judge.hpp"

#include "base/codes.hpp"
#include "clients/assess.hpp"
#include "verdict/hints.hpp"
#include "verdict/transcript.hpp"

namespace smoke {
namespace {

/// What the user has said of one server: whose it is, and what to ignore.
struct Scale {
  clients::Audience audience;
  Texts ignored;
};

/// The last word on a finding's severity.
void weigh(Finding& finding, const Scale& scale) {
  if (finding.impact) {
    const Effect before = std::exchange(finding.effect, clients::severity_of(*finding.impact, scale.audience));
    if (finding.effect < before && finding.impact->stops_most) finding.message += " Its own client is known to cope.";
    if (finding.effect > before && finding.is_error()) finding.message += " That affects a client of --client.";
  }
  // A run that was cut short, or is unusable, must not pass for having that ignored.
  const bool about_run = finding.is(code::interrupted, code::deadline_passed) || exit_for(finding) == Exit::unusable;
  if (has(scale.ignored, finding.code) && !about_run) {
    finding.ignored = finding.effect != Effect::note;
    finding.effect = Effect::note;
    finding.message += " Ignored, because of --ignore or its --safe-tools entry.";
  }
}

void weigh(Step& step, const Scale& scale) {
  // With no usable reply, nothing was proven, whatever is made of the cause.
  const size_t fixed = step.ending == Step::Ending::unanswered ? 1 : 0;
  for (Finding& finding : std::span(step.findings).first(step.findings.size() - fixed)) weigh(finding, scale);
  if (fixed > 0 && has(scale.ignored, step.findings.back().code))
    step.findings.back().hint += " It cannot be ignored, since no usable reply came.";
}

/// Adds what the clients' rules make of the server, and a verdict for each client that was asked about.
void judge_clients(ServerResult& server, const clients::Survey& survey, const Scale& scale) {
  const Findings by_rules = clients::findings_of(survey, scale.audience);
  const Clients losers = clients::losers_in(survey);
  Findings met;
  for (Step& step : server.steps()) {
    if (step.in_second_era || step.kind > StepKind::tools_list) continue;
    // A rule's finding says the same as the handshake's note, and whom it concerns.
    std::erase_if(step.findings, [&](const Finding& note) {
      return note.effect == Effect::note && std::ranges::count(by_rules, note.code, &Finding::code) > 0;
    });
    append(met, step.findings);
    for (Finding& finding : step.findings) {
      if (finding.impact)
        std::erase_if(finding.impact->copes, [&](ClientKind client) { return losers.contains(client); });
    }
  }
  for (Finding of_config : server.findings) {
    if (!of_config.impact) continue;
    of_config.impact->stops_most = false;  // other clients do not read this file at all
    met.push_back(std::move(of_config));
  }
  append(server.findings, by_rules);
  server.clients = clients::verdicts_of(survey, met);
  if (!server.probe->tools)  // with no list to judge, we know only who cannot get one
    std::erase_if(server.clients, [](const auto& entry) { return entry.second.outcome != clients::Outcome::unusable; });
  for (auto& [client, verdict] : server.clients) {
    for (clients::Reason& reason : verdict.reasons) weigh(reason.finding, {{scale.audience.named}, scale.ignored});
  }
}

/// Why the run did not get as far as an expectation.
std::string what_came_first(const Observations& seen) {
  const auto findings = seen.all_findings();
  if (findings.empty()) return "The run did not get that far.";
  const Finding& worst = *findings.front().finding;
  return worst.effect >= Effect::consent ? fmt::format("The cause is {}.", worst.code) : worst.message;
}

/// Whatever the user asked for and the run could not check fails the server. Those with one reason share a finding.
void account_for_expectations(Observations& seen) {
  std::map<std::string, Texts> by_reason;
  for (Expectation& expectation : seen.expectations) {
    if (expectation.outcome != Expectation::Outcome::not_run) continue;
    if (expectation.reason.empty()) expectation.reason = what_came_first(seen);
    by_reason[expectation.reason].push_back(expectation.subject);
  }
  for (const auto& [reason, subjects] : by_reason)
    seen.findings.push_back(code::check_not_run("Not run: {}. {}", list_some(subjects, 20), reason));
}

Status status_of(const Observations& seen) {
  if (seen.has(Effect::untested)) return Status::error;
  if (seen.has(Effect::failure)) return Status::failed;
  if (seen.has(Effect::consent)) return Status::needs_consent;
  const auto passed = [](const Step& step) {
    return step.kind == StepKind::tools_call && !step.in_second_era && step.status() == Status::passed;
  };
  // A check of a resource or a prompt proves as much as a call.
  const auto held = [](const Expectation& one) {
    return one.kind == Expectation::Kind::check && one.outcome == Expectation::Outcome::held;
  };
  if (std::ranges::any_of(seen.expectations, held)) return Status::passed;
  return seen.probe && std::ranges::any_of(seen.probe->steps, passed) ? Status::passed : Status::skipped;
}

/// Why --fail-on fails the run for this server, if it does.
Texts reasons_to_fail(const ServerResult& server, const VerdictPolicy& policy) {
  Texts reasons;
  if (server.status == Status::skipped && has(policy.fail_on, "skipped")) reasons.emplace_back("it was skipped");
  if (server.status == Status::needs_consent && has(policy.fail_on, "needs-consent"))
    reasons.emplace_back("it needs consent");
  for (const auto& [finding, step] : server.all_findings()) {
    const bool named = has(policy.fail_on, finding->code) && !has(policy.ignored, finding->code);
    const bool matches = named || (finding->effect == Effect::warning && has(policy.fail_on, "warning"));
    if (matches && !has(reasons, finding->code)) reasons.push_back(finding->code);
  }
  return reasons;
}

}  // namespace

void apply_fail_on(ServerResult& server, const VerdictPolicy& policy) {
  if (const Texts reasons = reasons_to_fail(server, policy); !reasons.empty() && !server.has_error()) {
    server.findings.push_back(code::fail_on_matched("It fails the run, because of --fail-on {}: {}.",
                                                    join(policy.fail_on, ","), join(reasons, ", ")));
  }
}

ServerResult judge(ServerResult seen, VerdictPolicy policy) {
  append(policy.ignored, seen.ignored);
  const clients::Survey survey = seen.probe ? std::move(seen.probe->survey) : clients::Survey();
  const Scale scale{clients::audience_of(survey, policy.own_clients), policy.ignored};
  account_for_expectations(seen);
  if (seen.probe) {
    choose_hints(*seen.probe);
    judge_clients(seen, survey, scale);
  }
  for (Finding& finding : seen.findings) weigh(finding, scale);
  for (Step& step : seen.steps()) weigh(step, scale);
  seen.status = status_of(seen);
  apply_fail_on(seen, policy);
  trim_transcript(seen);
  return seen;
}

void refuse_if_nothing_tested(RunResult& run) {
  // The planner has made sure that some shard has work to do.
  const bool is_one_shard = run.shards.size() == 1 && run.shards.begin()->of > 1;
  const auto tells = [](const ServerResult& server) {
    return server.probe || server.fails_run() || server.status == Status::needs_consent;
  };
  if (!is_one_shard && std::ranges::none_of(run.servers, tells))
    run.findings.push_back(code::nothing_tested("No server was probed, so nothing is known to work."));
}

Exit exit_for(const Finding& finding) {
  if (finding.is(code::arm_foreign_link, code::vault_unusable, code::entry_unmatched)) return Exit::unusable;
  if (finding.is(code::model_unusable, code::input_ended)) return Exit::unusable;
  if (finding.is_error()) return Exit::failed;
  return finding.effect == Effect::consent ? Exit::needs_consent : Exit::passed;
}

Exit exit_for(const RunResult& run) {
  if (std::ranges::any_of(run.findings, &Finding::is_error)) return Exit::unusable;
  Exit worst = std::ranges::any_of(run.servers, &ServerResult::fails_run) ? Exit::failed : Exit::passed;
  for (const ServerResult& server : run.servers) {
    for (const auto& [finding, step] : server.all_findings()) {
      if (finding->is_error()) worst = std::max(worst, exit_for(*finding));
    }
  }
  const bool only_waits =
      run.count(Status::needs_consent) > 0 && std::ranges::none_of(run.servers, &ServerResult::was_tested);
  return worst == Exit::passed && only_waits ? Exit::needs_consent : worst;
}

}  // namespace smoke
