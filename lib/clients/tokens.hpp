// About how much of a model's context a server's tool definitions take.
#pragma once

#include <span>

#include "base/json.hpp"

namespace smoke::clients {

/// The size of a server's tool definitions, and its largest tools.
struct TokenEstimate {
  struct Tool {
    std::string name;
    size_t tokens = 0;
  };
  size_t total = 0;
  std::vector<Tool> heaviest;  ///< a few, heaviest first
};

/// `tools` are the entries of tools/list. Counts what clients show a model: name, description and inputSchema.
TokenEstimate estimate_tokens(std::span<const Json> tools);

}  // namespace smoke::clients
