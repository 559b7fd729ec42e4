// Reads the tables of rules that are compiled into the program.
#pragma once

#include "base/json.hpp"

namespace smoke::schema {

/// Parses JSON with comments, and checks it against the JSON Schema in `schema_text`. A mistake in a table is a bug, so
/// it throws std::logic_error.
Json load_table(std::string_view text, std::string_view schema_text = "true");

}  // namespace smoke::schema
