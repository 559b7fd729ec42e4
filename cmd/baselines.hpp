// --baseline and --update-baseline: reading that file, and writing it.
#pragma once

#include "cmd/options.hpp"

namespace smoke::cmd {

/// Nothing without --baseline.
Result<std::optional<BaselineFile>> read_baseline(const Options& options);

/// Finds out before any probe whether an update can be written.
Result<void> check_baseline_writable(const Path& file);

/// Saves each server that listed its tools and did not fail, and says what that accepts.
Result<void> update_baseline(Run& run, const Plan& plan, std::span<const ServerResult> results, const Path& file);

}  // namespace smoke::cmd
