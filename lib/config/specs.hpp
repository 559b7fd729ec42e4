// Servers that are reached directly, as the user described them, with variables filled in and secrets registered.
#pragma once

#include "config/variables.hpp"
#include "plan/source.hpp"

namespace smoke::config {

/// Which time limits the command line sets, and so a config does not.
struct GivenLimits {
  bool start = false;
  bool request = false;
};

/// A config file, as its client would read it.
struct Config {
  std::string client;  ///< whose file it is, if that is known
  std::vector<ServerSpec> servers;
};

/// Every server in an MCP client's config file, in order. Fails if the file cannot be read or names no server.
Result<Config> read_config_file(const Path& file, const Variables& variables, GivenLimits given = {});

/// Those that exist: the current folder's, then the user's own.
std::vector<Path> usual_config_files(const Variables& variables);

/// A URL on the command line. An unset variable is only that server's finding.
Result<ServerSpec> spec_for_url(const std::string& url, const Variables& variables);

/// `-- COMMAND`, which inherits the whole environment, but for our own variables.
Result<ServerSpec> spec_for_command(const Texts& argv, const Variables& variables);

/// The `Name: value` of one -H. Nothing if it is optional and has no value. No error quotes the value.
Result<std::optional<HeaderFlag>> read_header_flag(const std::string& line, const Variables& variables);

}  // namespace smoke::config
