// mcp-smoke generate: shell completions and the man page, from the flags' own definitions.
#include "base/codes.hpp"
#include "base/shell.hpp"
#include "cmd/commands.hpp"
#include "cmd/flag_parser.hpp"

namespace smoke::cmd {
namespace {

using Groups = std::span<const FlagGroup>;

/// The verbs that have a name.
auto named_usages() {
  return usages | std::views::filter([](const Usage& usage) { return usage.verb != Verb::test; });
}

/// Of one verb, or of all.
std::vector<const Flag*> flags_of(Groups groups, std::optional<Verb> verb = {}) {
  std::vector<const Flag*> flags;
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      if (!verb || group.gives(*verb, flag)) flags.push_back(&flag);
    }
  }
  return flags;
}

Texts words_after(Groups groups, Verb verb) {
  Texts words;
  for (const Flag* flag : flags_of(groups, verb)) words.push_back(flag->name());
  return words;
}

std::string for_bash(Groups groups) {
  std::string values;
  for (const Flag* flag : flags_of(groups)) {
    if (flag->placeholder.empty()) continue;
    values += fmt::format("    {}) words='{}' files={} ;;\n", replace_all(flag->names, ",", "|"),
                          join(flag->choices, " "), flag->takes_path() ? "yes" : "");
  }
  std::string flags;
  for (const Usage& usage : named_usages())
    flags += fmt::format("        {}) words='{}' ;;\n", usage.name(), join(words_after(groups, usage.verb), " "));
  return fmt::format(R"(_mcp_smoke() {{
  local word=$2 words='' files=yes IFS=$' \t\n'
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]] || return 0
  case $3 in
{}    generate) words='{}' files= ;;
    *) [[ $word != -* ]] || case ${{COMP_WORDS[1]}} in
{}        *) words='{}' ;;
      esac ;;
  esac
  ((COMP_CWORD > 1)) || words+='{}'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  [[ $files ]] || compopt +o default 2>/dev/null
}}
complete -o default -F _mcp_smoke mcp-smoke
)",
                     values, fmt::join(generated_kinds, " "), flags, join(words_after(groups, Verb::test), " "),
                     fmt::join(verb_names, " "));
}

std::string for_zsh(Groups groups) {
  const auto specifications = [&](Verb verb) {
    std::string lines;
    for (const Flag* flag : flags_of(groups, verb)) {
      const std::string action = flag->choices.empty() ? "" : "(" + join(flag->choices, " ") + ")";
      const std::string value =
          flag->placeholder.empty() ? "" : ":value:" + action + (flag->takes_path() ? "_files" : "");
      for (const std::string& name : split(flag->names, ','))
        lines += " \\\n    " + shell_quote(fmt::format("*{}[{}]{}", name, flag->help, value), Shell::posix);
    }
    return lines;
  };
  std::string cases;
  Texts described;
  for (const Usage& usage : named_usages()) {
    const std::string operands =
        usage.verb == Verb::generate ? fmt::format("({})", fmt::join(generated_kinds, " ")) : "_files";
    cases += fmt::format("  {}) _arguments -S '1:verb:' '*:operand:{}'{} ;;\n", usage.name(), operands,
                         specifications(usage.verb));
    described.push_back(fmt::format("{}:{}", usage.name(), usage.help));
  }
  return fmt::format(R"(#compdef mcp-smoke
local -a verbs=({})
case ${{words[2]}} in
{}  *) _arguments -S '1:verb or target:{{_describe verb verbs; _files}}' '*:target:_files'{} ;;
esac
)",
                     shell_join(described, Shell::posix), cases, specifications(Verb::test));
}

std::string for_fish(Groups groups) {
  const auto quoted = [](std::string_view text) { return "'" + replace_all(text, "'", "\\'") + "'"; };
  // The first name is empty, and gives the space.
  const std::string no_verb = fmt::format("not __fish_seen_subcommand_from{}", fmt::join(verb_names, " "));
  std::string script = fmt::format("complete -c mcp-smoke -n '__fish_seen_subcommand_from generate' -f -a '{}'\n",
                                   fmt::join(generated_kinds, " "));
  const auto add_flags = [&](Verb verb, const std::string& condition) {
    for (const Flag* flag : flags_of(groups, verb)) {
      const std::string value = flag->takes_path() ? " -r" : " -x -a " + quoted(join(flag->choices, " "));
      script += fmt::format("complete -c mcp-smoke -n '{}'{} -l {} -d {}{}\n", condition,
                            contains(flag->names, ",") ? " -s " + flag->names.substr(1, 1) : "", flag->name().substr(2),
                            quoted(flag->help), flag->placeholder.empty() ? "" : value);
    }
  };
  add_flags(Verb::test, no_verb);
  for (const Usage& usage : named_usages()) {
    script +=
        fmt::format("complete -c mcp-smoke -n __fish_is_first_arg -a {} -d {}\n", usage.name(), quoted(usage.help));
    add_flags(usage.verb, fmt::format("__fish_seen_subcommand_from {}", usage.name()));
  }
  return script;
}

std::string for_powershell(Groups groups) {
  std::string values = fmt::format("    'generate' = '{}'\n", fmt::join(generated_kinds, " "));
  for (const Flag* flag : flags_of(groups)) {
    if (!flag->choices.empty()) values += fmt::format("    '{}' = '{}'\n", flag->name(), join(flag->choices, " "));
  }
  std::string flags;
  for (const Usage& usage : named_usages())
    flags += fmt::format("    '{}' = '{}'\n", usage.name(), join(words_after(groups, usage.verb), " "));
  return fmt::format(R"ps(Register-ArgumentCompleter -Native -CommandName mcp-smoke -ScriptBlock {{
  param($word, $command, $cursor)
  $values = @{{
{}  }}
  $flags = @{{
{}  }}
  $before = @($command.CommandElements | Where-Object {{ $_.Extent.EndOffset -lt $cursor }} | ForEach-Object {{ "$_" }})
  if ($before -contains '--') {{ return }}
  $words = $values[$before[-1]]
  if (-not $words -and $word.StartsWith('-')) {{
    $words = $flags["$($before[1])"]
    if (-not $words) {{ $words = '{}' }}
  }}
  if (-not $words -and $before.Count -eq 1) {{ $words = '{}' }}
  -split $words | Where-Object {{ $_.StartsWith($word) }}
}}
)ps",
                     values, flags, join(words_after(groups, Verb::test), " "), fmt::join(verb_names, " "));
}

std::string man_page(Groups groups) {
  const auto entry = [](std::string_view bold, std::string_view italic, std::string_view help) {
    const std::string text =
        fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}.\n", bold, italic, upper(help.substr(0, 1)), help.substr(1));
    return replace_all(replace_all(text, "-", "\\-"), "'", "\\(aq");
  };
  std::string commands;
  for (const Usage& usage : named_usages()) commands += entry(usage.name(), usage.operands, usage.help);
  std::string options;
  for (const FlagGroup& group : groups) {
    options += fmt::format(".SS {}\n", group.heading());
    for (const Flag& flag : group.flags) {
      const bool unlisted = !flag.choices.empty() && !contains(flag.help, flag.choices.back());
      options += entry(replace_all(flag.names, ",", ", "), flag.placeholder,
                       flag.help + (unlisted ? ". It takes: " + join(flag.choices, ", ") : ""));
    }
  }
  constexpr std::string_view page =
#include "manual.roff.inc"
      ;
  return replace_all(replace_all(replace_all(page, "{version}", SMOKE_VERSION), "{commands}", commands), "{options}",
                     options);
}

}  // namespace

Result<Exit> generate(Run& run, const Options& options) {
  constexpr std::array writers{for_bash, for_zsh, for_fish, for_powershell, man_page};  // as in generated_kinds
  const auto kind =
      options.operands.size() == 1 ? named_in<size_t>(generated_kinds, options.operands[0]) : std::nullopt;
  if (!kind) return cannot_run("generate takes one of {}.", fmt::join(generated_kinds, ", "));
  Options unused;
  run.console.out.text << writers.at(*kind)(define_flags(run, unused));
  return Exit::passed;
}

}  // namespace smoke::cmd
