#include "safe_tools/server_rules.hpp"

#include "base/codes.hpp"
#include "base/patterns.hpp"

namespace smoke::safe_tools {
namespace {

/// A check may use only what an earlier one keeps.
Result<void> check_order(const std::vector<Check>& checks) {
  std::map<std::string, size_t> first_kept;
  for (size_t i = 0; i < checks.size(); ++i) {
    for (const auto& [name, pointer] : checks[i].keep) first_kept.emplace(name, i);
  }
  for (size_t i = 0; i < checks.size(); ++i) {
    const std::string arguments = dump(checks[i].arguments.value_or(Json()));
    for (const auto& [name, index] : first_kept) {
      if (index >= i && contains(arguments, "${" + name + "}"))
        return fail(code::file_malformed("\"checks[{}]\" uses ${{{}}} before a check has kept it", i, name));
    }
  }
  return {};
}

template <class Value>
Result<void> merge_field(std::string_view name, Value& value, const Value& other) {
  if (value == Value()) value = other;
  if (other == Value() || other == value) return {};
  return fail(code::file_malformed("they disagree on \"{}\"", name));
}

}  // namespace

bool ServerRules::forbids(const std::string& name) const {
  return std::ranges::any_of(never,
                             [&](const std::string& pattern) { return fits_pattern(lower(name), lower(pattern)); });
}

Result<void> check_consistency(const ServerRules& rules) {
  if (rules.arguments && rules.tool.empty()) return fail(code::file_malformed("\"arguments\" needs a \"tool\""));
  if (rules.skip && !rules.tool.empty()) return fail(code::file_malformed("\"skip\" and \"tool\" exclude each other"));
  if (!rules.checks.empty() && (rules.skip || !rules.tool.empty() || !rules.expect_text.empty()))
    return fail(code::file_malformed(R"("checks" excludes "skip", "tool" and "expect.text")"));
  Texts pinned{rules.tool};
  std::ranges::transform(rules.checks, std::back_inserter(pinned), &Check::subject);
  for (const std::string& tool : pinned) {
    if (!tool.empty() && rules.forbids(tool))
      return fail(code::file_malformed("\"never\" forbids its own call of {}", tool));
  }
  for (const std::string& name : rules.ignore) {
    if (!has(code::ids, name))
      return fail(code::file_malformed("\"ignore\" has \"{}\", which is no finding code", name));
  }
  return check_order(rules.checks);
}

Result<ServerRules> merged(ServerRules rules, const ServerRules& more) {
  TRY(merge_field("tool", rules.tool, more.tool));
  TRY(merge_field("arguments", rules.arguments, more.arguments));
  TRY(merge_field("preview", rules.preview, more.preview));
  TRY(merge_field("expect.tools", rules.expect_tools, more.expect_tools));
  TRY(merge_field("expect.text", rules.expect_text, more.expect_text));
  TRY(merge_field("checks", rules.checks, more.checks));
  if (!rules.skip) rules.skip = more.skip;  // two reasons to skip it agree
  const auto add_new = [](Texts& items, const Texts& others) {
    std::ranges::copy_if(others, std::back_inserter(items), [&](const std::string& item) { return !has(items, item); });
  };
  add_new(rules.never, more.never);
  add_new(rules.ignore, more.ignore);
  TRY(check_consistency(rules));
  return rules;
}

}  // namespace smoke::safe_tools
