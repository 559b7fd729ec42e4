// The identity of a server that is reached by a URL or a command. Ids are printed, so they are made of masked text.
#pragma once

#include "config/variables.hpp"
#include "identity/identity.hpp"

namespace smoke::config {

/// These two fill in `id`, `address` and `address_id`. An entry that has a name of its own gets its id from that.
ServerIdentity identity_of_url(const std::string& url);
ServerIdentity identity_of_command(const Texts& argv, const Variables& variables);

}  // namespace smoke::config
