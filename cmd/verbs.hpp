// The verbs, as the help, the man page and the completions describe them.
#pragma once

#include <array>
#include <string_view>

namespace smoke::cmd {

/// What the user asks for. `test` is the one that needs no word.
enum class Verb { test, demo, login, logout, call, ask, pick, replay, report, cleanup, configs, generate };
inline constexpr std::array<std::string_view, 12> verb_names{
    "", "demo", "login", "logout", "call", "ask", "pick", "replay", "report", "cleanup", "configs", "generate"};

inline constexpr std::array<std::string_view, 5> generated_kinds{"bash", "zsh", "fish", "powershell", "man"};

/// One line of the help's list of verbs.
struct Usage {
  Verb verb;
  std::string_view operands;
  std::string_view help;

  std::string_view name() const { return verb_names.at(static_cast<size_t>(verb)); }
};

inline constexpr auto usages = std::to_array<Usage>({
    {Verb::test, "[URL|CONFIG_FILE ...]", "test them; with none, the gateway"},
    {Verb::test, "-- COMMAND [ARG ...]", "test one stdio server"},
    {Verb::demo, "", "the whole story on a local gateway"},
    {Verb::login, "[TARGET]", "consent once, then run headless"},
    {Verb::logout, "[TARGET]", "undo a login, or a gateway install"},
    {Verb::call, "[TARGET] METHOD|-", "send your own request; - reads many"},
    {Verb::ask, "[TARGET]", "let a model use the server's tools"},
    {Verb::pick, "TOOLS.json", "which tool would be called, and why"},
    {Verb::replay, "REPORT.json", "serve a report's servers on loopback"},
    {Verb::report, "REPORT.json|DIR ...", "join saved reports; --html has history"},
    {Verb::cleanup, "", "remove what dead runs left"},
    {Verb::configs, "[FILE ...]", "list your clients' servers; start none"},
    {Verb::generate, "SHELL|man", "print completions, or the man page"},
});

}  // namespace smoke::cmd
