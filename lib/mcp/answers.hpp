// Answers a server's questions (elicitation and sampling) with no person present.
#pragma once

#include "mcp/revision.hpp"
#include "mcp/route.hpp"

namespace smoke::mcp {

inline constexpr std::string_view app_media_type = "text/html;profile=mcp-app";

/// What we tell a server that we can do, and how we then do it.
struct Answers {
  bool advertised = false;          ///< sampling and elicitation, whatever the manners say
  clients::Manners manners;         ///< of the client that we stand in for
  std::optional<Json> form_values;  ///< laid over a form's defaults; without them every form is declined
  std::optional<std::string> sampling_reply;
  /// If set, these two give the result for a request's params. `sampling_reply` still comes first.
  std::function<Json(const Json&, const Context&)> on_elicitation;
  std::function<std::optional<Json>(const Json&, const Context&)> on_sampling;

  bool offers_sampling() const { return advertised || manners.sampling; }
  /// The client capabilities that announce these answers.
  Json capabilities(Revision revision) const;
  /// The result for a server's request, or nothing if it is refused.
  std::optional<Json> answer(const Json& question, const Context& context) const;
};

}  // namespace smoke::mcp
