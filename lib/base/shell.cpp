#include "base/shell.hpp"

#include "base/regex.hpp"

namespace smoke {

bool is_shell(std::string_view program) {
  static const Regex shell(R"((?i)(?:^|[/\\])(?:(?:a|ba|da|k|z|pw)?sh|cmd|powershell)(?:\.exe)?$)");
  return shell.matches(program);
}

bool is_script_flag(std::string_view word) {
  static const Regex flag(R"(^(?:-[a-z]{0,5}c[eilux]{0,4}|(?i:-command|/[ck]))$)");
  return flag.matches(word);
}

std::string shell_quote(std::string_view word, Shell shell) {
  const auto holds_only = [&](std::string_view marks) {
    return !word.empty() && std::ranges::all_of(word, [&](unsigned char c) {
      return std::isalnum(c) != 0 || has(marks, static_cast<char>(c));
    });
  };
  if (shell == Shell::posix)
    return holds_only("%+,-./:=@_") ? std::string(word) : "'" + replace_all(word, "'", R"('\'')") + "'";

  // PowerShell splits -a.b and -a:b, keeps -- from a script, and takes curly quotes for straight ones.
  static const Regex quote("'|‘|’|‚|‛");
  const bool plain = word != "--" && holds_only(word.starts_with('-') ? "-" : "-./:\\_");
  return plain ? std::string(word) : "'" + quote.replace(word, "$0$0") + "'";
}

std::string shell_join(std::span<const std::string> command, Shell shell) {
  std::string line;
  for (const auto& word : command) line += (line.empty() ? "" : " ") + shell_quote(word, shell);
  return shell == Shell::powershell && line.starts_with('\'') ? "& " + line : line;
}

}  // namespace smoke
