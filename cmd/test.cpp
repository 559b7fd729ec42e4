// mcp-smoke [TARGET ...]
#include <future>

#include "base/codes.hpp"
#include "cmd/baselines.hpp"
#include "cmd/commands.hpp"
#include "cmd/planning.hpp"
#include "platform/system.hpp"

namespace smoke::cmd {
namespace {

/// Makes the plan, and checks that every output can be written, before anything is changed or probed.
Result<PlannedRun> get_ready(Run& run, const Options& options) {
  PlannedRun planned = TRY(make_plan(run, options));
  if (options.verb == Verb::demo) {  // the usual command would go to the user's real gateway
    for (PlannedServer& server : planned.plan.servers) server.server.rerun = {"mcp-smoke", "demo"};
  }
  if (options.update_baseline) TRY(check_baseline_writable(options.baseline));
  TRY(report::prepare(options.outputs));
  TRY(planned.begin());
  return planned;
}

void note_left_out(const Plan& plan, RunResult& result) {
  if (const size_t count = plan.servers.size() - result.servers.size(); count > 0)
    result.findings.push_back(code::left_out("--limit left out {}.", count_of(count, "server")));
}

/// In a fleet most servers have no app. If none has, --render has proven nothing, and that must not be green.
void refuse_if_no_app(RunResult& result) {
  const auto has_app_or_fails = [](const ServerResult& server) {
    return server.fails_run() || std::ranges::count(server.steps(), StepKind::apps, &Step::kind) > 0;
  };
  if (includes(result.findings, code::nothing_tested) || std::ranges::any_of(result.servers, has_app_or_fails)) return;
  result.findings.push_back(code::nothing_tested("--render found no tool with an MCP App.")
                                .with_hint("Name the app in the tool's _meta.ui.resourceUri, or leave out --render."));
}

}  // namespace

RunResult begin_result() {
  return {.timestamp = iso_time(epoch_millis()), .version = SMOKE_VERSION, .system = system_description()};
}

Result<void> publish(Run& run, const report::Report& report, const Options& options, const Stream& out) {
  run.outputs_are_final = true;
  return report::publish(report, options.outputs, out, run.console.err, run.console.verbosity());
}

Result<report::Report> run_and_publish(Run& run, const Options& options, const Stream& out) {
  const auto start = WallClock::now();
  // While the first requests are on their way. If it fails or gets no thread, each table is read when it is needed.
  [[maybe_unused]] const auto meanwhile = std::async(std::launch::async | std::launch::deferred, prepare_to_probe);
  RunResult result = begin_result();
  if (options.deadline) run.set_deadline(*options.deadline);
  auto planned = get_ready(run, options);
  if (!planned && run.out_of_time) return cannot_run("--deadline passed before the servers were listed.\nRaise it.");
  if (!planned && run.stop.stop_requested()) planned.emplace();  // an interrupted run still writes its report
  if (!planned) return fail(planned.error());

  const Plan& plan = planned->plan;
  result.gateway = planned->gateway;
  if (options.shard.of > 1 && !planned->sources.empty()) result.shards = {options.shard};
  result.findings = plan.findings;
  result.servers = test_servers(run, plan, options.run);
  result.duration_ms = std::chrono::round<Millis>(WallClock::now() - start).count();
  note_left_out(plan, result);
  refuse_if_nothing_tested(result);
  if (options.render && options.shard.of == 1) refuse_if_no_app(result);
  if (options.update_baseline) {
    if (const auto saved = update_baseline(run, plan, result.servers, options.baseline); !saved)
      result.findings.push_back(saved.error());
  }

  report::Report report(std::move(result), run.secrets);
  TRY(publish(run, report, options, out));
  return report;
}

Result<Exit> test(Run& run, const Options& options) {
  if (options.dry_run) return print_plan(run, options, run.console.out);
  return exit_for(*TRY(run_and_publish(run, options, run.console.out)));
}

}  // namespace smoke::cmd
