// What process_posix.cpp needs and POSIX lacks.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace smoke {

/// From now on, orphans that left their process group become our children, and so can be found. macOS cannot do that.
void adopt_orphans();
/// Those, and every other child of this process.
std::vector<int> our_children();

uint64_t processor_time_of_group(int group);
std::chrono::milliseconds time_without_core_of_group(int group);

}  // namespace smoke
