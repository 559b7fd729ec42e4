// What lets us in to a server. The source says what is a credential: by a name or a place, never by how a value looks.
#pragma once

#include "auth/settings.hpp"
#include "base/result.hpp"

namespace smoke {

/// The credentials of one server. They are sent to `origin` and nowhere else.
struct Credentials {
  std::string origin;                        ///< empty for a command, and for a server of the gateway
  Texts names;                               ///< of the headers, variables and arguments that are credentials
  std::optional<auth::OAuthSettings> oauth;  ///< absent if OAuth is off. It is used only if the server asks for it
  Fields flag_headers;                       ///< those of -H that go to it
  bool uses_oauth_flags = false;
};

/// One -H, with its variables filled in.
struct HeaderFlag {
  Field header;
  bool is_credential = false;
  std::string written;  ///< for a printed command
};

/// The credentials that the command line gives. The plan decides which servers get them.
struct CredentialFlags {
  std::vector<HeaderFlag> headers;
  auth::OAuthSettings oauth;
  Texts oauth_words;  ///< the OAuth flags as they were written, for a printed command
};

}  // namespace smoke
