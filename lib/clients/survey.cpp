#include "clients/survey.hpp"

namespace smoke::clients {
namespace {

constexpr size_t most_examples = 5;

/// Every subschema of a schema, the root first.
class Subschemas {
 public:
  struct Node {
    const Json* value = nullptr;
    size_t parent = 0;
    std::string_view keyword;
    std::optional<std::string> key;  ///< or index, where the keyword holds several
    bool in_definitions = false;
  };

  explicit Subschemas(const Json& root) {
    if (root.is_object()) nodes_.push_back({&root});
    for (size_t index = 0; index < nodes_.size(); ++index) add_children(index);
  }

  std::span<const Node> all() const { return nodes_; }

  std::string pointer_to(const Node& node) const {
    if (&node == nodes_.data()) return "";
    const std::string key = node.key ? "/" + pointer_token(*node.key) : "";
    return fmt::format("{}/{}{}", pointer_to(nodes_[node.parent]), node.keyword, key);
  }

 private:
  void add_children(size_t parent) {
    for (const auto& [keyword, part] : members_at(*nodes_[parent].value)) {
      if (!part.is_structured()) continue;
      const bool defines = one_of(keyword, {"$defs", "definitions"});
      const bool in_definitions = defines || nodes_[parent].in_definitions;
      if (defines || one_of(keyword, {"properties", "patternProperties", "dependentSchemas"})) {
        for (const auto& [key, child] : members_at(part))
          nodes_.push_back({&child, parent, keyword, key, in_definitions});
      } else if (part.is_array() && one_of(keyword, {"items", "prefixItems", "anyOf", "oneOf", "allOf"})) {
        for (size_t index = 0; index < part.size(); ++index)
          nodes_.push_back({&part[index], parent, keyword, std::to_string(index), in_definitions});
      } else if (one_of(keyword, {"items", "additionalProperties", "contains", "not", "if", "then", "else"})) {
        nodes_.push_back({&part, parent, keyword, std::nullopt, in_definitions});
      }
    }
  }

  std::vector<Node> nodes_;
};

/// Where in a tool a rule is first broken, if it is.
std::optional<std::string> place_in(const Json& tool, const Subschemas& input, const Subschemas& output,
                                    const Rule& rule, Setting& setting) {
  if (rule.scope == Scope::tool) return rule.when.holds_for(tool, setting);
  const Subschemas& schema = rule.scope == Scope::output ? output : input;
  for (const Subschemas::Node& node : schema.all()) {
    if (node.in_definitions && rule.scope == Scope::inline_subschema) continue;
    if (const auto detail = rule.when.holds_for(*node.value, setting))
      return std::string(trim(excerpt(schema.pointer_to(node), 100) + " " + *detail));
    if (rule.scope == Scope::input) break;
  }
  return std::nullopt;
}

/// An empty hit for each rule that has a say, on the server or else on its tools.
std::vector<Hit> candidates(const Survey& survey, bool on_server) {
  std::vector<Hit> hits;
  hits.reserve(32);
  for (const Trait& trait : survey.traits != nullptr ? *survey.traits : known_traits()) {
    for (const Rule& rule : trait.rules) {
      const bool has_say = rule.unasked != Unasked::silent || survey.asked.contains(rule.client);
      if (has_say && (rule.scope == Scope::server) == on_server) hits.push_back({&trait, &rule});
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
    const Subschemas input(at(tool, "inputSchema"));
    const Subschemas output(at(tool, "outputSchema"));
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
