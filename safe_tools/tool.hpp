// One entry of a server's tools/list.
#pragma once

#include <optional>
#include <string>

#include "base/result.hpp"

namespace smoke::safe_tools {

/// What a server says about one tool. None of it is checked.
struct Tool {
  std::string name;
  std::string title;
  std::string description;
  Json input_schema;
  Json output_schema;  ///< null if it declares none
  std::optional<bool> read_only;
  std::optional<bool> destructive;
  std::optional<bool> open_world;
  bool needs_task = false;  ///< `execution.taskSupport` is "required": a plain call is refused
  std::string app_uri;      ///< its MCP Apps resource, if it has one
  Json app_meta;            ///< all of `_meta.ui`

  /// Reads whatever is there; fields of the wrong type count as absent, unless they mark it as mutating.
  static Tool from_wire(const Json& entry);
};

}  // namespace smoke::safe_tools
