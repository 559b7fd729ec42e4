#include "schema/budget.hpp"

#include <algorithm>

#include "schema/values.hpp"

namespace smoke::schema {
namespace {

constexpr size_t least_steps = 500'000;
constexpr size_t most_steps = 50'000'000;
constexpr size_t readings_of_input = 64;
/// A recursive schema takes a few subschemas for each level of the instance.
constexpr size_t max_depth = 8 * max_nesting;

}  // namespace

size_t value_cost(const Json& value) {
  if (value.is_string()) return text_cost(text_of(value));
  size_t cost = 1;
  for (const Json& item : list_at(value)) cost += value_cost(item);
  for (const auto& [key, item] : members_at(value)) cost += text_cost(key) + value_cost(item);
  return cost;
}

Budget::Budget(size_t input_cost) : steps_left_(std::min(least_steps + readings_of_input * input_cost, most_steps)) {}

void Budget::give_up() { throw BudgetSpent{"checking would take too many steps"}; }

void Budget::descend() {
  if (++depth_ > max_depth) throw BudgetSpent{fmt::format("subschemas loop, or nest more than {} deep", max_depth)};
}

}  // namespace smoke::schema
