// Decides whose fault a tool's error is.
#pragma once

#include "safe_tools/chooser.hpp"

namespace smoke::safe_tools {

/// Whether the error complains of a declared parameter or of a value that was sent, and so says nothing of the server's
/// health. A page size is never to blame.
bool blames_arguments(const Tool& tool, const Call& call, std::string_view error);
/// The same, if we made the arguments up. An error about a user's own is for the user to see.
bool blames_our_arguments(const Tool& tool, const Call& call, std::string_view error);

/// The tool that the error tells the caller to use first, as in "Not connected. Call connect_db first."
std::optional<std::string> tool_to_call_first(std::span<const Tool> tools, const Call& call, std::string_view error);

}  // namespace smoke::safe_tools
