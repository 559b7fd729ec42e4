// The program as a whole: its signals, its threads and its terminal.
#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <thread>

#include "base/console.hpp"
#include "platform/process.hpp"

namespace smoke {

/// Make it first, before any thread starts. Ctrl-C, or a request to end, then stops the source. A second one calls
/// `last_words` and ends the program at once.
class InterruptWatch {
 public:
  InterruptWatch(std::stop_source source, std::function<void()> last_words);
  ~InterruptWatch();

  /// 128 plus the signal that interrupted the run, or 0.
  int exit_code() const { return exit_code_; }

 private:
  std::atomic<int> exit_code_ = 0;
  std::jthread thread_;
};

/// Room for the deepest schema. musl and macOS would give a thread far less.
inline constexpr size_t thread_stack_bytes = size_t{8} << 20U;
/// Runs `work`, which must not throw, on this thread and on as many of `count - 1` others as can be started.
void run_on_threads(size_t count, const std::function<void()>& work);

bool open_with_default_browser(Processes& processes, const std::string& link);

/// "Linux 6.1.0 x86_64".
std::string system_description();

Stream standard_output();
Stream standard_error();
bool standard_input_is_terminal();
/// What has come on standard input, waiting 20 ms at most. Nothing once it has ended.
std::optional<std::string> poll_standard_input();

/// While it lasts, a terminal passes on a pasted line of any length. On macOS one would take only 1,024 bytes.
class LongLines {
 public:
  LongLines() : was_editing_(set_line_editing(false)) {}
  LongLines(const LongLines&) = delete;
  LongLines& operator=(const LongLines&) = delete;
  ~LongLines() { set_line_editing(was_editing_); }

 private:
  /// Returns how it was.
  static bool set_line_editing(bool on);
  bool was_editing_;
};

}  // namespace smoke
