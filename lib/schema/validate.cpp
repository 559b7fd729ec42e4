#include "schema/validate.hpp"

#include "schema/evaluator.hpp"

namespace smoke::schema {

Validator::Validator(const Json& root, Reading reading) : program_(std::make_shared<Program>(root, reading)) {}

Validation Validator::validate(const Json& instance) const { return run(program_->root, instance, nullptr); }

Validation Validator::explain(const Json& part, const Json& instance, const Listener& listener) const {
  return run(part, instance, &listener);
}

Validation Validator::run(const Json& part, const Json& instance, const Listener* listener) const {
  if (!program_->reading.dialect) {
    return {.outcome = Validity::not_checked,
            .keyword = "$schema",
            .reason = "the dialect is neither draft-07 nor 2020-12 throughout"};
  }
  try {
    return Evaluator(*program_, Budget(program_->cost + value_cost(instance)), listener).evaluate(part, instance);
  } catch (const BudgetSpent& spent) {
    return not_checked(spent.reason);
  }
}

std::vector<Subschema> subschemas_of(const Json& root) {
  return Document(root, dialect_of(root).value_or(Draft::draft7)).subschemas();
}

const Json* resolve_pointer(const Json& root, std::string_view reference) {
  MemberIndex members;
  return reference.starts_with('#') ? follow_pointer(root, reference.substr(1), members) : nullptr;
}

}  // namespace smoke::schema
