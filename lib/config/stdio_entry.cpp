#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "base/shell.hpp"
#include "config/endpoints.hpp"
#include "config/env_file.hpp"

namespace smoke::config {
namespace {

/// The variables that the entry names, then `envFile`, then `env`; each beats the one before.
Result<Environment> read_environment(const FieldReader& fields, std::string_view env_key) {
  Environment own;
  const Environment ours = fields.variables().to_pass_on();

  for (const Json& item : fields["env_vars"]) {
    const auto found = ours.find(item.is_object() ? text_at(item, "name") : as_text(item));
    if (found != ours.end()) own.insert(*found);  // Codex lists what may be passed on, not what must be
  }
  for (const std::string& name : TRY(fields.list("env_keys"))) {
    if (!at(fields[env_key], name).is_null()) continue;
    if (!ours.contains(name)) {
      return fail(code::variable_unset(
          "The variable {} is not set. Goose takes it from its keyring, which is not read.", excerpt(name, 60)));
    }
    fields.variables().secrets().add(is_ordinary(ours.at(name)) ? "" : ours.at(name));
    own.insert(*ours.find(name));
  }
  if (const Path file = TRY(fields.path("envFile")); !file.empty()) {
    for (const Assignment& line : TRY(read_env_file(file))) own[line.name] = line.value;
  }
  for (const auto& [name, text] : TRY(fields.map(env_key))) {
    if (name.empty() || contains(name, "=") || has(name, '\0')) {
      return fail(code::entry_invalid("A name in the field \"{}\" is empty or holds \"=\".", env_key));
    }
    const Placement place{.description = fmt::format("the field \"{}.{}\"", env_key, name), .name = name};
    own[name] = TRY(fields.variables().expand_into(text, place));
  }
  return own;
}

/// Lays what the client would pass on under the entry's own variables. One that the entry sets to null is left out.
void inherit(Environment& own, const Json& written, const Dialect& dialect, const Variables& variables) {
  if (dialect.appends_path && own.contains("PATH")) own["PATH"].insert(0, variables.value_of("PATH") + list_separator);
  for (const std::string& name : dialect.sets) own.emplace(name, variables.workspace().string());
  for (const auto& [name, value] : variables.to_pass_on()) {
    if (variables.is_added(name)) continue;  // it may be another server's key
    const bool withheld = dialect.withholds && dialect.withholds->test(name + "=" + value).value_or(true);
    if (fits_any(on_windows ? upper(name) : name, dialect.inherits) && !withheld && !written.contains(name))
      own.emplace(name, value);
  }
}

/// The program and its arguments, with their variables filled in.
Result<Texts> read_words(const FieldReader& fields, std::string_view key, const Environment& own,
                         const Dialect& dialect) {
  Texts written = fields[key].is_array() ? TRY(fields.list(key)) : Texts{TRY(fields.written(key))};
  const std::string program(
      trim(TRY(fields.variables().expand(written.empty() ? "" : written.front(), "the field \"command\""))));
  if (program.empty()) return fail(code::entry_invalid("The field \"command\" is empty."));
  if (lower(program).starts_with("http://") || lower(program).starts_with("https://")) {
    return fail(code::entry_invalid("The field \"command\" holds a URL, not a program.")
                    .with_hint(R"(Put it in "url", with "type": "http".)"));
  }
  written.erase(written.begin());
  append(written, TRY(fields.list("args")));

  const Texts filled_in = dialect.expands.value_or(Texts{"${NAME}", "$NAME"});
  Texts words{program};
  bool has_shell = false;
  for (const std::string& argument : written) {
    const std::string& previous = words.back();
    const bool after_flag = previous.starts_with('-') && !contains(previous, "=") && !argument.starts_with('-');
    has_shell |= is_shell(previous);
    const bool is_script = has_shell && is_script_flag(previous);
    const Placement place{.description = fmt::format("the field \"args[{}]\"", words.size() - 1),
                          .name = after_flag ? std::string_view(previous) : "",
                          .left_to_program = &own,
                          .filled_in_script = is_script ? &filled_in : nullptr};
    words.push_back(TRY(fields.variables().expand_into(argument, place)));
  }
  return words;
}

Path starting_folder(const Dialect& dialect, const Variables& variables) {
  using Start = Dialect::Start;
  const std::string workspace = variables.workspace().generic_string();
  const std::string home = Path(variables.home()).generic_string();
  const bool is_users_own = workspace == home || workspace.starts_with(home + "/.config/");
  return dialect.starts == Start::workspace || (dialect.starts == Start::project && !is_users_own)
             ? variables.workspace()
             : Path();
}

/// Some servers expand it themselves, so it is only worth a word if this one fails.
std::optional<Clue> tilde_clue(const Texts& words) {
  const auto found = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("~/"); });
  if (found == words.end()) return std::nullopt;
  return Clue{code::config_not_portable("No shell starts it, so the ~ in {} is not expanded to your home folder.",
                                        excerpt(*found))
                  .with_hint("Write the whole path.")};
}

}  // namespace

Result<ServerSpec> read_stdio(const FieldReader& entry, const Dialect& dialect) {
  const bool nested = entry["command"].is_object();  // Zed's older form: {path, args, env}
  const FieldReader fields = nested ? entry.nested("command") : entry;
  const Variables& variables = fields.variables();
  const auto env_key = fields.first_of({"env", "environment", "envs"});

  Command command{.environment = TRY(read_environment(fields, env_key)), .folder = TRY(fields.path("cwd"))};
  const std::string stated_folder = command.folder.string();
  if (command.folder.empty()) command.folder = starting_folder(dialect, variables);
  command.argv =
      TRY(read_words(fields, nested ? "path" : fields.first_of({"command", "cmd"}), command.environment, dialect));
  if (dialect.splits_command && command.argv.size() == 1 && !file_exists(command.folder / command.argv.front()))
    command.argv = split(command.argv.front(), ' ');
  if (dialect.expands_tilde) {
    for (std::string& word : command.argv) word = fields.expand_tilde(word);
  }

  ServerSpec server{.credentials = {.names = credential_names_in(command)}};
  server.settings.stated_folder = stated_folder;
  inherit(command.environment, fields[env_key], dialect, variables);
  protect(command, variables.secrets(), entry.name());
  if (auto clue = tilde_clue(command.argv)) server.settings.clues.push_back(std::move(*clue));
  server.endpoint = std::move(command);
  return server;
}

Texts credential_names_in(const Command& command) {
  static const Regex flag_or_variable(R"(^(?:--?[\w-]++(?=$|=)|\w++(?==)))");
  static const Regex password_in_url(R"(://[^\s/:@]*+:\S+@)");
  Texts names;
  for (const std::string& word : command.argv) {
    if (const auto name = flag_or_variable.find(word); name && declares_credential(name->front()))
      names.emplace_back(name->front());
    if (password_in_url.matches(word)) names.emplace_back("a password in its arguments");
  }
  for (const auto& [name, value] : command.environment) {
    if ((declares_credential(name) && !value.empty()) || password_in_url.matches(value)) names.push_back(name);
  }
  return names;
}

Texts hidden_parts(const Texts& argv, std::string_view server) {
  // -p also takes ports, paths, packages, profiles and versions of Python.
  static const Regex password(R"(\s-p\ ?\K(?!python|pypy)(?=\S*\d)(?=\S*[A-Za-z])[^\s/:.=@-]{6,}+(?!\S))");
  // A whole command line is often given for the program, and an error would quote it.
  Texts words = split(argv.front(), ' ');
  if (words.empty()) words.emplace_back();
  append(words, std::span(argv).subspan(1));
  Texts found = secrets_in_arguments(words);
  for (const std::string& word : std::span(words).subspan(1)) append(found, opaque_parts(word, server));
  const std::string line = join(words, " ");
  for (const auto& match : password.find_all(line)) found.emplace_back(match[0]);
  return found;
}

void protect(const Command& command, Secrets& secrets, std::string_view server) {
  secrets.add(hidden_parts(command.argv, server));
  for (const auto& [name, value] : command.environment) {
    secrets.add(secrets_in_variable(name, value));
    secrets.add(opaque_parts(value, server));
    const bool is_address = is_host_or_port(value) || lower(name).ends_with("host");
    if (!one_of(lower(value), {"", "true", "false"}) && (!is_address || names_credential(name)))
      secrets.add_named(name, value);
  }
}

}  // namespace smoke::config
