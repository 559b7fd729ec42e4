// Chooses each finding's hint from its cause. hints.jsonc knows hosts, proxies and launchers; lib/cause knows what a
// server says of its back end.
#pragma once

#include "probe/result.hpp"

namespace smoke {

/// Sets the cause and the hint of each finding of a step, where the signs show one. The others keep their code's hint.
void choose_hints(ProbeResult& probe);

}  // namespace smoke
