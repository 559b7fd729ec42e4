// Bounds the work of one validation, since both the schema and the instance come from a stranger.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace smoke::schema {

/// Thrown to abandon a validation; `validate` catches it.
struct BudgetSpent {
  std::string reason;
};

inline constexpr size_t bytes_per_step = 16;

/// The steps that reading something once takes.
inline size_t text_cost(std::string_view text) { return 1 + text.size() / bytes_per_step; }
size_t value_cost(const Json& value);

/// The work that one validation may still do.
class Budget {
 public:
  /// The allowance grows with the input, so that a large result is checked and a small bomb still ends soon.
  explicit Budget(size_t input_cost);

  void spend(size_t steps) {
    if (steps > steps_left_) give_up();
    steps_left_ -= steps;
  }
  /// Call around each subschema, to protect the stack.
  void descend();
  void ascend() { --depth_; }

 private:
  [[noreturn]] static void give_up();

  size_t steps_left_;
  size_t depth_ = 0;
};

}  // namespace smoke::schema
