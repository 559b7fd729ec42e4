#include "model/conversation.hpp"

#include "base/codes.hpp"
#include "model/refused_tool.hpp"
#include "safe_tools/results.hpp"

namespace smoke::model {
namespace {

/// The whole conversation is sent, and paid for, again at each step.
constexpr size_t most_result_characters = 100'000;

Content result_for_model(const Json& result) {
  Content content = content_of(list_at(result, "content"));
  if (content.text.empty() && result.contains("structuredContent"))
    content.text = dump(at(result, "structuredContent"));
  if (trim(content.text).empty())
    content.text = content.images.empty() ? "[empty]" : fmt::format("[{}]", count_of(content.images.size(), "image"));
  content.text = excerpt(content.text, most_result_characters);
  return content;
}

/// The state of one conversation while it runs.
struct Conversation {
  const Model& model;
  const Toolbox& toolbox;
  const Task& task;
  const Surroundings& surroundings;
  Chat chat{.messages = {{.content = {task.prompt}}}, .tools = toolbox.offers()};
  Summary summary;
  std::set<std::string> chosen;

  /// Fails if the conversation cannot come to its end.
  Result<void> run() {
    while (summary.steps < task.max_steps) {
      Reply reply = TRY(next_reply());
      if (reply.tool_uses.empty()) return {};
      Message results;
      for (const ToolUse& use : reply.tool_uses) results.outcomes.push_back(TRY(carry_out(use)));
      chat.messages.push_back({.role = Speaker::assistant, .verbatim = std::move(reply.verbatim)});
      chat.messages.push_back(std::move(results));
    }
    return fail(
        code::model_steps_spent("The model was still calling tools after {}.", count_of(summary.steps, "step")));
  }

  Result<Reply> next_reply() {
    auto reply = model.complete(chat);
    if (!reply) return fail(explain(reply.error()));
    ++summary.steps;
    summary.tokens.input += reply->tokens.input;
    summary.tokens.output += reply->tokens.output;
    if (!trim(reply->text).empty()) show({.kind = ConversationEvent::Kind::text, .text = reply->text});
    // The arguments of a call in such a reply may be incomplete, so none is run.
    if (reply->stop == Stop::cut_off) {
      return fail(code::model_unusable("The model's reply was cut off after {} tokens.", reply->tokens.output)
                      .with_hint("Raise --max-tokens, or use a model with a larger context."));
    }
    if (reply->stop == Stop::refused)
      return fail(code::model_unusable("The model refused to answer.").with_hint("Change --prompt or --model."));
    // After a tool's result, some models have nothing to add.
    if (summary.steps == 1 && reply->tool_uses.empty() && trim(reply->text).empty())
      return fail(code::model_unusable("The model's reply is empty.").with_hint("Change --prompt or --model."));
    return reply;
  }

  /// The tools are the same at each step, so only the first step can be refused for one of them.
  Finding explain(const Finding& error) const {
    const auto index = summary.steps == 0 ? find_refused_tool(model, chat, error.evidence) : std::nullopt;
    if (!index) return error;
    return code::model_schema_refused("The model's API refused the tool {}: {}",
                                      excerpt(toolbox.tools().at(*index).tool.name),
                                      excerpt(error_message_in(error.evidence.body), 500));
  }

  Result<ToolOutcome> carry_out(const ToolUse& use) {
    using enum ConversationEvent::Kind;
    const OfferedTool* offered = toolbox.by_alias(use.name);
    const std::string name = offered != nullptr ? offered->tool.name : use.name;
    chosen.insert(name);
    show({.kind = call, .tool = name, .arguments = use.arguments});
    const auto refusal = offered != nullptr ? offered->why_not_run(use.arguments) : "no such tool was offered";
    if (refusal) {
      show({.kind = not_run, .tool = name, .text = *refusal});
      return ToolOutcome{use.id, {fmt::format("The tool was not run: {}.", *refusal)}, true};
    }

    const auto reply = surroundings.call_tool(offered->tool, use.arguments);
    ToolOutcome outcome{use.id, reply ? result_for_model(*reply) : Content{reply.error().message},
                        !reply || safe_tools::is_error_result(offered->tool, *reply)};
    show({.kind = outcome.is_error ? error : result, .tool = name, .text = outcome.content.text});
    if (!reply && !reply.error().is(code::rpc_error)) return fail(reply.error());  // the session may be gone
    if (outcome.is_error) {
      summary.findings.push_back(code::tool_error("{} failed: {}", excerpt(name), excerpt(outcome.content.text))
                                     .with_hint("Check the model's arguments, then the tool and its back end."));
    }
    return outcome;
  }

  void show(ConversationEvent event) const {
    event.step = summary.steps;
    surroundings.show(event);
  }
};

}  // namespace

Summary converse(const Model& model, const Toolbox& toolbox, const Task& task, const Surroundings& surroundings) {
  Conversation conversation{model, toolbox, task, surroundings};
  Findings& findings = conversation.summary.findings;
  const auto ended = conversation.run();
  if (!ended) {
    // Whatever cut the conversation short, the run must not pass.
    const Finding& cause = ended.error();
    findings.push_back(cause.effect < Effect::consent ? cause.with(&Finding::effect, Effect::failure) : cause);
    if (!cause.is(code::model_steps_spent)) return conversation.summary;
  }
  for (const std::string& name : task.expected) {
    if (!conversation.chosen.contains(name))
      findings.push_back(code::model_tool_not_chosen("The model never chose {}.", name));
  }
  return conversation.summary;
}

}  // namespace smoke::model
