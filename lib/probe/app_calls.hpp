// Which calls are made for an MCP App: the one that it is opened with, and those that its page asks for.
#pragma once

#include "apps/bridge.hpp"
#include "probe/calls.hpp"

namespace smoke {

/// Holds one server's apps to the rules of --all. A page is the server's code, so its word that a call is safe is none.
class AppCalls {
 public:
  explicit AppCalls(Session& session);

  /// A call that worked, of one of the tools that name the app. Makes one, in a step of its own, if none was made yet.
  apps::OpeningCall opening_for(const std::string& uri);
  /// Answers a request of the page, as apps::Forward.
  Result<Json> forward(const std::string& app, const std::string& method, const Json& params);
  /// The tools whose calls were sent for a page.
  const Texts& called() const { return called_; }

 private:
  std::optional<std::string> why_refused(const std::string& name, const Json& arguments) const;
  Result<Json> call_tool(const std::string& app, const Json& params);
  Result<Json> send(const std::string& app, mcp::RpcRequest request);
  Result<Json> refuse(const std::string& app, const std::string& wish, std::string_view why);

  Session& session_;
  safe_tools::Choice choice_;
  Texts called_;
  std::map<std::string, size_t> requests_;  ///< by app
};

}  // namespace smoke
