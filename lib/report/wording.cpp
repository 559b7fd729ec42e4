#include "report/wording.hpp"

#include "base/codes.hpp"
#include "report/grid.hpp"

namespace smoke::report {
namespace {

constexpr size_t longest_transcript_line = 2000;
constexpr size_t most_failures_in_full = 4;  // --wait can fail a hundred times in the same way

int urgency(const ServerResult& server) {
  if (shown_status(server) == Status::failed) return 5;
  if (server.status == Status::error) return 4;
  return server.has_problem() ? 3 : static_cast<int>(server.status);
}

std::string headline(const mcp::Exchange& exchange) {
  std::vector<std::string> parts{exchange.verb, one_line(text_at(json_or_null(exchange.request), "method"))};
  if (exchange.status != 0) parts.push_back(fmt::format("-> {}", exchange.status));
  parts.push_back(fmt::format("({} ms)", exchange.duration_ms));
  if (!exchange.failure.empty()) parts.push_back(exchange.failure);
  if (exchange.cut) parts.emplace_back("[cut for its size]");
  if (exchange.content_withheld) parts.emplace_back("[result not kept whole]");
  std::erase(parts, "");
  return printable(fmt::format("* at {} ms: {}", exchange.at_ms, fmt::join(parts, " ")));
}

void add_prefixed(std::vector<std::string>& lines, std::string_view prefix, std::string_view text) {
  if (!text.empty()) lines.push_back(fmt::format("{} {}", prefix, one_line(text, longest_transcript_line)));
}

void add_in_full(std::vector<std::string>& lines, const mcp::Exchange& exchange) {
  add_prefixed(lines, ">", trim(exchange.verb + " " + exchange.url));
  for (const auto& [name, value] : exchange.request_headers) add_prefixed(lines, ">", name + ": " + value);
  add_prefixed(lines, ">", exchange.request);
  if (exchange.status != 0) add_prefixed(lines, "<", fmt::format("HTTP {}", exchange.status));
  for (const auto& [name, value] : exchange.response_headers) add_prefixed(lines, "<", name + ": " + value);
  add_prefixed(lines, "<", exchange.body);
  for (const auto& frame : exchange.frames) add_prefixed(lines, "<", frame);
}

std::string work_done(const ServerResult& server) {
  if (server.status == Status::passed && server.probe && !server.probe->call() && !server.expectations.empty())
    return "its checks held, no tool called";
  if (!server.probe || !server.probe->tools) return "not probed";
  const std::string tools = count_of(server.probe->tools->size(), "tool");
  if (const auto calls = server.probe->calls();
      calls.size() > 1 || (!calls.empty() && !server.probe->uncalled.empty())) {
    const auto is_clean = [](const Step* call) {
      return call->status() == Status::passed && std::ranges::none_of(call->findings, &Finding::ignored);
    };
    const auto mention = [](auto count, const char* what) {
      return count == 0 ? "" : fmt::format(", {} {}", count, what);
    };
    return fmt::format("{}, {} of {} passed{}{}", tools, std::ranges::count_if(calls, is_clean),
                       count_of(calls.size(), "call"),
                       mention(std::ranges::count(calls, Status::skipped, &Step::status), "skipped"),
                       mention(server.probe->uncalled.size(), "not called"));
  }
  if (server.status != Status::passed || !server.probe->call())
    return tools + (server.probe->call() ? ", no usable call" : ", none called");
  return fmt::format("{}, called {}", tools, one_line(server.probe->call()->tool));
}

}  // namespace

std::string_view label(Status status) {
  constexpr std::array labels{"PASS", "SKIPPED", "NEEDS_CONSENT", "FAIL", "ERROR"};
  return labels.at(static_cast<size_t>(status));
}

Status shown_status(const ServerResult& server) {
  return server.fails_run() ? std::max(server.status, Status::failed) : server.status;
}

std::string_view severity(const Finding& finding) {
  if (finding.is_error()) return "error";
  return finding.effect == Effect::warning ? "warning" : "note";
}

std::string one_line(std::string_view text, size_t most_characters) {
  return printable(excerpt(text, most_characters));
}

size_t width_of(std::string_view text) { return characters_in(text); }

std::string title(const ServerResult& server) { return one_line(server.identity.display_name); }

std::string step_of(const StepFinding& placed) {
  const Step* step = placed.step;
  if (step == nullptr || !placed.finding->is_error()) return "";
  return one_line(step->call ? step->name() + " " + step->call->tool : step->name());
}

std::string title(const Step& step, const ProbeResult& probe) {
  const auto calls = probe.calls();
  const auto place = std::ranges::find(calls, &step);
  if (calls.size() < 2 || place == calls.end()) return step.name();
  const auto tool_of = [](const Step* made) { return made->call ? made->call->tool : ""; };
  const auto earlier = std::ranges::count(calls.begin(), place, tool_of(&step), tool_of);
  return one_line(step.name() + " " + tool_of(&step)) + (earlier == 0 ? "" : fmt::format(" ({})", earlier + 1));
}

std::optional<StepFinding> cause_of(const ServerResult& server) {
  std::optional<StepFinding> consequence;
  for (const StepFinding& placed : server.all_findings()) {
    if (placed.finding->effect < Effect::consent || placed.finding->is(code::fail_on_matched)) continue;
    if (!placed.finding->is(code::check_not_run)) return placed;
    if (!consequence) consequence = placed;
  }
  return consequence;
}

std::string outcome(const ServerResult& server) {
  if (const auto cause = cause_of(server))
    return std::string(trim(step_of(*cause) + "   " + printable(cause->finding->code)));
  Texts ignored;
  for (const auto& [finding, step] : server.all_findings()) {
    if (finding->ignored && !has(ignored, finding->code)) ignored.push_back(finding->code);
  }
  return work_done(server) + (ignored.empty() ? "" : printable("; ignored " + list_some(ignored, 3)));
}

int64_t total_latency_ms(const ServerResult& server) {
  int64_t total = 0;
  if (!server.probe) return total;
  for (const Step& step : server.probe->steps) total += step.latency_ms;
  return total;
}

std::vector<Fact> facts(const ServerResult& server, Destination destination) {
  constexpr std::array credentials{"", "were sent", "none are needed", "a person must sign in"};
  std::vector<Fact> known;
  const auto add = [&](const char* name, std::string_view value) {
    if (!value.empty()) known.push_back({name, one_line(value, 2000)});
  };
  if (server.identity.name != server.identity.display_name) add("Name", server.identity.name);
  add("Credentials", credentials.at(static_cast<size_t>(server.classification)));
  if (server.cleanup) add("Cleanup", "its temporary install was removed");
  add("Kept", join(server.kept, ", "));
  for (const Expectation& expected : server.expectations)
    add(std::array{"Not run", "Passed", "Failed"}.at(static_cast<size_t>(expected.outcome)), expected.subject);
  if (!server.probe) return known;

  const ProbeResult& probe = *server.probe;
  add("Endpoint", probe.endpoint);
  add("Server", probe.server_info);
  if (probe.revision && probe.transport)
    add("Protocol", fmt::format("{} over {}", name_of(*probe.revision), name_of(*probe.transport)));
  if (probe.tools) {
    std::vector<std::string> names;
    std::ranges::transform(*probe.tools, std::back_inserter(names), &ToolSignature::name);
    add("Tools", list_some(names, 30));
  }
  if (probe.tokens)
    add("Size", fmt::format("an estimated {} tokens; heaviest: {}", tokens_of(server), heaviest_of(server)));
  Texts outcomes;
  for (const auto& [client, verdict] : server.clients)
    outcomes.push_back(fmt::format("{} {}", clients::info_of(client).name, word_for(&verdict)));
  add("Clients", join(outcomes, ", "));
  for (const Step* step : probe.calls()) {
    const ToolCall call = step->call.value_or(ToolCall());
    add("Called", call.tool + " " + dump(call.arguments));
    if (step == probe.calls().front()) add("Why", fmt::format("{}: {}", name_of(call.source), probe.tool_reason));
    const bool shows_text = destination == Destination::console && !step->text_for_console.empty();
    add("Result", shows_text ? step->text_for_console : step->result.value_or(""));
  }
  for (const auto& [tool, reason] : probe.uncalled) add("Not called", fmt::format("{}: {}", tool, reason));
  return known;
}

std::string totals(const RunResult& run) {
  if (run.servers.empty() && includes(run.findings, code::run_refused)) return "The run could not be made";
  const auto shown = [&](Status status) {
    return static_cast<size_t>(std::ranges::count(run.servers, status, shown_status));
  };
  std::string text = fmt::format("{} passed, {} failed", shown(Status::passed), shown(Status::failed));
  if (const size_t more = shown(Status::failed) - run.count(Status::failed); more > 0)
    text += fmt::format(" ({} because of --fail-on)", more);
  if (const size_t errors = shown(Status::error); errors > 0) text += ", " + count_of(errors, "error");
  if (const size_t waiting = shown(Status::needs_consent); waiting > 0) {
    text += fmt::format(", {} {} consent", waiting, waiting == 1 ? "needs" : "need");
  }
  if (const size_t skipped = shown(Status::skipped); skipped > 0) text += fmt::format(", {} skipped", skipped);
  size_t not_run = 0;
  for (const ServerResult& server : run.servers)
    not_run += static_cast<size_t>(
        std::ranges::count(server.expectations, Expectation::Outcome::not_run, &Expectation::outcome));
  if (not_run > 0) text += fmt::format("; {} not run", count_of(not_run, "check"));
  const bool was_paced = std::ranges::any_of(
      run.servers, [](const auto& server) { return server.has(code::paced) && server.status != Status::failed; });
  return fmt::format("{}: {} in {}{}", count_of(run.servers.size(), "server"), text, describe(Millis(run.duration_ms)),
                     was_paced ? ", slowed by a rate limit" : "");
}

Texts changes(const Report& report) {
  constexpr int32_t least_telling_ms = 100;  // 2 ms becomes 20 ms by chance
  Texts lines;
  for (const ServerResult& server : report->servers) {
    const History& history = report.history_of(server);
    if (history.size() < 2) continue;
    const auto now =
        std::ranges::lower_bound(history, epoch_millis_of(server.tested_at).value_or(0), {}, &Sample::at_ms);
    if (now == history.begin() || now == history.end()) continue;
    const Sample& before = *std::prev(now);
    if (before.status != now->status) {
      lines.push_back(fmt::format("{}  {} → {}", title(server), label(before.status), label(now->status)));
    } else if (before.latency_ms >= 0 && now->latency_ms >= least_telling_ms &&
               now->latency_ms / 10 >= before.latency_ms) {
      lines.push_back(fmt::format("{}  {} → {}", title(server), describe(Millis(before.latency_ms)),
                                  describe(Millis(now->latency_ms))));
    }
  }
  return lines;
}

Texts remarks(const RunResult& run) {
  Texts lines;
  for (const Finding& finding : run.findings)
    lines.push_back(
        one_line(fmt::format("{} {}: {} {}", severity(finding), finding.code, finding.message, finding.hint), 4000));
  return lines;
}

std::string provenance(const RunResult& run) {
  const std::string gateway =
      run.gateway ? fmt::format(", gateway {} in {}", run.gateway->name, run.gateway->resource_group) : "";
  return printable(fmt::format("mcp-smoke {} on {}, {}{}", run.version, run.system, run.timestamp, gateway));
}

std::vector<const ServerResult*> problems_first(const RunResult& run) {
  std::multimap<int, const ServerResult*, std::greater<>> by_urgency;
  for (const ServerResult& server : run.servers) by_urgency.emplace(urgency(server), &server);
  const auto order = std::views::values(by_urgency);
  return {order.begin(), order.end()};
}

std::vector<std::string> transcript_lines(const mcp::Transcript& transcript, InFull choice) {
  const auto failed = [](const mcp::Exchange& exchange) { return !exchange.failure.empty(); };
  auto failures_left = static_cast<size_t>(std::ranges::count_if(transcript.exchanges, failed));
  std::vector<std::string> lines;
  for (const mcp::Exchange& exchange : transcript.exchanges) {
    lines.push_back(headline(exchange));
    const bool telling = failed(exchange) && failures_left-- <= most_failures_in_full;
    if (telling || choice == InFull::all) add_in_full(lines, exchange);
  }
  if (transcript.cut) lines.emplace_back("* Some exchanges before the last few were left out.");
  for (const auto& line : split(transcript.stderr_tail, '\n')) add_prefixed(lines, "stderr:", line);
  return lines;
}

}  // namespace smoke::report
