#include "demo/simulated_gateway.hpp"

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace smoke::demo {

const SimulatedConnector* State::connector(std::string_view api_name) const {
  const auto found = std::ranges::find(catalog, api_name, &SimulatedConnector::api_name);
  return found == catalog.end() ? nullptr : &*found;
}

net::Response json_reply(const Json& body, int status) {
  return {status, {{"Content-Type", "application/json"}}, dump(body)};
}

Result<void> SimulatedGateway::start(std::vector<SimulatedConnector> catalog) {
  listener_ = TRY(net::Listener::open([this](const net::Request& request) { return receive(request); }));
  const Json claims{{"oid", caller_id}, {"tid", "demo-tenant"}};
  const auto token =
      fmt::format("{}.{}.{}", base64url(R"({"alg":"none"})"), base64url(dump(claims)), hex(random_bytes(16)));
  change([&](State& state) { state = {.origin = origin(), .token = token, .catalog = std::move(catalog)}; });
  return {};
}

Result<Path> SimulatedGateway::save_choice(const Path& copilot_home) {
  Path file = copilot_home / "extensions/connector-namespaces/artifacts/gateway-config.json";
  const Json choice{{"subscriptionId", subscription}, {"resourceGroup", resource_group}, {"gatewayName", gateway_name}};
  TRY(write_atomically(file, dump_pretty(choice)));
  return file;
}

void SimulatedGateway::install(const std::string& name, const std::string& api_name, bool connected) {
  change([&](State& state) {
    state.connections[name] = {.api_name = api_name, .connected = connected};
    state.configs[name] = {.connection = name, .api_name = api_name};
  });
}

State SimulatedGateway::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void SimulatedGateway::change(const std::function<void(State&)>& edit) {
  const std::scoped_lock lock(mutex_);
  edit(state_);
}

void SimulatedGateway::intercept(Hook hook) {
  const std::scoped_lock lock(mutex_);
  hook_ = std::move(hook);
}

net::Response SimulatedGateway::receive(const net::Request& request) {
  std::unique_lock lock(mutex_);
  const Hook hook = hook_;
  lock.unlock();
  const auto answer = hook ? hook(request) : std::nullopt;
  return answer ? *answer : serve(request);
}

net::Response SimulatedGateway::serve(const net::Request& request) {
  const std::scoped_lock lock(mutex_);
  const auto path = split(lower(request.url.path), '/');
  if (path.size() == 2 && path[0] == "mcp") return serve_mcp(state_, path[1], request);
  if (path.size() == 2 && path[0] == "consent") return serve_consent(state_, path[1]);
  return serve_arm(state_, request);
}

}  // namespace smoke::demo
