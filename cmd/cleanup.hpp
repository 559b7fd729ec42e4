// The part of logout that removes things from the gateway.
#pragma once

#include "cmd/options.hpp"

namespace smoke::cmd {

/// Removes our own install of each server that --only names. The options must have no target.
Result<Exit> log_out_of_gateway(Run& run, const Options& options);

}  // namespace smoke::cmd
