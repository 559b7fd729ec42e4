// What is known about one server: an entry of a user's --safe-tools file, or of the built-in curated.json.
#pragma once

#include <map>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace smoke::safe_tools {

/// A request of the user's own, and what it must give.
struct Check {
  std::string tool;  ///< exactly one of these three is set
  std::string resource;
  std::string prompt;
  std::optional<Json> arguments;  ///< for a resource, {"uri": ...}, so that values are filled in as for the others
  std::map<std::string, std::string> keep;  ///< a JSON pointer for each name that later checks may use
  Json equals;                              ///< a value for each JSON pointer
  Json schema;
  Texts expect_text;
  std::optional<Millis> within;
  bool expects_error = false;

  const std::string& subject() const { return !tool.empty() ? tool : !resource.empty() ? resource : prompt; }
  bool operator==(const Check&) const = default;
};

/// Which calls to make on a server, which never to make, and what to expect. docs/safe-tools.md explains each field.
struct ServerRules {
  std::string tool;                 ///< the pinned tool, if any
  std::optional<Json> arguments;    ///< if absent, they are made up from the tool's schema
  std::optional<std::string> skip;  ///< why nothing is to be called
  std::optional<bool> preview;      ///< true if its results are public, false if they are personal or company data
  Texts expect_tools;
  Texts expect_text;
  std::vector<Check> checks;
  Texts never;   ///< patterns of tools' names
  Texts ignore;  ///< finding codes

  /// Whether they name calls of their own, to which no veto applies.
  bool has_calls() const { return !tool.empty() || !checks.empty(); }
  bool forbids(const std::string& name) const;
};

/// Fails if its fields contradict each other, as "skip" does "tool".
Result<void> check_consistency(const ServerRules& rules);

/// Two entries for one server as one. "never" and "ignore" add up; any other field must agree, or be in only one.
Result<ServerRules> merged(ServerRules rules, const ServerRules& more);

}  // namespace smoke::safe_tools
