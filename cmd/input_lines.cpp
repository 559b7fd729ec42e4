#include "cmd/input_lines.hpp"

#include "platform/system.hpp"

namespace smoke::cmd {

bool InputLines::read_more() {
  if (ended_) return false;
  const auto chunk = poll_standard_input();
  ended_ = !chunk;
  unread_ += chunk.value_or("");
  return chunk && !chunk->empty();
}

std::optional<std::string> InputLines::next() {
  size_t end = unread_.find('\n');
  // An endless line is cut, and its reader then refuses it.
  while (end == std::string::npos && !ended_ && !stop_.stop_requested() && unread_.size() <= max_message_bytes) {
    const size_t searched = unread_.size();
    read_more();
    end = unread_.find('\n', searched);
  }
  if (stop_.stop_requested() || unread_.empty()) return std::nullopt;
  std::string line = unread_.substr(0, end);
  unread_.erase(0, line.size() + 1);
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

Texts InputLines::next_batch() {
  constexpr size_t most_read_ahead = size_t{1} << 20U;
  auto first = next();
  if (!first) return {};
  while (unread_.size() < most_read_ahead && read_more()) {
  }
  Texts lines{std::move(*first)};
  while (ended_ || contains(unread_, "\n")) {
    auto line = next();
    if (!line) break;
    lines.push_back(std::move(*line));
  }
  return lines;
}

}  // namespace smoke::cmd
