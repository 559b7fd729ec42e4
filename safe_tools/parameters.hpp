// What a tool's schemas give away about it.
#pragma once

#include "safe_tools/tool.hpp"
#include "safe_tools/wording.hpp"

namespace smoke::safe_tools {

/// Refuses code to run, a parameter that only a tool with effects needs, and a result with a field for a secret.
Clearance check_schemas(const Tool& tool, const Wording& wording);

/// It reads nothing and changes nothing, in any database.
inline constexpr std::string_view null_query = "SELECT 1";

/// Of a tool that is marked read-only and needs only a statement in SQL, the parameter that gets `null_query`.
std::optional<std::string> sql_parameter(const Tool& tool);

/// Whether a value that a schema offers, such as "delete" or "secrets", asks for an action or a secret.
bool is_risky_value(const Json& value);

}  // namespace smoke::safe_tools
