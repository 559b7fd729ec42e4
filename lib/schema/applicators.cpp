// The keywords that apply subschemas. Each gives a definite verdict only if no unjudged subschema could change it.
#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "schema/evaluator.hpp"

namespace smoke::schema {
namespace {

const Json* sibling(const KeywordUse& use, std::string_view keyword) { return use.evaluator.find(use.schema, keyword); }

Validation apply_in_place(const KeywordUse& use, const Json& schema) {
  return use.evaluator.evaluate(schema, use.instance);
}

Validation try_in_place(const KeywordUse& use, const Json& schema) {
  return use.evaluator.try_out(schema, use.instance);
}

Validation of_item(size_t position, Validation verdict) {
  if (verdict.outcome != Validity::valid) verdict.pointer.insert(0, fmt::format("/{}", position));
  return verdict;
}

Validation apply_to_item(const KeywordUse& use, const Json& schema, size_t position) {
  return of_item(position, use.evaluator.evaluate(schema, use.instance[position]));
}

using Member = Json::object_t::value_type;

Validation of_member(const KeywordUse& use, const Member& member, Validation&& verdict) {
  if (verdict.outcome == Validity::valid) return {};
  use.evaluator.budget().spend(text_cost(member.first));
  verdict.pointer.insert(0, "/" + pointer_token(member.first));
  return std::move(verdict);
}

Validation apply_to_member(const KeywordUse& use, const Json& schema, const Member& member) {
  return of_member(use, member, use.evaluator.evaluate(schema, member.second));
}

/// Counts the matches among several verdicts.
struct MatchCount {
  size_t valid = 0;
  size_t unjudged = 0;
  Validation doubt;    ///< the first that was not checked
  Validation closest;  ///< the failure furthest into the instance, likely that of the alternative that was meant

  void add(Validation verdict) {
    if (verdict.outcome == Validity::valid) {
      ++valid;
    } else if (verdict.outcome == Validity::not_checked) {
      if (unjudged++ == 0) doubt = std::move(verdict);
    } else if (progress(verdict) > progress(closest)) {
      closest = std::move(verdict);
    }
  }

  /// A wrong type or tag only shows that another alternative was meant.
  static ptrdiff_t progress(const Validation& failure) {
    if (failure.outcome == Validity::valid) return -1;
    if (failure.keyword == "const" || (failure.keyword == "type" && failure.pointer.empty())) return 0;
    return 1 + std::ranges::count(failure.pointer, '/');
  }
};

MatchCount tally_alternatives(const KeywordUse& use, size_t enough) {
  MatchCount tally;
  for (const Json& alternative : use.argument) {
    tally.add(try_in_place(use, alternative));
    if (tally.valid == enough) break;
  }
  return tally;
}

Validation no_alternative(const MatchCount& tally) {
  const Validation& closest = tally.closest;
  if (MatchCount::progress(closest) == 0) return invalid("matches none of the alternatives");
  return invalid(fmt::format("matches none of the alternatives; the closest fails{}{}: {}",
                             closest.pointer.empty() ? "" : " at .", excerpt(closest.pointer),
                             excerpt(closest.reason)));
}

Validation check_ref(const KeywordUse& use) {
  const Json* target = use.evaluator.program().node_of(use.schema).target;
  if (target != nullptr) return apply_in_place(use, *target);
  return not_checked(fmt::format("\"{}\" is not found inside the schema", excerpt(text_of(use.argument))));
}

Validation check_all_of(const KeywordUse& use) {
  return check_all(list_at(use.argument), [&](const Json& schema) { return apply_in_place(use, schema); });
}

Validation check_any_of(const KeywordUse& use) {
  const MatchCount tally = tally_alternatives(use, /*enough=*/1);
  if (tally.valid > 0) return {};
  return tally.unjudged > 0 ? tally.doubt : no_alternative(tally);
}

Validation check_one_of(const KeywordUse& use) {
  const MatchCount tally = tally_alternatives(use, /*enough=*/2);
  if (tally.valid > 1) return invalid("matches more than one of the alternatives");
  if (tally.unjudged > 0) return tally.doubt;
  return tally.valid == 1 ? Validation{} : no_alternative(tally);
}

Validation check_not(const KeywordUse& use) {
  Validation inner = try_in_place(use, use.argument);
  if (inner.outcome == Validity::not_checked) return inner;
  return inner.outcome == Validity::invalid ? Validation{} : invalid("matches a schema that it must not");
}

Validation check_if(const KeywordUse& use) {
  const auto branch = [&](std::string_view keyword, auto apply) {
    const Json* schema = sibling(use, keyword);
    Validation verdict = schema == nullptr ? Validation{} : apply(use, *schema);
    if (verdict.outcome != Validity::valid && verdict.keyword.empty()) verdict.keyword = keyword;
    return verdict;
  };
  const Validation condition = try_in_place(use, use.argument);
  if (condition.outcome != Validity::not_checked)
    return branch(condition.outcome == Validity::valid ? "then" : "else", apply_in_place);
  const Validation then = branch("then", try_in_place);
  return then.outcome == branch("else", try_in_place).outcome ? then : condition;
}

Validation apply_to_items_from(const KeywordUse& use, size_t first) {
  const size_t size = use.instance.size();
  return check_all(std::views::iota(std::min(first, size), size),
                   [&](size_t position) { return apply_to_item(use, use.argument, position); });
}

Validation check_prefix_items(const KeywordUse& use) {
  return check_all(std::views::iota(size_t{0}, std::min(use.argument.size(), use.instance.size())),
                   [&](size_t position) { return apply_to_item(use, use.argument[position], position); });
}

Validation check_items(const KeywordUse& use) {
  const Json* prefix = sibling(use, "prefixItems");
  return apply_to_items_from(use, prefix == nullptr ? 0 : prefix->size());
}

Validation check_draft7_items(const KeywordUse& use) {
  return use.argument.is_array() ? check_prefix_items(use) : apply_to_items_from(use, 0);
}

Validation check_additional_items(const KeywordUse& use) {
  const Json* prefix = sibling(use, "items");
  return prefix != nullptr && prefix->is_array() ? apply_to_items_from(use, prefix->size()) : Validation{};
}

Validation check_contains(const KeywordUse& use) {
  const bool has_bounds = use.evaluator.program().reading.dialect == Draft::draft2020;
  const Json* min = has_bounds ? sibling(use, "minContains") : nullptr;
  const Json* max = has_bounds ? sibling(use, "maxContains") : nullptr;
  const double least = min == nullptr ? 1 : min->get<double>();
  const double most = max == nullptr ? HUGE_VAL : max->get<double>();

  MatchCount tally;
  for (size_t position = 0; position < use.instance.size(); ++position) {
    tally.add(of_item(position, use.evaluator.try_out(use.argument, use.instance[position])));
  }
  const size_t possible = tally.valid + tally.unjudged;
  if (possible < least)
    return {Validity::invalid, "", min == nullptr ? "contains" : "minContains", "too few items match"};
  if (tally.valid > most) return {Validity::invalid, "", "maxContains", "too many items match"};
  return tally.valid >= least && possible <= most ? Validation{} : tally.doubt;
}

Validation check_properties(const KeywordUse& use) {
  return check_all(members_at(use.instance), [&](const Member& member) {
    const Json* schema = use.evaluator.find(use.argument, member.first);
    return schema == nullptr ? Validation{} : apply_to_member(use, *schema, member);
  });
}

Validation check_pattern_properties(const KeywordUse& use) {
  return check_all(members_at(use.argument), [&](const Member& rule) {
    use.evaluator.budget().spend(1);
    return check_all(members_at(use.instance), [&](const Member& member) {
      const auto found = use.evaluator.matches(rule.first, member.first);
      if (!found) return unmatchable();
      return *found ? apply_to_member(use, rule.second, member) : Validation{};
    });
  });
}

Validation check_additional_properties(const KeywordUse& use) {
  const Json* named = sibling(use, "properties");
  const Json* patterned = sibling(use, "patternProperties");
  return check_all(members_at(use.instance), [&](const Member& member) {
    if (named != nullptr && use.evaluator.find(*named, member.first) != nullptr) return Validation{};
    if (patterned != nullptr) {
      for (const auto& [pattern, schema] : members_at(*patterned)) {
        const auto found = use.evaluator.matches(pattern, member.first);
        if (found != false) return found ? Validation{} : unmatchable();
      }
    }
    return apply_to_member(use, use.argument, member);
  });
}

Validation check_property_names(const KeywordUse& use) {
  return check_all(members_at(use.instance), [&](const Member& member) {
    use.evaluator.budget().spend(text_cost(member.first));
    Validation verdict = of_member(use, member, use.evaluator.try_out(use.argument, member.first));
    if (verdict.outcome == Validity::invalid) verdict.keyword = "propertyNames";
    return verdict;
  });
}

Validation check_dependencies(const KeywordUse& use) {
  return check_all(members_at(use.argument), [&](const Member& rule) {
    const auto& [trigger, demand] = rule;
    if (use.evaluator.find(use.instance, trigger) == nullptr) return Validation{};
    return demand.is_array() ? require_properties(use, demand) : apply_in_place(use, demand);
  });
}

Validation unsupported(const KeywordUse& /*use*/) { return not_checked("the keyword is not supported"); }

constexpr Keyword applicator_table[] = {
    {"$ref", Subject::any, ArgumentType::text, check_ref},
    {"properties", Subject::object, ArgumentType::schemas_by_name, check_properties},
    {"patternProperties", Subject::object, ArgumentType::schemas_by_name, check_pattern_properties},
    {"additionalProperties", Subject::object, ArgumentType::schema, check_additional_properties},
    {"propertyNames", Subject::object, ArgumentType::schema, check_property_names},
    {"contains", Subject::array, ArgumentType::schema, check_contains},
    {"allOf", Subject::any, ArgumentType::schemas, check_all_of},
    {"anyOf", Subject::any, ArgumentType::schemas, check_any_of},
    {"oneOf", Subject::any, ArgumentType::schemas, check_one_of},
    {"not", Subject::any, ArgumentType::schema, check_not},
    {"if", Subject::any, ArgumentType::schema, check_if},
    {"then", Subject::any, ArgumentType::schema, nullptr},
    {"else", Subject::any, ArgumentType::schema, nullptr},

    {"items", Subject::array, ArgumentType::schema_or_schemas, check_draft7_items, Draft::draft7},
    {"additionalItems", Subject::array, ArgumentType::schema, check_additional_items, Draft::draft7},
    {"dependencies", Subject::object, ArgumentType::schemas_or_names_by_name, check_dependencies, Draft::draft7},

    {"prefixItems", Subject::array, ArgumentType::schemas, check_prefix_items, Draft::draft2020},
    {"items", Subject::array, ArgumentType::schema, check_items, Draft::draft2020},
    {"minContains", Subject::array, ArgumentType::count, nullptr, Draft::draft2020},
    {"maxContains", Subject::array, ArgumentType::count, nullptr, Draft::draft2020},
    {"dependentRequired", Subject::object, ArgumentType::names_by_name, check_dependencies, Draft::draft2020},
    {"dependentSchemas", Subject::object, ArgumentType::schemas_by_name, check_dependencies, Draft::draft2020},
    {"dependencies", Subject::object, ArgumentType::schemas_or_names_by_name, check_dependencies, Draft::draft2020,
     true},
    {"unevaluatedItems", Subject::array, ArgumentType::schema, unsupported, Draft::draft2020},
    {"unevaluatedProperties", Subject::object, ArgumentType::schema, unsupported, Draft::draft2020},
    {"$dynamicRef", Subject::any, ArgumentType::text, unsupported, Draft::draft2020},
};

}  // namespace

std::span<const Keyword> applicators() { return applicator_table; }

}  // namespace smoke::schema
