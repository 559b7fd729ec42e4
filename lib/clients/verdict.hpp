// What becomes of a server's tools in one client.
#pragma once

#include <array>
#include <map>

#include "clients/table.hpp"

namespace smoke::clients {

/// What becomes of a server's tools in one client, mildest first.
enum class Outcome { works, changed, dropped, unusable };
inline constexpr std::array<std::string_view, 4> outcome_names{"works", "changed", "dropped", "unusable"};

/// How well a rule is proved.
enum class Standing { observed, documented, reported };
inline constexpr std::array<std::string_view, 3> standing_names{"observed", "documented", "reported"};

/// How we know of a rule.
struct Proof {
  Standing standing = Standing::reported;
  std::string version;  ///< of the client
  std::string date;
  std::string source;
};

/// A finding that explains a client's outcome.
struct Reason {
  Finding finding;
  std::optional<Proof> proof;  ///< absent if it is a fault that the probe itself found
};

/// One cell of the --client grid.
struct Verdict {
  Outcome outcome = Outcome::works;
  bool only_reported = false;  ///< the outcome rests on rules that were only reported
  std::vector<Reason> reasons;
};

using Verdicts = std::map<ClientKind, Verdict>;

}  // namespace smoke::clients
