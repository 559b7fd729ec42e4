// The smoke test of one server: handshake, tools/list, one safe tools/call.
#pragma once

#include "mcp/client.hpp"
#include "probe/entry_settings.hpp"
#include "probe/result.hpp"

namespace smoke {
namespace apps {
class Browser;
}

/// Stands among the names of credentials for one that is part of a URL.
inline constexpr std::string_view credential_in_url = "a key in its URL";

/// Gives a server's --safe-tools entry by the name that the server gives itself in the handshake.
using RulesByOwnName = std::function<Result<safe_tools::ServerRules>(const std::string& own_name)>;

/// A server that is ready to be probed, and what the plan wants of it. The probe does not know where it came from.
struct Target {
  mcp::Endpoint endpoint;
  std::string name;
  bool named_by_config = false;  ///< clients put the name in front of each tool's name
  Texts credential_names;        ///< of the headers or variables that the user gave as credentials
  EntrySettings settings;
  safe_tools::CallPolicy calls;
  Expectations expectations;
  RulesByOwnName rules_by_own_name;  ///< empty, unless the plan could not match every entry without the handshake

  bool has_credentials() const { return !credential_names.empty(); }
};

/// What the flags say about every probe of a run.
struct ProbeOptions {
  mcp::ClientOptions client;
  Clients clients;  ///< of --client
  bool both_eras = false;
  bool deep = false;
  std::shared_ptr<apps::Browser> browser;  ///< null without --render
  bool every_tool = false;
  mcp::Preview preview = mcp::Preview::shape;
  bool keep_definitions = false;
  std::function<mcp::Route(const mcp::Endpoint&, const mcp::Context&)> route = mcp::route_to;
};

/// Reads the tables that a probe would else read as it first needs each.
void prepare_to_probe();

Observations probe(Run& run, const Target& target, const ProbeOptions& options, net::Connections* kept = nullptr);

}  // namespace smoke
