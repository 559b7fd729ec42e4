// Parses flags and writes their help. This is the only user of CLI11.
#pragma once

#include "cmd/options.hpp"

namespace smoke::cmd {

using Text = const std::string&;
using Verbs = std::set<Verb>;

struct Flag {
  std::string names;        ///< "-H,--header"
  std::string placeholder;  ///< empty for a switch
  std::string help;
  /// Called each time that the flag is given. An error says what the flag takes.
  std::function<Result<void>(Text)> take;
  Verbs verbs;    ///< those that use it, if they are not its group's
  Texts choices;  ///< for completions

  bool takes_path() const { return placeholder.starts_with("FILE") || placeholder == "DIR"; }
  std::string name() const { return names.substr(names.find("--")); }
};

enum class Topic { selection, gateway, probe, safety, answers, values, network, oauth, verdict, output };

struct FlagGroup {
  Topic topic;
  Verbs verbs;
  std::vector<Flag> flags;

  std::string_view heading() const {
    constexpr std::array<std::string_view, 10> headings{
        "Selection",           "Gateway", "Probe",   "Safety", "Answers", "Values",
        "Network, as in curl", "OAuth",   "Verdict", "Output"};
    return name_in(headings, topic);
  }
  bool gives(Verb verb, const Flag& flag) const { return (flag.verbs.empty() ? verbs : flag.verbs).contains(verb); }
};

struct CommandLine {
  struct Given {
    const FlagGroup& group;
    const Flag& flag;
    std::optional<std::string> value;
  };
  std::vector<Given> flags;  ///< in the order of their definitions
  Texts operands;
};

Result<CommandLine> parse_command_line(std::span<const FlagGroup> groups, Texts arguments);
/// flags.cpp: every flag, with handlers that fill in the options.
std::vector<FlagGroup> define_flags(Run& run, Options& options);

std::string describe_flags(std::span<const FlagGroup> groups, Verb verb);

}  // namespace smoke::cmd
