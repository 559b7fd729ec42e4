// From the words of a command line to the options of one verb.
#include "apps/browser.hpp"
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "cmd/flag_parser.hpp"

namespace smoke::cmd {
namespace {

/// Whether a command that tests one server again must repeat it.
bool shapes_a_verdict(const CommandLine::GivenFlag& given) {
  const std::string name = given.flag.name();
  return one_of(name, {"--no-preview", "--preview"}) ||
         (!one_of(given.group.topic, {Topic::selection, Topic::output}) &&
          !one_of(name, {"--open-consent", "--no-cleanup", "--params", "--update-baseline", "--header"}));
}

Result<void> apply(Run& run, const CommandLine::GivenFlag& given, Options& options) {
  const auto& [group, flag, value] = given;
  const std::string name = flag.name();
  const std::string_view verb = options.verb == Verb::test ? "a test" : name_in(verb_names, options.verb);
  if (!group.gives(options.verb, flag)) {
    // Going on without these would do what the user meant to prevent.
    if (options.verb == Verb::call && one_of(name, {"--no-call", "--safety"}))
      return cannot_run("{} does not go with call, which sends your request as it is.", name);
    if (name == "--dry-run") return cannot_run("--dry-run does not go with {}.", verb);
    if (options.verb == Verb::cleanup && name == "--only")
      return cannot_run("cleanup takes no target: it sweeps the saved gateway.");
    run.console.warn("{} has no effect on {}.", name, verb);
    return {};
  }
  if (const auto taken = flag.take(value.value_or("")); !taken)
    return taken.error().is(code::run_refused) ? cannot_run("{} takes {}.", flag.names, taken.error().message) : taken;
  // An unset variable leaves such a value. Only for curl's flags does it have a meaning.
  if (value && trim(*value).empty() && !one_of(name, {"--proxy", "--noproxy", "--sampling-reply"})) {
    if (one_of(name, {"--safe-tools", "--baseline", "--model"}))
      return cannot_run("{} is empty.\nCheck that its variable is set.", name);
    run.console.warn("{} is empty, so it has no effect.", name);
  }

  if (!shapes_a_verdict(given)) return {};
  Texts words{name};
  if (value) words.push_back(without_secrets(name, *value));
  if (group.topic == Topic::oauth) {
    append(options.oauth_words, words);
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

/// The outputs are read first, so that any other mistake can be written to them.
Result<void> read_outputs(Run& run, const CommandLine& line, Options& options) {
  // Unless it is asked for: among the reports of runs, a joined one would count as one more.
  if (options.verb == Verb::report) options.outputs.folder.reset();
  const auto read = [&]() -> Result<void> {
    for (const auto& given : line.flags) {
      if (given.group.topic == Topic::output && given.flag.take) TRY(apply(run, given, options));
    }
    return report::check_overwrites(options.outputs, possible_inputs(options, line));
  }();
  const auto is_dry_run = [](const CommandLine::GivenFlag& given) { return given.flag.name() == "--dry-run"; };
  const auto lacks_value = [](const CommandLine::GivenFlag& given) {
    return given.value.value_or("").starts_with("--");
  };
  if (!read || std::ranges::any_of(line.flags, is_dry_run) ||
      (line.error && std::ranges::any_of(line.flags, lacks_value)))
    options.outputs = {.json = options.outputs.json};
  return read;
}

}  // namespace

std::string without_secrets(Text flag, std::string value) {
  static const Regex named(R"(^([\w.-]+)[:=]\s*(?:\w+ )?(\S{1,3})$)");
  if (flag == "--client-secret" && value.size() < 4) return std::string(mask);
  for (const std::string& part : flag == "--var" ? opaque_parts(value.substr(value.find('=') + 1)) : Texts())
    value = replace_all(value, part, mask);
  const auto match = one_of(flag, {"--header", "--var"}) ? named.find(value) : std::nullopt;
  return match && names_credential((*match)[1]) ? value.substr(0, offset_of((*match)[2], value)).append(mask) : value;
}

Result<Then> parse_flags(Run& run, Texts arguments, Options& options) {
  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
    options.command.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
    if (options.command.empty()) return cannot_run("-- must be followed by the server's command.");
  }
  if (!arguments.empty() && arguments.front() == "help") arguments.front() = "--help";
  const std::vector<FlagGroup> groups = define_flags(run, options);
  const CommandLine line = parse_command_line(groups, std::move(arguments));
  if (!line.answer.empty()) {
    run.console.out.text << line.answer;
    return Then::stop;
  }
  options.verb = line.verb;
  options.operands = line.operands;
  const auto outputs = read_outputs(run, line, options);
  if (line.error) return fail(*line.error);
  TRY(outputs);
  run.console.configure(options.verbosity, options.trace);
  for (const auto& given : line.flags) {
    if (given.group.topic != Topic::output) TRY(apply(run, given, options));
  }
  options.run.probe.client.answers.manners.apps = options.run.probe.deep || options.render;
  if (options.render) options.run.probe.browser = std::make_shared<apps::Browser>(run, TRY(find_chrome()));
  warn_of_flags_in_command(run, groups, options.command);
  for (const std::string& name : options.run.verdict.fail_on) {
    if (has(options.run.verdict.ignored, name))
      run.console.warn("{} is in --fail-on and --ignore. It is ignored.", name);
  }
  return Then::run;
}

}  // namespace smoke::cmd
