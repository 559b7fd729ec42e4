// Receives the browser's redirect at the end of a sign-in: on loopback, or pasted on standard input.
#pragma once

#include <deque>
#include <mutex>

#include "base/secrets.hpp"
#include "net/listener.hpp"
#include "platform/system.hpp"

namespace smoke::net {

/// Waits for the redirect of one sign-in.
class RedirectCatcher {
 public:
  explicit RedirectCatcher(Secrets& secrets) : secrets_(secrets) {}

  /// Listens at the host and port of a loopback URL. Port 0 takes a free one.
  Result<void> listen(const Url& redirect);
  int port() const { return listener_->port(); }

  /// The next URL that arrived, waiting 20 ms at most.
  std::optional<Url> poll();

 private:
  Secrets& secrets_;
  std::mutex mutex_;
  std::deque<Url> arrived_;
  LongLines long_lines_;
  std::string typed_;
  bool input_open_ = true;
  std::unique_ptr<Listener> listener_;
};

}  // namespace smoke::net
