// Everything that the command line can say. flags.cpp fills it in.
#pragma once

#include "cmd/verbs.hpp"
#include "config/sources.hpp"
#include "fleet/fleet.hpp"
#include "fleet/orchestrator.hpp"
#include "gateway/options.hpp"
#include "report/outputs.hpp"

namespace smoke::cmd {

struct Options {
  Verb verb = Verb::test;
  Texts operands;  ///< targets, and whatever else the verb takes
  Texts command;   ///< after `--`

  Texts only;
  Shard shard;
  gateway::Options gateway;
  Plan plan;
  std::optional<Millis> deadline;
  config::GivenLimits given_limits;
  std::optional<mcp::TransportKind> transport;
  Path safe_tools_file;
  Texts headers;
  Texts variables;
  std::vector<Path> env_files;
  net::NetworkOptions network;
  auth::Settings oauth;
  Path client_key_file;
  Millis sign_in_limit = 5min;
  std::string params;

  report::Outputs outputs;
  Path baseline;
  bool update_baseline = false;

  config::RepeatedFlags repeated;
};

/// Nothing if --help or --version has been answered.
Result<std::optional<Options>> parse_flags(Run& run, Texts arguments);

}  // namespace smoke::cmd
