// From the options to a plan: opens the sources, reads the user's files and fills in their variables.
#pragma once

#include "cmd/options.hpp"

namespace smoke::cmd {

/// A plan, and the sources that its servers point to.
struct PlannedRun {
  std::shared_ptr<config::SharedSettings> shared;
  std::vector<std::shared_ptr<Source>> sources;
  std::optional<GatewayName> gateway;
  Plan plan;

  /// Lets each source get ready. Everything before this changes nothing.
  Result<void> begin() const;
};

/// Sets up the network too. It contacts only Azure Resource Manager, and only to list a gateway.
Result<PlannedRun> make_plan(Run& run, const Options& options);

Result<std::vector<RulesFile>> read_rules_files(const Options& options);

}  // namespace smoke::cmd
