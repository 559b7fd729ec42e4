// Standard input, a line at a time, in a way that Ctrl-C can end.
#pragma once

#include <stop_token>

#include "base/text.hpp"

namespace smoke::cmd {

/// Reads ahead, so a pipe must have only one of these.
class InputLines {
 public:
  explicit InputLines(std::stop_token stop) : stop_(std::move(stop)) {}

  /// Waits for a line. Nothing once the input has ended or the run is interrupted.
  std::optional<std::string> next();
  /// Waits for a line, and also takes the lines that have already come after it. Empty where `next` gives nothing.
  Texts next_batch();

 private:
  /// False if nothing came.
  bool read_more();

  std::stop_token stop_;
  std::string unread_;
  bool ended_ = false;
};

}  // namespace smoke::cmd
