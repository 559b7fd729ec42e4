// How much a run may do at once. Past these it would fail in ways that read as a dead server.
#pragma once

#include <set>

#include "net/pacing.hpp"
#include "platform/limits.hpp"
#include "platform/parallel.hpp"

namespace smoke {

/// Memory for large replies. Once it is taken, only the probe that holds most goes on, so that one always can.
class Memory {
 public:
  explicit Memory(size_t bytes) : room_(bytes) {}

  /// What one probe holds, until it ends.
  class Claim {
   public:
    Claim(Memory& memory, std::stop_token stop) : memory_(memory), stop_(std::move(stop)) {}
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    /// Counts what these bytes of JSON will cost once parsed and judged, and waits until there is room for them.
    void take(std::string_view received, const std::function<void()>& before_waiting = [] {});

   private:
    Memory& memory_;
    std::stop_token stop_;
    size_t bytes_ = 0;
    size_t entered_ = 0;  ///< as `memory_` has it
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any freed_;
  std::set<std::pair<size_t, const Claim*>> claims_;
  size_t taken_ = 0;
  size_t room_;
};

/// The shares of this machine and of each origin, which all probes draw on.
struct Budgets {
  explicit Budgets(const Limits& limits);

  size_t jobs;       ///< each takes a thread, and a few sockets
  size_t processes;  ///< stdio servers that are running
  Gate starts;       ///< those of them that are busy starting: more than the cores would all look slow
  Memory memory;
  net::Origins origins;
};

}  // namespace smoke
