// How one server fared over many runs. It holds no text, so there is nothing in it to redact.
#pragma once

#include "probe/result.hpp"

namespace smoke::report {

/// One result of a server, as much as a history needs.
struct Sample {
  int64_t at_ms;  ///< since 1970
  Status status;
  int32_t latency_ms;  ///< negative unless the server answered every step

  auto operator<=>(const Sample&) const = default;
};

/// Oldest first.
using History = std::vector<Sample>;

/// By nearest rank. Nothing if no run was timed.
std::optional<Millis> percentile(const History& history, size_t percent);

/// The time that `iso_time` wrote, or nothing if the text is none.
std::optional<int64_t> epoch_millis_of(std::string_view timestamp);

}  // namespace smoke::report
