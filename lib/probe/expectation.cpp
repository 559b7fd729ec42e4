#include "probe/expectation.hpp"

namespace smoke {

Expectations expectations_in(const safe_tools::CallPolicy& calls) {
  using enum Expectation::Kind;
  const safe_tools::ServerRules& rules = calls.user;
  Expectations all;
  if (!rules.expect_tools.empty())
    all.push_back({tools_listed, fmt::format("expect.tools ({})", list_some(rules.expect_tools))});
  if (!calls.enabled) return all;
  if (!rules.tool.empty()) all.push_back({pinned_call, "the pinned call of " + rules.tool});
  if (!rules.expect_text.empty()) all.push_back({result_text, "expect.text"});
  for (size_t number = 0; const safe_tools::Check& own : rules.checks)
    all.push_back({check, fmt::format("check {} ({})", ++number, own.subject())});
  return all;
}

Expectation* find_expectation(Expectations& expectations, Expectation::Kind kind, size_t index) {
  // Those of one kind stand together.
  const auto first = std::ranges::find(expectations, kind, &Expectation::kind);
  return std::cmp_less(index, expectations.end() - first) ? &first[static_cast<ptrdiff_t>(index)] : nullptr;
}

}  // namespace smoke
