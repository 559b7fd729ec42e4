// All that one run owns. `main` makes it and passes it down.
#pragma once

#include <atomic>

#include "net/network.hpp"
#include "platform/process.hpp"
#include "platform/scratch.hpp"
#include "run/budgets.hpp"

namespace smoke {

/// The state that every part of one run shares.
struct Run {
  Run(Stream output, Stream errors, const Limits& limits = {})
      : console(secrets, output, errors), network(secrets, console), budgets(limits) {}

  /// Stops the run after that time, as an interrupt does.
  void set_deadline(Millis limit);

  Secrets secrets;
  Console console;
  net::Network network;
  Scratch scratch;
  Processes processes;
  Budgets budgets;
  std::stop_source interrupt;
  const std::stop_token stop = interrupt.get_token();
  std::atomic<bool> out_of_time = false;  ///< it was the deadline that stopped it
  bool outputs_are_final = false;         ///< so a later error must not be written to them

 private:
  std::jthread timer_;
};

}  // namespace smoke
