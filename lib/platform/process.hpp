// Child processes: started with no shell, and never left behind, nor any process that they start.
#pragma once

#include <map>
#include <memory>

#include "base/host.hpp"
#include "platform/files.hpp"

namespace smoke {

/// Windows minds no case in the name of a variable.
struct VariableOrder {
  bool operator()(const std::string& a, const std::string& b) const { return on_windows ? upper(a) < upper(b) : a < b; }
};
using Environment = std::map<std::string, std::string, VariableOrder>;
Environment our_environment();

/// A program to start, with all that it gets.
struct Command {
  std::vector<std::string> argv;
  Environment environment;  ///< all of it; its PATH is the one searched
  Path folder;              ///< empty for ours
  std::string pipes_flag;   ///< on Windows, one more argument, to which its input's and output's handles are added
};

/// Destroying it stops it.
class Child {
 public:
  virtual ~Child() = default;

  /// Moves bytes through the pipes, waiting until the deadline but 50 ms at most.
  virtual void pump(Deadline deadline) = 0;
  /// It has exited or closed its standard output, and that has been read to the end.
  virtual bool finished() const = 0;
  /// "exited with status 3" or "was killed by signal 11 (Segmentation fault)"; nothing while it runs.
  virtual std::optional<std::string> ending() const = 0;
  /// As a shell gives it: 128 plus the signal, if one killed it.
  virtual std::optional<int> exit_status() const = 0;
  bool succeeded() const { return exit_status() == 0; }
  /// Grows while it or its descendants keep a core busy.
  virtual uint64_t processor_time() const = 0;
  /// How long it and its descendants have waited for a free core. Only Linux says.
  virtual Millis time_without_core() const { return 0ms; }
  virtual void close_input() = 0;
  /// Closes its input, then asks it and its descendants to end, then kills them. True if that last was needed.
  virtual bool stop() = 0;

  /// How much it has written to standard error so far, and what is still kept of all after such a count.
  size_t error_bytes() const { return forgotten_errors_ + errors.size(); }
  std::string_view errors_since(size_t count) const {
    return std::string_view(errors).substr(std::max(count, forgotten_errors_) - forgotten_errors_);
  }

  std::string input;   ///< still to be written to it
  std::string output;  ///< read and not yet taken
  std::string errors;  ///< the last 128 KiB, at least, of its standard error

 protected:
  void forget_old_errors() {
    constexpr size_t kept = size_t{128} * 1024;
    if (errors.size() <= 2 * kept) return;
    forgotten_errors_ += errors.size() - kept;
    errors.erase(0, errors.size() - kept);
  }

 private:
  size_t forgotten_errors_ = 0;
};

/// The children of one run, which must not outlive it. Any thread may use it.
class Processes {
 public:
  Processes();

  Result<std::unique_ptr<Child>> spawn(const Command& command);
  /// Starts a program that may outlive us, such as a browser.
  Result<void> launch(const Command& command);
  /// Kills whatever our children left running. For the end of the program.
  void kill_all();

  struct Family;

 private:
  std::shared_ptr<Family> family_;
};

}  // namespace smoke
