// Holds a tool's result to its outputSchema, for the probe and for `call`.
#pragma once

#include "mcp/route.hpp"
#include "safe_tools/tool.hpp"

namespace smoke {

/// Notes what is wrong with `result`, which is the latest reply. A result that is an error promises nothing.
inline void check_output(const mcp::Context& context, const safe_tools::Tool& tool, const Json& result) {
  if (at(result, "isError") == true) return;
  wire::Audit audit(context.message_context);
  audit.check_output(tool.name, tool.output_schema, result);
  context.report(audit);
}

}  // namespace smoke
