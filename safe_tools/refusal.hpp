// Why a tool is not called. That is a decision, not an error.
#pragma once

#include <string>

#include "base/result.hpp"

namespace smoke::safe_tools {

/// What stood in the way, from the gravest to the least.
enum class Obstacle { author, veto, unclear, arguments, policy };

/// The kind of obstacle, and a reason for the user.
struct Refusal {
  Obstacle obstacle;
  std::string reason;
};

/// A check that a tool must pass.
using Clearance = tl::expected<void, Refusal>;

template <class... Args>
auto refuse(Obstacle obstacle, fmt::format_string<Args...> reason, Args&&... args) {
  return tl::unexpected<Refusal>({obstacle, fmt::format(reason, std::forward<Args>(args)...)});
}

}  // namespace smoke::safe_tools
