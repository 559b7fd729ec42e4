// A stdio server's turn to start. Those that start together share the cores, so there are only as many turns.
#pragma once

#include "platform/parallel.hpp"
#include "platform/process.hpp"

namespace smoke::mcp {

/// Held from the start of a process until it replies or goes idle.
class StartTurn {
 public:
  explicit StartTurn(Gate& starts) {
    const Clock::Halt halt;
    turn_ = std::unique_lock(starts);
  }

  void end() { turn_ = {}; }

  /// A server that waits, for the network or for ever, needs no core and must not hold up the rest.
  void end_if_idle(const Child& child) {
    if (!turn_ || !passed(next_look_)) return;
    const uint64_t used = child.processor_time();
    if (std::exchange(used_, used) == used || since(began_) > longest) end();
    next_look_ = after(between_looks);
  }

 private:
  static constexpr Millis between_looks = 50ms;
  static constexpr Millis longest = 10s;

  std::unique_lock<Gate> turn_;
  Deadline began_ = Clock::now();
  Deadline next_look_ = after(between_looks);
  uint64_t used_ = 0;
};

}  // namespace smoke::mcp
