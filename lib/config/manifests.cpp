// The registry's server.json and a bundle's manifest.json, as the entries that a client would make of them.
#include "base/codes.hpp"
#include "base/regex.hpp"
#include "base/shell.hpp"
#include "config/fields.hpp"
#include "config/sections.hpp"

namespace smoke::config {
namespace {

std::string text_of(const Json& holder, std::string_view key) {
  const Json& value = find_key(holder, key);
  return value.is_null() ? "" : as_text(value);
}

std::string input_reference(std::string_view id) { return fmt::format("${{input:{}}}", id); }

Finding not_downloaded(const std::string& what_to_run) {
  return code::entry_unsupported("It would download and run code, so it was not started. {}", what_to_run)
      .with_hint("Run that if you trust the package.");
}

/// A value of server.json, with each {name} in it replaced by what `fill` makes of the name and its description.
std::string filled(const Json& holder, std::string_view key,
                   const std::function<std::string(const std::string&, const Json&)>& fill) {
  static const Regex placeholder(R"((?<!\$)\{([\w.-]++)\})");
  const std::string written = text_of(holder, key);
  std::string text = written;
  for (const auto& match : placeholder.find_all(written))
    text = replace_all(text, match[0], fill(std::string(match[1]), at(holder, "variables", match[1])));
  return text;
}

Json remote_entry(const Json& remote, const Environment& given, Json::array_t& inputs) {
  bool complete = true;
  const auto as_input = [&](const std::string& name, const Json& about) {
    inputs.push_back({{"id", name}, {"default", at(about, "default")}, {"password", find_key(about, "isSecret")}});
    complete &= given.contains(name) || about.contains("default");
    return input_reference(name);
  };
  Json entry{{"type", text_of(remote, remote.contains("type") ? "type" : "transportType")},
             {"url", filled(remote, "url", as_input)}};
  for (const Json& header : list_at(remote, "headers")) {
    complete = true;
    const std::string name = text_at(header, "name");
    const std::string value = header.contains("value") ? filled(header, "value", as_input) : as_input(name, header);
    if (complete || find_key(header, "isRequired") == true) entry["headers"][name] = value;
  }
  return entry;
}

/// For a person to read: what has no value, or is secret, is left for them to fill in.
std::string shown_value(const std::string& name, const Json& about) {
  if (find_key(about, "isSecret") != true) {
    if (about.contains("value")) return filled(about, "value", shown_value);
    if (about.contains("default")) return text_of(about, "default");
  }
  return fmt::format("<{}>", name);
}

bool is_needed(const Json& about) { return about.contains("value") || find_key(about, "isRequired") == true; }

Texts shown_arguments(const Json& arguments) {
  Texts words;
  for (const Json& argument : list_at(arguments)) {
    const bool named = at(argument, "type") == "named";
    if (!is_needed(argument) && (named || !argument.contains("default"))) continue;
    if (named) words.push_back(text_at(argument, "name"));
    const std::string hint = text_of(argument, "valueHint");
    words.push_back(shown_value(hint.empty() ? "value" : hint, argument));
  }
  return words;
}

/// The command that starts a package of one registry, such as npx for npm.
struct Runner {
  std::string_view registry;
  std::string_view command;
  std::string_view before_version;
  std::string_view before_arguments;
};

std::string how_to_run(const Json& package, const std::string& registry) {
  static constexpr std::array<Runner, 5> runners{{{"npm", "npx -y", "@"},
                                                  {"pypi", "uvx", "@"},
                                                  {"nuget", "dnx --yes", "@", "--"},
                                                  {"oci", "docker run -i --rm", ":"},
                                                  {"docker", "docker run -i --rm", ":"}}};
  std::string name = text_of(package, package.contains("identifier") ? "identifier" : "name");
  const auto* runner = std::ranges::find(runners, registry, &Runner::registry);
  if (runner == runners.end())
    return fmt::format("Install {} yourself, and test its manifest.json or its command.", name);

  const bool is_image = runner->before_version == ":";
  const std::string version = text_of(package, "version");
  if (!version.empty() && !(is_image && contains(name.substr(name.rfind('/') + 1), ":")))
    name.append(runner->before_version).append(version);
  Texts command = split(runner->command, ' ');
  for (const std::string& word : shown_arguments(find_key(package, "runtimeArguments"))) {
    if (!has(split(runner->command, ' '), word)) command.push_back(word);
  }
  Texts variables;
  for (const Json& variable : list_at(find_key(package, "environmentVariables"))) {
    if (!is_needed(variable)) continue;
    const std::string key = text_at(variable, "name");
    variables.push_back(key + "=" + shown_value("value", variable));
    if (is_image) append(command, Texts{"-e", key});
  }
  command.push_back(name);
  if (const Texts arguments = shown_arguments(find_key(package, "packageArguments")); !arguments.empty()) {
    append(command, split(runner->before_arguments, ' '));
    append(command, arguments);
  }

  const std::string url = text_at(package, "transport", "url");
  Texts line = variables.empty() ? Texts() : Texts{"env"};
  append(line, variables);
  if (url.empty()) append(line, Texts{"mcp-smoke", "--"});
  append(line, command);
  return url.empty() ? "To test it: " + shell_join(line)
                     : fmt::format("To test it at {}, first start it: {}", url, shell_join(line));
}

/// What `${user_config.KEY}` stands for in a bundle: any number of values.
Texts user_values(std::string_view key, const Json& document, const Environment& given) {
  const Json& about = at(document, "user_config", key);
  const Json& preset = at(about, "default");
  const bool has_preset = !preset.empty() && preset != "";
  if (given.contains(std::string(key)) || (!has_preset && at(about, "required") == true)) return {input_reference(key)};
  if (!has_preset) return {};
  return preset.is_array() ? texts_at(preset) : Texts{as_text(preset)};
}

const char* platform_name() { return on_windows ? "win32" : this_host == Host::macos ? "darwin" : "linux"; }

}  // namespace

Section registry_section(const Json& document, const Environment& given) {
  const Json& server =
      at(document, "server", "name").is_string() ? at(document, "server") : document;  // as the API wraps it
  const std::string name = text_at(server, "name");
  Section section{.root = "remotes"};
  const auto add = [&](std::string_view kind, Entry entry) {
    entry.name = section.entries.empty() ? name : fmt::format("{} ({})", name, kind);
    if (has(section.entries | std::views::transform(&Entry::name), entry.name))
      entry.name = fmt::format("{} ({} {})", name, kind, section.entries.size() + 1);
    section.entries.push_back(std::move(entry));
  };
  if (name.empty()) return section;
  for (const Json& remote : list_at(server, "remotes")) {
    const Json fields = remote_entry(remote, given, section.inputs);
    if (remote.contains("url")) add(text_at(fields, "type"), {.fields = fields});
  }
  for (const Json& package : list_at(server, "packages")) {
    const std::string registry = text_of(package, "registryType") + text_of(package, "registryName");
    if (!registry.empty()) add(registry, {.obstacle = not_downloaded(how_to_run(package, registry))});
  }
  return section;
}

Section bundle_section(const Json& document, const Environment& given) {
  const Json& server = at(document, "server");
  if (!server.contains("mcp_config") && !server.contains("entry_point")) return {};
  Section section{.root = "server"};
  Entry& entry = section.entries.emplace_back(Entry{text_at(document, "name"), at(server, "mcp_config")});
  if (entry.name.empty()) entry.name = "server";
  if (!entry.fields.is_object()) {
    if (at(server, "type") != "uv") return section;
    const Texts line{"mcp-smoke", "--", "uv", "run", text_at(server, "entry_point")};
    entry.obstacle = not_downloaded("To test it, in its folder: " + shell_join(line));
    return section;
  }
  if (const Json& here = at(server, "mcp_config", "platform_overrides", platform_name()); here.is_object())
    entry.fields.merge_patch(here);
  for (const auto& [key, about] : members_at(document, "user_config"))
    section.inputs.push_back({{"id", key}, {"password", at(about, "sensitive")}});

  static const Regex setting(R"(\$\{user_config\.([^{}]++)\})");
  Json arguments = Json::array();
  for (const Json& argument : list_at(entry.fields, "args")) {
    const std::string word = as_text(argument);
    const auto match = setting.find(word);
    const bool is_whole = match && match->front() == word;
    for (const auto& value : is_whole ? user_values((*match)[1], document, given) : Texts{word})
      arguments.push_back(value);
  }
  entry.fields["args"] = std::move(arguments);
  entry.fields = map_strings(entry.fields, [&](const std::string& written, std::string_view /*key*/) {
    std::string text = written;
    for (const auto& match : setting.find_all(written))
      text = replace_all(text, match[0], join(user_values(match[1], document, given), ","));
    for (const std::string folder : {"Desktop", "Documents", "Downloads"})
      text = replace_all(text, fmt::format("${{{}}}", upper(folder)), "${userHome}/" + folder);
    return text;
  });
  return section;
}

}  // namespace smoke::config
