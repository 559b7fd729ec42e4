// The names of what we create, such as smoke-tmp-20261225114605-3fa9c1-a365teamsmcp. They are all that a machine
// with an empty home has to go on, so they say whose they are, whether they are temporary, and when they were made.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/clock.hpp"

namespace smoke::gateway {

enum class Lifetime { temporary, lasting };

struct ParsedName {
  Lifetime lifetime;
  int64_t made;  ///< epoch seconds

  int64_t age_in_seconds() const { return epoch_seconds() - made; }
  /// The run that made it may still be at work.
  bool is_recent() const { return age_in_seconds() < 600; }
};

std::string new_name(Lifetime lifetime, std::string_view api_name);
/// Nothing if the name is someone else's.
std::optional<ParsedName> parse_name(std::string_view name);
bool has_lifetime(std::string_view name, Lifetime lifetime);

}  // namespace smoke::gateway
