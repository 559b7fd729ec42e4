// Reads the lists and tables that a server writes as plain text.
#pragma once

#include "base/json.hpp"

namespace smoke::safe_tools {

/// The text as data: the JSON that it holds, or else a list of its items. An item is an object, as for a row of a
/// table or lines of "Name: value", or a string, as for "- orders (3 rows)".
Json data_in_text(std::string_view text);

}  // namespace smoke::safe_tools
