// The table of flags, and its use by CLI11, which parses and checks them and writes their help.
#pragma once

#include "cmd/options.hpp"

namespace smoke::cmd {

using Text = const std::string&;
using Verbs = std::set<Verb>;

/// One flag: for the parser, the help, the man page and the completions.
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

/// What a group of flags is about.
enum class Topic { selection, gateway, probe, safety, answers, model, values, network, oauth, verdict, output };

/// The flags under one heading of the help.
struct FlagGroup {
  Topic topic;
  Verbs verbs;
  std::vector<Flag> flags;

  std::string_view heading() const {
    constexpr std::array<std::string_view, 11> headings{"Selection", "Gateway", "Probe",  "Safety",
                                                        "Answers",   "Model",   "Values", "Network, as in curl",
                                                        "OAuth",     "Verdict", "Output"};
    return name_in(headings, topic);
  }
  bool gives(Verb verb, const Flag& flag) const { return (flag.verbs.empty() ? verbs : flag.verbs).contains(verb); }
};

/// A command line, split into its parts.
struct CommandLine {
  /// One use of a flag.
  struct GivenFlag {
    const FlagGroup& group;
    const Flag& flag;
    std::optional<std::string> value;
  };
  Verb verb = Verb::test;
  std::vector<GivenFlag> flags;  ///< in the order of their definitions
  Texts operands;
  std::string answer;            ///< the text for -h, --help or --version, if one was given
  std::optional<Finding> error;  ///< if so, `flags` has those that could still be read
};

CommandLine parse_command_line(std::span<const FlagGroup> groups, Texts arguments);
/// flags.cpp: every flag, with handlers that fill in the options.
std::vector<FlagGroup> define_flags(Run& run, Options& options);

}  // namespace smoke::cmd
