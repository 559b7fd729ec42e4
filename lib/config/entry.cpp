// One entry of a config file: whether it is a command or a URL, and what its client would make of it.
#include "base/codes.hpp"
#include "config/endpoints.hpp"

namespace smoke::config {
namespace {

using mcp::TransportKind;

Result<std::optional<TransportKind>> stated_transport(const FieldReader& fields) {
  const auto key = fields.first_of({"type", "transport", "transportType"});
  const std::string type = TRY(fields.text(key));
  const std::string letters = lower(replace_all(replace_all(trim(type), "-", ""), "_", ""));
  if (one_of(letters, {"", "remote"})) return std::nullopt;
  if (one_of(letters, {"http", "streamablehttp", "streamable"})) return TransportKind::http;
  if (one_of(letters, {"stdio", "local"})) return TransportKind::stdio;
  if (letters == "sse") return TransportKind::sse;
  return fail(code::entry_invalid("The field \"{}\" is \"{}\", not http, sse or stdio.", key, excerpt(type, 40)));
}

Result<ServerSpec> http_entry(const FieldReader& fields, const Dialect& dialect, std::string_view url_key,
                              std::optional<TransportKind> transport) {
  ServerSpec server = TRY(read_http(fields));
  if (!transport && url_key == "httpUrl") transport = TransportKind::http;
  if (transport != TransportKind::http || !dialect.http_falls_back) http_of(server.endpoint)->transport = transport;
  return server;
}

Result<ServerSpec> read_endpoint(const FieldReader& fields, const Dialect& dialect) {
  const auto transport = TRY(stated_transport(fields));
  const auto url_key = url_key_of(fields);
  const bool has_url = !url_key.empty();
  const bool has_command = !fields.first_of({"command", "cmd"}).empty();
  if (!transport && has_url && has_command) {
    return fail(code::entry_invalid(R"(The entry has both "{}" and "command", and no "type" to choose by.)", url_key));
  }
  if (has_command && transport.value_or(TransportKind::stdio) == TransportKind::stdio)
    return read_stdio(fields, dialect);
  if (has_url && transport != TransportKind::stdio) return http_entry(fields, dialect, url_key, transport);
  if (transport) {
    return fail(code::entry_invalid("The entry's type is {}, but it has no \"{}\".", name_of(*transport),
                                    transport == TransportKind::stdio ? "command" : "url"));
  }
  if (fields["settings"].is_object()) {
    return fail(code::server_disabled("A Zed extension starts this server; the file does not say how.")
                    .with_hint("Test its command with `mcp-smoke -- COMMAND`."));
  }
  Texts keys;  // one of them may be misspelt
  for (const auto& [key, value] : members_at(fields.object())) keys.push_back(excerpt(key, 40));
  return fail(code::entry_invalid(R"(The entry must be an object with a "url" or a "command".{})",
                                  keys.empty() ? "" : fmt::format(" It has only: {}.", list_some(keys))));
}

}  // namespace

Result<ServerSpec> read_entry(const FieldReader& fields, const Dialect& dialect, GivenLimits given) {
  if (TRY(fields.flag("disabled", false)) || !TRY(fields.flag("enabled", true))) {
    return fail(code::server_disabled("It is disabled in the config file."));
  }
  const Findings findings = check_entry(dialect, fields.object());
  for (const Finding& finding : findings) {
    if (finding.is(code::entry_unsupported)) return fail(finding);
  }
  ServerSpec server = TRY(read_endpoint(fields, dialect));
  TRY(read_time_limits(server, fields, dialect, given));
  append(server.findings, findings);
  return server;
}

}  // namespace smoke::config
