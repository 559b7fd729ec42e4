// What the system lets this program use.
#pragma once

#include <cstddef>
#include <cstdint>

namespace smoke {

/// How many files, processes, cores and bytes a run can have.
struct Limits {
  size_t cores = 1;
  size_t open_files = SIZE_MAX;
  size_t tasks = SIZE_MAX;  ///< threads and processes, our children's included
  size_t address_space = SIZE_MAX;
  size_t memory = SIZE_MAX;
};

/// Raises the limit on open files as far as is allowed, and fits the allocator to the rest. Call it before any thread
/// starts.
Limits claim_limits();

}  // namespace smoke
