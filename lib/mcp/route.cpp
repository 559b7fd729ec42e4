#include "mcp/route.hpp"

namespace smoke::mcp {

void Context::report(Finding fault, const ClientImpact& impact) const {
  // A fault of the transport shows in every reply, and is named once. Each call has a verdict of its own, though.
  if (notes.is_new(fault.message)) {
    if (message_context.method == "tools/call") notes.forget_at_next_step(fault.message);
    notes.add_distinct(wire::weigh(std::move(fault), impact, message_context));
  }
}

void Context::report(std::string_view seen, const ClientImpact& impact, std::string_view hint) const {
  const Finding fault = wire::kind_for(wire::weight_of(impact, message_context))("{}", seen);
  report(hint.empty() ? fault : fault.with_hint(std::string(hint)), impact);
}

void Context::report(const wire::Audit& audit) const {
  for (Finding& finding : audit.findings()) {
    if (finding.is_error() && returns_content(message_context.method)) recorder.keep_result(Recorder::Need::for_form);
    notes.add_distinct(std::move(finding));
  }
}

Route route_to(const Endpoint& endpoint, const Context& context) {
  const auto* http = http_of(endpoint);
  const auto open = [&endpoint, http, context](TransportKind kind, const TimeLimit& limit) {
    auto opened = http == nullptr              ? open_stdio(std::get<Command>(endpoint), context)
                  : kind == TransportKind::sse ? open_legacy_sse(*http, context, limit)
                                               : open_streamable_http(*http, context);
    if (opened) opened = context.recorder.wrap(std::move(*opened));
    return opened;
  };
  if (http == nullptr) return {TransportKind::stdio, open};
  return {http->transport, open, http->authorizer.get(), !http->headers.empty()};
}

}  // namespace smoke::mcp
