#include "verdict/hints.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "base/table.hpp"
#include "cause/classifier.hpp"

namespace smoke {
namespace {

/// What a row of hints.jsonc is matched against. None of it is a sentence of ours.
struct Facts {
  const Finding& finding;
  StepKind step;
  std::string_view target;
  std::string sent;
  std::string seen;
};

/// A row of hints.jsonc, which explains the fields.
class HintRule {
 public:
  explicit HintRule(const Json& row) : row_(row), codes_(split(text_at(row, "codes"), ' ')) {}

  bool fits(const Facts& facts) const {
    const Evidence& evidence = facts.finding.evidence;
    const auto lists = [&](const char* key, const Json& value) {
      return !row_.contains(key) || has(list_at(row_, key), value);
    };
    // Few rows get this far, and only in a run with a failure, so a pattern is compiled when it is needed.
    const auto finds = [&](const char* key, std::string_view text) {
      return !row_.contains(key) || Regex("(?im)" + text_at(row_, key)).test(text) == true;
    };
    return has(codes_, facts.finding.code) && one_of(view_at(row_, "step"), {"", name_in(step_names, facts.step)}) &&
           lists("status", evidence.status) && lists("exit", evidence.exit_status.value_or(-1)) &&
           (!row_.contains("silent") || evidence.nothing_received) &&
           (!row_.contains("lastResort") || facts.finding.cause == Cause::unknown) && finds("target", facts.target) &&
           finds("sent", facts.sent) && finds("seen", facts.seen);
  }
  std::string hint() const { return text_at(row_, "hint"); }

 private:
  const Json& row_;
  Texts codes_;
};

const std::vector<HintRule>& hint_rules() {
  static const Json table = load_table(
#include "hints.jsonc.inc"
  );
  static const std::vector<HintRule> rules(table.begin(), table.end());
  return rules;
}

std::string lines_of(const Fields& headers) {
  std::string lines;
  for (const auto& [name, value] : headers) lines += fmt::format("{}: {}\n", name, excerpt(value, 500));
  return lines;
}

/// Only an error that the server wrote itself has such a cause. Its standard error may also hold harmless complaints,
/// so that counts for less.
bool may_be_cause_of(const Finding& finding, Cause cause) {
  if (finding.is(code::timeout, code::startup_timeout)) return one_of(cause, {Cause::outage, Cause::credentials});
  if (finding.is(code::process_exited))
    return one_of(cause, {Cause::outage, Cause::credentials, Cause::needs_setup, Cause::crash});
  return cause != Cause::unknown && finding.is(code::rpc_error, code::tool_error, code::result_is_error);
}

void choose_hint(Finding& finding, StepKind step, const ProbeResult& probe) {
  const Evidence& evidence = finding.evidence;
  if (const auto diagnosis = cause::diagnose(evidence.said()); may_be_cause_of(finding, diagnosis.cause)) {
    finding.cause = diagnosis.cause;
    finding.hint = diagnosis.hint;
  }
  const auto exchanges = std::views::reverse(probe.transcript->exchanges);
  const auto failed = std::ranges::find(exchanges, finding.code, &mcp::Exchange::failure);
  const Facts facts{
      finding, step, probe.endpoint, failed == exchanges.end() ? "" : lines_of(failed->request_headers),
      fmt::format("{}\n{}{}", evidence.url, lines_of(evidence.headers), excerpt(evidence.said(), 20'000))};
  const auto rule = std::ranges::find_if(hint_rules(), [&](const HintRule& one) { return one.fits(facts); });
  if (rule != hint_rules().end()) finding.hint = rule->hint();
}

}  // namespace

void choose_hints(ProbeResult& probe) {
  if (!probe.transcript) return;
  for (Step& step : probe.steps) {
    for (Finding& finding : step.findings) {
      if (finding.effect != Effect::note) choose_hint(finding, step.kind, probe);
    }
  }
}

}  // namespace smoke
