// The run's two output streams. All that goes through these methods is masked and made inert, on any thread.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <mutex>
#include <ostream>

#include "base/secrets.hpp"

namespace spdlog {
class logger;
}

namespace smoke {

/// How much the user wants to see: -q, the default, or -v.
enum class Verbosity { quiet, normal, verbose };

/// Standard output or standard error, and what its terminal can do.
struct Stream {
  std::ostream& text;
  size_t columns = 0;    ///< 0 unless it is a terminal
  bool capable = false;  ///< of colour and of moving the cursor
};

/// Prints messages for the user, and the log of -v and --trace.
class Console {
 public:
  Console(const Secrets& secrets, Stream output, Stream errors) : out(output), err(errors), secrets_(secrets) {}

  /// Call it before any other thread prints.
  void configure(Verbosity verbosity, bool trace);
  Verbosity verbosity() const { return verbosity_; }
  bool is_tracing() const { return is_tracing_; }

  void print(const Stream& stream, std::string_view line) { write(stream, printable(secrets_.redact(line)) + '\n'); }
  void print_json(const Json& value) { write(out, dump_pretty(secrets_.redact_json(value)) + '\n'); }
  void print_json_line(const Json& value) {
    write(out, join(split(dump_pretty(secrets_.redact_json(value)), '\n'), "") + '\n');
  }
  /// Not masked: a link to sign in at works only whole.
  void print_link(const Stream& stream, std::string_view link) { write(stream, printable(link) + '\n'); }

  template <class... Args>
  void say(fmt::format_string<Args...> line, Args&&... args) {
    print(out, fmt::format(line, std::forward<Args>(args)...));
  }
  // These four go to standard error.
  template <class... Args>
  void warn(fmt::format_string<Args...> line, Args&&... args) {
    print(err, "warning: " + fmt::format(line, std::forward<Args>(args)...));
  }
  template <class... Args>
  void info(fmt::format_string<Args...> line, Args&&... args) {
    if (verbosity_ != Verbosity::quiet) print(err, fmt::format(line, std::forward<Args>(args)...));
  }
  template <class... Args>
  void debug(fmt::format_string<Args...> line, Args&&... args) {
    if (log_) log_debug(fmt::format(line, std::forward<Args>(args)...));
  }
  /// One line of --trace, such as `shop > {"jsonrpc": ...}`.
  void trace(std::string_view server, std::string_view direction, std::string_view text);

  /// The live line on a terminal, which the next line writes over; nothing elsewhere.
  void show_progress(std::string_view line) {
    if (err.capable) write(err, fmt::format("\x1b[K{}\r", line));
  }

  /// Write to these directly only our own words, or a report, which is redacted already.
  const Stream out;
  const Stream err;

 private:
  void log_debug(std::string_view line);
  /// A stream that fails is reported when the program ends.
  void write(const Stream& stream, std::string_view text);

  const Secrets& secrets_;
  Verbosity verbosity_ = Verbosity::normal;
  bool is_tracing_ = false;
  std::shared_ptr<spdlog::logger> log_;  ///< null without -v and --trace
  std::mutex mutex_;
};

}  // namespace smoke
