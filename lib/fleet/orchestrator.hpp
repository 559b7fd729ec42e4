// Carries out a plan: prepares, probes and releases its servers in parallel, then judges them.
#pragma once

#include "plan/plan.hpp"
#include "verdict/judge.hpp"

namespace smoke {

/// How a plan is carried out and judged, as far as that is the same for every server.
struct RunOptions {
  ProbeOptions probe;
  VerdictPolicy verdict;
  size_t jobs = 256;
  std::optional<size_t> limit;  ///< of the servers that get probed
};

/// One result for each of the plan's servers, in its order. Those beyond the limit are neither prepared nor listed.
std::vector<ServerResult> test_servers(Run& run, const Plan& plan, RunOptions options);

}  // namespace smoke
