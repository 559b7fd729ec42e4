// Server-sent events, as the HTML standard frames them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace smoke::net {

/// One server-sent event.
struct Event {
  std::string type;  ///< "message" unless the stream names another
  std::string data;
  bool operator==(const Event&) const = default;
};

/// Turns the bytes of a stream into events, however they are split.
class EventParser {
 public:
  /// The events that these bytes complete, however the stream was cut. Events with no data are left out.
  Result<std::vector<Event>> feed(std::string_view bytes);

  /// What a reconnection needs.
  std::string last_event_id;
  std::optional<Millis> retry;

 private:
  void take_line(std::string_view line, std::vector<Event>& events);

  std::string line_;
  Event event_;
  std::optional<std::string> event_id_;
  bool after_carriage_return_ = false;
  bool first_line_ = true;
};

}  // namespace smoke::net
