// What a server's config, and the client that it belongs to, ask of a probe.
#pragma once

#include "mcp/client.hpp"

namespace smoke {

/// Something in the config that would explain a failure, and is not worth a word without one.
struct Clue {
  Finding finding;
  std::vector<Code> explains;  ///< any error, if empty
};

/// The time limits and the like that a config entry, or its client, sets for one server.
struct EntrySettings {
  std::optional<Millis> start_limit;  ///< for the handshake
  std::optional<Millis> request_limit;
  bool required = false;  ///< its client must wait for it to start
  std::vector<Clue> clues;
  clients::Manners manners;   ///< of the client that the probe stands in for
  std::string stated_folder;  ///< the entry's "cwd"

  mcp::ClientOptions applied_to(mcp::ClientOptions options, const mcp::Endpoint& endpoint) const {
    const bool wants_apps = options.answers.manners.apps;
    options.answers.manners = manners;
    options.answers.manners.apps |= wants_apps;
    if (std::holds_alternative<Command>(endpoint)) {
      options.startup_timeout = start_limit.value_or(options.startup_timeout);
    } else if (start_limit || request_limit) {
      options.handshake_timeout = start_limit.value_or(std::max(options.timeout, request_limit.value_or(0s)));
    }
    options.timeout = request_limit.value_or(options.timeout);
    return options;
  }
};

}  // namespace smoke
