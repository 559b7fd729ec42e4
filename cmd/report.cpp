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
  const auto is_safe = report::check_overwrites(options.outputs, files);
  run.outputs_are_final = !is_safe;  // nor may the error be written there
  TRY(is_safe);
  report::Joiner joiner;
  for (const Path& file : files) {
    if (run.stop.stop_requested()) return fail(interruption());
    TRY(joiner.add(file));
  }
  return std::move(joiner).finish(options.only);
}

}  // namespace

Result<Exit> report(Run& run, const Options& options) {
  if (options.operands.empty()) return cannot_run("report takes the .json reports of runs, or folders of them.");
  report::Joined joined = TRY(join_operands(run, options));
  if (joined.run.servers.empty() && joined.run.findings.empty())
    return cannot_run("These reports hold no server.\nTheir runs were cut short.");
  for (ServerResult& server : joined.run.servers) apply_fail_on(server, options.run.verdict);
  if (joined.run.findings.empty()) refuse_if_nothing_tested(joined.run);

  TRY(report::prepare(options.outputs));
  const report::Report whole(std::move(joined.run), run.secrets, std::move(joined.histories));
  TRY(publish(run, whole, options, run.console.out));
  return exit_for(*whole);
}

}  // namespace smoke::cmd
