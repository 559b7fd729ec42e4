// An MCP client for both eras and all three transports. handshake.cpp connects, recovery.cpp decides what is sent
// again, and client.cpp does the rest.
#pragma once

#include "mcp/negotiation.hpp"
#include "mcp/rpc.hpp"

namespace smoke::mcp {

/// How to connect, and how long to wait.
struct ClientOptions {
  Millis timeout = 45s;
  Millis startup_timeout = 60s;
  std::optional<Millis> handshake_timeout;  ///< replaces both, for a handshake that is only a guess
  Millis wait = 0s;                         ///< how long to keep trying a server that is not listening yet
  std::optional<Revision> revision;         ///< this one and no other
  bool stateless_only = false;
  Answers answers;
  bool renew_credentials = true;
  std::function<void(const Json&)> on_notification;
  std::function<void(const Json&)> on_handshake;  ///< gets the result of initialize or server/discover
};

/// What a server said of itself in the handshake.
struct ServerInfo {
  std::string name;
  std::string version;
  Revision revision = newest_handshake;
  TransportKind transport = TransportKind::http;
  Json capabilities;
  bool offers_handshake = false;  ///< a stateless server says that it also takes `initialize`

  bool offers(std::string_view capability) const { return !at(capabilities, capability).is_null(); }
};

/// A request, and what the client may do if it is refused.
struct RpcRequest {
  std::string method;
  Json params;
  Json input_schema;           ///< of the tool that is called, whose arguments may have to be mirrored in headers
  bool may_write = false;      ///< the user chose it, so only a refusal of our credentials shows that it did not run
  bool tests_session = false;  ///< so a lost session is not replaced
};

/// Whether it only names a task, whose result comes later. Only the user of `call` can ask for that.
inline bool is_task(const Json& result) { return result.contains("task") || at(result, "resultType") == "task"; }

/// Talks to one server, and recovers from what real clients recover from.
class Client {
 public:
  Client(Route route, ClientOptions options, const Context& context)
      : route_(std::move(route)), options_(std::move(options)), context_(context) {}

  /// Finds a transport and revision that work. If none does, the fault is the most telling one.
  Result<void> connect();
  Result<Json> request(RpcRequest request);
  /// The items under `key` on every page.
  Result<Json::array_t> list(const std::string& method, const std::string& key);
  /// The definition of a listed tool, or an empty object. What is wrong with the other tools is not noted.
  Result<Json> find_tool(const std::string& name);
  /// Ends the session. The destructor does too.
  void close() { connection_.reset(); }

  const ServerInfo& server() const { return server_; }
  /// How long the handshake took, without our own waits and wrong guesses.
  Millis startup() const { return startup_; }
  /// Of the last list.
  size_t pages() const { return pages_; }
  bool is_stateless() const { return era_of(server_.revision) == Era::stateless; }
  /// Whether `x-mcp-header` annotations apply.
  bool mirrors_headers() const { return is_stateless() && server_.transport == TransportKind::http; }
  /// Whether the endpoint's authorizer holds credentials.
  bool authorized() const { return route_.authorizer != nullptr && route_.authorizer->has_credentials(); }

 private:
  Result<Findings> negotiate();
  Result<void> open(const Attempt& attempt);
  Result<void> open_once(const Attempt& attempt);
  Result<void> initialize(Millis timeout);
  Result<void> discover(Millis timeout);
  void report_refused_notification(const Finding& refusal);
  static Json client_info();

  void settle_on(Revision revision);
  void check_result(const Json& result, const std::string& tool = "");
  Result<Json> complete(RpcRequest request);
  Result<Json::array_t> read_pages(const std::string& method, const std::string& key, wire::Audit& audit);
  Result<Json> exchange(RpcRequest request, Millis timeout);
  Result<Json> exchange_with_recovery(const RpcRequest& request);
  Result<bool> recover(const Finding& fault, const std::string& method, bool may_write = false);
  Result<bool> wait_out_refusal(const Finding& fault, const std::string& method, bool may_write);
  bool try_once_more(const Finding& fault, const std::string& method);
  void end_second_try(bool has_worked);
  bool may_have_lost_session(const Evidence& refusal) const;
  bool has_lost_session(const RpcRequest& request, const Evidence& refusal);

  Route route_;
  ClientOptions options_;
  Context context_;
  ServerInfo server_;
  std::unique_ptr<RpcConnection> connection_;
  /// A refusal of notifications/initialized that may only be a lost session or a missing token.
  std::optional<Finding> doubtful_refusal_;
  std::optional<Finding> if_second_try_works_;  ///< set while a request has its one more try
  Millis startup_ = 0ms;
  size_t pages_ = 0;
  bool restarted_ = false;
  int refusals_ = 0;
};

}  // namespace smoke::mcp
