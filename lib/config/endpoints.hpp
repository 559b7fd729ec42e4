// From an entry's fields to where the server is and how to be let in. Each function registers the secrets it meets.
#pragma once

#include "config/dialect.hpp"
#include "config/fields.hpp"
#include "config/specs.hpp"

namespace smoke::config {

/// The server but for its name; an error is why it has no endpoint.
Result<ServerSpec> read_entry(const FieldReader& fields, const Dialect& dialect, GivenLimits given);
Result<void> read_time_limits(ServerSpec& server, const FieldReader& fields, const Dialect& dialect, GivenLimits given);

/// Expands a header and lays it over the others.
Result<void> add_header(Fields& headers, const Field& header, const Variables& variables);

/// The transport is left for the caller to set.
Result<mcp::HttpEndpoint> read_http(const FieldReader& fields, std::string_view url_key);
Result<auth::Settings> read_oauth(const FieldReader& fields);
/// OAuth, unless the user turns it off, or says nothing of it and gives a credential that is named as one.
Auth auth_for(const mcp::HttpEndpoint& endpoint, const std::optional<auth::Settings>& oauth);
/// Whether it has such a credential, or a header that only looks like one.
bool may_carry_key(const mcp::HttpEndpoint& endpoint);

/// A command, with the environment that its client would give it.
Result<ServerSpec> read_stdio(const FieldReader& fields, const Dialect& dialect);
Auth auth_for(const Command& command);
/// Whatever in a command's words is not to be shown.
Texts hidden_parts(const Texts& argv, std::string_view server = "");
/// Registers whatever a command's words and variables could give away, in a report or in a crash dump.
void protect(const Command& command, Secrets& secrets, std::string_view server = "");

}  // namespace smoke::config
