// The revisions of MCP that we speak.
#pragma once

#include <array>

#include "base/text.hpp"

namespace smoke::mcp {

/// A version of the protocol, oldest first.
enum class Revision { v2024_10_07, v2024_11_05, v2025_03_26, v2025_06_18, v2025_11_25, v2026_07_28 };

inline constexpr std::array<std::string_view, 6> revision_names{"2024-10-07", "2024-11-05", "2025-03-26",
                                                                "2025-06-18", "2025-11-25", "2026-07-28"};

/// Revisions up to 2025-11-25 open a session with `initialize`. Later ones carry all that they need in each request.
enum class Era { handshake, stateless };
inline constexpr Revision newest_handshake = Revision::v2025_11_25;
inline constexpr Revision newest_stateless = Revision::v2026_07_28;

inline Era era_of(Revision revision) { return revision > newest_handshake ? Era::stateless : Era::handshake; }
inline std::string_view name_of(Revision revision) { return name_in(revision_names, revision); }
inline std::optional<Revision> revision_named(std::string_view name) {
  return named_in<Revision>(revision_names, name);
}

}  // namespace smoke::mcp
