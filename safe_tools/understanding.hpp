// A tool is safe when it is understood: each clause must be recognised as describing a read, its result or its
// arguments. A clause that is not recognised may be an effect.
#pragma once

#include "safe_tools/refusal.hpp"
#include "safe_tools/tool.hpp"

namespace smoke::safe_tools {

/// Refuses a tool for the first clause of its description that is not recognised. Of a tool that is marked read-only,
/// only the first statement must be. `name_reads` says whether the name has a reading verb.
Clearance check_understood(const Tool& tool, bool name_reads);

}  // namespace smoke::safe_tools
