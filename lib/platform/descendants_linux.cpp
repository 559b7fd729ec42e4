#include <sys/prctl.h>
#include <unistd.h>

#include "platform/descendants.hpp"
#include "platform/files.hpp"

namespace smoke {
namespace {

std::vector<int> all_processes() {
  std::vector<int> found;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", no_proc)) {
    if (const auto pid = integer(entry.path().filename().string())) found.push_back(static_cast<int>(*pid));
  }
  return found;
}

/// The sum of some fields of /proc/PID/stat, by their numbers in proc(5).
int64_t status_fields(int pid, std::initializer_list<size_t> numbers) {
  const std::string status = read_bytes(fmt::format("/proc/{}/stat", pid), 1).value_or("");
  const Texts from_third = split(status.substr(status.rfind(')') + 1), ' ');
  int64_t sum = 0;
  for (const size_t number : numbers)
    sum += number - 3 < from_third.size() ? integer(from_third[number - 3]).value_or(0) : 0;
  return sum;
}

}  // namespace

void adopt_orphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

std::vector<int> our_children() {
  std::vector<int> children = all_processes();
  std::erase_if(children, [](int pid) { return status_fields(pid, {4}) != getpid(); });
  return children;
}

uint64_t processor_time_of_group(int group) {
  int64_t ticks = 0;
  for (const int pid : all_processes()) ticks += getpgid(pid) == group ? status_fields(pid, {14, 15, 16, 17}) : 0;
  return static_cast<uint64_t>(ticks);
}

std::chrono::milliseconds time_without_core_of_group(int group) {
  std::chrono::nanoseconds waited{};
  for (const int pid : all_processes()) {
    if (getpgid(pid) != group) continue;
    const Texts fields = split(read_bytes(fmt::format("/proc/{}/schedstat", pid), 1).value_or(""), ' ');
    if (fields.size() > 1) waited += std::chrono::nanoseconds(integer(fields[1]).value_or(0));
  }
  return std::chrono::duration_cast<std::chrono::milliseconds>(waited);
}

}  // namespace smoke
