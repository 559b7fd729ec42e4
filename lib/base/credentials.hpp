// Says which parts of the values that users hand us are secrets. Each answer depends on that value alone.
#pragma once

#include "base/text.hpp"

namespace smoke {

/// Whether the name says that its value lets someone in: Authorization, X-API-Key, DB_PASSWORD; not X-Project-Key.
bool declares_credential(std::string_view name);
/// Whether the name may be a credential's, which is enough to mask its value: also SORT_KEY; not TOKEN_LIMIT.
bool names_credential(std::string_view name);
/// db.example.com, 10.0.0.7:5432 or 5432.
bool is_host_or_port(std::string_view value);
/// Short words and numbers: production, 8080, eu-west-1.
bool is_ordinary(std::string_view value);
/// Whether the value is a secret: any header's is, unless it is ordinary.
bool is_secret_header(std::string_view name, std::string_view value);

Texts secrets_in_header(std::string_view name, std::string_view value);
/// An environment variable, a --var or a tool's argument.
Texts secrets_in_variable(std::string_view name, std::string_view value);
/// The password and credential-like query values of a URL of any scheme.
Texts secrets_in_url(std::string_view url);
Texts secrets_in_arguments(std::span<const std::string> command);

/// Whatever in a value is not known to be harmless, as words, small numbers, hosts and folders that exist are.
/// Nothing says that these parts are secrets, so they are masked and decide nothing.
Texts opaque_parts(std::string_view value);
/// The same, where the name that the user gave a server counts as a word.
Texts opaque_parts(std::string_view value, std::string_view server);

}  // namespace smoke
