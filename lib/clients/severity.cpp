#include "clients/severity.hpp"

namespace smoke::clients {

Effect severity_of(const ClientImpact& impact, const Audience& audience) {
  if (impact.stops_most) {
    const bool own_clients_cope = !audience.own.empty() && std::ranges::includes(impact.copes, audience.own);
    return own_clients_cope ? Effect::warning : Effect::failure;
  }
  Clients losers = impact.stops;
  losers.insert(impact.drops.begin(), impact.drops.end());
  const auto is_named = [&](ClientKind client) { return audience.named.contains(client); };
  const auto deserves_warning = [&](ClientKind client) {
    return audience.own.contains(client) || info_of(client).role == ClientInfo::Role::library ||
           (audience.own.empty() && !impact.only_for_its_users);
  };
  if (std::ranges::any_of(losers, is_named)) return Effect::failure;
  return std::ranges::any_of(losers, deserves_warning) ? Effect::warning : Effect::note;
}

Finding with_impact(Finding finding, ClientImpact impact) {
  finding.effect = severity_of(impact);
  finding.impact = std::move(impact);
  return finding;
}

}  // namespace smoke::clients
