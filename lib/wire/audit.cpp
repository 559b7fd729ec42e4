#include "wire/audit.hpp"

#include <map>

#include "base/codes.hpp"
#include "wire/shapes.hpp"

namespace smoke::wire {
namespace {

/// Of one code, for one set of clients. Further ones are only counted, since they could not change a verdict.
constexpr ptrdiff_t most_of_a_kind = 8;
constexpr size_t max_places = 4;

/// Adds the keys that lead from `root` to `wanted`, last first. An index is a number.
bool find_path(const Json& root, const Json* wanted, Json::array_t& keys) {
  if (&root == wanted) return true;
  for (const auto& [key, part] : members_at(root)) {
    if (find_path(part, wanted, keys)) return keys.emplace_back(key), true;
  }
  for (const Json& item : list_at(root)) {
    if (find_path(item, wanted, keys)) return keys.emplace_back(&item - list_at(root).data()), true;
  }
  return false;
}

/// One mistake often breaks several rules. It is worded by the rule that most clients mind, and harms them all.
std::vector<Flaw> one_for_each_value(std::vector<Flaw> flaws) {
  std::ranges::stable_sort(flaws, std::greater(), [](const Flaw& flaw) { return flaw.impact.stops.size(); });
  std::vector<Flaw> merged;
  std::map<std::pair<const Json*, std::string>, size_t> positions;
  for (Flaw& flaw : flaws) {
    const auto [entry, is_new] = positions.try_emplace({flaw.value, flaw.missing}, merged.size());
    if (is_new) {
      merged.push_back(std::move(flaw));
      continue;
    }
    ClientImpact& impact = merged[entry->second].impact;
    impact.stops.merge(flaw.impact.stops);
    impact.drops.merge(flaw.impact.drops);
    impact.is_legal &= flaw.impact.is_legal;
    std::erase_if(impact.drops, [&](ClientKind one) { return impact.stops.contains(one); });
  }
  return merged;
}

/// How each client reads an outputSchema, and how the standard does.
std::vector<std::pair<schema::Reading, Clients>> readings_of(const Json& output_schema) {
  const auto nearest = schema::dialect_of(output_schema).value_or(schema::Draft::draft7);
  if (nearest == schema::Draft::draft7) return {{{}, {ClientKind::python}}, {{nearest, true}, typescript}};
  return {{{}, {ClientKind::python}},
          {{nearest, true}, {ClientKind::ts2}},
          {{schema::Draft::draft7, true}, {ClientKind::ts1}}};
}

}  // namespace

void Audit::check_envelope(const Json& message) {
  gather({message}, flaws_of_message(message.contains("result") ? "reply" : "notice", message, context_));
}

void Audit::check_result(const Json& result, const std::string& tool) {
  gather({result, tool}, flaws_of_message(context_.method, result, context_));
  if (context_.method != "tools/list") return;
  for (const Json& listed : list_at(result, "tools")) check_tool(listed);
}

void Audit::check_tool(const Json& tool) {
  std::vector<Flaw> flaws = flaws_of_message("tool", tool, context_);
  for (const auto& [key, side] : {std::pair("inputSchema", Side::input), std::pair("outputSchema", Side::output)}) {
    for (Flaw& flaw : flaws_of_schema(at(tool, key), side)) {
      // ts1 compiles every outputSchema as it lists the tools. The others lose only this one.
      ClientImpact& impact = flaw.impact;
      impact.drops = std::exchange(impact.stops, {});
      if (impact.drops.erase(ClientKind::ts1) > 0) impact.stops = {ClientKind::ts1};
      flaws.push_back(std::move(flaw));
    }
  }
  const std::string name = text_at(tool, "name");
  gather({tool, name.empty() ? "a tool with no name" : name}, std::move(flaws));
}

void Audit::check_output(const std::string& tool, const Json& output_schema, const Json& result) {
  if (output_schema.is_null()) return;
  std::vector<Flaw> unreadable = flaws_of_schema(output_schema, Side::output);
  std::erase_if(unreadable, [&](const Flaw& flaw) { return weight_of(flaw.impact, context_) != Effect::failure; });
  gather({output_schema, tool, "/outputSchema"}, std::move(unreadable));

  if (!result.contains("structuredContent")) {
    return gather({result, tool}, {{.value = &result,
                                    .missing = "structuredContent",
                                    .due = "is required, since the tool has an outputSchema",
                                    .impact = {.stops = official},
                                    .code = std::string(code::structured_content_missing.id)}});
  }
  std::vector<Flaw> flaws;
  for (const auto& entry : readings_of(output_schema)) {
    const schema::Reading& reading = entry.first;
    const auto listener = [&](const schema::Violation& violation) {
      Flaw flaw = plain_flaw(violation);
      flaw.impact = {.stops = entry.second, .is_legal = reading.as_ajv && output_schema.contains("$schema")};
      flaw.code = code::structured_content_invalid.id;
      // The reason points into the closest alternative, by keys that may be data.
      if (!context_.may_quote && one_of(violation.keyword, {"anyOf", "oneOf"}))
        flaw.due = fmt::format("breaks \"{}\"", violation.keyword);
      add_flaw(flaws, std::move(flaw));
    };
    const auto verdict =
        output_schema.is_object()
            ? schema::Validator(output_schema, reading)
                  .explain(output_schema, at(result, "structuredContent"), listener)
            : schema::Validation{schema::Validity::not_checked, "", "type", "the schema is not an object"};
    if (verdict.outcome == schema::Validity::not_checked && !reading.as_ajv) {
      unchecked_.push_back(
          code::schema_not_checked("The result of {} was not checked against its outputSchema ({}: {}).", excerpt(tool),
                                   verdict.keyword, excerpt(verdict.reason)));
    }
  }
  gather({at(result, "structuredContent"), tool, "/structuredContent", &output_schema}, std::move(flaws));
}

void Audit::gather(const Subject& subject, std::vector<Flaw> flaws) {
  for (const Flaw& flaw : one_for_each_value(std::move(flaws))) {
    const auto is_of_its_kind = [&](const Breach& breach) {
      return breach.impact == flaw.impact && breach.code == flaw.code;
    };
    auto like = std::ranges::find_if(breaches_, [&](const Breach& breach) {
      return breach.due == flaw.due && breach.hint == flaw.hint && is_of_its_kind(breach);
    });
    if (like == breaches_.end()) {
      if (std::ranges::count_if(breaches_, is_of_its_kind) == most_of_a_kind) {
        ++std::ranges::find_if(std::views::reverse(breaches_), is_of_its_kind)->unlisted;
        continue;
      }
      like = breaches_.insert(
          like,
          {.found = describe(flaw), .due = flaw.due, .impact = flaw.impact, .code = flaw.code, .hint = flaw.hint});
    }
    if (++like->count <= max_places) like->places.push_back(locate(subject, flaw));
  }
}

std::string Audit::describe(const Flaw& flaw) const {
  const Json& value = *flaw.value;
  if (!flaw.missing.empty()) return "missing";
  if (!context_.may_quote && !flaw.is_keyword && !value.empty()) return fmt::format("a withheld {}", value.type_name());
  return fmt::format("{}{}", value.is_array() && !value.empty() ? "the array " : "", excerpt(dump(value), 100));
}

Place Audit::locate(const Subject& subject, const Flaw& flaw) const {
  Json::array_t keys;
  if (!flaw.missing.empty()) keys.emplace_back(flaw.missing);
  find_path(subject.root, flaw.value, keys);
  const bool hides_keys = !context_.may_quote && subject.schema != nullptr;
  const std::string declared = hides_keys ? dump(*subject.schema) : "";
  std::string pointer = subject.prefix;
  for (const Json& key : std::views::reverse(keys)) {
    const bool hidden = hides_keys && key.is_string() && !contains(declared, dump(key));
    pointer += "/" + (hidden ? "*" : pointer_token(as_text(key)));
  }
  return {excerpt(subject.tool, 100), excerpt(pointer)};
}

Findings Audit::findings() const {
  Findings all;
  for (const Breach& breach : breaches_) all.push_back(finding_of(breach, context_));
  std::ranges::stable_sort(all, std::greater(), &Finding::effect);
  append(all, unchecked_);
  return all;
}

}  // namespace smoke::wire
