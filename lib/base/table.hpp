// Reads the tables of rules that are compiled into the program.
#pragma once

#include "base/json.hpp"

namespace smoke {

/// Parses JSON with comments. A table cannot change once it is compiled in, so it is the tests that hold each one to
/// its .schema.json file, and no run waits for that.
inline Json load_table(std::string_view text) { return parse_relaxed_json(text).value().value; }

}  // namespace smoke
