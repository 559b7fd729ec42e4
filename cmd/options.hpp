// Everything that the command line can say. flags.cpp fills it in.
#pragma once

#include "cmd/verbs.hpp"
#include "config/sources.hpp"
#include "fleet/orchestrator.hpp"
#include "gateway/options.hpp"
#include "model/conversation.hpp"
#include "report/outputs.hpp"

namespace smoke::cmd {

/// Who answers a server's forms, by --elicit.
enum class Elicitation { from_values, cancel, ask };

/// The verb, its operands and its flags, as they were given. No file has been read for them, and no variable filled in.
struct Options {
  Verb verb = Verb::test;
  Texts operands;      ///< targets, and whatever else the verb takes
  Texts command;       ///< after `--`
  bool start = false;  ///< the command serves the URL, and is no server of its own

  Texts only;
  Shard shard;
  bool render = false;
  bool dry_run = false;
  gateway::GatewayOptions gateway;
  RunOptions run;
  safe_tools::CallPolicy calls;
  std::vector<Path> safe_tools_files;
  std::optional<Millis> deadline;
  config::GivenLimits given_limits;
  std::optional<mcp::TransportKind> transport;
  Texts headers;
  Texts variables;
  std::vector<Path> env_files;
  net::NetworkOptions network;
  auth::OAuthSettings oauth;
  Path client_key_file;
  Millis sign_in_limit = 5min;
  std::string params;
  Elicitation elicitation = Elicitation::from_values;
  model::ModelSettings model;
  model::Task task;

  report::Outputs outputs;
  Verbosity verbosity = Verbosity::normal;
  bool trace = false;
  Path baseline;
  bool update_baseline = false;

  config::RepeatedFlags repeated;
  Texts oauth_words;  ///< the OAuth flags, for a printed command
};

/// Whether there is work to do once the flags are read, or --help or --version was all.
enum class Then { run, stop };

/// After an error, `options.outputs` holds only files that are safe to write.
Result<Then> parse_flags(Run& run, Texts arguments, Options& options);

/// Masks by its place a secret that is too short to be masked wherever it stands, or that no server may come to use.
std::string without_secrets(const std::string& flag, std::string value);

}  // namespace smoke::cmd
