// An API refuses a whole request for one bad schema. This finds the tool that it belongs to.
#pragma once

#include "model/model.hpp"

namespace smoke::model {

/// The index in `chat.tools` of the tool for which the chat was refused, if a tool was the cause. If the API's error
/// names none, this sends the chat again with half of the tools each time, and asks for very short replies.
std::optional<size_t> find_refused_tool(const Model& model, const Chat& chat, const Evidence& refusal);

}  // namespace smoke::model
