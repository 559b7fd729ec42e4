// The servers and headers that the command line itself names.
#include "base/credentials.hpp"
#include "config/addresses.hpp"
#include "config/endpoints.hpp"

namespace smoke::config {
namespace {

ServerIdentity named(ServerIdentity identity, const std::string& name) {
  identity.name = identity.display_name = name;
  identity.name_may_hold_secrets = true;
  return identity;
}

}  // namespace

Result<ServerSpec> spec_for_url(const std::string& url, const Variables& variables) {
  const auto expanded = variables.expand(url, "the URL");
  const std::string address(trim(expanded.value_or(url)));
  variables.secrets().add(secrets_in_url(address));
  variables.secrets().add(opaque_parts(address));
  ServerSpec server{.identity = named(identity_of_url(address), address), .kind = SourceKind::url};
  // ${URL} is one server in a baseline, wherever it points.
  if (address != url) server.identity.id = identity_of_url(url).id;
  if (!expanded) {
    server.findings = {expanded.error()};
    server.credentials.origin = address;
  } else if (const auto parsed = net::Url::parse(address)) {
    server.endpoint = mcp::HttpEndpoint{.url = *parsed};
    server.credentials = credentials_at(*parsed);
  } else {
    // A password in a malformed URL cannot be told from the rest of it.
    const size_t at_sign = url.rfind('@');
    return cannot_run("\"{}\" is not a valid http:// or https:// URL.",
                      excerpt(at_sign == std::string::npos ? url : std::string(mask) + url.substr(at_sign)));
  }
  return server;
}

Result<ServerSpec> spec_for_command(const Texts& argv, const Variables& variables) {
  if (argv.empty() || argv.front().empty()) return cannot_run("A command must follow --, as in -- node server.js.");
  TRY(variables.check_resolved());  // the command gets every variable
  const Command command{.argv = argv, .environment = variables.to_pass_on()};
  protect(command, variables.secrets());
  // A whole command line in quotes may have a secret with a slash in it, so it is not cut there.
  const bool is_line = contains(argv.front(), " ") && !file_exists(argv.front());
  const std::string name = is_line ? argv.front() : Path(argv.front()).filename().string();
  return ServerSpec{.identity = named(identity_of_command(argv, variables), name),
                    .kind = SourceKind::command,
                    .endpoint = command,
                    .credentials = {.names = credential_names_in({.argv = argv, .environment = variables.given()})}};
}

Result<std::optional<HeaderFlag>> read_header_flag(const std::string& line, const Variables& variables) {
  const size_t colon = line.find(':');
  const Field written{std::string(trim(line.substr(0, colon))), line.substr(colon + 1)};
  if (colon == std::string::npos || !net::is_valid_header({written.name, ""}))
    return cannot_run("--header takes 'Name: value', as in -H 'Authorization: Bearer ${{TOKEN}}'.");
  const auto header = expand_header(written, variables);
  if (!header && header.error().is(code::entry_invalid)) return cannot_run("--header: {}", header.error().message);
  if (!TRY(header)) return std::nullopt;
  return HeaderFlag{**header, is_credential_header(written), line};
}

}  // namespace smoke::config
