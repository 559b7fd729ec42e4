// A connector gateway on loopback: the ARM routes, the consent page and the MCP endpoints. The tests use it too.
#pragma once

#include <mutex>

#include "demo/state.hpp"
#include "net/listener.hpp"
#include "platform/files.hpp"

namespace smoke::demo {

/// Any thread may call its members.
class SimulatedGateway {
 public:
  /// Call it once, before all else.
  Result<void> start(std::vector<SimulatedConnector> catalog);

  std::string origin() const { return listener_->origin(); }
  /// Writes gateway-config.json as Copilot CLI does when a user picks this gateway, and returns its path.
  static Result<Path> save_choice(const Path& copilot_home);
  /// Adds a connection and a config, both of this name.
  void install(const std::string& name, const std::string& api_name, bool connected = true);

  State state() const;
  void change(const std::function<void(State&)>& edit);

  /// The hook sees each request first, on that request's thread. It may answer, perhaps by way of `serve`.
  using Hook = std::function<std::optional<net::Response>(const net::Request&)>;
  void intercept(Hook hook);
  net::Response serve(const net::Request& request);

 private:
  net::Response receive(const net::Request& request);

  mutable std::mutex mutex_;
  State state_;
  Hook hook_;
  std::unique_ptr<net::Listener> listener_;  ///< last, so that its threads end first
};

}  // namespace smoke::demo
