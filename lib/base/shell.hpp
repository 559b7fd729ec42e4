// Commands that a person can paste into their shell.
#pragma once

#include "base/host.hpp"
#include "base/text.hpp"

namespace smoke {

/// Whose rules of quoting apply.
enum class Shell { posix, powershell };
inline constexpr Shell users_shell = on_windows ? Shell::powershell : Shell::posix;

/// Whether that word of a command names a shell, which may take a script.
bool is_shell(std::string_view program);
/// Whether a shell takes the word after that one for its script.
bool is_script_flag(std::string_view word);

std::string shell_quote(std::string_view word, Shell shell = users_shell);
std::string shell_join(std::span<const std::string> command, Shell shell = users_shell);

}  // namespace smoke
