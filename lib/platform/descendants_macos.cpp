#include <libproc.h>

#include <array>

#include "platform/descendants.hpp"

namespace smoke {

void adopt_orphans() {}

std::vector<int> our_children() { return {}; }

uint64_t processor_time_of_group(int group) {
  std::array<pid_t, 256> members{};
  proc_listpgrppids(group, members.data(), sizeof members);
  uint64_t time = 0;
  for (const pid_t pid : members) {
    proc_taskinfo task{};
    if (pid != 0 && proc_pidinfo(pid, PROC_PIDTASKINFO, 0, &task, sizeof task) > 0)
      time += task.pti_total_user + task.pti_total_system;
  }
  return time;
}

std::chrono::milliseconds time_without_core_of_group(int /*group*/) { return {}; }

}  // namespace smoke
