// What GitHub shows: a job summary in Markdown, and annotations.
#include "base/regex.hpp"
#include "report/grid.hpp"
#include "report/wording.hpp"
#include "report/writers.hpp"

namespace smoke::report {
namespace {

// GitHub drops a step's summary at 1 MiB, and the step may have more to append than ours.
constexpr size_t most_bytes_in_a_section = size_t{200} * 1024;

/// Text that stays text after the start of a line: no tag, emphasis, link, formula or table cell.
std::string escaped(std::string_view text) {
  static const Regex markup(R"([\\`*\[\]|~$]|(?<=\])\(|(?<![[:alnum:]])_|_(?![[:alnum:]])|:(?=//)|(?<=www)\.)");
  const std::string line = markup.replace(one_line(text, 1000), R"(\$0)");
  return replace_all(replace_all(replace_all(line, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string row(const ServerResult& server) {
  const std::string_view emphasis = server.fails_run() ? "**" : "";
  return fmt::format("| {0}{1}{0} | {2} | {3} | {4} |\n", emphasis, label(server), escaped(title(server)),
                     escaped(replace_all(outcome(server), "   ", ": ")),
                     server.probe ? describe(Millis(total_latency_ms(server))) : "");
}

std::string problems(const ServerResult& server) {
  std::string text;
  for (const StepFinding& placed : server.all_findings()) {
    const Finding& finding = *placed.finding;
    if (finding.effect == Effect::note) continue;
    text += fmt::format("- {} `{}`: {}\n  Next: {}\n", severity(finding), finding.code, escaped(finding.message),
                        escaped(finding.hint));
  }
  return text.empty() ? "" : fmt::format("\n### {} {}\n\n{}", label(server), escaped(title(server)), text);
}

std::string section(std::span<const ServerResult* const> servers, const auto& write) {
  std::string text;
  size_t left_out = 0;
  for (const ServerResult* server : servers) {
    const std::string part = write(*server);
    if (left_out == 0 && text.size() + part.size() <= most_bytes_in_a_section) {
      text += part;
    } else if (!part.empty()) {
      ++left_out;
    }
  }
  return left_out == 0 ? text : text + fmt::format("\nAnd {} more, in the JSON report.\n", left_out);
}

std::string bullets(const Texts& lines) {
  constexpr size_t most = 100;
  std::string text;
  for (const std::string& line : lines | std::views::take(most)) text += "\n- " + escaped(line);
  if (lines.size() > most) text += fmt::format("\n- And {} more", lines.size() - most);
  return text.empty() ? "" : text + "\n";
}

std::string grid_row(const ServerResult& server, const Clients& columns) {
  std::string text = "| " + escaped(title(server));
  for (const ClientKind client : columns) {
    const clients::Verdict* verdict = verdict_in(server, client);
    const bool fails = verdict != nullptr && verdict->outcome >= clients::Outcome::dropped && !verdict->only_reported;
    text += fmt::format(" | {0}{1}{0}", fails ? "**" : "", word_for(verdict));
  }
  return text + fmt::format(" | {} | {} |\n", tokens_of(server), escaped(heaviest_of(server)));
}

std::string markdown_grid(std::span<const ServerResult* const> servers, const Clients& columns) {
  if (columns.empty()) return "";
  std::string heading = "| Server |";
  std::string rule = "|---|";
  for (const ClientKind client : columns) {
    heading += fmt::format(" {} |", clients::info_of(client).name);
    rule += "---|";
  }
  return fmt::format("\n{} Tokens | Heaviest tools |\n{}--:|---|\n{}\n{}. {}\n", heading, rule,
                     section(servers, [&](const ServerResult& server) { return grid_row(server, columns); }),
                     reported_legend, token_legend);
}

std::string command_data(std::string_view text) { return replace_all(one_line(text, 2000), "%", "%25"); }

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

}  // namespace

void write_markdown(const Report& report, std::ostream& out) {
  const auto servers = problems_first(*report);
  out << fmt::format("\n## mcp-smoke\n\n{}\n{}{}", totals(*report), bullets(remarks(*report)),
                     bullets(changes(report)));
  if (!servers.empty()) out << "\n| Status | Server | Outcome | Time |\n|---|---|---|--:|\n";
  out << fmt::format("{}{}{}\n{}\n", section(servers, row), markdown_grid(servers, columns_of(*report)),
                     section(servers, problems), escaped(provenance(*report)));
}

void write_annotations(const Report& report, std::ostream& out) {
  const auto annotate = [&](const std::string& about, const Finding& finding) {
    if (!finding.is_error()) return;
    out << fmt::format("::error title={}::{}%0A{}\n", command_property(about + " (" + finding.code + ")"),
                       command_data(finding.message), command_data(finding.hint));
  };
  for (const Finding& finding : report->findings) annotate("mcp-smoke", finding);
  for (const ServerResult& server : report->servers) {
    for (const StepFinding& placed : server.all_findings()) annotate(title(server), *placed.finding);
  }
}

}  // namespace smoke::report
