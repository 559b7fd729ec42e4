#include "model/sampling.hpp"

#include "base/codes.hpp"

namespace smoke::model {
namespace {

/// The server chooses the length, and the user pays for it.
constexpr int64_t most_sampled_tokens = 4096;
/// In the order of Stop.
constexpr std::array<std::string_view, 4> mcp_stop_reasons{"endTurn", "stopSequence", "maxTokens", "refusal"};

Chat chat_in(const Json& params) {
  const int64_t wanted = integer(at(params, "maxTokens")).value_or(most_sampled_tokens);
  Chat chat{.system = text_at(params, "systemPrompt"),
            .max_tokens = static_cast<size_t>(std::clamp<int64_t>(wanted, 1, most_sampled_tokens)),
            .stop_sequences = texts_at(params, "stopSequences")};
  for (const Json& message : list_at(params, "messages")) {
    const Json& blocks = at(message, "content");
    chat.messages.push_back({.role = at(message, "role") == "assistant" ? Speaker::assistant : Speaker::user,
                             .content = content_of(blocks.is_array() ? list_at(blocks) : Json::array_t(1, blocks))});
  }
  return chat;
}

}  // namespace

std::optional<Json> sample(const Model& model, const Json& params, const mcp::Context& context) {
  const auto refuse = [&](std::string_view why) {
    context.notes.add(code::question_refused("The server asked for sampling {}, and was refused.", why)
                          .with_hint("Correct the server's sampling request."));
    return std::nullopt;
  };
  if (list_at(params, "messages").empty()) return refuse("with no messages");
  if (!list_at(params, "tools").empty()) return refuse("with tools, which mcp-smoke does not advertise");
  const auto reply = model.complete(chat_in(params));
  if (!reply) {
    context.notes.add(reply.error().with_evidence({}));
    return std::nullopt;
  }
  context.run.console.debug("the model answered a sampling request: {} tokens in, {} out", reply->tokens.input,
                            reply->tokens.output);
  return Json{{"role", "assistant"},
              {"content", {{"type", "text"}, {"text", reply->text}}},
              {"model", model.name()},
              {"stopReason", name_in(mcp_stop_reasons, reply->stop)}};
}

}  // namespace smoke::model
