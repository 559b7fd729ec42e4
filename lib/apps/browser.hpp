// The run's one headless browser, driven over its DevTools pipe, so that no port is opened.
#pragma once

#include <deque>

#include "platform/chrome.hpp"
#include "run/run.hpp"

namespace smoke::apps {

/// A proxy that cannot be found. Whatever is not let past it has no way out, not even to a name server.
inline constexpr std::string_view dead_proxy = "http://proxy.invalid:1";

/// Starts when it is first needed. Hold `turn` to use it: pages that share the cores would all look slow.
class Browser {
 public:
  Browser(Run& run, Path program) : run_(run), program_(std::move(program)) {}

  /// Starts it, unless it is running.
  Result<void> start();
  void stop() { child_.reset(); }

  /// Sends a command to a session, or to the browser itself, and returns the id that its reply will have.
  int64_t send(std::string_view method, Json params = Json::object(), const std::string& session = "");
  /// The next event or reply. Null once the deadline has passed.
  Result<Json> receive(Deadline deadline);
  /// Sends a command that no page can hold up, and waits for its result. Events wait for `receive`.
  Result<Json> ask(std::string_view method, Json params = Json::object(), const std::string& session = "");

  std::mutex turn;

 private:
  Result<Json> read(Deadline deadline);

  Run& run_;
  Path program_;
  std::unique_ptr<Child> child_;
  std::deque<Json> waiting_;
  int64_t last_id_ = 0;
};

}  // namespace smoke::apps
