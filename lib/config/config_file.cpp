// A whole config file: each entry with its dialect, its variables and the settings that may turn it off.
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "clients/severity.hpp"
#include "config/addresses.hpp"
#include "config/endpoints.hpp"
#include "config/sections.hpp"
#include "config/switches.hpp"

namespace smoke::config {
namespace {

/// What we filled in and the client would leave as it is.
std::optional<Finding> check_spellings(const Dialect& dialect, const std::vector<VariableUse>& uses) {
  if (!dialect.expands) return std::nullopt;
  Texts foreign;
  for (const auto& [style, shown] : uses) {
    if (!fits_any(style, *dialect.expands) && !has(foreign, shown)) foreign.push_back(shown);
  }
  if (foreign.empty()) return std::nullopt;
  return code::config_not_portable("{} does not expand {}, though mcp-smoke does.", dialect.name, list_some(foreign))
      .with_hint(dialect.expands->empty() ? "It expands no variables in this file, so write the value itself."
                                          : fmt::format("It writes a variable as {}.", dialect.expands->front()));
}

/// Goose fills in an entry's headers from its own `envs`. Nothing for any other entry.
std::optional<Variables> variables_of(const Entry& entry, const Variables& of_section) {
  if (entry.obstacle || !entry.fields.contains("uri")) return std::nullopt;
  Variables own = of_section;
  for (const auto& [name, value] : members_at(entry.fields, "envs")) own.assign(name, as_text(value));
  return own;
}

/// An entry that is disabled or faulty may still have an address, which keys and flags must know of.
void locate(ServerSpec& server, const FieldReader& fields) {
  if (const auto* http = http_of(server.endpoint)) {
    server.identity = identity_of_url(http->url.text);
  } else if (server.endpoint) {
    server.identity = identity_of_command(std::get<Command>(*server.endpoint).argv, fields.variables());
  } else if (!url_key_of(fields).empty()) {
    const auto url = read_url(fields);
    if (url) server.identity = identity_of_url(url->text);
    server.credentials.origin = url ? url->origin() : fmt::format("the unreadable URL of \"{}\"", fields.name());
  }
}

/// Reads the sections of one file.
class ConfigReader {
 public:
  ConfigReader(const Path& file, const ConfigDocument& document, const Variables& variables, GivenLimits given)
      : file_(file), document_(document), variables_(variables), given_(given) {}

  void read(const Section& section, Config& config) {
    const Dialect& dialect = dialect_of(full_path_, section.root, document_.value);
    const Findings warnings = as_file_shows(check_file(dialect, document_, section.root, file_), dialect);
    if (config.client.empty()) config.client = dialect.name;
    const Path workspace = section.project.empty() ? workspace_of(full_path_, document_.value) : section.project;
    Variables scoped =
        variables_.within(workspace, section.inputs, folder_variables(full_path_, document_.value, workspace));
    scoped.record_in(uses_);
    for (const Entry& entry : section.entries) {
      const auto own = variables_of(entry, scoped);
      ServerSpec& server = config.servers.emplace_back(read_server(entry, section, dialect, own ? *own : scoped));
      locate(server, FieldReader(entry.fields, own ? *own : scoped, entry.name));
      ServerIdentity& identity = server.identity;
      identity.name = entry.name;
      identity.display_name =
          section.project.empty() ? entry.name : fmt::format("{} ({})", entry.name, section.project.string());
      identity.id = id_for(identity.display_name);
      server.kind = SourceKind::config_file;
      server.own_clients = dialect.clients;
      append(server.findings, repeated_keys_of(entry, section));
      if (server.endpoint) append(server.findings, warnings);
    }
  }

 private:
  /// That a client would not load an entry fails it only if the path shows that the file is that client's.
  Findings as_file_shows(Findings findings, const Dialect& dialect) const {
    for (Finding& finding : findings) {
      if (!finding.impact || dialect.owns(full_path_)) continue;
      const Clients stops = std::exchange(finding.impact, {})->stops;
      finding = stops.empty() ? finding.with(&Finding::effect, code::config_not_portable.effect)
                              : clients::with_impact(finding, {.stops = stops});
    }
    return findings;
  }

  Findings repeated_keys_of(const Entry& entry, const Section& section) const {
    Texts path =
        section.project.empty() ? split(section.root, '/') : Texts{"projects", section.project.string(), section.root};
    path.push_back(entry.name);
    Findings findings;
    for (const RepeatedKey& repeated : document_.repeated_keys) {
      const auto [in_entry, in_key] = std::ranges::mismatch(path, repeated.path);
      if (in_entry != path.end() && in_key != repeated.path.end()) continue;
      findings.push_back(
          code::config_not_portable("The file has \"{}\" twice. Only the last one counts, here and in clients.",
                                    excerpt(join(repeated.path, ".")))
              .with_hint(repeated.path == path ? "Give each server its own name." : "Merge the two, or remove one."));
    }
    return findings;
  }

  ServerSpec read_server(const Entry& entry, const Section& section, const Dialect& dialect, const Variables& scoped) {
    if (entry.obstacle) return {.findings = {*entry.obstacle}};
    Switches switches = switches_for(entry, section, dialect, scoped);
    if (const auto setting = switches.against_server())
      return {.findings = {code::server_disabled("It is turned off by {}.", *setting)}};

    uses_.clear();
    auto read = read_entry(FieldReader(entry.fields, scoped, entry.name), dialect, given_);
    ServerSpec server = read ? std::move(*read) : ServerSpec{.findings = {read.error()}};
    server.turned_off = std::bind_front(&Switches::against_tool, std::move(switches));
    // A file that only looks like a client's may be meant for us alone.
    if (const auto foreign = check_spellings(dialect, uses_); foreign && dialect.owns(full_path_))
      server.findings.push_back(*foreign);

    server.findings = as_file_shows(std::move(server.findings), dialect);

    if (!server.endpoint || http_of(server.endpoint) != nullptr) return server;
    pass_extension_settings(std::get<Command>(*server.endpoint), server.credentials, scoped);
    if (!section.project.empty() && !file_exists(section.project)) {
      return {.findings = {code::entry_unsupported("It starts in {}, under \"projects\", and there is no such folder.",
                                                   section.project.string())
                               .with_hint("Test it where that project is.")}};
    }
    if (section.root.starts_with("customizations/")) {
      server.settings.clues.push_back(
          {code::child_environment("VS Code starts it inside the dev container; it was started where mcp-smoke runs.")
               .with_hint("Run mcp-smoke inside the container.")});
    }
    return server;
  }

  /// Gemini CLI asks for an extension's `settings` when it installs it, and gives each to the server as a variable.
  void pass_extension_settings(Command& command, Credentials& credentials, const Variables& variables) const {
    if (full_path_.filename() != "gemini-extension.json") return;
    for (const Json& setting : list_at(document_.value, "settings")) {
      const std::string name = text_at(setting, "envVar");
      const std::string value = name.empty() ? "" : variables.value_of(name);
      if (value.empty()) continue;
      command.environment.emplace(name, value);
      if (at(setting, "sensitive") != true && !declares_credential(name)) continue;
      variables.secrets().add(value);
      credentials.names.push_back(name);
    }
  }

  Switches switches_for(const Entry& entry, const Section& section, const Dialect& dialect, const Variables& scoped) {
    Switches switches(entry.name, scoped.workspace());
    switches.read_entry(entry.fields, full_path_);
    switches.read_file(document_.value, full_path_);
    for (const std::string& place : dialect.companions) {
      const Path path = Path(scoped.expand(place, "a path").value_or("")).make_preferred();
      if (std::error_code ignored; !is_regular_file(path, ignored) || equivalent(path, full_path_, ignored)) continue;
      if (!companions_.contains(path)) companions_.emplace(path, read_document(path));
      if (const auto& companion = companions_.at(path)) {
        switches.read_entry(at(companion->value, section.root, entry.name), path);
        switches.read_file(companion->value, path);
      } else {
        switches.distrust(companion.error());
      }
    }
    return switches;
  }

  const Path& file_;
  const Path full_path_ = absolute(file_).lexically_normal();
  const ConfigDocument& document_;
  const Variables& variables_;
  GivenLimits given_;
  std::vector<VariableUse> uses_;  ///< by the entry in hand
  std::map<Path, Result<ConfigDocument>> companions_;
};

}  // namespace

Result<Config> read_config_file(const Path& file, const Variables& variables, GivenLimits given) {
  const ConfigDocument document = TRY(read_document(file));
  ConfigReader reader(file, document, variables, given);
  Config config;
  for (const Section& section : TRY(find_sections(document.value, file, variables.all()))) reader.read(section, config);
  return config;
}

}  // namespace smoke::config
