// The results as a terminal or a CI job's log shows them.
#include "base/codes.hpp"
#include "base/regex.hpp"
#include "report/console_grid.hpp"
#include "report/grid.hpp"
#include "report/wording.hpp"

namespace smoke::report {
namespace {

constexpr size_t widest_name_column = 40;
constexpr size_t narrowest_paragraph = 30;
constexpr size_t most_servers_explained = 5;
constexpr size_t most_findings_shown = 12;
constexpr size_t least_in_group = 3;

Colour colour_of(Status status) {
  constexpr std::array colours{Colour::green, Colour::cyan, Colour::yellow, Colour::red, Colour::magenta};
  return colours.at(static_cast<size_t>(status));
}

Colour colour_of(const Finding& finding) {
  if (finding.is_error()) return Colour::red;
  return finding.effect == Effect::note ? Colour::dim : Colour::yellow;
}

/// Whether it is of a kind that keeps some cell of the server's row from being "works", or qualifies one that is.
bool explains_grid(const Finding& finding, const ServerResult& server) {
  if (finding.is(code::model_api_refuses, code::directory_rule)) return true;
  return std::ranges::any_of(server.clients | std::views::values, [&](const clients::Verdict& verdict) {
    const auto is_alike = [&](const clients::Reason& reason) { return reason.finding.code == finding.code; };
    const bool matters = verdict.outcome != clients::Outcome::works || finding.is(code::server_not_public);
    return matters && std::ranges::any_of(verdict.reasons, is_alike);
  });
}

/// Breaks only at spaces, and not at those inside what the reader will copy: a command or a JSON example.
std::vector<std::string> wrap(const std::string& text, size_t columns) {
  static const Regex unbreakable(R"((?:mcp-smoke (?:login|logout|cleanup|call|replay)\b|\{ ?").*|(?:`[^`]*`|\S)++)");
  std::vector<std::string> lines;
  for (const auto& match : unbreakable.find_all(text)) {
    if (lines.empty() || width_of(lines.back()) + 1 + width_of(match[0]) > columns) {
      lines.emplace_back(match[0]);
    } else {
      lines.back().append(" ").append(match[0]);
    }
  }
  return lines;
}

/// What several servers have in common if they fail for one reason: a code and the address that does not answer, or a
/// code and the very same message. Empty if the server did not fail.
std::string shared_cause_of(const ServerResult& server) {
  static const Regex address(R"((?:(?:[\w-]++\.)++[\w-]++|localhost|::1):\d{1,5}+\b|(?<=resolve )[\w.-]*\w)");
  const auto placed = cause_of(server);
  if (!placed || !placed->finding->is_error()) return "";
  const Finding& finding = *placed->finding;
  const bool is_of_address =
      finding.cause == Cause::outage || finding.is(code::connection_refused, code::dns_failed, code::host_unreachable);
  const auto addresses = is_of_address ? address.find_all(finding.message) : std::vector<Regex::Match>();
  if (addresses.empty()) return one_line(finding.message);
  return fmt::format("{} {}.",
                     finding.cause == Cause::outage ? "Their back end does not answer at" : "Nothing answers at",
                     one_line(addresses.back().front()));
}

/// Lays out the results of one run.
class Screen {
 public:
  Screen(const RunResult& run, const ConsoleStyle& style) : run_(run), style_(style) {
    for (const ServerResult& server : run.servers) {
      if (!shows(server)) continue;
      if (const std::string cause = shared_cause_of(server); !cause.empty()) by_cause_[cause].push_back(title(server));
      indent_ = std::max(indent_, label(server).size() + 2);
      if (const size_t width = width_of(title(server)); width <= widest_name_column) names_ = std::max(names_, width);
    }
  }

  std::string text() && {
    std::vector<const ServerResult*> shown;
    for (const ServerResult& server : run_.servers) {
      if (shows(server)) add_server(*shown.emplace_back(&server));
    }
    if (!text_.empty()) text_ += '\n';
    text_ += console_grid(shown, columns_of(run_), style_);
    for (const auto& [cause, names] : by_cause_) {
      if (names.size() >= least_in_group)
        text_ += fmt::format("{} servers fail for one reason: {}. {}\n", names.size(), list_some(names), cause);
    }
    for (const std::string& line : remarks(run_)) text_ += line + '\n';
    return std::move(text_) + totals(run_) + '\n';
  }

 private:
  bool shows(const ServerResult& server) const {
    return style_.verbosity != Verbosity::quiet || server.has_problem() || server.status == Status::needs_consent;
  }

  bool shows(const Finding& finding, const ServerResult& server) const {
    if (finding.effect != Effect::note || style_.verbosity == Verbosity::verbose) return true;
    if (style_.verbosity == Verbosity::quiet || finding.is(code::revision_old)) return false;
    return server.status != Status::passed ||
           (run_.servers.size() <= most_servers_explained && explains_grid(finding, server));
  }

  void add_server(const ServerResult& server) {
    const std::string_view verdict = label(server);
    const std::string summary = outcome(server);
    const bool timed = server.has_telling_time();
    const std::string latency = timed ? "   " + describe(Millis(total_latency_ms(server))) : "";
    const size_t name_width = std::max({names_, width_of(title(server)), size_t{1}});
    const bool fits = style_.columns == 0 || indent_ + name_width + 3 + width_of(summary + latency) <= style_.columns;
    text_ += paint(verdict, colour_of(shown_status(server))).append(indent_ - verdict.size(), ' ');
    text_ +=
        fits ? fmt::format("{:{}}   ", title(server), name_width) : title(server) + '\n' + std::string(indent_, ' ');
    text_ += summary + (timed ? paint(latency, Colour::dim) : "") + '\n';

    const auto cause = cause_of(server);
    const auto group = by_cause_.find(shared_cause_of(server));
    const bool is_explained = style_.verbosity != Verbosity::verbose && group != by_cause_.end() &&
                              group->second.size() >= least_in_group && group->second.front() != title(server);
    std::set<std::string_view> hints;
    size_t count = 0;
    for (const StepFinding& placed : server.all_findings()) {
      const Finding& finding = *placed.finding;
      if (is_explained && cause && cause->finding == &finding) continue;
      if (!shows(finding, server) || ++count > most_findings_shown) continue;
      if (!cause || cause->finding != &finding) add_heading(finding, step_of(placed));
      add_paragraph(finding.message);
      // How to give consent is the same for every link.
      if ((finding.effect == Effect::consent ? consent_hints_ : hints).insert(finding.hint).second)
        add_paragraph(finding.hint);
    }
    if (count > most_findings_shown)
      add_line(
          fmt::format("The log and the JSON report have {}.", count_of(count - most_findings_shown, "more finding")));
    if (style_.verbosity == Verbosity::verbose) {
      for (const auto& [name, value] : facts(server, Destination::console)) add_paragraph(name + ": " + value);
    } else if (!server.kept.empty()) {
      add_paragraph("Created and kept: " + join(server.kept, ", "));
    }
    if (!server.consent_link.empty()) text_ += printable(server.consent_link) + '\n';
  }

  void add_heading(const Finding& finding, const std::string& step) {
    add_line(fmt::format("{}   {}", paint(severity(finding), colour_of(finding)), trim(step + "   " + finding.code)));
  }

  void add_paragraph(const std::string& raw) {
    const std::string text = one_line(raw, 4000);
    if (style_.columns < indent_ + narrowest_paragraph) {
      if (!text.empty()) add_line(text);
      return;
    }
    // Again printable, since a break can bring "::" to the start of a line.
    for (const auto& line : wrap(text, style_.columns - indent_)) add_line(printable(line));
  }

  void add_line(std::string_view line) { text_.append(indent_, ' ').append(line) += '\n'; }

  std::string paint(std::string_view text, Colour colour) const { return report::paint(text, colour, style_); }

  const RunResult& run_;
  ConsoleStyle style_;
  size_t indent_ = 0;
  size_t names_ = 0;
  std::map<std::string, Texts> by_cause_;  ///< the names of the servers that failed
  std::set<std::string_view> consent_hints_;
  std::string text_;
};

}  // namespace

void write_console(const Report& report, std::ostream& out, const ConsoleStyle& style) {
  if (const Texts lines = changes(report); !lines.empty())
    out << fmt::format("Changed since the previous result:\n  {}\n\n", fmt::join(lines, "\n  "));
  out << Screen(*report, style).text();
}

void write_consent_links(const Report& report, std::ostream& out) {
  for (const ServerResult& server : report->servers) {
    if (server.consent_link.empty()) continue;
    out << fmt::format("{}  {}\n{}\n", label(server), title(server), printable(server.consent_link));
  }
}

}  // namespace smoke::report
