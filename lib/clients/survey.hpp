// Finds the rules that one server breaks, in time linear in its tools. No I/O.
#pragma once

#include "clients/rules.hpp"

namespace smoke::clients {

/// What the rules about a whole server look at.
struct ServerFacts {
  std::string_view transport;
  bool transport_declared = false;
  std::string_view revision;
  bool stateless_only = false;
  std::string host;            ///< empty on stdio
  std::string program_folder;  ///< where the PATH led, if its command is a bare name
  int64_t startup_ms = 0;
  bool required = false;  ///< by its entry
  size_t pages = 0;       ///< of tools/list
  size_t tokens = 0;
  Texts refused_agents;
};

/// A rule that is broken.
struct Hit {
  const Trait* trait = nullptr;
  const Rule* rule = nullptr;
  std::vector<size_t> tools;  ///< their places in the list; none if the rule is about the server
  Texts examples;             ///< the first few, each with where in it the rule is broken
};

/// The rules that one server breaks.
struct Survey {
  Clients asked;                               ///< by --client
  const std::vector<Trait>* traits = nullptr;  ///< the known ones, unless a test has its own
  size_t tool_count = 0;
  Json facts;  ///< of the server, under the names that rules give them
  std::vector<Hit> hits;

  /// `tools` are the entries of tools/list.
  void look_at_tools(std::span<const Json> tools, Setting setting);
  /// After the tools.
  void look_at_server(const ServerFacts& server);
  /// The User-Agents of the asked clients that firewalls are known to turn away.
  std::set<std::string> agents_to_try() const;
};

}  // namespace smoke::clients
