#include "mcp/answers.hpp"

#include "base/codes.hpp"

namespace smoke::mcp {
namespace {

Json elicit(const Json& params, const std::optional<Json>& values, const Context& context) {
  const auto asked = [&] { return context.privacy.quote(text_at(params, "message")); };
  const auto decline = [&](Finding why) {
    context.notes.add(std::move(why));
    return Json{{"action", "decline"}};
  };
  const bool by_url = at(params, "mode") == "url";
  if (by_url) context.run.console.warn("The server asks you to visit {}", excerpt(text_at(params, "url"), 4000));
  if (!values) return decline(code::question_refused("It asked {}, and was declined.", asked()));
  if (by_url) return {{"action", "accept"}};

  Json content = Json::object();
  for (const auto& [name, field] : members_at(params, "requestedSchema", "properties")) {
    const Json& value = values->contains(name) ? at(*values, name) : at(field, "default");
    if (!value.is_null()) content[name] = value;
  }
  for (const auto& name : texts_at(params, "requestedSchema", "required")) {
    if (content.contains(name)) continue;
    const Code& kind = values->empty() ? code::question_refused : code::question_unanswered;
    return decline(kind(R"(It asked {}, and was declined: there is no value for "{}".)", asked(), excerpt(name))
                       .with_hint("Give that field a value in a file for --elicit."));
  }
  return {{"action", "accept"}, {"content", content}};
}

}  // namespace

Json Answers::capabilities(Revision revision) const {
  Json offered = Json::object();
  if (manners.roots) offered["roots"] = Json::object();
  if (offers_sampling()) offered["sampling"] = Json::object();
  if (manners.apps) offered["extensions"]["io.modelcontextprotocol/ui"]["mimeTypes"] = Json::array({app_media_type});
  if (!advertised && !manners.elicitation) return offered;
  if (revision >= Revision::v2025_06_18) offered["elicitation"] = Json::object();
  if (revision >= Revision::v2025_11_25) offered["elicitation"] = {{"form", Json::object()}, {"url", Json::object()}};
  return offered;
}

std::optional<Json> Answers::answer(const Json& question, const Context& context) const {
  const std::string method = text_at(question, "method");
  if (method == "ping") return Json::object();
  // A root would replace the folders that the user has allowed the server.
  if (method == "roots/list" && manners.roots) return Json{{"roots", Json::array()}};
  if (method == "elicitation/create" && on_elicitation) return on_elicitation(at(question, "params"), context);
  if (method == "elicitation/create") return elicit(at(question, "params"), form_values, context);
  if (method != "sampling/createMessage") return std::nullopt;
  if (!sampling_reply && on_sampling) return on_sampling(at(question, "params"), context);
  if (!sampling_reply) {
    context.notes.add(code::question_refused("It asked for sampling, and was refused."));
    return std::nullopt;
  }
  return Json{{"role", "assistant"},
              {"content", {{"type", "text"}, {"text", *sampling_reply}}},
              {"model", "mcp-smoke"},
              {"stopReason", "endTurn"}};
}

}  // namespace smoke::mcp
