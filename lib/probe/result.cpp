#include "probe/result.hpp"

namespace smoke {

std::string Step::name() const {
  const std::string_view plain = name_in(step_names, kind);
  return in_second_era ? "stateless" + upper(plain.substr(0, 1)).append(plain.substr(1)) : std::string(plain);
}

const Finding* Step::error() const {
  const auto found = std::ranges::find_if(findings, &Finding::is_error);
  return found == findings.end() ? nullptr : &*found;
}

Status Step::status() const {
  return error() != nullptr ? Status::failed : ending == Ending::skipped ? Status::skipped : Status::passed;
}

const Step& ProbeResult::step(StepKind kind) const {
  static const Step none;
  auto found = std::ranges::find_if(
      steps, [&](const Step& step) { return step.kind == kind && !step.in_second_era && step.error() != nullptr; });
  if (found == steps.end()) found = std::ranges::find(steps, kind, &Step::kind);
  return found == steps.end() ? none : *found;
}

std::vector<const Step*> ProbeResult::calls() const {
  std::vector<const Step*> all;
  for (const Step& step : steps) {
    if (step.call && !step.in_second_era) all.push_back(&step);
  }
  return all;
}

std::vector<StepFinding> Observations::all_findings() const {
  std::vector<StepFinding> all;
  for (const Step& step : steps()) {
    for (const Finding& finding : step.findings) all.push_back({&finding, &step});
  }
  for (const Finding& finding : findings) all.push_back({&finding, nullptr});
  std::ranges::stable_sort(all, std::greater(), [](const StepFinding& placed) { return placed.finding->effect; });
  return all;
}

bool Observations::has_any(const std::function<bool(const Finding&)>& is_it) const {
  return std::ranges::any_of(findings, is_it) ||
         std::ranges::any_of(steps(), [&](const Step& step) { return std::ranges::any_of(step.findings, is_it); });
}

bool Observations::has(const Code& kind) const {
  return has_any([&](const Finding& finding) { return finding.is(kind); });
}

bool Observations::has(Effect effect) const {
  return has_any([&](const Finding& finding) { return finding.effect == effect; });
}

size_t RunResult::count(Status status) const {
  return static_cast<size_t>(std::ranges::count(servers, status, &ServerResult::status));
}

size_t RunResult::probed() const {
  return static_cast<size_t>(
      std::ranges::count_if(servers, [](const auto& server) { return server.probe.has_value(); }));
}

}  // namespace smoke
