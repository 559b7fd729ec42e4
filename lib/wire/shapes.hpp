// Applies messages.jsonc and metaschema.jsonc, which are prepared once for the whole run.
#pragma once

#include "wire/flaw.hpp"

namespace smoke::wire {

void prepare_shapes();

/// `shape` is a method, or `reply`, `notice` or `tool`. A method that we have no shape for has no flaws.
std::vector<Flaw> flaws_of_message(std::string_view shape, const Json& message, const MessageContext& context);

/// Which of a tool's two schemas it is.
enum class Side { input, output };

/// What keeps clients from reading a tool's schema. Those that mind are the flaw's `refused_by`.
std::vector<Flaw> flaws_of_schema(const Json& root, Side side);

}  // namespace smoke::wire
