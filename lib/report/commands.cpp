#include "report/commands.hpp"

#include <set>

#include "base/regex.hpp"
#include "base/secrets.hpp"

namespace smoke::report {
namespace {

constexpr std::string_view session_header = "Mcp-Session-Id";
/// Windows PowerShell would pipe a body as ASCII.
constexpr std::string_view pipe_as_utf8 = "$OutputEncoding = [Text.UTF8Encoding]::new($false)";

/// A server must not choose a variable's name, or it could have the reader send it one of theirs.
enum class Author { user, server };

/// What the text before a mask calls the secret: a header, a URL's password, a parameter or a JSON key.
std::optional<std::string> secret_named_by(std::string_view before) {
  static const Regex header(R"(^(?:--header=|-H)?([\w-]+):(?!//))");
  static const Regex user_info(R"(://[^/@]*:$)");
  static const Regex assignment(R"((?<![\w.-])([\w.-]{1,64})(?:=|":")(?:\w{1,10} )?$)");
  if (const auto match = header.find(before)) return std::string((*match)[1]);
  if (user_info.matches(before)) return "URL_PASSWORD";
  if (const auto match = assignment.find(before)) return std::string((*match)[1]);
  return std::nullopt;
}

/// Quotes words, and remembers the variables that it put in them.
class Quoter {
 public:
  explicit Quoter(Shell which) : shell(which) {}

  std::string word(std::string_view text, Author author, std::string_view flag = "") {
    Texts parts;
    size_t copied = 0;
    for (size_t found = 0; (found = text.find(mask, copied)) != std::string_view::npos; copied = found + mask.size()) {
      if (found > copied) parts.push_back(literal(text.substr(copied, found - copied)));
      const std::string name = variable(secret_named_by(text.substr(0, found)).value_or(std::string(flag)), author);
      parts.push_back(fmt::format("\"${}{}\"", shell == Shell::posix ? "" : "env:", name));
    }
    if (parts.empty()) return shell_quote(text, shell);
    if (copied < text.size()) parts.push_back(literal(text.substr(copied)));
    return shell == Shell::posix || parts.size() == 1 ? join(parts, "") : "(" + join(parts, " + ") + ")";
  }

  std::string command(std::span<const std::string> argv) {
    unnamed_ = 0;
    std::vector<std::string> quoted;
    for (std::string_view flag; const std::string& argument : argv) {
      quoted.push_back(word(argument, Author::user, flag));
      flag = argument.starts_with('-') && !contains(argument, "=") ? std::string_view(argument) : "";
    }
    return join(quoted, " ");
  }

  const std::set<std::string>& variables() const { return variables_; }

  const Shell shell;

 private:
  /// Inside PowerShell's parentheses, a bare word would be a command.
  std::string literal(std::string_view text) const {
    const std::string quoted = shell_quote(text, shell);
    return shell == Shell::powershell && !quoted.starts_with('\'') ? "'" + quoted + "'" : quoted;
  }

  std::string variable(const std::string& called, Author author) {
    static const Regex separators("[^A-Z0-9]+");
    static const Regex taken_by_shell(R"(^(?:\d.*|HOME|IFS|PATH|PWD|SHELL|UID|USER)$)");
    std::string name = replace_all(trim(separators.replace(upper(called), " ")), " ", "_");
    if (name.empty()) {
      name = ++unnamed_ == 1 ? "MCP_SECRET" : fmt::format("MCP_SECRET_{}", unnamed_);
    } else if (taken_by_shell.matches(name) || (author == Author::server && !variables_.contains(name))) {
      name = "MCP_SECRET_" + name;
    }
    return *variables_.insert(name).first;
  }

  std::set<std::string> variables_;
  int unnamed_ = 0;  ///< in the command in hand
};

/// Our network flags are curl's own, so those of the run carry over.
std::vector<std::string> curl_command(std::span<const std::string> rerun, Shell shell) {
  // In Windows PowerShell, plain curl is Invoke-WebRequest.
  std::vector<std::string> argv{shell == Shell::posix ? "curl" : "curl.exe", "-sSig", "-m", "45", "-w", R"(\n)"};
  for (size_t i = 0; i < rerun.size() && rerun[i] != "--"; ++i) {
    const size_t equals = rerun[i].find('=');
    const std::string flag = rerun[i].substr(0, equals);
    if (flag == "--insecure") argv.push_back(flag);
    if (!one_of(flag, {"--proxy", "--noproxy", "--cacert", "--cert", "--key", "--ciphers"})) continue;
    if (equals != std::string::npos) {
      argv.insert(argv.end(), {flag, rerun[i].substr(equals + 1)});
    } else if (i + 1 < rerun.size()) {
      argv.insert(argv.end(), {flag, rerun[++i]});
    }
  }
  return argv;
}

/// HTTP+SSE posts to an address that lives only as long as its stream, so there the GET is all that can be repeated.
bool is_worth_repeating(const mcp::Exchange& exchange, const ProbeResult& probe) {
  if (probe.transport == mcp::TransportKind::sse) return exchange.verb == "GET";
  if (exchange.verb == "GET") return !probe.transport;
  const std::string method = text_at(json_or_null(exchange.request), "method");
  return exchange.verb == "DELETE" || (exchange.verb == "POST" && !one_of(method, {"", "notifications/cancelled"}));
}

std::string curl_line(const mcp::Exchange& exchange, const Texts& rerun, Author url_author, Quoter& quoter) {
  std::string line =
      quoter.command(curl_command(rerun, quoter.shell)) + (exchange.verb == "DELETE" ? " -X DELETE " : " ");
  line += quoter.word(exchange.url, url_author);
  for (const auto& [name, value] : exchange.request_headers) {
    line += " -H " + (iequals(name, session_header) ? fmt::format("\"{}: $session\"", session_header)
                                                    : quoter.word(name + ": " + value, Author::user));
  }
  if (exchange.request.empty()) return line;
  const std::string body = quoter.word(exchange.request, Author::server);
  // Windows PowerShell would drop the double quotes inside an argument.
  return quoter.shell == Shell::posix ? line + " --data-raw " + body : body + " | " + line + " --data-binary '@-'";
}

Texts keeping_session(const std::string& command, Shell shell) {
  if (shell == Shell::powershell) {
    return {"$reply = " + command, "$reply",
            R"ps($session = "$($reply -match '^mcp-session-id:' | Select-Object -First 1)" -replace '^[^:]*:\s*')ps"};
  }
  return {"reply=$(" + command + ")", R"(printf '%s\n' "$reply")",
          R"(session=$(printf '%s\n' "$reply" | grep -i -m1 '^mcp-session-id:' | cut -d: -f2- | tr -d ' \r'))"};
}

std::vector<std::string> curl_lines(const ServerResult& server, Quoter& quoter) {
  if (!server.probe || !server.probe->transcript) return {};
  const ProbeResult& probe = *server.probe;
  std::vector<std::string> lines;
  std::string previous;
  for (const mcp::Exchange& exchange : probe.transcript->exchanges) {
    if (!is_worth_repeating(exchange, probe)) continue;
    const std::string command =
        curl_line(exchange, server.rerun, exchange.url == probe.endpoint ? Author::user : Author::server, quoter);
    if (std::exchange(previous, command) == command) continue;
    const bool opens_session =
        find_field(exchange.response_headers, session_header) && !find_field(exchange.request_headers, session_header);
    append(lines, opens_session ? keeping_session(command, quoter.shell) : Texts{command});
  }
  return lines;
}

Texts ready_to_paste(Texts lines, const Quoter& quoter) {
  if (!quoter.variables().empty()) {
    lines.insert(lines.begin(), fmt::format("# First set: {}", fmt::join(quoter.variables(), " ")));
  }
  for (std::string& line : lines) line = printable(line);
  return lines;
}

}  // namespace

std::vector<std::string> commands_to_repeat(const ServerResult& server, Shell shell) {
  Quoter quoter(shell);
  std::vector<std::string> lines;
  if (!server.rerun.empty()) lines = {"# This server alone:", quoter.command(server.rerun)};
  if (const auto curl = curl_lines(server, quoter); !curl.empty()) {
    lines.emplace_back("# The same steps by hand:");
    if (shell == Shell::powershell) lines.emplace_back(pipe_as_utf8);
    append(lines, curl);
  }
  return ready_to_paste(std::move(lines), quoter);
}

std::vector<std::string> curl_commands(const ServerResult& server, Shell shell) {
  Quoter quoter(shell);
  Texts lines = curl_lines(server, quoter);
  if (shell == Shell::powershell) lines.emplace(lines.begin(), pipe_as_utf8);
  return ready_to_paste(std::move(lines), quoter);
}

}  // namespace smoke::report
