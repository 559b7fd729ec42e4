// Fills the templates of the HTML page, which escape every value.
#include <fmt/ranges.h>
#include <kainjow/mustache.hpp>

#include <cmath>

#include "base/encoding.hpp"
#include "report/commands.hpp"
#include "report/grid.hpp"
#include "report/wording.hpp"
#include "report/writers.hpp"

namespace smoke::report {
namespace {

using kainjow::mustache::list;
using kainjow::mustache::mustache;
using kainjow::mustache::object;

constexpr const char* page_template =
#include "page.mustache.inc"
    ;
constexpr const char* grid_template =
#include "grid.mustache.inc"
    ;
constexpr const char* server_template =
#include "server.mustache.inc"
    ;

constexpr size_t most_servers_unfolded = 3;
constexpr size_t most_marks_in_a_strip = 48;

std::string css_class(Status status) { return lower(label(status)); }

std::string anchor_of(size_t place) { return fmt::format("server-{}", place + 1); }

int64_t slowest_step_ms(const RunResult& run) {
  int64_t slowest = 100;  // or a run of quick steps would look slow
  for (const ServerResult& server : run.servers) {
    if (!server.probe) continue;
    for (const Step& step : server.probe->steps) slowest = std::max(slowest, step.latency_ms);
  }
  return slowest;
}

list step_bars(const ServerResult& server, int64_t slowest_ms) {
  list bars;
  if (!server.probe) return bars;
  const bool many_calls = std::ranges::count(server.probe->steps, StepKind::tools_call, &Step::kind) > 1;
  for (const Step& step : server.probe->steps) {
    // On a linear scale, one timeout would flatten every other bar.
    const double share = std::sqrt(static_cast<double>(step.latency_ms) / static_cast<double>(slowest_ms));
    const bool ran = step.status() != Status::skipped;
    bars.emplace_back(object{{"name", many_calls && step.call ? one_line(step.call->tool, 40) : step.name()},
                             {"class", css_class(step.status())},
                             {"time", ran ? describe(Millis(step.latency_ms)) : "–"},
                             {"percent", fmt::format("{:.0f}", ran ? std::max(2.0, 100 * share) : 0)}});
  }
  return bars;
}

list listings(const ServerResult& server) {
  list blocks;
  const auto add = [&](const char* heading, const std::vector<std::string>& lines) {
    if (lines.empty()) return;
    blocks.emplace_back(object{{"heading", heading}, {"text", join(lines, "\n")}});
  };
  if (server.probe && server.probe->transcript)
    add("Transcript", transcript_lines(*server.probe->transcript, InFull::all));
  if (server.has_problem()) add("Commands to repeat it", commands_to_repeat(server));
  return blocks;
}

list pictures(const ServerResult& server) {
  list figures;
  if (!server.probe) return figures;
  for (const Picture& picture : server.probe->pictures) {
    figures.emplace_back(
        object{{"caption", printable(picture.caption)}, {"shown", !picture.png.empty()}, {"png", base64(picture.png)}});
  }
  return figures;
}

std::string minute_of(const Sample& sample) { return replace_all(iso_time(sample.at_ms).substr(0, 16), "T", " "); }

std::string period_of(std::span<const Sample> runs) {
  const std::string first = minute_of(runs.front());
  const std::string last = minute_of(runs.back());
  return (first == last ? first : first + " to " + last) + " UTC";
}

/// Where a mark stands for many runs it shows the worst, so that no failure is lost.
list strip_of(const History& history) {
  constexpr std::array signs{"·", "–", "?", "×", "!"};  // in the order of Status
  const size_t count = std::min(history.size(), most_marks_in_a_strip);
  list marks;
  for (size_t mark = 0; mark < count; ++mark) {
    const size_t begin = mark * history.size() / count;
    const auto runs = std::span(history).subspan(begin, (mark + 1) * history.size() / count - begin);
    const Status worst = std::ranges::max(runs, {}, &Sample::status).status;
    const auto times = std::ranges::count(runs, worst, &Sample::status);
    marks.emplace_back(object{{"class", css_class(worst)},
                              {"sign", std::string(name_in(signs, worst))},
                              {"tip", fmt::format("{} in {} of {}, {}", label(worst), times,
                                                  count_of(runs.size(), "run"), period_of(runs))}});
  }
  return marks;
}

/// Empty for a server that was in one run only.
list history_view(const History& history) {
  list view;
  if (history.size() < 2) return view;
  const auto passes = static_cast<size_t>(std::ranges::count(history, Status::passed, &Sample::status));
  const size_t per_mille = passes * 1000 / history.size();  // rounded down, so that 100% means all
  std::string figures =
      fmt::format("{:g}% passed ({} of {} runs)", static_cast<double>(per_mille) / 10, passes, history.size());
  if (const auto median = percentile(history, 50))
    figures += fmt::format(" · median {} · p95 {}", describe(*median), describe(*percentile(history, 95)));
  view.emplace_back(object{{"marks", strip_of(history)}, {"figures", figures}, {"period", period_of(history)}});
  return view;
}

object server_view(const ServerResult& server, const History& history, size_t place, int64_t slowest_ms) {
  list findings;
  for (const StepFinding& placed : server.all_findings()) {
    const Finding& finding = *placed.finding;
    findings.emplace_back(object{{"severity", std::string(severity(finding))},
                                 {"code", finding.code},
                                 {"message", printable(finding.message)},
                                 {"hint", printable(finding.hint)}});
  }
  const bool has_pictures = server.probe && !server.probe->pictures.empty();
  list known;
  for (const auto& [name, value] : facts(server)) known.emplace_back(object{{"name", name}, {"value", value}});
  return {{"class", css_class(shown_status(server))},
          {"label", replace_all(label(server), "_", " ")},
          {"title", title(server)},
          {"outcome", outcome(server)},
          {"warns", server.has(Effect::warning)},
          {"anchor", anchor_of(place)},
          {"unfolded", place < most_servers_unfolded && (server.has_problem() || has_pictures)},
          {"steps", step_bars(server, slowest_ms)},
          {"history", history_view(history)},
          {"findings", findings},
          {"facts", known},
          {"pictures", pictures(server)},
          {"listings", listings(server)}};
}

object cell_view(const clients::Verdict* verdict) {
  if (verdict == nullptr) return {{"class", ""}, {"word", word_for(verdict)}, {"why", ""}};
  Texts why;
  for (const auto& [finding, proof] : verdict->reasons) {
    const std::string cited =
        proof ? fmt::format(" ({}, {})", name_in(clients::standing_names, proof->standing), proof->date) : "";
    why.push_back(one_line(finding.message, 400) + printable(cited));
  }
  return {{"class", verdict->only_reported ? "reported" : word_for(verdict)},
          {"word", word_for(verdict)},
          {"why", join(why, "\n")}};
}

object grid_view(std::span<const ServerResult* const> servers, const Clients& columns) {
  list headings;
  for (const ClientKind client : columns)
    headings.emplace_back(object{{"label", std::string(clients::info_of(client).label)}});
  list rows;
  for (const ServerResult* server : servers) {
    list cells;
    for (const ClientKind client : columns) cells.emplace_back(cell_view(verdict_in(*server, client)));
    rows.emplace_back(object{{"anchor", anchor_of(rows.size())},
                             {"title", title(*server)},
                             {"cells", std::move(cells)},
                             {"tokens", tokens_of(*server)},
                             {"heaviest", heaviest_of(*server)}});
  }
  return {{"columns", headings},
          {"rows", std::move(rows)},
          {"legend", fmt::format("{}. {} Point at a cell for its reasons.", reported_legend, token_legend)}};
}

list paragraphs(const Texts& lines) {
  list all;
  for (const std::string& line : lines) all.emplace_back(object{{"text", line}});
  return all;
}

list tiles(const RunResult& run) {
  constexpr std::array<std::pair<Status, const char*>, 5> captions{{{Status::passed, "passed"},
                                                                    {Status::failed, "failed"},
                                                                    {Status::error, "not tested"},
                                                                    {Status::needs_consent, "need consent"},
                                                                    {Status::skipped, "skipped"}}};
  list all;
  for (const auto& [status, caption] : captions) {
    const size_t count = run.count(status);
    all.emplace_back(
        object{{"class", count > 0 ? css_class(status) : ""}, {"count", std::to_string(count)}, {"caption", caption}});
  }
  return all;
}

}  // namespace

void write_html(const Report& report, std::ostream& out) {
  const int64_t slowest_ms = slowest_step_ms(*report);
  const bool has_history = std::ranges::any_of(
      report->servers, [&](const ServerResult& server) { return report.history_of(server).size() > 1; });
  out << mustache(page_template)
             .render(object{{"totals", totals(*report)},
                            {"provenance", provenance(*report)},
                            {"remarks", paragraphs(remarks(*report))},
                            {"changes", paragraphs(changes(report))},
                            {"tiles", tiles(*report)},
                            {"has_history", has_history}});
  const auto servers = problems_first(*report);
  if (const Clients columns = columns_of(*report); !columns.empty())
    out << mustache(grid_template).render(grid_view(servers, columns));
  out << "<main>\n";
  // One server at a time, because the library copies a list of views several times over.
  mustache entry(server_template);
  for (size_t place = 0; place < servers.size(); ++place)
    out << entry.render(server_view(*servers[place], report.history_of(*servers[place]), place, slowest_ms));
  out << "</main>\n</body>\n</html>\n";
}

}  // namespace smoke::report
