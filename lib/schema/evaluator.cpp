#include "schema/evaluator.hpp"

namespace smoke::schema {
namespace {

/// A short pattern can compile to 64 KiB.
constexpr size_t max_patterns = 1000;

}  // namespace

Validation Evaluator::evaluate(const Json& schema, const Json& instance) {
  budget_.spend(1);
  budget_.descend();
  trail_.push_back({&schema, &instance});
  Validation verdict = apply_rules(schema, instance);
  trail_.pop_back();
  budget_.ascend();
  return verdict;
}

Validation Evaluator::try_out(const Json& schema, const Json& instance) {
  const Listener* listener = std::exchange(listener_, nullptr);
  Validation verdict = evaluate(schema, instance);
  listener_ = listener;
  return verdict;
}

Validation Evaluator::tell(Validation&& verdict, const Json* missing) {
  if (listener_ == nullptr || verdict.outcome != Validity::invalid) return std::move(verdict);
  budget_.spend(trail_.size());
  (*listener_)({trail_, verdict.keyword, verdict.reason, missing});
  return {};
}

Validation Evaluator::apply_rules(const Json& schema, const Json& instance) {
  if (schema.is_boolean()) return schema.get<bool>() ? Validation{} : tell(invalid("not allowed by the schema"));
  if (!schema.is_object()) return not_checked("a schema is neither an object nor a boolean");
  const Node& node = program_.node_of(schema);
  if (!node.malformed.empty()) {
    return {.outcome = Validity::not_checked, .keyword = node.malformed, .reason = "the keyword is malformed"};
  }
  Conjunction all;
  for (const BoundKeyword& rule : node.rules) {
    if (!is_about(rule.keyword->subject, instance)) continue;
    budget_.spend(1);
    Validation verdict = rule.keyword->check({*this, schema, *rule.argument, instance});
    if (verdict.outcome == Validity::valid) continue;
    if (verdict.keyword.empty()) verdict.keyword = rule.keyword->name;
    if (!all.add(tell(std::move(verdict)))) break;
  }
  return std::move(all).verdict();
}

const Json* Evaluator::find(const Json& object, std::string_view key) {
  budget_.spend(text_cost(key));
  return members_.find(object, key);
}

std::optional<bool> Evaluator::matches(const std::string& pattern, std::string_view subject) {
  budget_.spend(text_cost(pattern));
  if (patterns_.size() > max_patterns) throw BudgetSpent{fmt::format("there are over {} patterns", max_patterns)};
  auto known = patterns_.find(pattern);
  if (known == patterns_.end()) known = patterns_.emplace(pattern, program_.pattern(pattern)).first;
  return known->second.test(subject, budget_);
}

bool Evaluator::is_among(const Json& value, std::span<const Json> options) {
  constexpr size_t worth_hashing = 16;
  if (value.is_string() && options.size() < worth_hashing) {
    budget_.spend(value_cost(value));
    return has(options, value);
  }
  auto& forms = canonical_options_[options.data()];
  if (forms.empty()) {
    for (const Json& option : options) forms.insert(canonical(option));
  }
  budget_.spend(value_cost(value));
  return forms.contains(canonical(value));
}

}  // namespace smoke::schema
