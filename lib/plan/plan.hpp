// What a run will do, decided before anything runs. --dry-run prints this value, and a run carries it out.
#pragma once

#include "baseline/file.hpp"
#include "plan/source.hpp"
#include "safe_tools/rules_file.hpp"

namespace smoke {

/// The entries of one --safe-tools file.
struct RulesFile {
  Path path;
  std::vector<safe_tools::RulesEntry> entries;
};

/// The file of --baseline.
struct BaselineFile {
  Path path;
  drift::SavedServers servers;
  bool is_updated = false;  ///< by this run
};

/// All that the user asked for, with their files read.
struct PlanRequest {
  Texts only;
  Shard shard;
  Clients clients;  ///< of --client
  CredentialFlags credentials;
  safe_tools::CallPolicy calls;  ///< what the flags say for every server
  std::vector<RulesFile> rules_files;
  std::optional<BaselineFile> baseline;
  /// Fills in the variables in a text of pinned arguments. `key` is the argument's name.
  std::function<Result<std::string>(const std::string& key, const std::string& text)> expand =
      [](const std::string& /*key*/, const std::string& text) { return text; };
};

/// One server, bound to all that applies to it and to nothing that belongs to another.
struct PlannedServer {
  ServerSpec server;
  Credentials credentials;
  safe_tools::CallPolicy calls;
  Expectations expectations;
  std::optional<drift::SavedServer> baseline;
  /// Only the one URL or command of a run can have these: --safe-tools keys that may be the name that it gives itself.
  Texts undecided_keys;
  RulesByOwnName rules_by_own_name;  ///< empty if every entry has matched a server

  /// For a probe of the endpoint that its source has made ready.
  Target target_at(mcp::Endpoint endpoint) const;
};

/// What a run does with --baseline.
enum class BaselineUse { none, compare, update };

/// The selected servers, in their sources' order.
struct Plan {
  std::vector<PlannedServer> servers;
  BaselineUse baseline = BaselineUse::none;
  Findings findings;  ///< notes about what the user gave and this run does not need
};

/// Changes nothing and contacts no MCP server. Fails on any mistake in the user's files or flags that can be known
/// before a handshake. Takes linear time.
Result<Plan> plan_run(PlanRequest request, std::span<const std::shared_ptr<Source>> sources);

}  // namespace smoke
