#include "cmd/flag_parser.hpp"

#include <CLI/CLI.hpp>

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/host.hpp"

namespace smoke::cmd {
namespace {

using Groups = std::span<const FlagGroup>;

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

Exit: 0 all that you asked for passed, 1 a server failed, 2 the run could not
  be made, 3 no server was tested and some wait for consent, 130 or 143
  interrupted.
)";

constexpr std::string_view call_example = R"(
Example:
  mcp-smoke call "$URL" tools/call --params '{"name": "list_orders"}'
)";

/// All that -h shows, so that it fits on one screen.
constexpr std::array<std::string_view, 9> common_flags{"--only",   "--dry-run", "--timeout", "--all",   "--safe-tools",
                                                       "--header", "--junit",   "--verbose", "--params"};

auto all_flags(Groups groups) { return groups | std::views::transform(&FlagGroup::flags) | std::views::join; }

/// CLI11's layout, with each flag on one line.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_option(const CLI::Option* option, bool /*is_positional*/) const override {
    const std::string usage = replace_all(option->get_name(false, true), ",", ", ") + " " + option->get_option_text();
    return fmt::format("  {:<28} {}\n", usage, option->get_description());
  }
};

std::string usage_lines(Verb verb) {
  std::string lines;
  for (const Usage& usage : usages) {
    const std::string words = fmt::format("{} {}", usage.name(), usage.operands);
    if (one_of(verb, {Verb::test, usage.verb}))
      lines += fmt::format("  mcp-smoke {:<29} {}\n", trim(words), usage.help);
  }
  return lines;
}

std::string help_for(CLI::App& app, Groups groups, Verb verb, bool is_whole) {
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      const bool is_common = has(common_flags, flag.name()) || (verb == Verb::ask && group.topic == Topic::model);
      const bool is_shown = group.gives(verb, flag) && (is_whole || is_common);
      app.get_option(flag.name())->group(!is_shown ? "" : is_whole ? std::string(group.heading()) : "Common flags");
    }
  }
  const std::string flags =
      replace_all(HelpFormatter().make_groups(&app, CLI::AppFormatMode::Normal), "\n\n\n", "\n\n");
  const std::string_view more = is_whole ? "" : "\n--help shows every command and flag.\n";
  if (verb != Verb::test)
    return fmt::format("Usage:\n{}{}{}{}", usage_lines(verb), verb == Verb::call ? call_example : "", flags, more);
  if (!is_whole) return fmt::format("{}{}{}", introduction, flags, more);
  return fmt::format("{}\nCommands, each with its own --help:\n{}{}{}", introduction, usage_lines(verb), flags,
                     epilogue);
}

void add_flag(CLI::App& app, const Flag& flag) {
  if (flag.placeholder.empty()) {
    app.add_flag(flag.names, flag.help)->disable_flag_override();
    return;
  }
  // The flag's value was forgotten, or is an unset variable that the shell dropped.
  const auto is_no_flag = [&app, &flag](Text value) {
    const bool is_flag = value.starts_with("--") && app.get_option_no_throw(value) != nullptr;
    return is_flag ? fmt::format("it takes {}, and {} is the next flag", flag.placeholder, value) : "";
  };
  app.add_option(
         flag.names, [](const CLI::results_t&) { return true; }, flag.help)
      ->option_text(flag.placeholder)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->check(is_no_flag);
}

Finding unknown_flag(Groups groups, Text argument) {
  // What follows a short flag is its value, as in curl's -uuser:password.
  const std::string flag = argument.substr(0, argument.starts_with("--") ? argument.find_first_of("=: ") : 2);
  Texts known;
  for (const Flag& defined : all_flags(groups)) known.push_back(defined.name());
  const std::string nearest = std::ranges::min(known, {}, [&](Text name) { return edit_distance(name, flag); });
  std::string advice;
  if (edit_distance(nearest, flag) <= (flag.size() > 8 ? 2 : 1)) advice = " Did you mean " + nearest + "?";
  if (one_of(flag, {"--url", "--server", "--config"})) advice = " A URL or a config file takes no flag.";
  if (names_credential(flag) && !contains(flag, "client"))
    advice = " A key or token goes in a header: -H 'Authorization: Bearer ${TOKEN}'.";
  return cannot_run("There is no flag {}.{}\nSee mcp-smoke --help. A server's own command goes after --{}.",
                    excerpt(flag, 40), advice, on_windows ? ", which PowerShell needs in quotes: '--'" : "")
      .value();
}

/// CLI11's own words for a flag that lacks its value name a type, which tells a user nothing.
Finding parse_error(Groups groups, const CLI::ParseError& error, Text last_word) {
  for (const Flag& flag : all_flags(groups)) {
    if (!flag.placeholder.empty() && has(split(flag.names, ','), last_word))
      return cannot_run("{} takes {}.\nSee mcp-smoke --help.", flag.names, flag.placeholder).value();
  }
  return cannot_run("{}.\nSee mcp-smoke --help.", error.what()).value();
}

}  // namespace

CommandLine parse_command_line(Groups groups, Texts arguments) {
  CommandLine line;
  CLI::App app;
  app.set_help_flag();
  app.allow_extras()->fallthrough()->require_subcommand(0, 1);
  app.allow_windows_style_options(false);
  for (const Flag& flag : all_flags(groups)) add_flag(app, flag);
  app.get_option("--update-baseline")->needs("--baseline");
  app.get_option("--preview")->excludes("--no-preview");
  for (const Usage& usage : usages) {
    if (usage.verb == Verb::test) continue;
    app.add_subcommand(std::string(usage.name()))->preparse_callback([&](size_t /*remaining*/) {
      line.verb = usage.verb;
      if (app.remaining_size() > 0 && !app.remaining().front().starts_with('-'))
        line.error = cannot_run("{0} must come first.\nFor example: mcp-smoke {0} TARGET", usage.name()).value();
    });
  }

  const Texts given = arguments;
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    line.error = parse_error(groups, error, given.back());
  }
  line.operands = app.remaining(/*recurse=*/true);
  const auto unknown =
      std::ranges::find_if(line.operands, [](Text operand) { return operand.starts_with('-') && operand != "-"; });
  if (unknown != line.operands.end()) line.error = unknown_flag(groups, *unknown);
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      for (const std::string& value : app.get_option(flag.name())->results())
        line.flags.push_back({group, flag, flag.placeholder.empty() ? std::nullopt : std::optional(value)});
    }
  }
  if (app.count("--version") > 0) line.answer = "mcp-smoke " SMOKE_VERSION "\n" SMOKE_BUNDLED;
  if (app.count("--help") > 0) line.answer = help_for(app, groups, line.verb, /*is_whole=*/has(given, "--help"));
  return line;
}

}  // namespace smoke::cmd
