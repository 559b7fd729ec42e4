#include "clients/assess.hpp"

namespace smoke::clients {
namespace {

bool loses_tools(const Rule& rule) { return rule.outcome >= Outcome::dropped && rule.is_firm(); }

ClientImpact impact_of(const Rule& rule) {
  ClientImpact impact{.only_for_its_users = rule.unasked != Unasked::by_outcome};
  if (loses_tools(rule)) (rule.outcome == Outcome::dropped ? impact.drops : impact.stops) = {rule.client};
  return impact;
}

/// What the server or its tools have, as a sentence.
std::string what_was_seen(const Hit& hit, const Survey& survey) {
  std::string what = hit.trait->what;
  if (hit.tools.empty()) {
    for (const auto& [name, value] : members_at(survey.facts))
      what = replace_all(what, "{" + name + "}", as_text(value));
    return what + ".";
  }
  const size_t more = hit.tools.size() - hit.examples.size();
  return fmt::format("{} with {}: {}{}.", count_of(hit.tools.size(), "tool"), what, join(hit.examples, ", "),
                     more == 0 ? "" : fmt::format(" and {} more", more));
}

/// "Codex drops it." or "Codex, Cursor and opencode drop it."
std::string sentence(const Clients& doers, std::string deed) {
  const size_t verb_end = std::min(deed.find(' '), deed.size());
  if (doers.size() > 1 && deed.substr(0, verb_end).ends_with('s')) deed.erase(verb_end - 1, 1);
  return fmt::format("{} {}.", list_labels(doers), deed);
}

/// A sentence for each thing that clients do, in the order of the hits.
std::string what_clients_do(std::span<const Hit* const> hits) {
  std::vector<std::pair<std::string, Clients>> deeds;
  for (const Hit* hit : hits) {
    const Rule& rule = *hit->rule;
    const std::string deed =
        rule.is_firm() ? rule.does : fmt::format("{} (only reported, {})", rule.does, rule.proof.date);
    auto like = std::ranges::find(deeds, deed, &std::pair<std::string, Clients>::first);
    if (like == deeds.end()) like = deeds.emplace(like, deed, Clients());
    like->second.insert(rule.client);
  }
  std::string text;
  for (const auto& [deed, doers] : deeds) text += " " + sentence(doers, deed);
  return text;
}

/// `hits` are of one trait. The gravest gives the examples and the effect.
Finding finding_for(std::vector<const Hit*> hits, const Survey& survey, const Audience& audience) {
  const auto effect = [&](const Hit* hit) { return severity_of(impact_of(*hit->rule), audience); };
  std::ranges::stable_sort(hits, std::greater(), [&](const Hit* hit) {
    return std::tuple(effect(hit), survey.asked.contains(hit->rule->client), hit->rule->is_firm(), hit->rule->outcome,
                      hit->tools.size());
  });
  const Hit& gravest = *hits.front();
  return {.code = gravest.trait->code,
          .effect = effect(&gravest),
          .message = what_was_seen(gravest, survey) + what_clients_do(hits),
          .hint = gravest.trait->hint,
          .impact = impact_of(*gravest.rule)};
}

/// A failure stops every client that is not known to cope.
Outcome outcome_of(const Finding& finding, ClientKind client) {
  const ClientImpact impact = finding.impact.value_or(ClientImpact{.stops_most = finding.effect == Effect::failure});
  if (impact.copes.contains(client)) return Outcome::works;
  if (impact.stops_most || impact.stops.contains(client)) return Outcome::unusable;
  return impact.drops.contains(client) ? Outcome::dropped : Outcome::works;
}

/// The worst of several outcomes. A client that drops every tool is of no use.
class WorstOutcome {
 public:
  void add(Outcome outcome, std::span<const size_t> tools = {}) {
    worst_ = std::max(worst_, outcome);
    if (outcome == Outcome::dropped) dropped_.insert(tools.begin(), tools.end());
  }
  Outcome of(size_t tool_count) const {
    const bool none_left = worst_ == Outcome::dropped && std::max<size_t>(dropped_.size(), 1) == tool_count;
    return none_left ? Outcome::unusable : worst_;
  }

 private:
  Outcome worst_ = Outcome::works;
  std::set<size_t> dropped_;
};

Verdict verdict_for(ClientKind client, const Survey& survey, const Findings& met) {
  Verdict verdict;
  WorstOutcome all;
  WorstOutcome firm;
  for (const Finding& finding : met) {
    const Outcome outcome = outcome_of(finding, client);
    if (outcome == Outcome::works) continue;
    all.add(outcome);
    firm.add(outcome);
    verdict.reasons.push_back({finding});
  }
  for (const Hit& hit : survey.hits) {
    if (hit.rule->client != client) continue;
    all.add(hit.rule->outcome, hit.tools);
    if (hit.rule->is_firm()) firm.add(hit.rule->outcome, hit.tools);
    verdict.reasons.push_back({finding_for({&hit}, survey, {survey.asked}), hit.rule->proof});
  }
  verdict.outcome = all.of(survey.tool_count);
  verdict.only_reported = verdict.outcome > firm.of(survey.tool_count);
  return verdict;
}

}  // namespace

Audience audience_of(const Survey& survey, const Clients& own) {
  if (survey.asked.empty()) return {.own = own};
  Clients named = survey.asked;
  for (const Hit& hit : survey.hits) {
    if (hit.trait->lacks_transport && survey.asked == all_apps()) named.erase(hit.rule->client);
  }
  return {named, named};
}

Findings findings_of(const Survey& survey, const Audience& audience) {
  std::map<const Trait*, std::vector<const Hit*>> by_trait;
  for (const Hit& hit : survey.hits) by_trait[hit.trait].push_back(&hit);
  Findings findings;
  for (const auto& [trait, hits] : by_trait) findings.push_back(finding_for(hits, survey, audience));
  return findings;
}

Verdicts verdicts_of(const Survey& survey, const Findings& met) {
  Verdicts verdicts;
  for (const ClientKind client : survey.asked) verdicts.emplace(client, verdict_for(client, survey, met));
  return verdicts;
}

Clients losers_in(const Survey& survey) {
  Clients losers;
  for (const Hit& hit : survey.hits) {
    if (loses_tools(*hit.rule)) losers.insert(hit.rule->client);
  }
  return losers;
}

}  // namespace smoke::clients
