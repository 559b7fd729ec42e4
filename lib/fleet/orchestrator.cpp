#include "fleet/orchestrator.hpp"

#include <atomic>

#include "baseline/compare.hpp"

namespace smoke {
namespace {

constexpr int max_starts = 3;

bool made_own_call(const Observations& seen) {
  return std::ranges::any_of(seen.steps(),
                             [](const Step& step) { return step.call && step.call->source == safe_tools::Tier::user; });
}

Observations observe(Run& run, const PlannedServer& planned, const ProbeOptions& options,
                     net::Connections* kept = nullptr) {
  const ServerSpec& server = planned.server;
  Findings of_releases;
  Texts kept_by_source;
  for (int start = 1;; ++start) {
    Lease lease;
    Observations seen{.expectations = planned.expectations, .ignored = planned.calls.user.ignore};
    guarded(seen.findings, [&] {
      lease = run.stop.stop_requested() ? Lease{.findings = {interruption()}} : server.source->prepare(planned);
      if (lease.endpoint) seen = probe(run, planned.target_at(*lease.endpoint), options, kept);
    });
    append(seen.findings, lease.findings);
    Release release;
    guarded(seen.findings,
            [&] { release = lease.release(seen.has_error() ? LeaseOutcome::failed : LeaseOutcome::worked); });
    append(of_releases, release.findings);
    append(kept_by_source, release.kept);
    if (release.vanished && start < max_starts && !made_own_call(seen)) continue;
    if (release.vanished) {
      seen.findings.push_back(code::connector_unusable("Another run removed the connection that this one was using.")
                                  .with_hint(std::string(code::interrupted.hint)));
    }

    append(seen.findings, of_releases);
    seen.cleanup = release.removed;
    seen.kept = std::move(kept_by_source);
    seen.consent_link = lease.consent_link;
    if (lease.classification != Classification::unknown) seen.classification = lease.classification;
    return seen;
  }
}

std::string advice_on_deadline(const Observations& seen) {
  if (!seen.probe) return "Its probe had not begun. Raise --deadline, or --jobs if other servers held it up.";
  if (seen.has(code::paced)) return "Its origin's rate limit had slowed it. Raise --deadline, or test fewer servers.";
  std::string advice(code::deadline_passed.hint);
  if (!seen.probe->transcript) return advice;
  for (const auto& exchange : seen.probe->transcript->exchanges) {
    const std::string setback = exchange.status >= 429 ? fmt::format("HTTP {}", exchange.status) : exchange.failure;
    if (!one_of(setback, {"", code::interrupted.id}))
      advice = fmt::format("Its last problem was {}. Fix that, or raise --deadline.", setback);
  }
  return advice;
}

/// To the work that it cuts short, the deadline looks like any interrupt.
void blame_deadline(Observations& seen) {
  const Finding cause = code::deadline_passed("--deadline ended the run before this server was done.")
                            .with_hint(advice_on_deadline(seen));
  std::ranges::replace(seen.findings, interruption(), cause);
  for (Step& step : seen.steps()) std::ranges::replace(step.findings, interruption(), cause);
}

/// Whether we ran out of something before any tool was called, so that the server can be tried again alone.
bool deserves_second_try(const Observations& seen) {
  return seen.has(code::out_of_resources) && seen.probe && !seen.has(code::cleanup_failed) &&
         std::ranges::none_of(seen.steps(), [](const Step& step) { return step.call.has_value(); });
}

/// Commands have threads of their own, so that none waits for a process while it could be testing a URL.
void share_out(Run& run, std::span<const PlannedServer> servers, size_t jobs,
               const std::function<void(size_t, net::Connections*)>& work) {
  std::array<std::vector<size_t>, 2> queues;
  auto& [commands, others] = queues;
  const bool splits = jobs > run.budgets.processes;
  for (size_t index = 0; index < servers.size(); ++index) {
    const auto& endpoint = servers[index].server.endpoint;
    (splits && endpoint && std::holds_alternative<Command>(*endpoint) ? commands : others).push_back(index);
  }
  const size_t processes = std::min(commands.size(), run.budgets.processes);
  const std::array threads{processes, jobs - processes};
  in_parallel(2, commands.empty() || others.empty() ? 1 : 2, [&](size_t which) {
    const std::vector<size_t>& queue = queues.at(which);
    const size_t workers = std::min(queue.size(), threads.at(which));
    std::atomic<size_t> next = 0;
    in_parallel(workers, workers, [&](size_t /*worker*/) {
      net::Connections kept;
      for (size_t place = 0; (place = next++) < queue.size();)
        work(queue[place], queue.size() > workers ? &kept : nullptr);
    });
  });
}

std::vector<Observations> observe_all(Run& run, std::span<const PlannedServer> servers, const RunOptions& options) {
  std::vector<Observations> all;
  std::atomic<size_t> done = 0;
  const auto show_progress = [&](size_t count) {
    run.console.show_progress(fmt::format("Tested {} of {}", count, count_of(all.size(), "server")));
  };
  // Under --limit, each wave is only as many servers as may still be probed.
  for (size_t allowed = options.limit.value_or(servers.size()); allowed > 0 && all.size() < servers.size();) {
    const size_t first = all.size();
    const auto wave = servers.subspan(first, std::min(allowed, servers.size() - first));
    for (const PlannedServer& planned : wave) {
      if (const auto* http = http_of(planned.server.endpoint))
        run.budgets.origins.at(http->url.origin()).pace.expect_caller();
    }
    all.resize(first + wave.size());
    show_progress(done);
    share_out(run, wave, std::min(options.jobs, run.budgets.jobs), [&](size_t offset, net::Connections* kept) {
      all[first + offset] = observe(run, wave[offset], options.probe, kept);
      show_progress(++done);
    });
    for (const auto& seen : std::span(all).subspan(first)) allowed -= seen.probe || run.stop.stop_requested() ? 1 : 0;
  }
  for (size_t index = 0; all.size() > 1 && index < all.size() && !run.stop.stop_requested(); ++index) {
    if (deserves_second_try(all[index])) all[index] = observe(run, servers[index], options.probe);
  }
  run.console.show_progress("");
  return all;
}

/// Adds what has changed since the baseline, and ends the expectation that nothing broke.
void compare_with_baseline(const PlannedServer& planned, Observations& seen) {
  const bool has_listed = drift::are_tools_known(seen);
  if (has_listed && (!planned.baseline || !planned.baseline->tools))
    return seen.findings.push_back(
        code::baseline_missing("The baseline has no tools for this server, so nothing was compared."));
  const Findings changes = planned.baseline ? drift::changes_since(*planned.baseline, seen) : Findings();
  append(seen.findings, changes);
  const bool is_broken = includes(changes, code::baseline_broken);
  if (auto* expected = find_expectation(seen.expectations, Expectation::Kind::baseline);
      expected && (has_listed || is_broken))
    expected->outcome = is_broken ? Expectation::Outcome::broken : Expectation::Outcome::held;
}

}  // namespace

std::vector<ServerResult> test_servers(Run& run, const Plan& plan, RunOptions options) {
  options.probe.keep_definitions = plan.baseline != BaselineUse::none;
  std::vector<ServerResult> results;
  results.reserve(plan.servers.size());
  for (Observations& seen : observe_all(run, plan.servers, options)) {
    const PlannedServer& planned = plan.servers[results.size()];
    if (run.out_of_time) blame_deadline(seen);
    if (plan.baseline == BaselineUse::compare) compare_with_baseline(planned, seen);
    options.verdict.own_clients = planned.server.own_clients;
    results.push_back(judge({std::move(seen), planned.server.identity, planned.server.rerun}, options.verdict));
  }
  return results;
}

}  // namespace smoke
