// The grid of servers by clients, for a terminal.
#pragma once

#include "report/writers.hpp"

namespace smoke::report {

/// The colours of the console.
enum class Colour { dim = 2, red = 31, green = 32, yellow = 33, magenta = 35, cyan = 36 };

inline std::string paint(std::string_view text, Colour colour, const ConsoleStyle& style) {
  return style.colour ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text) : std::string(text);
}

/// In words where they fit, and else in marks. Ends with a legend and an empty line.
std::string console_grid(std::span<const ServerResult* const> rows, const Clients& columns, const ConsoleStyle& style);

}  // namespace smoke::report
