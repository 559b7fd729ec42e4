#include "base/credentials.hpp"

#include <filesystem>

#include "base/encoding.hpp"
#include "base/host.hpp"
#include "base/json.hpp"
#include "base/regex.hpp"
#include "base/shell.hpp"

namespace smoke {
namespace {

/// How strongly a name suggests that its value is a credential.
enum class Likelihood { none, weak, strong };

Likelihood credential_sign(std::string_view name) {
  const auto parts = words(name);
  // AUTH_HEADER may hold a header's name or its value.
  if (parts.size() > 1 && parts.back() == "header")
    return std::min(credential_sign(parts[parts.size() - 2]), Likelihood::weak);
  if (parts.empty() || one_of(parts.back(), {"dir",   "enabled", "endpoint", "env",  "file", "host", "id",
                                             "limit", "method",  "mode",     "name", "path", "port", "provider",
                                             "sock",  "ttl",     "type",     "uri",  "url",  "user", "var"})) {
    return Likelihood::none;
  }
  Likelihood sign = Likelihood::none;
  for (size_t i = 0; i < parts.size(); ++i) {
    for (const auto* ending : {"apikey", "authorization", "passphrase", "passwd", "password", "secret", "token"}) {
      if (parts[i].ends_with(ending)) return Likelihood::strong;
    }
    if (one_of(parts[i], {"pass", "pw", "pwd"}) || (i > 0 && parts[i - 1] == "api" && parts[i] == "key"))
      return Likelihood::strong;
    if (one_of(parts[i], {"auth", "bearer", "cookie", "credential", "credentials", "dsn", "jwt", "key", "keys", "pat",
                          "secrets", "sig", "signature"})) {
      sign = Likelihood::weak;
    }
  }
  return sign;
}

/// Not a path on another machine, which Windows would contact.
bool is_local_path(std::string_view path) {
  return on_windows ? path.size() > 2 && path[1] == ':' && one_of(path[2], {'/', '\\'}) : path.starts_with('/');
}

bool is_on_disk(std::string_view path) {
  std::error_code ignored;
  return is_local_path(path) && std::filesystem::exists(path, ignored);
}

bool is_secret_value(std::string_view name, std::string_view value) {
  const Likelihood sign = credential_sign(name);
  // An address is no secret as a whole, though a part of it may be.
  if (sign == Likelihood::none || (sign == Likelihood::weak && (is_ordinary(value) || contains(value, "://"))))
    return false;
  return !is_on_disk(value) && !one_of(lower(value), {"", "true", "false", "none", "null"});
}

/// Takes "Bearer abc" or "Basic dTpw" apart, since a server may echo it without the scheme.
Texts parts_of_credential(std::string_view value) {
  static const Regex with_scheme(R"(^([\w-]+)\s+(\S+)$)");
  static const Regex parameter(R"re(="?([^\s",;=]+))re");  // a cookie's, or that of "Token token=abc"
  const auto match = with_scheme.find(trim(value));
  const bool known_scheme = match && one_of(lower((*match)[1]), {"basic", "bearer", "token"});
  Texts found;
  if (!known_scheme) found.emplace_back(trim(value));
  if (known_scheme || (match && !is_ordinary((*match)[2]))) found.emplace_back((*match)[2]);
  for (const auto& inner : parameter.find_all(value)) {
    if (!is_ordinary(inner[1]) && !contains(inner[1], "://")) found.emplace_back(inner[1]);
  }
  if (match && iequals((*match)[1], "basic")) {
    const std::string pair = from_base64((*match)[2]);
    found.push_back(pair.substr(pair.find(':') + 1));
  }
  return found;
}

/// Values that carry credentials inside them: addresses, connection strings and JSON.
Texts secrets_inside(std::string_view value) {
  // user:password@host as Go and MySQL write it, and Oracle's user/password@host; not package/name@version.
  static const Regex login(R"re((?x) (?:^|[=\s]|^jdbc:oracle:\w+:) [A-Za-z]\w*+ (?::(?!//)|/) (?!oracle:) "?(\S+?)"?
      @ (?!sha256:|latest|next|v?\d+(?:\.\d+){0,2}(?:-|$)) [^@\s]+ (?:\s|$))re");
  static const Regex pair(R"re((?x) (?:^|[;\s,]) ([\w.-]++) \ *+ = \ *+
      (?| "([^"]*+)" | '([^']*+)' | \{([^}]*+)\} | ([^;=]++)(?=;) | (?<=;(?i:password)=|;(?i:pwd)=)([^;]++) | ([^;\s]++) ))re");
  Texts found = contains(value, "://") ? secrets_in_url(value) : Texts();
  if (value.starts_with('{')) {
    const Json object = json_or_null(value);
    for (const auto& [name, item] : members_at(object)) append(found, secrets_in_variable(name, as_text(item)));
  }
  if (const auto match = contains(value, "@") ? login.find(value) : std::nullopt) found.emplace_back((*match)[1]);
  for (const auto& match : contains(value, "=") ? pair.find_all(value) : std::vector<Regex::Match>()) {
    if (is_secret_value(match[1], match[2])) found.emplace_back(trim(match[2]));
  }
  return found;
}

/// Whether each run of letters and digits reads as a word or a small number: @scope/server-s3@1.2.3, --executablePath.
bool is_wordy(std::string_view text) {
  static const Regex odd_run(R"((?x) (?<![[:alnum:]])
      (?! (?: [A-Za-z]?[a-z]{0,19}+ (?:[A-Z]{1,4}+[a-z]{3,19}+|[A-Z][a-z]{2}){0,4}+ (?:\d{1,3}+[a-z]?)? | [A-Z]{1,12}+\d{0,3}+ | \d{1,5}+ )
          (?![[:alnum:]]) ) [[:alnum:]])");
  return !odd_run.matches(text);
}

/// What is left of a path below its last folder that exists.
std::string_view beyond_disk(std::string_view path) {
  size_t known = on_windows && is_local_path(path) ? 2 : 0;
  while (known < path.size() && is_on_disk(path.substr(0, path.find('/', known + 1))))
    known = std::min(path.find('/', known + 1), path.size());
  return path.substr(known);
}

Texts opaque_words(std::string_view value) {
  static const Regex host(R"(\b[a-z][\w+.-]*+://(?:[\w.-]++(?::\d++)?(?=[/?;,\s]|$))?)");
  static const Regex piece(R"([^\s;,=&?"'()[\]{}]++)");
  static const Regex file_name(R"([\w-]\.[a-z]{2,5}$)");
  static const Regex host_after_login(R"(://\S*\K@[\w.-]++(?::\d++)?(?=[/?;,\s]|$))");
  const std::string text = host.replace(host_after_login.replace(value, " "), " ");
  Texts found;
  for (const auto& match : piece.find_all(text)) {
    if (is_wordy(match[0]) || is_host_or_port(match[0])) continue;
    const bool is_path = match[0].starts_with('/') || is_local_path(match[0]) || file_name.matches(match[0]);
    const std::string slashed = on_windows ? replace_all(match[0], "\\", "/") : std::string(match[0]);
    for (const std::string& part : is_path ? split(slashed, list_separator) : Texts()) {
      for (std::string& name : split(beyond_disk(part), '/')) {
        if (!is_wordy(name) && !file_name.matches(name)) found.push_back(std::move(name));
      }
    }
    if (!is_path) found.emplace_back(match[0]);
  }
  return found;
}

/// A path segment or a query value, whole, and then the keys in it: it may be JSON, percent-encoded or in base64.
Texts opaque_in_url_part(std::string_view part) {
  static const Regex version(R"(^(?:v\d{1,2}(?:p\d)?(?:alpha|beta)\d?|20\d\d[01]\d[0-3]\d)$)");
  const std::string text = percent_decode(part);
  const std::string unpacked = from_base64(text);
  const std::string& content = unpacked.starts_with('{') && json_or_null(unpacked).is_object() ? unpacked : text;
  Texts found = secrets_inside(content);
  if (found.empty() && (is_wordy(text) || version.matches(text))) return {};
  append(found, opaque_words(content));
  // Another address keeps its host.
  if (!text.starts_with("http://") && !text.starts_with("https://") && !has(found, part)) found.emplace_back(part);
  return found;
}

/// The script of `sh -c` or the like, in which a value ends at the first space outside quotes.
Texts secrets_in_script(std::string_view script) {
  static const Regex piece(R"re((?s)(?|"((?:[^"\\]++|\\.)*+)"|'([^']*+)'|((?:[^\s;&|"'\\]++|\\.)++)))re");
  Texts command;
  size_t end = std::string_view::npos;
  for (const auto& match : piece.find_all(script)) {
    if (offset_of(match[0], script) != end) command.emplace_back();
    command.back() += match[1];
    end = offset_of(match[0], script) + match[0].size();
  }
  for (std::string& word : command) {
    if (lower(word).starts_with("$env:")) word.erase(0, 5);
  }
  Texts found = secrets_in_arguments(command);
  // PowerShell lets spaces stand around the sign.
  for (size_t i = 1; i + 1 < command.size(); ++i) {
    if (command[i] == "=") append(found, secrets_in_variable(command[i - 1], command[i + 1]));
  }
  // Here a semicolon that is left was quoted, so it is part of the value.
  for (const std::string& word : command) {
    if (const size_t equals = word.find('='); equals != std::string::npos && contains(word, ";"))
      append(found, secrets_in_variable(word.substr(0, equals), word.substr(equals + 1)));
  }
  return found;
}

}  // namespace

bool names_credential(std::string_view name) { return credential_sign(name) != Likelihood::none; }

bool declares_credential(std::string_view name) {
  return credential_sign(name) == Likelihood::strong ||
         one_of(lower(name), {"cookie", "ocp-apim-subscription-key", "x-functions-key"});
}

bool is_host_or_port(std::string_view value) {
  static const Regex address(R"((?x) ^ (?: (?:[a-z0-9-]{1,63}+\.)++ [a-z]{2,13}  # db.example.com
                                         | \d{1,3} (?:\.\d{1,3}){3}              # 10.0.0.7
                                         | localhost ) (?::\d{1,5})? $ | ^\d{1,5}$)");
  return value.size() < 260 && address.matches(value);
}

bool is_ordinary(std::string_view value) {
  if (value.size() > 16) return false;
  static const Regex ordinary(R"(^((?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12})\d?|\d{1,5})(?:[-_., /](?1))*$)");
  return value.empty() || ordinary.matches(value);
}

bool is_secret_header(std::string_view name, std::string_view value) {
  const bool standard = one_of(lower(name), {"accept", "accept-encoding", "accept-language", "content-type", "host",
                                             "mcp-method", "mcp-name", "mcp-protocol-version", "origin", "user-agent"});
  return !standard && (names_credential(name) || !(is_ordinary(value) || is_host_or_port(value)));
}

Texts secrets_in_header(std::string_view name, std::string_view value) {
  return is_secret_header(name, value) ? parts_of_credential(value) : Texts();
}

Texts secrets_in_variable(std::string_view name, std::string_view value) {
  const bool has_scheme = (value.starts_with("Bearer ") || value.starts_with("Basic ")) && !is_ordinary(value);
  Texts found = secrets_inside(value);
  if (has_scheme || (is_secret_value(name, value) && !value.starts_with('{')))
    append(found, parts_of_credential(value));
  return found;
}

Texts secrets_in_url(std::string_view url) {
  static const Regex user_info(R"(://([^/?#\s:]*)(?::([^/?#\s]*))?@)");
  // People write a database's password with a slash or an @ in it. In an http URL, that would be a port and a path.
  static const Regex unescaped_password(R"(://[^/?#\s:@]*:(?!\d+(?:/[^@]*)?[?;])(\S*)@)");
  static const Regex web_address_with_port(R"((?i)https?://[^/?#\s:@]*:\d+[/#])");
  static const Regex piece(R"([^@/:?#]++)");
  static const Regex parameter(R"([?&;#]([^=&;#\s]+)=([^&;#\s]+))");
  // Some hosted servers carry the key as a path segment.
  static const Regex random_segment(R"(/\K(?=[^/]*[a-z])(?=[^/]*[A-Z])(?=[^/]*\d)[\w=+-]{32,}(?=[/?]|$))");
  Texts found;
  const auto add = [&](std::string_view value) {
    if (!value.empty()) append(found, Texts{std::string(value), percent_decode(value)});
  };
  if (const auto match = user_info.find(url)) {
    const auto user = (*match)[1];
    add((*match)[2].empty() && !is_ordinary(user) ? user : (*match)[2]);
  }
  if (const auto match = unescaped_password.find(url); match && !web_address_with_port.matches(url)) {
    add((*match)[1]);
    // A driver cuts it at one of those marks, and may then log a piece as the host, port or database.
    for (const auto& part : piece.find_all((*match)[1])) add(part[0]);
  }
  for (const auto& match : parameter.find_all(url)) {
    const bool grant = one_of(lower(match[1]), {"code", "sessionid", "session_id"}) && !is_ordinary(match[2]);
    const bool key = iequals(match[1], "key") && match[2].size() >= 8 && match[2] != "production";
    if (grant || key || is_secret_value(percent_decode(match[1]), match[2])) add(match[2]);
  }
  for (const auto& match : random_segment.find_all(url)) add(match[0]);
  return found;
}

Texts secrets_in_arguments(std::span<const std::string> command) {
  static const Regex header(R"(^(?:--headers?=|-H)?([\w-]+):\s*(?!//)(.+)$)");
  static const Regex assignment(R"((?s)^([\w.-]+)=(.+)$)");
  static const Regex inline_flag(R"(\s--([\w-]+)[= ]["']?([^\s"']+))");  // inside a quoted command line
  static const Regex user_and_password(R"(^(?:-u|--user)[= ]?[^:\s]*:(?!\d+$)(.+))");
  static const Regex next_flag(R"(^-(?:-[a-z][\w.-]*(?:=|$)|[A-Za-z]$))");  // a key may begin with a dash too
  Texts found;
  std::string flag;
  std::string_view previous;
  bool after_shell = false;
  for (const std::string& argument : command) {
    const std::string_view before = std::exchange(previous, argument);
    // cmd /c also takes a command as several words, and then the first is no script.
    if (after_shell && is_script_flag(before) &&
        (before.starts_with('-') || contains(argument, "=") || contains(argument, " "))) {
      append(found, secrets_in_script(argument));
      flag.clear();
      after_shell = false;
      continue;
    }
    after_shell = is_shell(argument) ||
                  (after_shell && (argument.starts_with('-') || argument.starts_with('/') || before.starts_with('-')));
    if (const auto line = header.find(argument)) {
      const bool announced = one_of(flag, {"-H", "--header", "--headers"}) || argument.starts_with('-');
      if (announced || names_credential((*line)[1])) append(found, secrets_in_header((*line)[1], (*line)[2]));
    }
    if (const auto pair = assignment.find(argument); pair && !contains((*pair)[2], ";"))
      append(found, secrets_in_variable((*pair)[1], (*pair)[2]));
    for (const auto& match : inline_flag.find_all(argument)) append(found, secrets_in_variable(match[1], match[2]));
    if (const size_t scheme = lower(argument).find("bearer "); scheme != std::string::npos)
      append(found, parts_of_credential(argument.substr(scheme)));
    const bool is_flag = next_flag.matches(argument);
    const std::string with_flag = is_flag || flag.empty() ? argument : flag + " " + argument;
    if (const auto login = user_and_password.find(with_flag)) found.emplace_back((*login)[1]);
    append(found, secrets_in_variable(is_flag ? "" : flag, argument));
    flag = argument.starts_with('-') && !contains(argument, "=") && is_wordy(argument) ? argument : "";
  }
  return found;
}

Texts opaque_parts(std::string_view value) {
  static const Regex web_address(R"(^(?i:https?)://(?:([^/?#]*)@)?[^/?#,;\s]*+([^?#\s]*+)(\S*+)$)");
  static const Regex segment(R"([^/,;]++)");
  static const Regex parameter(R"([?&#](?:([^=&#]++)=(?!=))?([^&#]*+))");
  static const Regex short_code(R"((?i)(?:passcode|(?<![a-z])(?:pin|otp))$)");
  const auto url = web_address.find(value);
  if (!url) return opaque_words(value);
  Texts found;
  for (const std::string& part : split((*url)[1], ':')) append(found, opaque_in_url_part(part));
  for (const auto& match : segment.find_all((*url)[2])) append(found, opaque_in_url_part(match[0]));
  for (const auto& match : parameter.find_all((*url)[3])) {
    if (!match[1].empty() && short_code.matches(match[1])) found.emplace_back(match[2]);
    append(found, opaque_in_url_part(match[2]));
  }
  return found;
}

Texts opaque_parts(std::string_view value, std::string_view server) {
  Texts found = opaque_parts(value);
  std::erase_if(found, [&](const std::string& part) {
    return !is_wordy(server) && contains(lower(part), lower(server)) &&
           is_wordy(replace_all(lower(part), lower(server), "-"));
  });
  return found;
}

}  // namespace smoke
