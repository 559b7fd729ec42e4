// Connects --model and --elicit to the questions that a server may ask.
#pragma once

#include "cmd/options.hpp"

namespace smoke::cmd {

/// Fills in the hooks of the options' `answers`. Fails if --model names a model that has no key. Sends nothing.
Result<void> connect_answerers(Run& run, Options& options);

}  // namespace smoke::cmd
