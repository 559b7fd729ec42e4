// The baseline file, which --update-baseline writes and people commit.
#pragma once

#include "base/secrets.hpp"
#include "platform/files.hpp"
#include "probe/result.hpp"

namespace smoke::drift {

/// What a baseline holds of one server.
struct SavedServer {
  ServerIdentity identity;
  bool usable = true;  ///< without a person's consent
  std::optional<Json::array_t> tools;
  bool is_outline = false;  ///< it came from a report, which has only the tools' top-level arguments
  Inventory inventory;
};
using SavedServers = std::vector<SavedServer>;

/// Whether the document claims to be a baseline file, of any version.
bool is_baseline(const Json& document);
Result<SavedServers> servers_in(const Json& document, const Path& file);
/// A report as a baseline.
SavedServers servers_in(const RunResult& report);

/// Definitions that say as much as the signatures do.
Json::array_t outline_of(const std::vector<ToolSignature>& tools);

/// The file's text: `saved`, with the `fresh` servers masked and in place of their old entries. A fresh one that has
/// no tools keeps its old entry.
std::string updated_text(SavedServers saved, SavedServers fresh, const Secrets& secrets);

/// With keys in order, and the lists whose order means nothing.
Json sorted(const Json& value, std::string_view key = "");

}  // namespace smoke::drift
