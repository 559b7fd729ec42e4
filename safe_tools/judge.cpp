#include "safe_tools/judge.hpp"

#include "base/text.hpp"
#include "safe_tools/parameters.hpp"
#include "safe_tools/shape.hpp"
#include "safe_tools/understanding.hpp"
#include "safe_tools/wording.hpp"

namespace smoke::safe_tools {
namespace {

Clearance check_protocol(const Tool& tool) {
  if (tool.name.empty()) return refuse(Obstacle::author, "it has no name");
  if (tool.needs_task) return refuse(Obstacle::author, "it can only be run as a task");
  return {};
}

Clearance check_annotations(const Tool& tool) {
  if (tool.read_only == false) return refuse(Obstacle::author, "its author marks it as not read-only");
  if (tool.destructive == true) return refuse(Obstacle::author, "its author marks it as destructive");
  return {};
}

Purpose purpose_of(const Words& name) {
  if (name.has(Sense::searches)) return Purpose::search;
  if (name.last().is(Sense::identity) || name.last().before().is(Sense::identity)) return Purpose::identity;
  if (std::ranges::find(name, "list", &Word::text) != name.end()) return Purpose::list;
  return name.has(Sense::reports_state) ? Purpose::state : Purpose::other;
}

bool omits_identifier(const Tool& tool, const Json& arguments) {
  auto parameters = Shape(tool.input_schema).properties();
  const bool wraps_parameters = parameters.size() == 1 && parameters.front().shape.type() == "object";
  if (wraps_parameters) parameters = parameters.front().shape.properties();
  return std::ranges::any_of(parameters, [&](const Shape::Property& parameter) {
    const Words name = Words::opening(parameter.name);
    const bool pages = name.last().is({"cursor", "token"});
    return name.last().is(Sense::identifier) && !pages && !arguments.contains(parameter.name);
  });
}

bool reads_itself(const Wording& wording, const Topics& topics) {
  const Words& name = wording.name();
  const auto is_own = [](const Word& word) { return word.is(Sense::itself) && !word.is({"versions"}); };
  return std::ranges::any_of(name, is_own) || wording.mentions(Sense::built_in) ||
         (!topics.side_topics_are_main() && name.has(Sense::side_topic));
}

bool is_paged(const Tool& tool) {
  return std::ranges::any_of(Shape(tool.input_schema).properties(), [](const Shape::Property& parameter) {
    const Words name = Words::opening(parameter.name);
    return name.is_just(Sense::page_size) || name.last().is({"cursor", "page", "offset"});
  });
}

bool is_null_query(const Json& arguments) { return arguments.size() == 1 && view_at(arguments.front()) == null_query; }

Cost cost_of(const Tool& tool, const Wording& wording, const Arguments& arguments, Tier tier, const Topics& topics) {
  const Purpose purpose = purpose_of(wording.name());
  return {
      .reads_itself = reads_itself(wording, topics),
      .tier = tier,
      .last_resort = wording.mentions(Sense::last_resort),
      .may_be_local = purpose != Purpose::identity &&
                      (wording.name().has(Sense::local_thing) || wording.mentions(Sense::held_locally)),
      .off_subject = purpose != Purpose::identity && !is_null_query(arguments.values) && topics.is_off_subject(tool),
      .closed_world = tool.open_world == false,
      .effort = purpose == Purpose::search ? Effort::invented_values : arguments.effort,
      .omits_identifier = omits_identifier(tool, arguments.values),
      .name_is_silent = tier == Tier::heuristic && !wording.name_reads(),
      .purpose = purpose,
      .unpaged = !is_paged(tool),
      .name_words = wording.name().size(),
  };
}

std::string_view origin_of(const Arguments& arguments) {
  if (is_null_query(arguments.values)) return "its query reads nothing";
  if (!arguments.taken.empty()) return "the values that it needs are known";
  if (arguments.effort == Effort::none) return "it needs no arguments";
  return arguments.effort == Effort::offered_values ? "its schema offers the arguments"
                                                    : "harmless arguments can be made up";
}

std::string reason_to_call(Tier tier, const Arguments& arguments) {
  const std::string_view trust =
      tier == Tier::annotated ? "its author marks it read-only" : "its wording says that it only reads";
  return fmt::format("{}, and {}", trust, origin_of(arguments));
}

}  // namespace

Judgement judge(const Tool& tool, Tier weakest, const Topics& topics, const Identifiers* known) {
  TRY(check_protocol(tool));
  TRY(check_annotations(tool));
  const Wording wording(tool);
  TRY(wording.check_name());
  TRY(wording.check_description());
  TRY(check_schemas(tool, wording));

  const Tier tier = tool.read_only == true ? Tier::annotated : Tier::heuristic;
  if (tier == Tier::heuristic && !wording.plainly_reads()) {
    return refuse(Obstacle::unclear, "it is not marked read-only, and does not plainly say that it reads");
  }
  TRY(check_understood(tool, wording.name_reads()));
  const Arguments arguments = TRY(make_up_arguments(tool, known));
  if (tier > weakest) {
    return refuse(Obstacle::policy, "it needs --safety {}, not {}", name_of(tier), name_of(weakest));
  }
  const Cost cost = cost_of(tool, wording, arguments, tier, topics);
  return Candidate{{.tool = tool.name,
                    .arguments = arguments.values,
                    .source = tier,
                    .reason = reason_to_call(tier, arguments),
                    .reads_itself = cost.reads_itself,
                    .taken = arguments.taken,
                    .gains_by_waiting = arguments.lacks_subject && cost.purpose != Purpose::list},
                   cost};
}

Judgement judge_pinned(const Tool& tool, const ServerRules& entry, Tier source) {
  TRY(check_protocol(tool));
  if (source == Tier::curated) {
    // The map vouches for a name. Whether this server means the same by it, only the server can say.
    TRY(check_annotations(tool));
    if (!entry.arguments || !is_null_query(*entry.arguments)) {
      const Wording wording(tool);
      TRY(wording.check_description());
      TRY(check_schemas(tool, wording));
    }
    if (entry.arguments) TRY(check_arguments(tool, *entry.arguments));
  }
  const Arguments arguments = entry.arguments ? Arguments{*entry.arguments} : TRY(make_up_arguments(tool));
  const char* reason = source == Tier::user ? "your --safe-tools file pins it" : "the built-in curated map pins it";
  const bool are_ours = source != Tier::user || !entry.arguments;
  return Candidate{{tool.name, arguments.values, source, reason, are_ours}, {.tier = source}};
}

}  // namespace smoke::safe_tools
