// We leave most parameters out, so a call does whatever their defaults say.
#pragma once

#include "safe_tools/shape.hpp"

namespace smoke::safe_tools {

/// What is known of a parameter beside its schema.
struct ParameterContext {
  bool is_required = false;
  bool vouched_for = false;  ///< its tool is marked read-only, so only the plainest signs count
};

/// Whether the parameter's name, description or default says that our call would change something.
bool has_effect_by_default(const Shape::Property& parameter, ParameterContext context);

}  // namespace smoke::safe_tools
