#include <fcntl.h>
#include <io.h>

#include <future>
#include <iostream>

#include "platform/limits.hpp"
#include "platform/system.hpp"
#include "platform/windows_api.hpp"
// It needs windows.h first.
#include <shellapi.h>

namespace smoke {
namespace {

/// Windows calls a plain function, on a new thread each time.
std::mutex interrupt_mutex;
std::function<void()> on_interrupt;

BOOL WINAPI handle_console_event(DWORD event) {
  {
    const std::scoped_lock lock(interrupt_mutex);
    if (on_interrupt) on_interrupt();
  }
  // When the window closes, the program ends as this returns, or in five seconds. Until then it can tidy up.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

/// The console is the shell's too, so it gets its code page back.
struct Utf8Console {
  Utf8Console() { SetConsoleOutputCP(CP_UTF8); }
  ~Utf8Console() { SetConsoleOutputCP(before); }
  UINT before = GetConsoleOutputCP();
};

Stream stream_on(std::ostream& text, FILE* file, DWORD which) {
  HANDLE console = GetStdHandle(which);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &screen)) {
    _setmode(_fileno(file), _O_BINARY);  // a pipe or a file gets the same bytes as on any system
    return {text};
  }
  static const Utf8Console utf8;
  return {text, static_cast<size_t>(screen.srWindow.Right - screen.srWindow.Left + 1),
          SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0};
}

}  // namespace

InterruptWatch::InterruptWatch(std::stop_source source, std::function<void()> last_words) {
  on_interrupt = [this, source = std::move(source), last_words = std::move(last_words)]() mutable {
    if (exit_code_.exchange(130) == 0) return void(source.request_stop());
    last_words();
    _exit(exit_code_);
  };
  SetConsoleCtrlHandler(handle_console_event, TRUE);
}

InterruptWatch::~InterruptWatch() {
  const std::scoped_lock lock(interrupt_mutex);
  on_interrupt = nullptr;
}

Limits claim_limits() { return {.cores = std::max(1U, std::thread::hardware_concurrency())}; }

/// The linker gives every thread its stack.
void run_on_threads(size_t count, const std::function<void()>& work) {
  std::vector<std::jthread> others;
  try {
    while (others.size() + 1 < count) others.emplace_back(work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads that did start do the work
  }
  work();
}

std::string system_description() {
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
  GetVersionExW(&version);  // true, since the manifest names Windows 10
  return fmt::format("Windows {}.{}.{} {}", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber,
                     environment("PROCESSOR_ARCHITECTURE"));
}

bool open_with_default_browser(Processes& /*processes*/, const std::string& link) {
  return reinterpret_cast<INT_PTR>(
             ShellExecuteW(nullptr, L"open", wide(link).c_str(), nullptr, nullptr, SW_SHOWNORMAL)) > 32;
}

Stream standard_output() { return stream_on(std::cout, stdout, STD_OUTPUT_HANDLE); }

Stream standard_error() {
  std::cerr.tie(nullptr);  // or a standard output that has stalled would hold it up too
  return stream_on(std::cerr, stderr, STD_ERROR_HANDLE);
}

bool standard_input_is_terminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) != 0;
}

/// A console cannot be asked whether a whole line is there, so a thread waits for one.
std::optional<std::string> poll_standard_input() {
  static std::future<std::optional<std::string>> next;
  if (!next.valid()) {
    std::packaged_task<std::optional<std::string>()> reading([]() -> std::optional<std::string> {
      std::array<char, 16384> chunk{};
      DWORD size = 0;
      if (!ReadFile(GetStdHandle(STD_INPUT_HANDLE), chunk.data(), chunk.size(), &size, nullptr) || size == 0) return {};
      return std::string(chunk.data(), size);
    });
    next = reading.get_future();
    std::thread(std::move(reading)).detach();
  }
  return next.wait_for(20ms) == std::future_status::ready ? next.get() : "";
}

/// A console's line is as long as the read that waits for it.
bool LongLines::set_line_editing(bool /*on*/) { return true; }

}  // namespace smoke
