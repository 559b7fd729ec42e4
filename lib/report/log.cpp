// The file to attach to a bug: a table, then each server in full.
#include "base/shell.hpp"
#include "report/commands.hpp"
#include "report/wording.hpp"
#include "report/writers.hpp"

namespace smoke::report {
namespace {

void add_table(std::string& text, const RunResult& run) {
  size_t names = std::string_view("SERVER").size();
  for (const ServerResult& server : run.servers) names = std::max(names, std::min<size_t>(width_of(title(server)), 60));
  const auto add_row = [&](std::string_view status, std::string_view name, std::string_view time,
                           std::string_view what) {
    text += fmt::format("{:13}  {:{}}  {:>7}  {}\n", status, name, names, time, what);
  };
  add_row("STATUS", "SERVER", "TIME", "OUTCOME");
  for (const ServerResult& server : run.servers) {
    const std::string time = server.probe ? describe(Millis(total_latency_ms(server))) : "";
    add_row(label(server), title(server), time, outcome(server));
  }
}

void add_block(std::string& text, std::string_view heading, const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  text += fmt::format("\n  {}\n", heading);
  for (const std::string& line : lines) text += fmt::format("    {}\n", line);
}

std::vector<std::string> step_lines(const ProbeResult& probe) {
  std::vector<std::string> lines;
  for (const Step& step : probe.steps) {
    const std::string result = step.kind == StepKind::tools_call ? "" : one_line(step.result.value_or(""));
    lines.emplace_back(trim(fmt::format("{:7}  {:>7}  {}  {}", label(step.status()), describe(Millis(step.latency_ms)),
                                        title(step, probe), result)));
  }
  return lines;
}

void add_details(std::string& text, const ServerResult& server) {
  text += fmt::format("\n== {}  {}\n", label(server), title(server));
  for (const auto& [name, value] : facts(server)) text += fmt::format("  {:13}{}\n", name + ":", value);
  if (server.probe) add_block(text, "Steps", step_lines(*server.probe));
  for (const StepFinding& placed : server.all_findings()) {
    const Finding& finding = *placed.finding;
    add_block(text, trim(fmt::format("{}  {}  {}", severity(finding), finding.code, step_of(placed))),
              {"Seen: " + printable(finding.message), "Next: " + printable(finding.hint)});
  }
  if (server.probe && server.probe->transcript) {
    add_block(text, "Exchanges", transcript_lines(*server.probe->transcript, InFull::failures));
  }
  if (server.has_problem()) add_block(text, "To repeat it", commands_to_repeat(server));
}

}  // namespace

void write_log(const Report& report, std::ostream& out, const Path& json_file) {
  std::string text = fmt::format("{}\n{}\n\n", provenance(*report), totals(*report));
  for (const Texts& lines : {remarks(*report), changes(report)})
    text += lines.empty() ? "" : join(lines, "\n") + "\n\n";
  add_table(text, *report);
  text += fmt::format(
      "\nSecrets are masked. To replay the failures on another machine, send the JSON report with this log:\n"
      "  mcp-smoke replay {}\n",
      shell_quote(json_file.filename().string()));
  for (const ServerResult* server : problems_first(*report)) add_details(text, *server);
  out << text;
}

}  // namespace smoke::report
