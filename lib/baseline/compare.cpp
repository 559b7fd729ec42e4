#include "baseline/compare.hpp"

#include "base/codes.hpp"
#include "baseline/masks.hpp"
#include "baseline/offers.hpp"
#include "baseline/schemas.hpp"
#include "schema/values.hpp"

namespace smoke::drift {
namespace {

Texts names_of(const Json::array_t& tools) {
  Texts names;
  for (const Json& tool : tools) names.push_back(text_at(tool, "name"));
  return names;
}

/// The members that differ between two objects, each with its old value and its new.
auto differences(const Json& before, const Json& now) {
  std::map<std::string, std::pair<Json, Json>> all;
  for (const auto& [key, value] : members_at(before)) all[key].first = value;
  for (const auto& [key, value] : members_at(now)) all[key].second = value;
  std::erase_if(all, [](const auto& entry) {
    return schema::canonical(entry.second.first) == schema::canonical(entry.second.second);
  });
  return all;
}

Changes compare_outputs(const Json& before, const Json& now) {
  if (now.is_null()) return {{Weight::breaking, "", "outputSchema removed"}};
  if (before.is_null()) return {{Weight::harmless, "", "outputSchema added"}};
  return compare_schemas(before, now, SchemaRole::output);
}

/// The changes in a list of tools, by the finding that they go into.
struct ToolChanges {
  Texts removed, added, refused, unpromised, reworded, extended;

  void note(const std::string& subject, const Changes& changes, Texts& breaking) {
    for (const auto& [weight, place, what] : changes) {
      Texts& list = weight == Weight::breaking ? breaking : weight == Weight::notable ? reworded : extended;
      list.push_back(fmt::format("{}{} ({})", subject, place, what));
    }
  }

  void compare(const std::string& tool, const Json& before, const Json& now) {
    for (const auto& [key, values] : differences(before, now)) {
      const auto& [was, is] = values;
      if (key == "inputSchema") {
        note(tool, compare_schemas(was, is, SchemaRole::input), refused);
      } else if (key == "outputSchema") {
        note(tool + " output", compare_outputs(was, is), unpromised);
      } else if (one_of(key, {"annotations", "execution"})) {
        for (const auto& [name, hint] : differences(was, is))
          reworded.push_back(fmt::format("{} ({}.{})", tool, key, from_to(name, hint.first, hint.second)));
      } else if (key != "name") {
        (one_of(key, {"description", "title"}) ? reworded : extended)
            .push_back(fmt::format("{} ({})", tool, from_to(key, was, is)));
      }
    }
  }
};

}  // namespace

Findings compare_definitions(const Json::array_t& before, const Json::array_t& now) {
  const Texts names = unmasked_names(names_of(before), names_of(now));
  std::multimap<std::string, const Json*> saved, current;
  for (size_t i = 0; i < names.size(); ++i) saved.emplace(names[i], &before[i]);
  for (const Json& tool : now) current.emplace(text_at(tool, "name"), &tool);

  ToolChanges tally;
  for (const auto& [name, listed] : current) {
    if (const auto old = saved.lower_bound(name); old != saved.end() && old->first == name) {
      const Json tool = sorted(*listed);
      tally.compare(excerpt(name), sorted(unmasked(*saved.extract(old).mapped(), tool)), tool);
    } else {
      tally.added.push_back(excerpt(name));
    }
  }
  for (const auto& [name, tool] : saved) tally.removed.push_back(excerpt(name));

  Findings all;
  add_finding(all, code::baseline_broken, tally.removed, "tool", "removed");
  add_finding(all, code::baseline_broken, tally.refused, "input", "no longer accepted");
  add_finding(all, code::baseline_broken, tally.unpromised, "output", "no longer promised");
  add_finding(all, code::baseline_changed, tally.reworded, "detail", "changed");
  add_finding(all, code::baseline_extended, tally.added, "tool", "added");
  add_finding(all, code::baseline_extended, tally.extended, "compatible change", "made");
  return all;
}

bool are_tools_known(const Observations& seen) {
  return seen.probe && (seen.probe->tools || seen.has(code::tools_not_offered));
}

Findings changes_since(const SavedServer& saved, const Observations& now) {
  if (saved.usable && now.has(Effect::consent)) {
    return {code::baseline_broken("It passed in the baseline, and now waits for consent.")
                .with_hint("Sign in again, or take the server out of the baseline.")};
  }
  if (!saved.tools || !now.probe || !are_tools_known(now)) return {};
  const auto& signatures = now.probe->tools;
  Findings all = compare_definitions(*saved.tools,
                                     saved.is_outline && signatures ? outline_of(*signatures) : now.probe->definitions);
  append(all, compare_inventories(saved.inventory, now.probe->inventory));
  return all;
}

}  // namespace smoke::drift
