// The two verbs that remove things from the gateway: cleanup, and logout with no target.
#include "cmd/cleanup.hpp"

#include "base/codes.hpp"
#include "cmd/commands.hpp"
#include "cmd/planning.hpp"
#include "gateway/gateway.hpp"

namespace smoke::cmd {
namespace {

Exit print_removals(Run& run, const gateway::Removals& removals, const std::string& if_none) {
  for (const auto& what : removals.removed) run.console.say("Removed {}", what);
  for (const auto& what : removals.spared) run.console.say("Left {}", what);
  if (removals.removed.empty() && removals.failures.empty()) run.console.say("{}", if_none);
  return print_findings(run, removals.failures);
}

}  // namespace

Result<Exit> cleanup(Run& run, const Options& options) {
  if (!options.operands.empty() || !options.command.empty())
    return cannot_run("cleanup takes no target: it sweeps the saved gateway.");
  TRY(run.network.set_up(options.network));
  const auto gateway = TRY(gateway::Gateway::open(run, options.gateway));
  return print_removals(run, TRY(gateway->clean_up()), "Nothing was left to remove.");
}

Result<Exit> log_out_of_gateway(Run& run, const Options& options) {
  const PlannedRun all = TRY(make_plan(run, options));
  TRY(all.begin());
  Exit worst = Exit::passed;
  for (const PlannedServer& planned : all.plan.servers) {
    const auto removals = TRY(dynamic_cast<gateway::Gateway&>(*planned.server.source).log_out(planned));
    const std::string if_none = planned.server.identity.display_name + " has nothing of ours to remove.";
    worst = std::max(worst, print_removals(run, removals, if_none));
  }
  return worst;
}

}  // namespace smoke::cmd
