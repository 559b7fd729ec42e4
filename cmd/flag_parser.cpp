#include "cmd/flag_parser.hpp"

#include <CLI/CLI.hpp>

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/host.hpp"

namespace smoke::cmd {
namespace {

auto all_flags(std::span<const FlagGroup> groups) {
  return groups | std::views::transform(&FlagGroup::flags) | std::views::join;
}

auto refuse_unknown(std::span<const FlagGroup> groups, Text argument) {
  // What follows a short flag is its value, as in curl's -uuser:password.
  const std::string flag = argument.substr(0, argument.starts_with("--") ? argument.find_first_of("=: ") : 2);
  Texts known;
  for (const Flag& defined : all_flags(groups)) known.push_back(defined.name());
  const std::string nearest = std::ranges::min(known, {}, [&](Text name) { return edit_distance(name, flag); });
  std::string advice;
  if (edit_distance(nearest, flag) <= std::min<size_t>(3, flag.size() / 2)) advice = " Did you mean " + nearest + "?";
  if (one_of(flag, {"--url", "--server", "--config"})) advice = " A URL or a config file takes no flag.";
  if (names_credential(flag) && !contains(flag, "client"))
    advice = " A key or token goes in a header: -H 'Authorization: Bearer ${TOKEN}'.";
  return cannot_run("There is no flag {}.{}\nSee mcp-smoke --help. A server's own command goes after --{}.",
                    excerpt(flag, 40), advice, on_windows ? ", which PowerShell needs in quotes: '--'" : "");
}

}  // namespace

Result<CommandLine> parse_command_line(std::span<const FlagGroup> groups, Texts arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const Flag& flag : all_flags(groups)) {
    // CLI11 compares each new flag with all before it, so it is told only of those that may have been given.
    const auto may_be_it = [&](Text word) {
      return word.starts_with(flag.name()) || (word.starts_with('-') && contains(flag.names, ","));
    };
    if (std::ranges::none_of(arguments, may_be_it)) continue;
    if (flag.placeholder.empty()) app.add_flag(flag.names)->disable_flag_override();
    if (!flag.placeholder.empty()) app.add_option(flag.names)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  const std::string last = arguments.empty() ? "" : arguments.back();
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    for (const Flag& flag : all_flags(groups)) {
      if (!flag.placeholder.empty() && has(split(flag.names, ','), last))
        return cannot_run("{} takes {}.\nSee mcp-smoke --help.", flag.names, flag.placeholder);
    }
    return cannot_run("{}\nSee mcp-smoke --help.", error.what());
  }

  CommandLine line{.operands = app.remaining()};
  for (const auto& operand : line.operands) {
    if (operand.starts_with('-')) return refuse_unknown(groups, operand);
  }
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      const CLI::Option* option = app.get_option_no_throw(flag.name());
      for (const std::string& value : option != nullptr ? option->results() : Texts()) {
        if (value.starts_with("--") && app.get_option_no_throw(value) != nullptr)
          return cannot_run("{} takes {}, and {} is the next flag.", flag.names, flag.placeholder, value);
        line.flags.push_back({group, flag, flag.placeholder.empty() ? std::nullopt : std::optional(value)});
      }
    }
  }
  return line;
}

std::string describe_flags(std::span<const FlagGroup> groups, Verb verb) {
  std::string help;
  for (const FlagGroup& group : groups) {
    std::string heading = fmt::format("\n{}:\n", group.heading());
    for (const Flag& flag : group.flags) {
      if (!group.gives(verb, flag)) continue;
      const std::string usage = replace_all(flag.names, ",", ", ") + " " + flag.placeholder;
      help += fmt::format("{}  {:<28} {}\n", std::exchange(heading, ""), usage, flag.help);
    }
  }
  return help;
}

}  // namespace smoke::cmd
