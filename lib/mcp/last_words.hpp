// Picks the lines that explain a failure out of a server's standard error.
#pragma once

#include "base/text.hpp"

namespace smoke::mcp {

/// The line that names the error, the first place in the server's own code, and the last few lines. It leaves out the
/// rest of a stack trace, and the empty fields of an error object that Node.js has printed.
Texts telling_lines(std::string_view errors);

}  // namespace smoke::mcp
