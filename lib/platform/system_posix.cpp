#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "base/clock.hpp"
#include "platform/system.hpp"

namespace smoke {
namespace {

/// With a standard stream closed, the next file that we open would take its place and get what we print.
void occupy_standard_streams() {
  for (int fd = 0; fd < 3; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

sigset_t block_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  // Left to itself, SIGQUIT would write every secret to a core file.
  for (const int watched : {SIGINT, SIGTERM, SIGQUIT}) sigaddset(&signals, watched);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {  // unless under nohup
    std::signal(SIGHUP, SIG_DFL);
    sigaddset(&signals, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A shell ignores SIGINT for what it starts in the background, and then macOS would not even keep it for sigwait.
  for (const int watched : {SIGINT, SIGTERM}) std::signal(watched, SIG_DFL);
  return signals;
}

Stream stream_on(std::ostream& text, int fd) {
  winsize size{};
  if (ioctl(fd, TIOCGWINSZ, &size) != 0) return {text};
  return {text, size.ws_col > 0 ? size.ws_col : size_t{80}, environment("TERM") != "dumb"};
}

/// Using a terminal from the background would suspend us.
bool is_in_background() { return isatty(STDIN_FILENO) != 0 && tcgetpgrp(STDIN_FILENO) != getpgrp(); }

}  // namespace

InterruptWatch::InterruptWatch(std::stop_source source, std::function<void()> last_words) {
  occupy_standard_streams();
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);  // the write reports these
  thread_ = std::jthread([this, signals = block_interrupts(), source = std::move(source),
                          last_words = std::move(last_words)](const std::stop_token& done) mutable {
    int received = 0;
    const auto next_signal = [&] { return sigwait(&signals, &received) == 0 && !done.stop_requested(); };
    if (!next_signal()) return;
    exit_code_ = 128 + received;
    source.request_stop();
    // `timeout` and npm pass on a signal that the whole group already got; that echo is no second Ctrl-C.
    for (const Deadline echoes = after(100ms); next_signal();) {
      if (!passed(echoes)) continue;
      last_words();
      _exit(exit_code_);
    }
  });
}

InterruptWatch::~InterruptWatch() {
  thread_.request_stop();
  pthread_kill(thread_.native_handle(), SIGINT);
}

void run_on_threads(size_t count, const std::function<void()>& work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, thread_stack_bytes);
  const auto enter = [](void* task) -> void* { return (*static_cast<std::function<void()>*>(task))(), nullptr; };
  std::function<void()> task = work;
  std::vector<pthread_t> others;
  others.reserve(count);
  for (pthread_t started{}; others.size() + 1 < count && pthread_create(&started, &attributes, enter, &task) == 0;)
    others.push_back(started);
  pthread_attr_destroy(&attributes);
  work();
  for (const pthread_t& other : others) pthread_join(other, nullptr);
}

bool open_with_default_browser(Processes& processes, const std::string& link) {
  const Texts openers = this_host == Host::macos ? Texts{"open"} : Texts{"xdg-open", "wslview", "open"};
  return std::ranges::any_of(openers, [&](const std::string& opener) {
    return processes.launch({{opener, link}, our_environment()}).has_value();
  });
}

std::string system_description() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

Stream standard_output() { return stream_on(std::cout, STDOUT_FILENO); }

Stream standard_error() {
  std::cerr.tie(nullptr);  // or a standard output that has stalled would hold it up too
  return stream_on(std::cerr, STDERR_FILENO);
}

bool standard_input_is_terminal() { return isatty(STDIN_FILENO) != 0 && !is_in_background(); }

std::optional<std::string> poll_standard_input() {
  pollfd input{is_in_background() ? -1 : STDIN_FILENO, POLLIN};
  if (poll(&input, 1, 20) <= 0) return "";
  std::array<char, 4096> chunk{};
  const ssize_t size = read(STDIN_FILENO, chunk.data(), chunk.size());
  return size > 0 ? std::optional(std::string(chunk.data(), static_cast<size_t>(size))) : std::nullopt;
}

bool LongLines::set_line_editing(bool on) {
  termios terminal{};
  if (is_in_background() || tcgetattr(STDIN_FILENO, &terminal) != 0) return true;
  const tcflag_t before = terminal.c_lflag;
  terminal.c_lflag = on ? before | ICANON : before & ~tcflag_t{ICANON};
  tcsetattr(STDIN_FILENO, TCSANOW, &terminal);
  return (before & ICANON) != 0;
}

}  // namespace smoke
