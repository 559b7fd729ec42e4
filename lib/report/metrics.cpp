// Prometheus's text format, for node_exporter's textfile collector.
#include "base/codes.hpp"
#include "report/json_format.hpp"
#include "report/writers.hpp"

namespace smoke::report {
namespace {

/// Each server under its label. Namesakes are numbered, since one series that stands twice spoils the whole file.
std::map<std::string, const ServerResult*> labelled(const RunResult& run) {
  std::map<std::string, const ServerResult*> servers;
  std::map<std::string, int> namesakes;
  for (const ServerResult& server : run.servers) {
    if (server.has(code::server_disabled) && !server.fails_run()) continue;
    const std::string name = replace_all(replace_all(printable(server.identity.name), "\\", "\\\\"), "\"", "\\\"");
    std::string unique = name;
    while (!servers.emplace(unique, &server).second) unique = fmt::format("{} ({})", name, ++namesakes[name] + 1);
  }
  return servers;
}

/// Of the steps that ran. Many calls add up to one toolsCall.
std::map<std::string, int64_t> millis_by_step(const ServerResult& server) {
  std::map<std::string, int64_t> totals;
  for (const Step& step : server.steps()) {
    if (step.status() != Status::skipped) totals[step.name()] += step.latency_ms;
  }
  return totals;
}

/// One metric, with its help and its samples.
class Gauge {
 public:
  Gauge(std::string_view name, std::string_view help)
      : name_(name), text_(fmt::format("# HELP mcp_smoke_{0} {1}\n# TYPE mcp_smoke_{0} gauge\n", name, help)) {}

  Gauge& set(std::string_view labels, std::string_view value) {
    text_ += fmt::format("mcp_smoke_{}{} {}\n", name_, labels.empty() ? "" : fmt::format("{{{}}}", labels), value);
    return *this;
  }
  const std::string& text() const { return text_; }

 private:
  std::string_view name_;
  std::string text_;
};

}  // namespace

void write_metrics(const Report& report, std::ostream& out) {
  const int64_t started_ms = epoch_millis_of(report->timestamp).value_or(0);
  Gauge up("up", "1 if the server was probed and did not fail, and otherwise 0.");
  Gauge status("status", "1 for the status that the server has, and 0 for each other.");
  Gauge steps("step_duration_seconds", "How long each step that ran took.");
  Gauge expected("expectations", "How many of its checks, pins and the like held, were broken or were not run.");
  Gauge tested("tested_timestamp_seconds", "When the run that gave the server its status began.");
  for (const auto& [name, server] : labelled(*report)) {
    const std::string which = fmt::format("server=\"{}\"", name);
    up.set(which, server->was_tested() && !server->fails_run() ? "1" : "0");
    for (const std::string_view word : status_names)
      status.set(fmt::format("{},status=\"{}\"", which, word),
                 word == name_in(status_names, server->status) ? "1" : "0");
    for (const auto& [step, millis] : millis_by_step(*server))
      steps.set(fmt::format("{},step=\"{}\"", which, step), as_seconds(millis));
    for (const std::string_view word : std::span(expectation_outcomes).first(server->expectations.empty() ? 0 : 3)) {
      const auto outcome = named_in<Expectation::Outcome>(expectation_outcomes, word);
      expected.set(fmt::format("{},outcome=\"{}\"", which, word),
                   std::to_string(std::ranges::count(server->expectations, outcome, &Expectation::outcome)));
    }
    tested.set(which, as_seconds(epoch_millis_of(server->tested_at).value_or(started_ms)));
  }
  out << up.text() << status.text() << steps.text() << expected.text() << tested.text()
      << Gauge("run_timestamp_seconds", "When the run began.").set("", as_seconds(started_ms)).text()
      << Gauge("run_duration_seconds", "How long the run took.").set("", as_seconds(report->duration_ms)).text();
}

}  // namespace smoke::report
