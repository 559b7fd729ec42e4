// Lets a model answer a server's sampling/createMessage.
#pragma once

#include "mcp/route.hpp"
#include "model/model.hpp"

namespace smoke::model {

/// The result for the request with these params. Nothing if there is none, and then a note says why.
/// The model gets only what the server sent: no tools, and nothing of another conversation.
std::optional<Json> sample(const Model& model, const Json& params, const mcp::Context& context);

}  // namespace smoke::model
