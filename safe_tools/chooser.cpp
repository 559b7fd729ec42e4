#include "safe_tools/chooser.hpp"

#include <array>
#include <unordered_set>

#include "base/text.hpp"
#include "safe_tools/judge.hpp"
#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {
namespace {

constexpr size_t most_calls = 3;

bool decides(const ServerRules* entry) { return entry != nullptr && (entry->skip || entry->has_calls()); }

/// The entry that has a say in the call, and whose it is.
struct Ruling {
  const ServerRules& entry;
  Tier source;

  bool pins() const { return !entry.tool.empty(); }
  bool pins(const Tool& tool) const { return pins() && tool.name == entry.tool; }
};

Ruling ruling_of(const CallPolicy& policy) {
  static const ServerRules silent;
  if (decides(&policy.user)) return {policy.user, Tier::user};
  return {decides(policy.built_in) && policy.weakest >= Tier::curated ? *policy.built_in : silent, Tier::curated};
}

Judgement judge_under(const Ruling& ruling, const Tool& tool, const CallPolicy& policy, SideTopics side_topics,
                      const Identifiers* identifiers) {
  if (const auto reason = policy.why_forbidden(tool.name)) return refuse(Obstacle::author, "{}", *reason);
  if (ruling.pins(tool)) return judge_pinned(tool, ruling.entry, ruling.source);
  Judgement judgement = judge(tool, policy.weakest, side_topics, identifiers);
  if (judgement && ruling.entry.skip) {
    return refuse(Obstacle::policy, "the server is skipped: {}", *ruling.entry.skip);
  }
  if (judgement && ruling.pins() && ruling.source == Tier::user) {
    return refuse(Obstacle::policy, "your --safe-tools file pins another tool");
  }
  if (judgement && !ruling.entry.checks.empty())
    return refuse(Obstacle::policy, "your --safe-tools file has checks, which run in its place");
  return judgement;
}

/// A call names its tool, so of two tools with one name the server may run either.
void refuse_namesakes(std::span<const Tool> tools, std::vector<Judgement>& judgements) {
  std::unordered_set<std::string_view> refused;
  for (size_t i = 0; i < tools.size(); ++i) {
    if (!judgements[i]) refused.insert(tools[i].name);
  }
  for (size_t i = 0; i < tools.size(); ++i) {
    if (judgements[i] && refused.contains(tools[i].name)) {
      judgements[i] = refuse(Obstacle::veto, "a tool that was refused has the same name");
    }
  }
}

std::vector<Call> best_calls(const std::vector<Judgement>& judgements, bool every_one) {
  std::vector<const Candidate*> candidates;
  for (const Judgement& judgement : judgements) {
    if (judgement) candidates.push_back(&*judgement);
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);

  std::vector<Call> calls;
  for (const Candidate* candidate : candidates) {
    const Call& call = candidate->call;
    if (every_one) {
      calls.push_back(call);
      continue;
    }
    if (call.reads_itself && !calls.empty() && !calls.front().reads_itself) break;  // it would hide an outage
    if (std::ranges::find(calls, call.tool, &Call::tool) == calls.end()) calls.push_back(call);
    if (calls.size() == most_calls || call.source <= Tier::curated) break;
  }
  return calls;
}

/// Where the least grave of the refusals stands.
size_t nearest_miss(const std::vector<Judgement>& refusals) {
  const auto obstacle = [](const Judgement& refusal) { return refusal.error().obstacle; };
  return static_cast<size_t>(std::ranges::max_element(refusals, {}, obstacle) - refusals.begin());
}

}  // namespace

std::optional<std::string> CallPolicy::why_forbidden(const std::string& tool) const {
  if (const auto setting = turned_off(tool)) return "it is turned off by " + *setting;
  if (user.forbids(tool)) return R"(it is under "never" in your --safe-tools file)";
  return std::nullopt;
}

Choice choose(std::span<const Tool> tools, const CallPolicy& policy, const Identifiers* identifiers) {
  const Ruling ruling = ruling_of(policy);
  std::vector<Judgement> judgements;
  const SideTopics side_topics = side_topics_of(tools);
  for (const Tool& tool : tools) judgements.push_back(judge_under(ruling, tool, policy, side_topics, identifiers));
  refuse_namesakes(tools, judgements);

  Choice choice{.calls = best_calls(judgements, identifiers != nullptr), .skip = ruling.entry.skip};
  std::optional<ToolDecision> pinned;
  for (size_t i = 0; i < tools.size(); ++i) {
    const Judgement& judgement = judgements[i];
    choice.decisions.push_back(
        {tools[i].name, judgement.has_value(), judgement ? judgement->call.reason : judgement.error().reason});
    choice.lacks_arguments |= !judgement && judgement.error().obstacle == Obstacle::arguments;
    if (ruling.pins(tools[i])) pinned = choice.decisions.back();
  }

  if (choice.calls.empty() && !tools.empty())
    choice.nearest = pinned.value_or(choice.decisions[nearest_miss(judgements)]);
  if (ruling.pins() && ruling.source == Tier::user) choice.user_pin_missing = !pinned;
  if (ruling.pins() && ruling.source == Tier::curated && !(pinned && pinned->callable)) {
    choice.built_in_pin_unused = fmt::format("the curated tool {} {}", ruling.entry.tool,
                                             pinned ? "was refused: " + pinned->reason : "is not listed");
  }
  return choice;
}

bool fronts_database(std::span<const Tool> tools) {
  return std::ranges::any_of(tools, [](const Tool& tool) {
    return Words::opening(tool.name).has(Sense::query_language) ||
           Words::opening(tool.description).has(Sense::query_language);
  });
}

std::string pin_example(const std::string& identity, const Tool& tool) {
  Json file;
  // People paste what they are shown, so a tool that may write or leak is never filled in for them.
  const Judgement judgement = judge(tool, Tier::heuristic);
  const bool vetoed = !judgement && judgement.error().obstacle <= Obstacle::veto;
  file["servers"][identity] = {{"tool", vetoed ? "<a tool that only reads>" : tool.name},
                               {"arguments", vetoed ? Json::object() : argument_template(tool)}};
  return dump(file);
}

}  // namespace smoke::safe_tools
