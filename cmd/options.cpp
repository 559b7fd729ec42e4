// From the words of a command line to the options of one verb.
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "cmd/flag_parser.hpp"

namespace smoke::cmd {
namespace {

constexpr std::string_view introduction = R"(Proves that MCP servers work: handshake, tools/list, one safe tools/call.

Examples:
  mcp-smoke demo                          see it work; needs no account
  mcp-smoke https://example.com/mcp -H 'X-API-Key: ${KEY}'
  mcp-smoke .mcp.json --junit smoke.xml   every server in a client's config
  mcp-smoke -- npx -y my-mcp-server       one stdio server
  mcp-smoke --only WorkIQMail             the saved Azure connector gateway
)";

constexpr std::string_view epilogue = R"(
Environment: COPILOT_HOME, BROWSER, NO_COLOR, MCP_SMOKE_ARM_TOKEN,
  MCP_SMOKE_VAULT, MCP_SMOKE_VAULT_KEY, AZURE_* and curl's proxy variables.

Exit: 0 nothing failed, 1 a server failed, 2 the run could not be made,
  3 every server waits for consent, 130 or 143 interrupted.
)";

std::string help_for(Verb verb, std::span<const FlagGroup> groups) {
  std::string commands;
  for (const Usage& usage : usages) {
    const std::string words = fmt::format("{} {}", usage.name(), usage.operands);
    if (one_of(verb, {Verb::test, usage.verb}))
      commands += fmt::format("  mcp-smoke {:<29} {}\n", trim(words), usage.help);
  }
  const std::string flags = describe_flags(groups, verb);
  if (verb == Verb::call)
    commands += R"(
Example:
  mcp-smoke call "$URL" tools/call --params '{"name": "list_orders"}'
)";
  if (verb != Verb::test) return "Usage:\n" + commands + flags;
  return fmt::format("{}\nCommands, each with its own --help:\n{}{}{}", introduction, commands, flags, epilogue);
}

/// Masks by its place a secret that is too short to be masked wherever it stands, or that no server may come to use.
std::string without_secrets(Text flag, std::string value) {
  static const Regex named(R"(^([\w.-]+)[:=]\s*(?:\w+ )?(\S{1,3})$)");
  if (flag == "--client-secret" && value.size() < 4) return std::string(mask);
  for (const std::string& part : flag == "--var" ? opaque_parts(value.substr(value.find('=') + 1)) : Texts())
    value = replace_all(value, part, mask);
  const auto match = one_of(flag, {"--header", "--var"}) ? named.find(value) : std::nullopt;
  return match && names_credential((*match)[1]) ? value.substr(0, offset_of((*match)[2], value)).append(mask) : value;
}

/// Whether a command that tests one server again must repeat it.
bool shapes_a_verdict(const CommandLine::Given& given) {
  const std::string name = given.flag.name();
  return name == "--no-preview" || (!one_of(given.group.topic, {Topic::selection, Topic::output}) &&
                                    !one_of(name, {"--open-consent", "--no-cleanup", "--params", "--update-baseline"}));
}

Result<void> apply(Run& run, const CommandLine::Given& given, Options& options) {
  const auto& [group, flag, value] = given;
  const std::string name = flag.name();
  const std::string_view verb = options.verb == Verb::test ? "a test" : name_in(verb_names, options.verb);
  if (!group.gives(options.verb, flag)) {
    // Going on without these would do what the user meant to prevent.
    if (options.verb == Verb::call && one_of(name, {"--no-call", "--safety"}))
      return cannot_run("{} does not go with call, which sends your request as it is.", name);
    if (options.verb == Verb::cleanup && name == "--only")
      return cannot_run("cleanup takes no target: it sweeps the saved gateway.");
    run.console.warn("{} has no effect on {}.", name, verb);
    return {};
  }
  if (const auto taken = flag.take(value.value_or("")); !taken)
    return taken.error().is(code::run_refused) ? cannot_run("{} takes {}.", flag.names, taken.error().message) : taken;
  // An unset variable leaves such a value. Only for curl's flags does it have a meaning.
  if (value && trim(*value).empty() && !one_of(name, {"--proxy", "--noproxy", "--sampling-reply"}))
    run.console.warn("{} is empty, so it has no effect.", name);

  if (!shapes_a_verdict(given)) return {};
  Texts words{name};
  if (value) words.push_back(without_secrets(name, *value));
  if (group.topic == Topic::oauth || name == "--header") {
    append(options.repeated.credentials, words);
  } else {
    if (group.gives(Verb::test, flag)) append(options.repeated.to_test, words);
    if (group.gives(Verb::login, flag)) append(options.repeated.to_sign_in, words);
  }
  return {};
}

void warn_of_flags_in_command(Run& run, std::span<const FlagGroup> groups, const Texts& command) {
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      const std::string name = flag.name();
      const bool servers_have_it = one_of(group.topic, {Topic::values, Topic::network, Topic::oauth}) ||
                                   one_of(name, {"--transport", "--metrics", "--verbose", "--quiet", "--version"});
      const auto is_it = [&](Text word) { return word.substr(0, word.find('=')) == name; };
      if (!servers_have_it && std::ranges::any_of(command, is_it))
        run.console.warn("{} stands after --, so it goes to the server. If it is meant for mcp-smoke, put it before.",
                         name);
    }
  }
}

/// Every word that may name a file which the run reads.
std::vector<Path> possible_inputs(const Options& options, const CommandLine& line) {
  std::vector<Path> inputs{environment("MCP_SMOKE_VAULT")};
  append(inputs, options.operands);
  append(inputs, options.command);
  for (const auto& [group, flag, value] : line.flags) {
    if (value && group.topic != Topic::output) inputs.emplace_back(value->substr(value->starts_with('@') ? 1 : 0));
  }
  return inputs;
}

}  // namespace

Result<std::optional<Options>> parse_flags(Run& run, Texts arguments) {
  Options options;
  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
    options.command.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
    if (options.command.empty()) return cannot_run("-- must be followed by the server's command.");
  }
  if (!arguments.empty() && arguments.front() == "help") arguments.front() = "--help";
  const std::vector<FlagGroup> groups = define_flags(run, options);
  const CommandLine line = TRY(parse_command_line(groups, std::move(arguments)));
  options.operands = line.operands;
  if (!line.operands.empty()) options.verb = named_in<Verb>(verb_names, line.operands.front()).value_or(Verb::test);
  if (options.verb != Verb::test) options.operands.erase(options.operands.begin());
  // Unless it is asked for: among the reports of runs, a joined one would count as one more.
  if (options.verb == Verb::report) options.outputs.folder.reset();

  for (const auto& [group, flag, value] : line.flags) {
    if (flag.take) continue;
    run.console.out.text << (flag.name() == "--help" ? help_for(options.verb, groups)
                                                     : "mcp-smoke " SMOKE_VERSION "\n" SMOKE_BUNDLED);
    return std::nullopt;
  }
  for (const auto& given : line.flags) TRY(apply(run, given, options));
  options.plan.probe.client.advertise_apps = options.plan.probe.deep;
  warn_of_flags_in_command(run, groups, options.command);
  for (const std::string& name : options.plan.policy.fail_on) {
    if (has(options.plan.policy.ignored, name))
      run.console.warn("{} is in --fail-on and --ignore. It is ignored.", name);
  }
  TRY(report::check_overwrites(options.outputs, possible_inputs(options, line)));
  return options;
}

}  // namespace smoke::cmd
