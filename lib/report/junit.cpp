// JUnit XML: a suite for each server and a case for each step.
#include <pugixml.hpp>

#include <map>

#include "base/codes.hpp"
#include "report/wording.hpp"
#include "report/writers.hpp"

namespace smoke::report {
namespace {

/// A <testcase>.
struct Case {
  std::string name;
  int64_t latency_ms = 0;
  Findings errors;
  Findings warnings;
  std::optional<std::string> skipped_because;
};

std::string why_skipped(const ServerResult& server) {
  if (is_failure(server.status)) return "Not run; see this server's other cases.";
  const auto findings = server.all_findings();
  return findings.empty() ? "Not run." : cause_of(server).value_or(findings.front()).finding->message;
}

std::vector<Case> cases_of(const ServerResult& server) {
  std::vector<Case> cases;
  for (const Step& step : server.steps()) {
    Case& made = cases.emplace_back(Case{.name = title(step, *server.probe), .latency_ms = step.latency_ms});
    std::ranges::copy_if(step.findings, std::back_inserter(made.errors), &Finding::is_error);
    if (step.status() == Status::skipped)
      made.skipped_because =
          step.result.value_or(step.findings.empty() ? why_skipped(server) : step.findings.back().message);
  }
  const auto fails_it = [](const Finding& finding) { return finding.is(code::check_not_run) && finding.is_error(); };
  for (const Expectation& expected : server.expectations) {
    if (expected.outcome != Expectation::Outcome::not_run) continue;
    const Finding not_run = code::check_not_run("Not run. {}", expected.reason);
    cases.push_back(std::ranges::any_of(server.findings, fails_it)
                        ? Case{.name = expected.subject, .errors = {not_run}}
                        : Case{.name = expected.subject, .skipped_because = not_run.message});
  }
  std::map<std::string, Findings> outside_steps;
  for (const Finding& finding : server.findings) {
    if (finding.is_error() && !fails_it(finding)) outside_steps[finding.code].push_back(finding);
  }
  for (auto& [code, findings] : outside_steps) cases.push_back({.name = code, .errors = std::move(findings)});
  if (cases.empty()) cases.push_back({.name = "probe", .skipped_because = why_skipped(server)});
  // Of a case that passed, GitLab shows only the name.
  std::map<std::string, Findings> warnings;
  for (const auto& [finding, step] : server.all_findings()) {
    if (finding->effect == Effect::warning) warnings[finding->code].push_back(*finding);
  }
  for (auto& [code, findings] : warnings) cases.push_back({.name = "warning " + code, .warnings = std::move(findings)});
  return cases;
}

// pugixml escapes markup, but would write control characters that XML forbids.
void set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable(value).c_str();
}

std::string in_full(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{} {}: {}\nNext: {}\n", severity(finding), finding.code, printable(finding.message),
                        printable(finding.hint));
  }
  return text;
}

/// The numbers that a suite, or the whole file, states of its cases.
struct Counts {
  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;

  void add(pugi::xml_node test) {
    ++tests;
    failures += test.child("failure").empty() ? 0 : 1;
    errors += test.child("error").empty() ? 0 : 1;
    skipped += test.child("skipped").empty() ? 0 : 1;
  }

  void write_to(pugi::xml_node node, int64_t milliseconds) const {
    node.append_attribute("tests") = tests;
    node.append_attribute("failures") = failures;
    node.append_attribute("errors") = errors;
    node.append_attribute("skipped") = skipped;
    set(node, "time", as_seconds(milliseconds));
  }
};

pugi::xml_node add_case(pugi::xml_node suite, const Case& made, const std::string& server_name) {
  auto test = suite.append_child("testcase");
  set(test, "name", made.name);
  set(test, "classname", server_name);
  set(test, "time", as_seconds(made.latency_ms));
  if (made.skipped_because) set(test.append_child("skipped"), "message", *made.skipped_because);
  if (!made.warnings.empty()) test.append_child("system-out").text() = in_full(made.warnings).c_str();
  if (made.errors.empty()) return test;
  const Finding& first = made.errors.front();
  auto fault = test.append_child(first.is_ours() ? "error" : "failure");
  set(fault, "type", first.code);
  set(fault, "message", first.message);
  fault.text() = in_full(made.errors).c_str();
  return test;
}

}  // namespace

void write_junit(const Report& report, std::ostream& out) {
  pugi::xml_document document;
  auto root = document.append_child("testsuites");
  set(root, "name", "mcp-smoke");
  Counts in_run;
  const auto add_suite = [&](const std::string& name, const std::string& time, const std::vector<Case>& cases,
                             int64_t milliseconds) {
    auto suite = root.append_child("testsuite");
    set(suite, "name", name);
    set(suite, "timestamp", time.substr(0, time.find('.')));
    Counts in_suite;
    for (const Case& made : cases) {
      const auto test = add_case(suite, made, name);
      in_suite.add(test);
      in_run.add(test);
    }
    in_suite.write_to(suite, milliseconds);
    return suite;
  };
  for (const Finding& finding : report->findings) {
    if (finding.is_error()) add_suite("mcp-smoke", report->timestamp, {{.name = finding.code, .errors = {finding}}}, 0);
  }
  for (const ServerResult& server : report->servers) {
    auto suite = add_suite(server.identity.name, server.tested_at, cases_of(server), total_latency_ms(server));
    Findings notes;
    for (const auto& [finding, step] : server.all_findings()) {
      if (one_of(finding->effect, {Effect::note, Effect::consent})) notes.push_back(*finding);
    }
    if (!notes.empty()) suite.append_child("system-out").text() = in_full(notes).c_str();
  }
  in_run.write_to(root, report->duration_ms);
  document.save(out, "  ");
}

}  // namespace smoke::report
