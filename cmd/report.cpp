// mcp-smoke report REPORT.json|FOLDER ...
#include "base/codes.hpp"
#include "cmd/commands.hpp"
#include "report/joiner.hpp"

namespace smoke::cmd {
namespace {

bool lies_in(const Path& inner, const Path& folder) {
  std::error_code missing;
  const Path way = relative(absolute(inner), folder, missing);
  return !way.empty() && *way.begin() != "..";
}

Result<report::Joined> join_operands(Run& run, const Options& options) {
  for (const std::string& operand : options.operands) {
    if (options.outputs.folder && lies_in(*options.outputs.folder, operand))
      return cannot_run("In {}, the joined report would count as one more run.\nName a --report-dir outside it.",
                        operand);
  }
  const std::vector<Path> files = TRY(report::report_files(options.operands));
  TRY(report::check_overwrites(options.outputs, files));
  report::Joiner joiner;
  for (const Path& file : files) {
    if (run.stop.stop_requested()) return fail(interruption());
    TRY(joiner.add(file));
  }
  return std::move(joiner).finish();
}

}  // namespace

Result<Exit> report(Run& run, const Options& options) {
  if (options.operands.empty()) return cannot_run("report takes the .json reports of runs, or folders of them.");
  report::Joined joined = TRY(join_operands(run, options));
  if (joined.run.servers.empty()) return cannot_run("These reports hold no server.\nTheir runs were cut short.");
  for (ServerResult& server : joined.run.servers) apply_fail_on(server, options.plan.policy);

  TRY(report::prepare(options.outputs));
  const report::Report whole(std::move(joined.run), run.secrets, std::move(joined.histories));
  TRY(report::publish(whole, options.outputs, run.console.out, run.console.err, run.console.verbosity));
  return exit_for(*whole);
}

}  // namespace smoke::cmd
