// A way in which messages break their shape, with every place where they do.
#pragma once

#include "wire/impact.hpp"

namespace smoke::wire {

/// Where a flaw is.
struct Place {
  std::string tool;     ///< empty if it is not about a tool
  std::string pointer;  ///< into a listed tool, a result, or else the whole message
};

/// Flaws that are alike, and so make one finding.
struct Breach {
  std::vector<Place> places;  ///< the first few
  size_t count = 0;
  std::string found;  ///< at the first place, such as `[]` or `missing`
  std::string due;    ///< such as `must be an object`
  ClientImpact impact;
  std::string code;  ///< of its finding, should it be a failure
  std::string hint;
  size_t unlisted = 0;  ///< other faults that affect the same clients, and have no breach of their own
};

Finding finding_of(const Breach& breach, const MessageContext& context);

}  // namespace smoke::wire
