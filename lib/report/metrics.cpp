// Prometheus's text format, for node_exporter's textfile collector.
#include "report/json_format.hpp"
#include "report/writers.hpp"

namespace smoke::report {
namespace {

/// Each server under its label. Namesakes are numbered, since one series that stands twice spoils the whole file.
std::map<std::string, const ServerResult*> labelled(const RunResult& run) {
  std::map<std::string, const ServerResult*> servers;
  for (const ServerResult& server : run.servers) {
    const std::string name = replace_all(replace_all(printable(server.api_name), "\\", "\\\\"), "\"", "\\\"");
    std::string unique = name;
    for (int number = 2; !servers.emplace(unique, &server).second; ++number)
      unique = fmt::format("{} ({})", name, number);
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
  Gauge up("up", "0 if the server failed or could not be tested, and otherwise 1.");
  Gauge status("status", "1 for the status that the server has, and 0 for each other.");
  Gauge steps("step_duration_seconds", "How long each step that ran took.");
  Gauge tested("tested_timestamp_seconds", "When the run that gave the server its status began.");
  for (const auto& [name, server] : labelled(*report)) {
    const std::string which = fmt::format("server=\"{}\"", name);
    up.set(which, is_failure(server->status) ? "0" : "1");
    for (const std::string_view word : status_names)
      status.set(fmt::format("{},status=\"{}\"", which, word),
                 word == name_in(status_names, server->status) ? "1" : "0");
    for (const auto& [step, millis] : millis_by_step(*server))
      steps.set(fmt::format("{},step=\"{}\"", which, step), as_seconds(millis));
    const History& history = report.history_of(*server);
    tested.set(which, as_seconds(history.empty() ? started_ms : history.back().at_ms));
  }
  out << up.text() << status.text() << steps.text() << tested.text()
      << Gauge("run_timestamp_seconds", "When the run began.").set("", as_seconds(started_ms)).text()
      << Gauge("run_duration_seconds", "How long the run took.").set("", as_seconds(report->duration_ms)).text();
}

}  // namespace smoke::report
