// OpenAI's chat completions, which Azure OpenAI, Ollama and llama.cpp also serve.
#include "model/api.hpp"

namespace smoke::model {
namespace {

Json openai_content(const Content& content) {
  if (content.images.empty()) return content.text;
  Json::array_t parts;
  if (!content.text.empty()) parts.push_back({{"type", "text"}, {"text", content.text}});
  for (const Image& image : content.images) {
    const std::string url = fmt::format("data:{};base64,{}", image.media_type, image.base64);
    parts.push_back({{"type", "image_url"}, {"image_url", {{"url", url}}}});
  }
  return parts;
}

/// A tool's message has no mark for an error and takes only text, so the images follow in a message of the user.
void add_openai_outcomes(const std::vector<ToolOutcome>& outcomes, Json::array_t& messages) {
  Content pictures{.text = "These images are part of the tool results above."};
  for (const auto& [id, content, is_error] : outcomes) {
    messages.push_back(
        {{"role", "tool"}, {"tool_call_id", id}, {"content", (is_error ? "Error: " : "") + content.text}});
    append(pictures.images, content.images);
  }
  if (!pictures.images.empty()) messages.push_back({{"role", "user"}, {"content", openai_content(pictures)}});
}

Json write_openai(const std::string& model, const Chat& chat) {
  Json::array_t messages;
  if (!chat.system.empty()) messages.push_back({{"role", "system"}, {"content", chat.system}});
  for (const Message& message : chat.messages) {
    if (!message.verbatim.is_null()) {
      messages.push_back(message.verbatim);
    } else if (!message.outcomes.empty()) {
      add_openai_outcomes(message.outcomes, messages);
    } else {
      messages.push_back({{"role", message.role == Speaker::user ? "user" : "assistant"},
                          {"content", openai_content(message.content)}});
    }
  }
  Json body = object_of({{"model", model}, {"messages", std::move(messages)}});
  for (const auto& [name, description, schema] : chat.tools) {
    body["tools"].push_back(
        {{"type", "function"}, {"function", {{"name", name}, {"description", description}, {"parameters", schema}}}});
  }
  if (chat.max_tokens) body["max_completion_tokens"] = *chat.max_tokens;
  if (!chat.stop_sequences.empty()) body["stop"] = chat.stop_sequences;
  return body;
}

/// Arguments come as JSON inside a string. If that does not parse, the string is kept, to be shown.
Json openai_arguments(const Json& given) {
  if (given.is_structured()) return given;
  return trim(view_at(given)).empty() ? Json::object() : parse_json(view_at(given)).value_or(given);
}

std::optional<Reply> read_openai(const Json& body) {
  const Json& choice = first_at(body, "choices");
  const Json& message = at(choice, "message");
  if (!message.is_object()) return std::nullopt;
  Reply reply{
      .text = text_at(message, "content") + text_at(message, "refusal"),
      .tokens = {token_count(at(body, "usage", "prompt_tokens")), token_count(at(body, "usage", "completion_tokens"))},
      .verbatim = message};
  for (const Json& call : list_at(message, "tool_calls")) {
    reply.tool_uses.push_back(
        {text_at(call, "id"), text_at(call, "function", "name"), openai_arguments(at(call, "function", "arguments"))});
  }
  if (at(choice, "finish_reason") == "length") reply.stop = Stop::cut_off;
  if (at(choice, "finish_reason") == "content_filter" || !view_at(message, "refusal").empty())
    reply.stop = Stop::refused;
  return reply;
}

Fields openai_headers(const std::string& key) { return {{"Authorization", "Bearer " + key}}; }

}  // namespace

const Api openai_api{.prefix = "openai",
                     .key_variable = "OPENAI_API_KEY",
                     .url_variable = "OPENAI_BASE_URL",
                     .default_url = "https://api.openai.com/v1",
                     .path = "/chat/completions",
                     .headers = openai_headers,
                     .write = write_openai,
                     .read = read_openai};

}  // namespace smoke::model
