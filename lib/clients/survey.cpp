#include "clients/survey.hpp"

#include "schema/walk.hpp"

namespace smoke::clients {
namespace {

constexpr size_t most_examples = 5;

using schema::SchemaTree;

/// Where in a tool a rule is first broken, if it is.
std::optional<std::string> place_in(const Json& tool, const SchemaTree& input, const SchemaTree& output,
                                    const Rule& rule, Setting& setting) {
  if (rule.scope == Scope::tool) return rule.when.holds_for(tool, setting);
  const SchemaTree& tree = rule.scope == Scope::output ? output : input;
  for (const SchemaTree::Node& node : tree.nodes()) {
    if (node.in_definitions && rule.scope == Scope::inline_subschema) continue;
    if (const auto detail = rule.when.holds_for(*node.value, setting))
      return std::string(trim(excerpt(tree.pointer_to(node), 100) + " " + *detail));
    if (rule.scope == Scope::input) break;
  }
  return std::nullopt;
}

bool has_say(const Rule& rule, const Clients& asked) {
  if (rule.unasked != Unasked::silent || asked.contains(rule.client)) return true;
  const auto is_asked = [&](ClientKind app) { return asked.contains(app); };
  return !asked.empty() && std::ranges::any_of(clients_named(info_of(rule.client).serves), is_asked);
}

/// An empty hit for each rule that has a say, on the server or else on its tools.
std::vector<Hit> candidates(const Survey& survey, bool on_server) {
  std::vector<Hit> hits;
  for (const Trait& trait : survey.traits != nullptr ? *survey.traits : known_traits()) {
    for (const Rule& rule : trait.rules) {
      if ((rule.scope == Scope::server) == on_server && has_say(rule, survey.asked)) hits.push_back({&trait, &rule});
    }
  }
  return hits;
}

/// Of a client's rules for one trait, only the first that is broken counts.
void keep(Hit hit, std::vector<Hit>& hits) {
  const auto repeats = [&](const Hit& kept) {
    return kept.trait == hit.trait && kept.rule->client == hit.rule->client;
  };
  if (std::ranges::none_of(hits, repeats)) hits.push_back(std::move(hit));
}

}  // namespace

void Survey::look_at_tools(std::span<const Json> tools, Setting setting) {
  tool_count = tools.size();
  std::vector<Hit> found = candidates(*this, /*on_server=*/false);
  for (size_t index = 0; index < tools.size(); ++index) {
    const Json& tool = tools[index];
    const SchemaTree input(at(tool, "inputSchema"));
    const SchemaTree output(at(tool, "outputSchema"));
    for (Hit& hit : found) {
      const auto place = place_in(tool, input, output, *hit.rule, setting);
      if (!place) continue;
      hit.tools.push_back(index);
      if (hit.examples.size() == most_examples) continue;
      const std::string name = excerpt(text_at(tool, "name"), 100);
      hit.examples.push_back((name.empty() ? "\"\"" : name) + (place->empty() ? "" : " (" + *place + ")"));
    }
  }
  for (Hit& hit : found) {
    if (!hit.tools.empty()) keep(std::move(hit), hits);
  }
}

void Survey::look_at_server(const ServerFacts& server) {
  facts = object_of({{"transport", server.transport},
                     {"transportDeclared", server.transport_declared},
                     {"revision", server.revision},
                     {"statelessOnly", server.stateless_only},
                     {"host", server.host},
                     {"programFolder", server.program_folder},
                     {"startupMs", server.startup_ms},
                     {"required", server.required},
                     {"pages", server.pages},
                     {"tools", tool_count},
                     {"tokens", server.tokens},
                     {"refusedAgents", server.refused_agents}});
  Setting none;
  for (Hit& hit : candidates(*this, /*on_server=*/true)) {
    if (hit.rule->when.holds_for(facts, none)) keep(std::move(hit), hits);
  }
}

std::set<std::string> Survey::agents_to_try() const {
  std::set<std::string> agents;
  if (asked.empty()) return agents;
  for (const Hit& hit : candidates(*this, /*on_server=*/true)) {
    if (asked.contains(hit.rule->client) && !hit.rule->user_agent.empty()) agents.insert(hit.rule->user_agent);
  }
  return agents;
}

}  // namespace smoke::clients
