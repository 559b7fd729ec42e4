// Short ways to make up a tool and to ask about it.
#pragma once

#include "safe_tools/chooser.hpp"
#include "support/test.hpp"

namespace smoke::safe_tools {

inline Json json(std::string_view text) { return parse_json(text).value(); }

inline Tool tool(std::string name, std::string description = "") {
  return {
      .name = std::move(name), .description = std::move(description), .input_schema = json(R"({"type": "object"})")};
}

inline Tool read_only(Tool tool) {
  tool.read_only = true;
  return tool;
}

/// `properties` is the JSON text of the schema's member of that name.
inline Tool taking(Tool tool, std::string_view properties) {
  tool.input_schema["properties"] = json(properties);
  return tool;
}

inline Tool needing(Tool tool, std::string_view properties) {
  tool = taking(std::move(tool), properties);
  Json required = Json::array();
  for (const auto& property : members_at(tool.input_schema, "properties")) required.push_back(property.first);
  tool.input_schema["required"] = required;
  return tool;
}

inline ToolDecision verdict_on(const Tool& tool) { return choose({&tool, 1}, {}).decisions.at(0); }
inline bool callable(const Tool& tool) { return verdict_on(tool).callable; }

}  // namespace smoke::safe_tools
