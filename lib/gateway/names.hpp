// The names of what we create, such as smoke-tmp-20261225114605-3fa9c1-a365teamsmcp. They are all that a machine
// with an empty home has to go on, so they say whose they are, whether they are temporary, and when they were made.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/clock.hpp"

namespace smoke::gateway {

/// Whether the run that creates something also removes it.
enum class Lifetime { temporary, lasting };

/// What one of our names says.
struct ParsedName {
  Lifetime lifetime;
  int64_t made;  ///< epoch seconds
  std::string random_part;
  std::string connector;  ///< the start of its apiName

  int64_t age_in_seconds() const { return epoch_seconds() - made; }
  /// The run that made it may still be at work.
  bool is_recent() const { return age_in_seconds() < 600; }
};

/// For a connection.
std::string new_name(Lifetime lifetime, std::string_view api_name);
/// Nothing if the name is someone else's.
std::optional<ParsedName> parse_name(std::string_view name);
bool has_lifetime(std::string_view name, Lifetime lifetime);

/// The name of our config on that connection, so that two runs that finish one install make one config.
/// A lasting one is short, such as smoke-teams-3fa9c1, because clients put it in front of each tool's name.
std::string config_name_for(std::string_view connection);
/// A short name is ours only on the connection that it was made for. Earlier releases gave configs long names.
bool is_our_config_name(std::string_view config, std::string_view connection);

}  // namespace smoke::gateway
