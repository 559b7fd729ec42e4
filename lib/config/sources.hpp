// The sources whose servers are reached directly.
#pragma once

#include "config/specs.hpp"

namespace smoke::config {

/// The flags that a printed command must repeat, but for credentials, which the plan adds where they go.
struct RepeatedFlags {
  Texts to_test;
  Texts to_sign_in;
};

/// What the command line says about all such servers.
struct SharedSettings {
  Variables variables;
  auth::AuthContext oauth_context;
  std::optional<mcp::TransportKind> transport;
  GivenLimits given_limits;
  RepeatedFlags repeated;
};

std::shared_ptr<Source> file_source(const std::string& file, std::shared_ptr<SharedSettings> shared);
std::shared_ptr<Source> url_source(const std::string& url, std::shared_ptr<SharedSettings> shared);
std::shared_ptr<Source> command_source(const Texts& argv, std::shared_ptr<SharedSettings> shared);

}  // namespace smoke::config
