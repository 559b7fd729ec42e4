#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <mutex>
#include <set>

#include "base/codes.hpp"
#include "platform/descendants.hpp"
#include "platform/programs.hpp"

extern char** environ;  // macOS declares it nowhere

namespace smoke {
namespace {

#ifdef __APPLE__
constexpr int close_all_others = POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
constexpr int close_all_others = 0;
#endif

/// A child must inherit neither a socket of libcurl's nor what we were started with.
void close_other_descriptors([[maybe_unused]] posix_spawn_file_actions_t& actions) {
#if defined(__GLIBC__)
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
#elif defined(__linux__)
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_proc)) {
    if (const int fd = std::stoi(entry.path().filename()); fd > 2) posix_spawn_file_actions_addclose(&actions, fd);
  }
#endif
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

Result<pid_t> start(const Command& command, const std::array<int, 3>& standard_streams) {
  const Path program = TRY(program_of(command));
  // With a folder of its own and a relative name, macOS starts the program and yet reports that there is none.
  const Path whole_name = command.folder.empty() ? program : absolute(command.folder / program);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd) posix_spawn_file_actions_adddup2(&actions, standard_streams.at(fd), fd);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | close_all_others);
  close_other_descriptors(actions);

  std::vector<std::string> arguments = command.argv;
  std::vector<std::string> variables;
  for (const auto& [key, value] : command.environment) variables.push_back(fmt::format("{}={}", key, value));
  pid_t pid = 0;
  const int error = posix_spawn(&pid, whole_name.c_str(), &actions, &attributes, pointers_to(arguments).data(),
                                pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return pid;
  return fail(not_started(command, program, {error, std::generic_category()}));
}

/// Appends what a pipe holds now, and closes it at its end. False if there was nothing.
bool drain(Handle& pipe, std::string& into) {
  std::array<char, 65536> chunk;  // NOLINT(*-member-init): read() fills it
  const ssize_t size = pipe ? read(pipe.get(), chunk.data(), chunk.size()) : -1;
  if (size == 0) pipe = Handle();
  if (size > 0) into.append(chunk.data(), static_cast<size_t>(size));
  return size > 0;
}

/// The end to read from, and the end to write to.
Result<std::pair<Handle, Handle>> open_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return fail(code::out_of_resources("Cannot open a pipe: too many open files."));
  return std::pair(Handle(ends[0]), Handle(ends[1]));
}

Handle nowhere() { return Handle(open("/dev/null", O_RDWR | O_CLOEXEC)); }

}  // namespace

/// Each child leads a process group, so that it can be stopped with all that it starts.
struct Processes::Family {
  std::mutex mutex;
  std::set<pid_t> groups;        ///< of the children that are running
  std::vector<pid_t> inherited;  ///< the user's own, from a shell that started them and then became this program
  bool has_children = false;
  bool launched = false;  ///< a browser's orphans cannot be told from a server's, so none may be killed
  Handle to_guardian;

  /// Nothing of ours runs after SIGKILL, so a shell outlives us: when its input ends, it kills the groups last named.
  Result<void> start_guardian() {
    constexpr const char* script = R"(while read -r line; do last=$line; done; for g in $last; do kill -9 -"$g"; done)";
    inherited = our_children();
    auto [theirs, ours] = TRY(open_pipe());
    const Handle quiet = nowhere();
    if (start({{"/bin/sh", "-c", script}, {}, "/"}, {theirs.get(), quiet.get(), quiet.get()}))
      to_guardian = std::move(ours);
    adopt_orphans();
    has_children = true;
    return {};
  }

  void tell_guardian() const {
    const std::string line = fmt::format("{}\n", fmt::join(groups, " "));
    std::ignore = write(to_guardian.get(), line.data(), line.size());
  }
};

namespace {

/// A child process, and our ends of its three pipes.
class PosixChild final : public Child {
 public:
  PosixChild(std::shared_ptr<Processes::Family> family, pid_t pid, Handle in, Handle out, Handle err)
      : family_(std::move(family)), pid_(pid), stdin_(std::move(in)), stdout_(std::move(out)), stderr_(std::move(err)) {
    for (const Handle* pipe : {&stdin_, &stdout_, &stderr_}) fcntl(pipe->get(), F_SETFL, O_NONBLOCK);
  }
  ~PosixChild() override { stop(); }

  void pump(Deadline deadline) override {
    group_alive();
    std::array<pollfd, 3> pipes{
        {{stdout_.get(), POLLIN}, {stderr_.get(), POLLIN}, {input.empty() ? -1 : stdin_.get(), POLLOUT}}};
    poll(pipes.data(), pipes.size(), static_cast<int>(std::min(until(deadline), 50ms).count()));
    if (pipes[2].revents != 0) {
      const ssize_t written = write(stdin_.get(), input.data(), input.size());
      if (written >= 0) input.erase(0, static_cast<size_t>(written));
      if (written < 0 && errno != EAGAIN) input.clear();
    }
    // A grandchild may hold the pipe open, so an exit also ends the output.
    if (!drain(stdout_, output) && wait_status_) stdout_ = Handle();
    drain(stderr_, errors);
    forget_old_errors();
  }

  bool finished() const override { return !stdout_; }
  void close_input() override { stdin_ = Handle(); }

  std::optional<int> exit_status() const override {
    if (!wait_status_) return std::nullopt;
    return WIFEXITED(*wait_status_) ? WEXITSTATUS(*wait_status_) : 128 + WTERMSIG(*wait_status_);
  }

  std::optional<std::string> ending() const override {
    if (!wait_status_) return std::nullopt;
    const int status = *wait_status_;
    if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
    return fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }

  uint64_t processor_time() const override { return processor_time_of_group(pid_); }
  Millis time_without_core() const override { return time_without_core_of_group(pid_); }

  bool stop() override {
    if (std::exchange(stopped_, true)) return false;
    pump(Clock::now());
    stdin_ = Handle();
    outlasts(500ms, /*whole_group=*/false);
    const bool stubborn = kill(-pid_, SIGTERM) == 0 && outlasts(1s, /*whole_group=*/true);
    if (stubborn && kill(-pid_, SIGKILL) == 0) outlasts(1s, /*whole_group=*/true);
    const std::scoped_lock lock(family_->mutex);
    family_->groups.erase(pid_);
    family_->tell_guardian();
    return stubborn;
  }

 private:
  bool group_alive() {
    int status = 0;
    for (pid_t reaped = 0; (reaped = waitpid(-pid_, &status, WNOHANG)) > 0;) {
      if (reaped == pid_) wait_status_ = status;
    }
    return kill(-pid_, 0) == 0;
  }

  bool outlasts(Millis grace, bool whole_group) {
    for (const Deadline deadline = after(grace); !passed(deadline);) {
      const bool alive = group_alive() && (whole_group || !wait_status_);
      pump(after(alive ? 2ms : 0ms));
      output.clear();
      if (!alive) return false;
    }
    return true;
  }

  std::shared_ptr<Processes::Family> family_;
  pid_t pid_;
  Handle stdin_, stdout_, stderr_;
  bool stopped_ = false;
  std::optional<int> wait_status_;
};

}  // namespace

Environment our_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view pair = *entry;
    variables.emplace(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
  }
  return variables;
}

std::optional<Path> runnable(const Path& name) {
  std::error_code ignored;
  return is_regular_file(name, ignored) && access(name.c_str(), X_OK) == 0 ? std::optional(name) : std::nullopt;
}

Processes::Processes() : family_(std::make_shared<Family>()) {}

Result<std::unique_ptr<Child>> Processes::spawn(const Command& command) {
  const std::scoped_lock lock(family_->mutex);  // no pipe may open while another child starts, or it could inherit it
  auto [its_input, input] = TRY(open_pipe());
  auto [output, its_output] = TRY(open_pipe());
  auto [errors, its_errors] = TRY(open_pipe());
  if (!family_->has_children) TRY(family_->start_guardian());
  const pid_t pid = TRY(start(command, {its_input.get(), its_output.get(), its_errors.get()}));
  family_->groups.insert(pid);
  family_->tell_guardian();
  return std::make_unique<PosixChild>(family_, pid, std::move(input), std::move(output), std::move(errors));
}

Result<void> Processes::launch(const Command& command) {
  const Handle quiet = nowhere();
  const std::scoped_lock lock(family_->mutex);
  TRY(start(command, {quiet.get(), quiet.get(), quiet.get()}));
  family_->launched = true;
  return {};
}

void Processes::kill_all() {
  const std::scoped_lock lock(family_->mutex);
  for (const pid_t group : family_->groups) kill(-group, SIGKILL);
  if (!family_->has_children || family_->launched) return;
  // Each one that has died has handed its own children to us. A probe's thread may reap it first, which is as good.
  const auto put_down = [&](pid_t pid) {
    if (has(family_->inherited, pid)) return false;
    if (kill(pid, SIGKILL) != 0) return errno == ESRCH;
    waitpid(pid, nullptr, 0);
    return true;
  };
  for (const pid_t leader : family_->groups) put_down(leader);
  while (std::ranges::count_if(our_children(), put_down) > 0) continue;
}

}  // namespace smoke
