// One server's transcript, made to answer requests again as Streamable HTTP. The transcript may be hostile.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "probe/result.hpp"

namespace smoke::replay {

/// Finds the recorded reply for a new request.
class Recording {
 public:
  /// The server must have a transcript.
  explicit Recording(const ServerResult& server);

  /// Whether the server was ever reached, so that there is something to serve.
  bool has_replies() const { return has_replies_; }
  /// Where a replay will differ from the run.
  const std::set<std::string>& caveats() const { return caveats_; }

  /// Nothing if the server never answered this request. Any thread may call it.
  std::optional<net::Response> answer(const net::Request& request);

 private:
  enum class Ending { replied, silence, not_replayable };
  struct Take {
    mcp::Exchange exchange;
    Json id;
    Ending ending = Ending::replied;
  };
  /// The takes that answer one kind of request, in turn.
  struct Reel {
    std::vector<std::shared_ptr<const Take>> takes;
    size_t played = 0;
  };

  void add(mcp::Exchange exchange, const Json& message);
  Ending ending_of(const mcp::Exchange& exchange, const std::string& method);
  const Take* next_take(const std::string& key);

  std::mutex mutex_;
  std::map<std::string, Reel> reels_;
  std::set<std::string> caveats_;
  std::string cause_;  ///< the message of the server's worst finding
  bool stream_stalled_ = false;
  bool has_replies_ = false;
};

}  // namespace smoke::replay
