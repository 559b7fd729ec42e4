// Anthropic's messages.
#include "model/api.hpp"

namespace smoke::model {
namespace {

/// This API has no default of its own.
constexpr size_t default_max_tokens = 4096;

/// The API refuses a text block that is empty.
Json::array_t anthropic_blocks(const Content& content) {
  Json::array_t blocks;
  if (!trim(content.text).empty()) blocks.push_back({{"type", "text"}, {"text", content.text}});
  for (const Image& image : content.images) {
    blocks.push_back({{"type", "image"},
                      {"source", {{"type", "base64"}, {"media_type", image.media_type}, {"data", image.base64}}}});
  }
  return blocks;
}

/// The results of parallel calls go back together, in one message.
Json anthropic_content(const Message& message) {
  if (!message.verbatim.is_null()) return message.verbatim;
  Json::array_t blocks = anthropic_blocks(message.content);
  for (const auto& [id, content, is_error] : message.outcomes) {
    blocks.push_back(
        {{"type", "tool_result"}, {"tool_use_id", id}, {"content", anthropic_blocks(content)}, {"is_error", is_error}});
  }
  return blocks;
}

Json write_anthropic(const std::string& model, const Chat& chat) {
  Json body = object_of(
      {{"model", model}, {"max_tokens", chat.max_tokens.value_or(default_max_tokens)}, {"messages", Json::array()}});
  for (const Message& message : chat.messages) {
    body["messages"].push_back(
        {{"role", message.role == Speaker::user ? "user" : "assistant"}, {"content", anthropic_content(message)}});
  }
  for (const auto& [name, description, schema] : chat.tools)
    body["tools"].push_back({{"name", name}, {"description", description}, {"input_schema", schema}});
  if (!chat.system.empty()) body["system"] = chat.system;
  if (!chat.stop_sequences.empty()) body["stop_sequences"] = chat.stop_sequences;
  return body;
}

Stop anthropic_stop(std::string_view reason) {
  if (one_of(reason, {"max_tokens", "model_context_window_exceeded"})) return Stop::cut_off;
  if (one_of(reason, {"refusal", "schema_enforcement_failed"})) return Stop::refused;
  return reason == "stop_sequence" ? Stop::stop_sequence : Stop::finished;
}

std::optional<Reply> read_anthropic(const Json& body) {
  if (!at(body, "content").is_array()) return std::nullopt;
  Reply reply{.stop = anthropic_stop(view_at(body, "stop_reason")),
              .tokens = {.output = token_count(at(body, "usage", "output_tokens"))},
              .verbatim = at(body, "content")};
  for (const auto* part : {"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"})
    reply.tokens.input += token_count(at(body, "usage", part));
  for (const Json& block : list_at(body, "content")) {
    if (at(block, "type") == "text") reply.text += view_at(block, "text");
    if (at(block, "type") == "tool_use")
      reply.tool_uses.push_back({text_at(block, "id"), text_at(block, "name"), at(block, "input")});
  }
  return reply;
}

/// The version is the one that @anthropic-ai/sdk 1.25.0 sends.
Fields anthropic_headers(const std::string& key) { return {{"X-Api-Key", key}, {"anthropic-version", "2026-10-21"}}; }

}  // namespace

const Api anthropic_api{.prefix = "anthropic",
                        .key_variable = "ANTHROPIC_API_KEY",
                        .url_variable = "ANTHROPIC_BASE_URL",
                        .default_url = "https://api.anthropic.com",
                        .path = "/v1/messages",
                        .headers = anthropic_headers,
                        .write = write_anthropic,
                        .read = read_anthropic};

}  // namespace smoke::model
