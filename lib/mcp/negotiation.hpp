// Chooses which transport and revision to try next, and what to make of the attempts. No I/O.
// The specification would have us try server/discover first. We send initialize first, because many deployed
// servers answer server/discover with a 401, with silence or by exiting.
#pragma once

#include "mcp/endpoint.hpp"
#include "mcp/revision.hpp"

namespace smoke::mcp {

/// What the user has fixed.
struct Constraints {
  std::optional<TransportKind> transport;
  std::optional<Revision> revision;  ///< this one and no other
  bool stateless_only = false;
};

/// One way to try the handshake.
struct Attempt {
  TransportKind transport = TransportKind::http;
  Revision revision = newest_handshake;
  bool is_guess = false;  ///< a server that does not know it may never answer, so it gets little time

  bool operator==(const Attempt&) const = default;
};

/// An attempt, and how it ended.
struct Tried {
  Attempt attempt;
  std::optional<Finding> fault;
  bool opened = true;  ///< the transport was set up, whatever came of the handshake
};
using History = std::span<const Tried>;

/// Nothing once one has worked, or none is worth making.
std::optional<Attempt> next_attempt(const Constraints& constraints, History history);

/// What is worth noting about the way in, or the most telling fault.
Result<Findings> conclude(const Constraints& constraints, History history);

/// Whether only a server of the stateless era would answer so.
bool shows_stateless_server(const Finding& fault);

}  // namespace smoke::mcp
