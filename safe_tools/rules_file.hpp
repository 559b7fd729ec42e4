// The format of a --safe-tools file, which the built-in curated.json has too.
#pragma once

#include "safe_tools/server_rules.hpp"

namespace smoke::safe_tools {

/// One member of the file's "servers".
struct RulesEntry {
  std::string key;  ///< a server's name or URL
  ServerRules rules;
};

/// Every entry; a key that is written twice gives two. The error names the entry and the field.
Result<std::vector<RulesEntry>> parse_rules_file(const RelaxedJson& document);

/// The entry of curated.json for the first of these names that has one, or null. Case is ignored.
const ServerRules* curated_rules(std::span<const std::string> names);

}  // namespace smoke::safe_tools
