// Everything that the simulated gateway holds. Names are kept in lower case, since ARM ignores case.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "net/message.hpp"

namespace smoke::demo {

inline constexpr std::string_view caller_id = "demo-user";
/// {"acrs":"p1"} in base64.
inline constexpr std::string_view mfa_claims = "eyJhY3JzIjoicDEifQ==";

/// What a new connection needs before it turns Connected.
enum class SignIn {
  none,
  oauth,
  automatic,  ///< declares OAuth, yet connects by itself
  parameters,
};

/// One that a simulated server lists.
struct SimulatedTool {
  std::string name;
  std::string argument;  ///< its one string argument, if any
};

/// An entry of the catalog, and the MCP server behind it.
struct SimulatedConnector {
  std::string api_name;
  std::string display_name;
  SignIn sign_in = SignIn::oauth;
  std::vector<SimulatedTool> tools;  ///< with none, it has no MCP operation
  std::string reply = "{}";          ///< to any tool call
  bool broken = false;               ///< the reply is an error
  bool event_stream = false;         ///< it answers in SSE, not JSON
};

/// One account's sign-in to a connector.
struct SimulatedConnection {
  std::string api_name;
  bool connected = false;
  bool lapsed = false;   ///< it was Connected once
  std::string redirect;  ///< of the last consent link
  std::string code;      ///< the one that confirmConsentCode waits for
  std::string created_by{caller_id};
};

/// An MCP endpoint on a connection.
struct SimulatedConfig {
  std::string connection;
  std::string api_name;
  bool disabled = false;
  bool takes_key = true;
  bool admits_us = true;                  ///< false if the caller neither made it nor has an access policy on it
  std::string kind = "ManagedMcpServer";  ///< empty: ARM gives none
};

/// What an API key opens, and until when.
struct Key {
  std::string config;
  std::string not_after;  ///< ISO 8601
};

/// The whole gateway, with its owner's rules and a record of its use.
struct State {
  std::string origin;
  std::string token;  ///< the one that it accepts
  std::vector<SimulatedConnector> catalog;
  bool consent_by_code = false;  ///< the consent page only hands out a code
  bool delete_lock = false;      ///< ARM refuses every DELETE
  bool needs_mfa = false;        ///< ARM refuses every write, since the token was got without MFA
  std::map<std::string, SimulatedConnection> connections;
  std::map<std::string, SimulatedConfig> configs;
  std::map<std::string, Key> keys;
  std::map<std::string, std::string> sessions;  ///< the config of each
  std::vector<std::string> tools_called;

  const SimulatedConnector* connector(std::string_view api_name) const;
  std::string endpoint(std::string_view config) const { return fmt::format("{}/mcp/{}", origin, config); }
};

inline constexpr std::string_view subscription = "00000000-0000-0000-0000-000000000000";
inline constexpr std::string_view resource_group = "demo";
inline constexpr std::string_view gateway_name = "simulated-gateway";

net::Response json_reply(const Json& body, int status = 200);
net::Response arm_error(int status, std::string_view code, std::string_view message);
net::Response mfa_challenge();

/// The gateway's three faces.
net::Response serve_arm(State& state, const net::Request& request);
net::Response serve_consent(State& state, const std::string& connection);
net::Response serve_mcp(State& state, const std::string& config, const net::Request& request);

}  // namespace smoke::demo
