#include "clients/rules.hpp"

#include "base/codes.hpp"
#include "base/table.hpp"

namespace smoke::clients {
namespace {

constexpr std::array<std::string_view, 6> scope_names{"server",          "tool",  "input", "subschema",
                                                      "inlineSubschema", "output"};
constexpr std::array<std::string_view, 3> unasked_names{"", "note", "silent"};

#define CODE(name, id, effect, hint) code::name,
constexpr auto all_codes = std::to_array<Code>({
#include "base/codes.inc"
});
#undef CODE

/// For the names that rules.schema.json cannot check: those of another table, and those that a rule inherits.
template <class Value>
Value known(const std::optional<Value>& found, const Json& place) {
  return found ? *found : throw std::logic_error("The client rules have a mistake at " + dump(place));
}

Rule read_rule(const Json& own, const Json& trait, const Json& sources) {
  Json rule = own;
  for (const char* key : {"outcome", "does", "in", "when", "unasked", "userAgent"})
    rule.emplace(key, Json(at(trait, key)));
  const Json& source = at(sources, text_at(rule, "source"));
  const bool is_complete = at(rule, "does").is_string() && !at(rule, "when").is_null();
  return {.client = known(is_complete ? client_named(text_at(source, "client")) : std::nullopt, own),
          .outcome = known(named_in<Outcome>(outcome_names, text_at(rule, "outcome")), own),
          .does = text_at(rule, "does"),
          .proof = {known(named_in<Standing>(standing_names, text_at(source, "standing")), own),
                    text_at(source, "version"), text_at(source, "date"), text_at(source, "source")},
          .scope = known(named_in<Scope>(scope_names, text_at(rule, "in")), own),
          .when = Condition(at(rule, "when")),
          .unasked = known(named_in<Unasked>(unasked_names, text_at(rule, "unasked")), own),
          .user_agent = text_at(rule, "userAgent")};
}

}  // namespace

std::vector<Trait> read_rules(std::string_view text) {
  const Json file = load_table(text);
  std::vector<Trait> traits;
  for (const Json& entry : list_at(file, "traits")) {
    const Code& kind = all_codes.at(known(named_in<size_t>(code::ids, text_at(entry, "code")), entry));
    Trait trait{std::string(kind.id), text_at(entry, "what"), entry.value("hint", std::string(kind.hint))};
    for (const Json& rule : list_at(entry, "rules")) trait.rules.push_back(read_rule(rule, entry, at(file, "sources")));
    trait.lacks_transport = entry.contains("lacksTransport");
    traits.push_back(std::move(trait));
  }
  return traits;
}

const std::vector<Trait>& known_traits() {
  static const std::vector<Trait> traits = read_rules(
#include "rules.jsonc.inc"
  );
  return traits;
}

}  // namespace smoke::clients
