// An HTTP server on loopback, for sign-in redirects, replays and the demo.
#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "base/result.hpp"
#include "net/message.hpp"

namespace httplib {
class Server;
}

namespace smoke::net {

/// Answers HTTP requests on loopback until it is destroyed.
class Listener {
 public:
  /// Called on a thread of its own for each request.
  using Handler = std::function<Response(const Request&)>;

  /// Port 0 takes a free one.
  static Result<std::unique_ptr<Listener>> open(Handler handler, int port = 0,
                                                const std::string& address = "127.0.0.1");
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  /// Waits for the handlers that are running.
  ~Listener();

  int port() const { return port_; }
  std::string origin() const { return fmt::format("http://127.0.0.1:{}", port_); }

 private:
  Listener();

  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace smoke::net
