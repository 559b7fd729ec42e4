// The sources whose servers are reached directly.
#pragma once

#include "config/specs.hpp"

namespace smoke::config {

/// The flags that a printed command must repeat.
struct RepeatedFlags {
  Texts to_test;
  Texts to_sign_in;
  Texts credentials;  ///< for both, but only where they went in this run
};

/// What the command line says about all such servers.
struct Common {
  Variables variables;
  auth::Context oauth_context;
  Texts headers;
  auth::Settings oauth;
  std::optional<mcp::TransportKind> transport;
  GivenLimits given_limits;
  RepeatedFlags repeated;
};

/// Whether its servers get `Common`'s headers and OAuth settings.
enum class Credentials { own, also_common };

std::shared_ptr<Source> file_source(const std::string& file, Credentials credentials, std::shared_ptr<Common> common);
std::shared_ptr<Source> url_source(const std::string& url, std::shared_ptr<Common> common);
std::shared_ptr<Source> command_source(const Texts& argv, std::shared_ptr<Common> common);

}  // namespace smoke::config
