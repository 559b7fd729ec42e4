#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "config/endpoints.hpp"
#include "config/specs.hpp"

namespace smoke::config {
namespace {

Result<Field> parse_header(std::string_view line) {
  const size_t colon = line.find(':');
  Field header{std::string(trim(line.substr(0, colon))), std::string(line.substr(colon + 1))};
  if (colon == std::string_view::npos || !net::is_valid_header({header.name, ""}))
    return cannot_run("--header takes 'Name: value', as in -H 'Authorization: Bearer ${{TOKEN}}'.");
  if (!net::is_valid_header(header)) return cannot_run("The value of --header {} has a line break.", header.name);
  return header;
}

auth::Settings merged(auth::Settings own, const auth::Settings& flags) {
  for (const auto field : auth::text_settings) {
    if (!(flags.*field).empty()) own.*field = flags.*field;
  }
  if (!flags.scopes.empty()) own.scopes = flags.scopes;
  own.client_credentials |= flags.client_credentials;
  return own;
}

std::string without(std::string text, Texts parts) {
  std::erase(parts, "");
  std::ranges::stable_sort(parts, std::greater(), [](const std::string& part) { return part.size(); });
  for (const std::string& part : parts) text = replace_all(text, part, mask);
  return text;
}

/// A key can change, and it is still the same server. A long opaque part may be all that tells two servers apart, so
/// it counts; a short one, or JSON that may hold one, could be found by trying values against the id.
std::string id_of_url(const std::string& url) {
  static const Regex guessable(R"(^(?:.{0,19}$|\{|%7[Bb]|e[wy][AJIo0]))");
  Texts parts = opaque_parts(trim(url));
  std::erase_if(parts, [](const std::string& part) { return !guessable.matches(part); });
  append(parts, secrets_in_url(url));
  return id_for(without(url, std::move(parts)));
}

/// Leaves out what may differ from run to run: secrets, the current folder and temporary ones.
std::string id_of_command(const Texts& argv, const Variables& variables) {
  static const Regex temporary(R"((?<![\w.])(?:/[^/\s]++)*?/_?te?mp/(?![^/\s]*\.[a-z]{2,4}(?!\S))[^/\s]++)");
  std::error_code ignored;
  std::string line = without(join(argv, " "), hidden_parts(argv));
  if (on_windows) line = replace_all(line, "\\", "/");
  line = replace_all(line, std::filesystem::current_path(ignored).generic_string() + "/", "");
  if (const Path folder = variables.value_of(on_windows ? "TEMP" : "TMPDIR"); folder.is_absolute())
    line = replace_all(line, (folder / "").generic_string(), "/tmp/");
  return id_for(temporary.replace(line, "/tmp"));
}

}  // namespace

Result<ServerSpec> spec_for_url(const std::string& url, const Variables& variables) {
  const auto expanded = variables.expand(url, "the URL");
  ServerSpec server{.id = id_of_url(url), .name = std::string(trim(expanded.value_or(url)))};
  variables.secrets().add(secrets_in_url(server.name));
  variables.secrets().add(opaque_parts(server.name));
  if (!expanded) {
    server.findings = {expanded.error()};
  } else if (const auto parsed = net::Url::parse(server.name)) {
    server.endpoint = mcp::HttpEndpoint{.url = *parsed};
    server.auth = auth_for(*http_of(server.endpoint), auth::Settings());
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
  const Command command{.argv = argv, .environment = variables.to_pass_on()};
  protect(command, variables.secrets());
  // A whole command line in quotes may have a secret with a slash in it, so it is not cut there.
  const bool is_line = contains(argv.front(), " ") && !file_exists(argv.front());
  const std::string name = is_line ? argv.front() : Path(argv.front()).filename().string();
  return ServerSpec{.id = id_of_command(argv, variables),
                    .name = name,
                    .endpoint = command,
                    .auth = auth_for({.argv = argv, .environment = variables.given()})};
}

Result<void> lay_over(ServerSpec& server, const Texts& headers, const auth::Settings& oauth,
                      const Variables& variables) {
  for (const std::string& line : headers) {
    const Field header = TRY(parse_header(line));
    auto* http = http_of(server.endpoint);
    if (const auto added = http == nullptr ? Result<void>() : add_header(http->headers, header, variables); !added) {
      server.findings.push_back(added.error());
      server.endpoint.reset();
    }
  }
  const auto* own = std::get_if<auth::Settings>(&server.auth);
  const auth::Settings both = merged(own != nullptr ? *own : auth::Settings(), oauth);
  const bool stays_off = own == nullptr && both == auth::Settings();
  if (const auto* http = http_of(server.endpoint))
    server.auth = auth_for(*http, stays_off ? std::nullopt : std::optional(both));
  return {};
}

}  // namespace smoke::config
