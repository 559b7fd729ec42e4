// The one place where names, --safe-tools keys, baseline entries and saved results are matched to servers.
#pragma once

#include <map>

#include "base/result.hpp"
#include "identity/identity.hpp"

namespace smoke {

/// The identities of a list of servers. The functions below answer with positions in it.
using Identities = std::vector<const ServerIdentity*>;
using Positions = std::vector<size_t>;

Identities identities_of(const auto& servers) {
  Identities all;
  for (const auto& server : servers) all.push_back(&server.identity);
  return all;
}

/// Finds servers by the words that a user wrote for them.
class ServerIndex {
 public:
  explicit ServerIndex(Identities servers);

  /// Those whose name or URL is that --safe-tools key. Only case is ignored.
  Positions with_key(std::string_view key) const;
  /// Those that --only selects, in their order. Fails, with the nearest names, if a name matches none.
  Result<Positions> select(const Texts& names) const;
  /// The names of up to `count` servers that the user may have meant.
  std::string nearest(std::string_view wanted, size_t count) const;

 private:
  Positions named(std::string_view name) const;

  Identities servers_;
  std::map<std::string, Positions> by_key_;
  std::map<std::string, Positions> by_loose_name_;
};

/// What --only takes for that name.
std::string selector_for(std::string_view name);

/// Whether two entries of one name are one server if their addresses differ.
enum class Addresses {
  may_differ,  ///< a baseline that was written against a laptop holds for CI
  must_agree,  ///< staging's result says nothing of production
};

/// For each of `current`, its position in `saved`, if it is there. No saved server is used twice.
std::vector<std::optional<size_t>> pair_up(const Identities& current, const Identities& saved, Addresses addresses);

}  // namespace smoke
