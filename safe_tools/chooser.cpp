#include "safe_tools/chooser.hpp"

#include <array>
#include <unordered_set>

#include "base/text.hpp"
#include "safe_tools/judge.hpp"
#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {
namespace {

constexpr size_t most_calls = 3;
constexpr size_t most_lists_weighed = 8;

bool decides(const ServerRules* entry) { return entry != nullptr && (entry->skip || entry->has_calls()); }

/// The entry that has a say in the call, and whose it is.
struct Ruling {
  const ServerRules& entry;
  Tier source;

  bool pins() const { return !entry.tool.empty(); }
  bool pins(const Tool& tool) const { return pins() && tool.name == entry.tool; }
};

Ruling ruling_of(const CallPolicy& policy, std::span<const Tool> tools) {
  static const ServerRules silent;
  if (decides(&policy.user)) return {policy.user, Tier::user};
  const bool applies =
      decides(policy.built_in) && policy.weakest >= Tier::curated && is_meant_for(*policy.built_in, tools);
  return {applies ? *policy.built_in : silent, Tier::curated};
}

Judgement judge_under(const Ruling& ruling, const Tool& tool, const CallPolicy& policy, const Topics& topics,
                      const Identifiers& known) {
  if (const auto reason = policy.why_forbidden(tool.name)) return refuse(Obstacle::author, "{}", *reason);
  if (ruling.pins(tool)) return judge_pinned(tool, ruling.entry, ruling.source);
  Judgement judgement = judge(tool, policy.weakest, topics, &known);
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

/// The tools that may be called, best first.
std::vector<Candidate> ranked(const std::vector<Judgement>& judgements) {
  std::vector<Candidate> candidates;
  for (const Judgement& judgement : judgements) {
    if (judgement) candidates.push_back(*judgement);
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  return candidates;
}

/// The first call, and those to try if the server rejects its arguments.
std::vector<Call> best_calls(const std::vector<Candidate>& candidates) {
  std::vector<Call> calls;
  for (const auto& [call, cost] : candidates) {
    if (call.reads_itself && !calls.empty() && !calls.front().reads_itself) break;  // it would hide an outage
    if (std::ranges::find(calls, call.tool, &Call::tool) == calls.end()) calls.push_back(call);
    if (calls.size() == most_calls || call.source <= Tier::curated) break;
  }
  return calls;
}

bool lacks_arguments(const Judgement& judgement) {
  return !judgement && judgement.error().obstacle == Obstacle::arguments;
}

/// Looks for a tool that would prove more than the best candidate if it had an identifier from one of the lists.
/// Moves that list to the front, and names the tool.
std::optional<std::string> plan_follow_up(std::vector<Candidate>& candidates, std::span<const Tool> tools,
                                          const std::vector<Judgement>& judgements, Tier weakest,
                                          const Topics& topics) {
  if (candidates.empty() || !candidates.front().cost.proves_little()) return std::nullopt;
  static const Json any_list = json_or_null(R"([{"id": 1, "name": "a"}])");
  std::optional<Candidate> best;
  auto source = candidates.end();
  size_t lists = 0;
  for (auto list = candidates.begin(); list != candidates.end() && lists < most_lists_weighed; ++list) {
    if (list->cost.purpose != Purpose::list) continue;
    ++lists;
    Identifiers listed;
    listed.learn(list->call.tool, any_list);
    for (size_t i = 0; i < tools.size(); ++i) {
      if (!lacks_arguments(judgements[i]) || !make_up_arguments(tools[i], &listed)) continue;
      const Judgement next = judge(tools[i], weakest, topics, &listed);
      if (!next || next->cost.proves_little() || (best && best->cost <= next->cost)) continue;
      best = *next;
      source = list;
    }
  }
  if (!best) return std::nullopt;
  std::rotate(candidates.begin(), source, source + 1);
  return best->call.tool;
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

bool is_meant_for(const ServerRules& entry, std::span<const Tool> tools) {
  return std::ranges::all_of(entry.expect_tools, [&](const std::string& name) {
    return std::ranges::find(tools, name, &Tool::name) != tools.end();
  });
}

Choice choose(std::span<const Tool> tools, const CallPolicy& policy, const Identifiers* identifiers) {
  const Ruling ruling = ruling_of(policy, tools);
  const Topics topics(tools);
  Identifiers known = identifiers != nullptr ? *identifiers : Identifiers();
  if (!policy.working_folder.empty()) known.set_working_folder(policy.working_folder);
  if (identifiers != nullptr && ruling.source == Tier::curated) known.reuse(ruling.entry.arguments.value_or(Json()));

  std::vector<Judgement> judgements;
  for (const Tool& tool : tools) judgements.push_back(judge_under(ruling, tool, policy, topics, known));
  refuse_namesakes(tools, judgements);
  std::vector<Candidate> candidates = ranked(judgements);

  Choice choice{.skip = ruling.entry.skip};
  if (identifiers != nullptr) {
    std::ranges::transform(candidates, std::back_inserter(choice.calls), &Candidate::call);
  } else {
    choice.follow_up = plan_follow_up(candidates, tools, judgements, policy.weakest, topics);
    choice.calls = best_calls(candidates);
  }
  std::optional<ToolDecision> pinned;
  for (size_t i = 0; i < tools.size(); ++i) {
    const Judgement& judgement = judgements[i];
    choice.decisions.push_back(
        {tools[i].name, judgement.has_value(), judgement ? judgement->call.reason : judgement.error().reason});
    choice.lacks_arguments |= lacks_arguments(judgement);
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
