// The loop of `ask`: the model asks for tools, those that are allowed run, and the model gets their results.
#pragma once

#include "model/model.hpp"
#include "model/toolbox.hpp"

namespace smoke::model {

/// What the flags of `ask` say.
struct Task {
  std::string prompt;
  Texts allowed;   ///< tools that run though they may write
  Texts expected;  ///< tools that the model must choose
  size_t max_steps = 10;
};

/// Something that happened, for the user to see.
struct ConversationEvent {
  enum class Kind { text, call, result, error, not_run };
  static constexpr std::array<std::string_view, 5> kind_names{"text", "call", "result", "error", "not-run"};

  Kind kind = Kind::text;
  size_t step = 0;   ///< from 1
  std::string tool;  ///< by the server's name for it
  Json arguments;    ///< of a call
  std::string text;  ///< the model's words, the result, or why the call was not run
};

/// How a conversation reaches the server and the user.
struct Surroundings {
  std::function<Result<Json>(const safe_tools::Tool& tool, const Json& arguments)> call_tool;
  std::function<void(const ConversationEvent&)> show;
};

/// How a conversation went.
struct Summary {
  size_t steps = 0;  ///< the model's replies
  Tokens tokens;
  Findings findings;
};

Summary converse(const Model& model, const Toolbox& toolbox, const Task& task, const Surroundings& surroundings);

}  // namespace smoke::model
