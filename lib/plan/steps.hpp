// The steps of `plan_run`, each in a file of its own.
#pragma once

#include "identity/matching.hpp"
#include "plan/plan.hpp"

namespace smoke {

/// Every server that the sources list, and which of them the user selected. Keys and baselines are matched against
/// all, so that --only and --shard never change what a server gets.
struct Fleet {
  std::vector<PlannedServer> servers;
  Positions named;     ///< after --only
  Positions in_shard;  ///< and after --shard

  Identities identities() const;
};

/// credentials.cpp: gives -H and the OAuth flags to the servers that they are for.
Result<void> bind_credentials(Fleet& fleet, const CredentialFlags& flags);

/// rules.cpp: gives each server its entries of --safe-tools. Returns notes about those that no server needs.
Result<Findings> bind_rules(Fleet& fleet, const PlanRequest& request);

}  // namespace smoke
