#include "baseline/schemas.hpp"

#include "schema/alternatives.hpp"
#include "schema/validate.hpp"

namespace smoke::drift {
namespace {

using enum schema::Kinds;
using schema::Alternative;
using schema::AlternativeReader;
using schema::kind_of;
using schema::Schemas;
using schema::Values;
using schema::WorkLimit;

/// How to tell whether a keyword's new value allows less than its old one.
enum class Tightening {
  least,     ///< a bound
  most,      ///< likewise
  multiple,  ///< tighter unless it divides the other
  exact,     ///< any other value is taken to be tighter
  opaque,    ///< tighter if it is new; a change to it is for a person to judge
};

/// A keyword that limits the values of some kinds.
struct Constraint {
  std::string_view name;
  unsigned kinds;
  Tightening rule;
  std::string_view exclusive = {};
};

constexpr auto keywords = std::to_array<Constraint>({
    {"minimum", numbers, Tightening::least, "exclusiveMinimum"},
    {"maximum", numbers, Tightening::most, "exclusiveMaximum"},
    {"multipleOf", numbers, Tightening::multiple},
    {"minLength", strings, Tightening::least},
    {"maxLength", strings, Tightening::most},
    {"pattern", strings, Tightening::exact},
    {"format", strings, Tightening::exact},
    {"minItems", arrays, Tightening::least},
    {"maxItems", arrays, Tightening::most},
    {"uniqueItems", arrays, Tightening::exact},
    {"contains", arrays, Tightening::opaque},
    {"minContains", arrays, Tightening::least},
    {"maxContains", arrays, Tightening::most},
    {"unevaluatedItems", arrays, Tightening::opaque},
    {"minProperties", objects, Tightening::least},
    {"maxProperties", objects, Tightening::most},
    {"dependentRequired", objects, Tightening::opaque},
    {"dependentSchemas", objects, Tightening::opaque},
    {"dependencies", objects, Tightening::opaque},
    {"unevaluatedProperties", objects, Tightening::opaque},
    {"not", anything, Tightening::opaque},
    {"if", anything, Tightening::opaque},
    {"then", anything, Tightening::opaque},
    {"else", anything, Tightening::opaque},
    {"$ref", anything, Tightening::opaque},
});
constexpr std::array wording{"description", "title", "default", "deprecated", "examples", "readOnly", "writeOnly"};

/// References can lead to one change by more paths than there are bytes.
constexpr size_t most_changes = 50;

void add_under(std::string_view place, const Changes& inner, Changes& all) {
  for (const Change& change : inner)
    all.insert({change.weight, excerpt(std::string(place) + change.place), change.what});
  while (all.size() > most_changes) all.erase(std::prev(all.end()));
}

/// To choose, among alternatives, the one that another has become.
std::pair<size_t, size_t> distance(const Changes& changes) {
  return {std::ranges::count(changes, Weight::breaking, &Change::weight), changes.size()};
}

Json as_one(const Values& values) {
  Json::array_t all;
  for (const auto& [key, value] : values) all.push_back(*value);
  return all.empty() ? Json() : all.size() == 1 ? all.front() : Json(all);
}

/// Bounds are turned so that the greater is the tighter.
struct Bound {
  std::pair<schema::Exact, bool> tightness{-HUGE_VAL, false};
  Json shown;
};

Bound bound_of(const Alternative& shape, const Constraint& keyword, unsigned kind) {
  Bound tightest;
  if (keyword.rule == Tightening::least && keyword.exclusive.empty()) tightest.tightness.first = 0;
  for (const bool open : {false, true}) {
    for (const Json* value : shape[open ? keyword.exclusive : keyword.name]) {
      if (!value->is_number()) continue;
      const schema::Exact limit = keyword.rule == Tightening::least ? schema::exact(*value) : -schema::exact(*value);
      const auto tightness = kind == integers ? std::pair(limit.first_integer(open), false) : std::pair(limit, open);
      if (tightness > tightest.tightness)
        tightest = {tightness, open ? Json::object({{keyword.exclusive, *value}}) : *value};
    }
  }
  return tightest;
}

bool is_implied(const Json& divisor, const Values& known, unsigned kind) {
  const auto divides = [&](const Json& number) {
    return number.is_number() && divisor.is_number() && divisor > 0 && schema::is_multiple(number, divisor) == true;
  };
  return (kind == integers && divides(1)) ||
         std::ranges::any_of(known, [&](const auto& value) { return divides(*value.second); });
}

/// The schemas of the item at `index`, in either dialect's spelling of a tuple.
Schemas item_schemas(const Alternative& shape, size_t index) {
  Schemas found;
  for (const Json* part : shape.parts) {
    const bool is_draft7 = at(*part, "items").is_array();
    const auto& tuple = list_at(*part, is_draft7 ? "items" : "prefixItems");
    const Json& item = index < tuple.size() ? tuple[index] : at(*part, is_draft7 ? "additionalItems" : "items");
    if (!item.is_null()) found.push_back(&item);
  }
  return found;
}

size_t tuple_size(const Alternative& shape) {
  size_t size = 0;
  for (const Json* part : shape.parts)
    size = std::max({size, list_at(*part, "items").size(), list_at(*part, "prefixItems").size()});
  return size;
}

/// Finds what one schema (`from`) allows and another (`to`) does not.
class Comparison {
 public:
  Comparison(const Json& from, const Json& to, bool from_is_older, SchemaRole role, WorkLimit& work)
      : from_(from, work), to_(to, work), from_is_older_(from_is_older), role_(role), work_(work) {}

  Changes compare(const Schemas& from, const Schemas& to, unsigned kinds = anything) {
    if ((from.empty() && to.empty()) || !work_.spend(1, depth_)) return {};
    const std::vector<Alternative> sources = from_.read(from), targets = to_.read(to);
    const unsigned had = kinds_in(sources) & kinds, kept = kinds_in(targets) & kinds;
    Changes changes;
    if (work_.exhausted()) return changes;
    if ((had & ~kept) != 0 && !all_listed(sources, had & ~kept, kept)) {
      changes.insert({Weight::breaking, "",
                      fmt::format("type from {} to {}", schema::type_names(from_is_older_ ? had : kept),
                                  schema::type_names(from_is_older_ ? kept : had))});
    }
    ++depth_;
    for (size_t i = 0; i < sources.size(); ++i) add_under("", place_shape(sources[i], targets, i, had & kept), changes);
    --depth_;
    return changes;
  }

 private:
  using Named = std::map<std::string_view, Schemas>;

  static unsigned kinds_in(const std::vector<Alternative>& shapes) {
    unsigned kinds = 0;
    for (const Alternative& shape : shapes) kinds |= shape.kinds;
    return kinds;
  }

  /// Whether naming the values that were lost says all.
  static bool all_listed(const std::vector<Alternative>& shapes, unsigned lost, unsigned kept) {
    return kept != 0 && std::ranges::all_of(shapes, [&](const Alternative& shape) {
             return shape.values || (shape.kinds & lost) == 0;
           });
  }

  Change change(Weight weight, std::string_view name, const Json& from, const Json& to) const {
    return {weight, "", from_is_older_ ? from_to(name, from, to) : from_to(name, to, from)};
  }

  /// The changes against the target that fits best, if any is of use. The one at the same `index` usually does.
  std::optional<Changes> best_fit(const std::vector<Alternative>& targets, size_t index,
                                  const std::function<std::optional<Changes>(const Alternative&)>& fit) {
    std::optional<Changes> best;
    for (size_t i = 0; i < targets.size() && !(best && best->empty()); ++i) {
      auto changes = fit(targets[(index + i) % targets.size()]);
      if (!work_.spend(1 + (changes ? changes->size() : 0)))
        return targets.size() == 1 && changes ? changes : Changes();
      if (changes && (!best || distance(*changes) < distance(*best))) best = std::move(changes);
    }
    return best;
  }

  Changes place_shape(const Alternative& from, const std::vector<Alternative>& targets, size_t index, unsigned kinds) {
    if (from.values) return place_values(from, targets, index);
    Changes changes;
    for (unsigned kind = 1; kind < anything; kind *= 2) {
      if ((kind & kinds & from.kinds) == 0) continue;
      const auto fit = [&](const Alternative& to) {
        return (to.kinds & kind) != 0 ? std::optional(compare_shapes(from, to, kind)) : std::nullopt;
      };
      add_under("", best_fit(targets, index, fit).value_or(Changes()), changes);
    }
    return changes;
  }

  Changes place_values(const Alternative& from, const std::vector<Alternative>& targets, size_t index) {
    Changes changes;
    Texts lost;
    std::map<const Alternative*, Changes> reworded;
    for (const auto& value : *from.values) {
      const auto fit = best_fit(targets, index, [&](const Alternative& to) -> std::optional<Changes> {
        if (!admits(to, value.first, *value.second)) return std::nullopt;
        if (!reworded.contains(&to)) reworded[&to] = compare_wording(from, to);
        return reworded[&to];
      });
      if (fit) add_under("", *fit, changes);
      if (!fit && admits(from, value.first, *value.second)) lost.push_back(excerpt(dump(*value.second), 60));
    }
    if (!lost.empty()) changes.insert({Weight::breaking, "", (from_is_older_ ? "lost " : "gained ") + list_some(lost)});
    return changes;
  }

  bool admits(const Alternative& shape, const std::string& key, const Json& value) {
    if ((shape.kinds & kind_of(value)) == 0 || (shape.values && !shape.values->contains(key))) return false;
    const auto refuses = [&](std::string_view name) {
      return std::ranges::any_of(shape[name], [&](const Json* limit) {
        return work_.spend(8 + dump(*limit).size() / 8) &&
               schema::validate(Json::object({{name, *limit}}), value).outcome == schema::Validity::invalid;
      });
    };
    return std::ranges::none_of(keywords, [&](const Constraint& keyword) {
      return (keyword.kinds & kind_of(value)) != 0 && keyword.name != "$ref" &&
             (refuses(keyword.name) || refuses(keyword.exclusive));
    });
  }

  Changes compare_shapes(const Alternative& from, const Alternative& to, unsigned kind) {
    if (!work_.spend(from.parts.size() + to.parts.size())) return {};
    // A pair that is met again while it is being compared is a cycle, and adds nothing.
    const auto [known, is_new] = known_.try_emplace({from.parts, to.parts, kind});
    if (!is_new) return known->second;
    Changes changes = compare_wording(from, to);
    const bool lists_all = to.values && (kind == nulls || (kind == booleans && admits_both(*to.values)));
    if (to.values && !lists_all && work_.spend(to.values->size()))
      changes.insert(change(Weight::breaking, "enum", nullptr, as_one(*to.values)));
    for (const Constraint& keyword : keywords) {
      if ((keyword.kinds & kind) == 0) continue;
      const bool is_bound = one_of(keyword.rule, {Tightening::least, Tightening::most});
      if (auto found = is_bound ? tighter_bound(from, to, keyword, kind) : tighter_rule(from, to, keyword, kind))
        changes.insert(std::move(*found));
    }
    if (kind == arrays) compare_items(from, to, changes);
    if (kind == objects) compare_members(from, to, changes);
    return known->second = std::move(changes);
  }

  static bool admits_both(const Values& values) {
    return values.contains(schema::canonical(true)) && values.contains(schema::canonical(false));
  }

  Changes compare_wording(const Alternative& from, const Alternative& to) {
    Changes changes;
    for (const auto* name : wording) {
      const Values said = work_.distinct(from[name]), says = work_.distinct(to[name]);
      if (!work_.exhausted() && !std::ranges::equal(std::views::keys(said), std::views::keys(says)))
        changes.insert(change(Weight::notable, name, as_one(said), as_one(says)));
    }
    return changes;
  }

  std::optional<Change> tighter_bound(const Alternative& from, const Alternative& to, const Constraint& keyword,
                                      unsigned kind) const {
    const Bound given = bound_of(from, keyword, kind), asked = bound_of(to, keyword, kind);
    if (asked.tightness <= given.tightness) return std::nullopt;
    return change(Weight::breaking, keyword.name, given.shown, asked.shown);
  }

  Values rules_of(const Alternative& shape, const Constraint& keyword, AlternativeReader& reader) {
    Schemas found = shape[keyword.name];
    std::erase_if(found, [&](const Json* value) {
      return (keyword.rule == Tightening::exact && *value == false) ||
             (keyword.name == "$ref" && reader.target_of(*value) != nullptr);
    });
    return work_.distinct(found);
  }

  std::optional<Change> tighter_rule(const Alternative& from, const Alternative& to, const Constraint& keyword,
                                     unsigned kind) {
    const Values given = rules_of(from, keyword, from_), asked = rules_of(to, keyword, to_);
    const bool is_met = std::ranges::all_of(asked, [&](const auto& rule) {
      return given.contains(rule.first) ||
             (keyword.rule == Tightening::multiple && is_implied(*rule.second, given, kind));
    });
    if (is_met || work_.exhausted()) return std::nullopt;
    const bool is_unclear = keyword.rule == Tightening::opaque && !given.empty();
    return change(is_unclear ? Weight::notable : Weight::breaking, keyword.name, as_one(given), as_one(asked));
  }

  void compare_items(const Alternative& from, const Alternative& to, Changes& changes) {
    const size_t fixed = std::max(tuple_size(from), tuple_size(to));
    for (size_t i = 0; i <= fixed && work_.spend(from.parts.size() + to.parts.size()); ++i)
      add_under(i < fixed ? fmt::format("[{}]", i) : "[]", compare(item_schemas(from, i), item_schemas(to, i)),
                changes);
  }

  Named named(const Alternative& shape, std::string_view keyword) {
    Named all;
    for (const Json* members : shape[keyword]) {
      if (!work_.spend(members->size())) break;
      for (const auto& [name, schema] : members_at(*members)) all[name].push_back(&schema);
    }
    return all;
  }

  std::set<std::string> required_by(const Alternative& shape) {
    std::set<std::string> names;
    for (const Json* list : shape["required"]) {
      if (!work_.spend(list->size())) break;
      for (std::string& name : texts_at(*list)) names.insert(std::move(name));
    }
    return names;
  }

  static bool is_closed(const Alternative& shape) {
    return std::ranges::any_of(shape["additionalProperties"], [](const Json* others) { return *others == false; });
  }

  void compare_members(const Alternative& from, const Alternative& to, Changes& changes) {
    const auto given = required_by(from);
    for (const std::string& name : required_by(to)) {
      if (!given.contains(name))
        changes.insert(
            {Weight::breaking, "." + excerpt(name), from_is_older_ ? "newly required" : "no longer required"});
    }
    for (const auto* keyword : {"properties", "patternProperties"}) compare_named(from, to, keyword, changes);
    if (is_closed(to) && !is_closed(from)) {
      changes.insert(change(Weight::breaking, "additionalProperties", true, false));
    } else {
      add_under(".*", compare(from["additionalProperties"], to["additionalProperties"]), changes);
    }
    add_under(" (its keys)", compare(from["propertyNames"], to["propertyNames"], strings), changes);
  }

  void compare_named(const Alternative& from, const Alternative& to, std::string_view keyword, Changes& changes) {
    const Named sources = named(from, keyword), targets = named(to, keyword);
    if (work_.exhausted()) return;
    for (const auto& [name, schemas] : sources) {
      const auto target = targets.find(name);
      add_under("." + excerpt(name),
                target != targets.end() ? compare(schemas, target->second) : only_in(from_is_older_, schemas, to),
                changes);
    }
    for (const auto& [name, schemas] : targets) {
      if (!sources.contains(name)) add_under("." + excerpt(name), only_in(!from_is_older_, schemas, from), changes);
    }
  }

  /// A property that one version declares, and the `other` does not.
  Changes only_in(bool older, const Schemas& schemas, const Alternative& other) {
    if (from_is_older_ != (role_ == SchemaRole::input)) return {};  // the comparison the other way round tells of it
    if (!older) return {{Weight::harmless, "", "added"}};
    if (role_ == SchemaRole::output || is_closed(other)) return {{Weight::breaking, "", "removed"}};
    Changes changes = compare(schemas, other["additionalProperties"]);
    std::erase_if(changes, [](const Change& found) { return found.weight != Weight::breaking; });
    changes.insert({Weight::harmless, "", "no longer declared"});
    return changes;
  }

  AlternativeReader from_, to_;
  bool from_is_older_;
  SchemaRole role_;
  WorkLimit& work_;
  size_t depth_ = 0;
  std::map<std::tuple<Schemas, Schemas, unsigned>, Changes> known_;
};

}  // namespace

std::string from_to(std::string_view name, const Json& before, const Json& now) {
  const std::string one = before.is_null() ? "none" : dump(before), other = now.is_null() ? "none" : dump(now);
  const size_t shared = std::ranges::mismatch(one, other).in1 - one.begin();
  // From the start of a word, so that no secret is cut in two.
  const size_t gap = shared > 60 ? one.find_last_of(" ,", shared - 20) : std::string::npos;
  const auto shown = [&](const std::string& text) {
    return gap == std::string::npos ? excerpt(text) : std::string(ellipsis) + excerpt(text.substr(gap));
  };
  return fmt::format("{} from {} to {}", excerpt(name), shown(one), shown(other));
}

Changes compare_schemas(const Json& before, const Json& now, SchemaRole role) {
  const std::string was = schema::canonical(before), is = schema::canonical(now);
  if (was == is) return {};
  const auto compare = [&](bool from_is_older, WorkLimit& work) {
    const Json &from = from_is_older ? before : now, &to = from_is_older ? now : before;
    return Comparison(from, to, from_is_older, role, work)
        .compare({&from}, {&to}, role == SchemaRole::input ? objects : anything);
  };
  WorkLimit work(2000 + 20 * (was.size() + is.size())), spare = work;
  Changes changes = compare(role == SchemaRole::input, work);
  if (work.exhausted())
    changes.insert({Weight::notable, "", "the schema changed, and is too intricate to compare in full"});
  for (const Change& gain : compare(role != SchemaRole::input, spare)) {
    if (gain.weight == Weight::breaking && !changes.contains(gain))
      changes.insert({Weight::harmless, gain.place, gain.what});
  }
  return changes;
}

}  // namespace smoke::drift
