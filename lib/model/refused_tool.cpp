#include "model/refused_tool.hpp"

#include "base/regex.hpp"

namespace smoke::model {
namespace {

/// Anthropic writes "tools.1.custom.input_schema". OpenAI writes "tools[1].function.parameters", or only
/// "Invalid schema for function 'find_orders'".
std::optional<size_t> tool_named_in(const std::string& body, std::span<const ToolOffer> tools) {
  static const Regex by_index(R"(\btools[.\[](\d{1,6})\b)");
  static const Regex by_name(R"(\b(?:function|tool) \\?['"]([\w-]+))");
  if (const auto match = by_index.find(body)) {
    const size_t index = std::stoul(std::string((*match)[1]));
    if (index < tools.size()) return index;
  }
  const auto match = by_name.find(body);
  const auto found = match ? std::ranges::find(tools, (*match)[1], &ToolOffer::name) : tools.end();
  return found == tools.end() ? std::nullopt : std::optional<size_t>(found - tools.begin());
}

bool is_about_a_schema(const Evidence& refusal) {
  return one_of(refusal.status, {400, 422, 500}) && (refusal.mentions("schema") || refusal.mentions("grammar"));
}

}  // namespace

std::optional<size_t> find_refused_tool(const Model& model, const Chat& chat, const Evidence& refusal) {
  std::span<const ToolOffer> suspects = chat.tools;
  if (one_of(refusal.status, {400, 422})) {
    if (const auto named = tool_named_in(refusal.body, suspects)) return named;
  }
  if (suspects.empty() || !is_about_a_schema(refusal)) return std::nullopt;

  const auto send_with = [&](std::span<const ToolOffer> tools) {
    return model.complete({.messages = chat.messages, .tools = {tools.begin(), tools.end()}, .max_tokens = 16});
  };
  const auto is_refused = [&](std::span<const ToolOffer> tools) {
    const auto reply = send_with(tools);
    return !reply && is_about_a_schema(reply.error().evidence);
  };
  if (!send_with({})) return std::nullopt;
  while (suspects.size() > 1) {
    const size_t half = suspects.size() / 2;
    suspects = is_refused(suspects.first(half)) ? suspects.first(half) : suspects.subspan(half);
  }
  return is_refused(suspects) ? std::optional<size_t>(suspects.data() - chat.tools.data()) : std::nullopt;
}

}  // namespace smoke::model
