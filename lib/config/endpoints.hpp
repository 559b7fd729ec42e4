// From an entry's fields to where the server is and how to be let in. Each function registers the secrets it meets.
#pragma once

#include "config/dialect.hpp"
#include "config/fields.hpp"
#include "config/specs.hpp"

namespace smoke::config {

/// The server but for its name; an error is why it has no endpoint.
Result<ServerSpec> read_entry(const FieldReader& fields, const Dialect& dialect, GivenLimits given);
Result<void> read_time_limits(ServerSpec& server, const FieldReader& fields, const Dialect& dialect, GivenLimits given);

/// With its variables filled in. Nothing if it is an optional credential that has no value.
Result<std::optional<Field>> expand_header(const Field& written, const Variables& variables);
/// By its name, or by the name of a variable in its value: `X-API-Key: …` is, and so is `X-Shop: ${SHOP_KEY}`.
bool is_credential_header(const Field& written);

/// The key under which an entry has its URL; empty if it has none.
std::string_view url_key_of(const FieldReader& fields);
Result<net::Url> read_url(const FieldReader& fields);
/// The transport is left for the caller to set.
Result<ServerSpec> read_http(const FieldReader& fields);
/// Those of a server that has no others: any in its URL, and else OAuth.
Credentials credentials_at(const net::Url& url);

/// A command, with the environment that its client would give it.
Result<ServerSpec> read_stdio(const FieldReader& fields, const Dialect& dialect);
/// The names of its variables and flags that are credentials.
Texts credential_names_in(const Command& command);
/// Whatever in a command's words is not to be shown.
Texts hidden_parts(const Texts& argv, std::string_view server = "");
/// Registers whatever a command's words and variables could give away, in a report or in a crash dump.
void protect(const Command& command, Secrets& secrets, std::string_view server = "");

}  // namespace smoke::config
