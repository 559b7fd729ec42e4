// mcp-smoke [TARGET ...]
#include "base/codes.hpp"
#include "cmd/baselines.hpp"
#include "cmd/commands.hpp"
#include "cmd/sources.hpp"
#include "platform/system.hpp"

namespace smoke::cmd {
namespace {

bool is_whole_fleet(const Options& options) {
  return options.only.empty() && options.shard.of == 1 && !options.plan.limit;
}

/// A mistyped key would let a call be made that its entry was to prevent.
void warn_of_unused_entries(Run& run, const Texts& keys, const RunResult& result, const Options& options) {
  for (const std::string& key : keys) {
    size_t nearest = SIZE_MAX;
    for (const ServerResult& server : result.servers) {
      const std::string info = server.probe ? server.probe->server_info : "";
      for (const auto& name : {server.api_name, info.substr(0, info.rfind('@'))})
        nearest = std::min(nearest, edit_distance(lower(name), key));
    }
    // The rest of the fleet may be for other runs, so then only a near miss is worth a word.
    if (nearest > 0 && (is_whole_fleet(options) || nearest <= std::min<size_t>(2, key.size() / 2)))
      run.console.warn(
          "The entry \"{}\" of {} matches no server that was reached. Its key must be a server's name or URL.", key,
          options.safe_tools_file.string());
  }
}

}  // namespace

Result<report::Report> run_and_publish(Run& run, const Options& options, const Stream& out) {
  const auto start = WallClock::now();
  const std::jthread meanwhile = start_on_spare_core(prepare_to_probe);
  RunResult result{.timestamp = iso_time(epoch_millis()), .version = SMOKE_VERSION, .system = system_description()};
  if (options.deadline) run.set_deadline(*options.deadline);
  const Sources sources = TRY(open_sources(run, options));
  result.gateway = sources.gateway;
  Plan plan = options.plan;
  plan.probe.user_entries = TRY(read_safe_tools(options.safe_tools_file));
  plan.probe.expand = [&](const Json& arguments) { return sources.common->variables.expand_arguments(arguments); };
  std::optional<Baseline> baseline = TRY(open_baseline(options));
  plan.baseline = baseline ? &*baseline : nullptr;
  plan.probe.keep_definitions = baseline.has_value();

  auto servers = sources.fleet.select(options.only, options.shard);
  if (!servers && run.out_of_time) return cannot_run("--deadline passed before the servers were listed.\nRaise it.");
  if (!servers && run.stop.stop_requested()) servers.emplace();  // an interrupted run still writes its report
  if (!servers) return fail(servers.error());
  if (options.verb == Verb::demo) {  // the usual command would go to the user's real gateway
    for (ServerSpec& server : *servers) server.rerun = {"mcp-smoke", "demo"};
  }
  if (baseline && !options.update_baseline && !baseline->meet(*servers))
    run.console.warn("The baseline {} matches none of this run's servers.", options.baseline.string());
  if (const Texts absent = baseline ? baseline->absent : Texts(); !absent.empty() && is_whole_fleet(options))
    run.console.warn("The baseline {} also has {}, which this run does not.", options.baseline.string(),
                     list_some(absent));
  TRY(report::prepare(options.outputs));
  const Texts keys = plan.probe.user_entries.identities();
  result.servers = test_servers(run, *servers, std::move(plan));
  result.duration_ms = std::chrono::round<Millis>(WallClock::now() - start).count();
  warn_of_unused_entries(run, keys, result, options);
  const auto saved = options.update_baseline ? save_baseline(run, *baseline, options.baseline) : Result<void>();

  report::Report report(std::move(result), run.secrets);
  TRY(report::publish(report, options.outputs, out, run.console.err, run.console.verbosity));
  if (!saved) return fail(saved.error());
  return report;
}

Result<Exit> test(Run& run, const Options& options) {
  return exit_for(*TRY(run_and_publish(run, options, run.console.out)));
}

}  // namespace smoke::cmd
