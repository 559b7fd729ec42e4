#include "wire/impact.hpp"

#include "base/codes.hpp"

namespace smoke::wire {
namespace {

Clients of_era(Clients affected, const MessageContext& context) {
  if (context.stateless)
    std::erase_if(affected, [](auto one) { return one_of(one, {ClientKind::ts1, ClientKind::python}); });
  return affected;
}

Clients with_apps_built_on(Clients affected, const Clients& coping) {
  for (const ClientKind app : clients::all_apps()) {
    const auto base = clients::info_of(app).built_on;
    if (base && affected.contains(*base) && !coping.contains(app)) affected.insert(app);
  }
  return affected;
}

std::string_view consequence(std::string_view method) {
  if (one_of(method, {"initialize", "notifications/initialized", "server/discover"})) return "cannot connect";
  return method == "tools/list" ? "can load none of this server's tools" : "cannot use the reply";
}

/// Such as " Gemini CLI, opencode and other TypeScript clients cannot connect."
std::string sentence(Clients affected, std::string_view what) {
  if (affected.empty()) return "";
  const bool both_sdks = std::ranges::includes(affected, typescript);
  if (both_sdks) affected.erase(ClientKind::ts2);
  const std::string who = clients::list_labels(affected);
  const char* sdks = affected.contains(ClientKind::opencode) ? "other TypeScript" : "TypeScript";
  return fmt::format(" {} {}.", both_sdks ? replace_all(who, "TypeScript 1.x", sdks) : who, what);
}

}  // namespace

ClientImpact full_impact(ClientImpact known, const MessageContext& context) {
  known.stops = with_apps_built_on(of_era(std::move(known.stops), context), known.copes);
  known.drops = with_apps_built_on(of_era(std::move(known.drops), context), known.copes);
  // Only one SDK speaks the stateless revision, and its word does not count for more than the standard's.
  const bool is_excused = context.stateless && known.is_legal;
  known.stops_most = std::ranges::includes(known.stops, of_era(typescript, context)) && !is_excused;
  return known;
}

Effect weight_of(const ClientImpact& known, const MessageContext& context) {
  return clients::severity_of(full_impact(known, context));
}

Finding weigh(Finding finding, const ClientImpact& known, const MessageContext& context) {
  const ClientImpact impact = full_impact(known, context);
  finding.message +=
      sentence(impact.stops, consequence(context.method)) + sentence(impact.drops, "cannot use the tool");
  if (impact.stops.empty() && impact.drops.empty()) finding.message += " The official clients cope.";
  return clients::with_impact(std::move(finding), impact);
}

const Code& kind_for(Effect weight) {
  if (weight == Effect::failure) return code::wire_invalid;
  return weight == Effect::warning ? code::rpc_nonconforming : code::wire_tolerated;
}

}  // namespace smoke::wire
