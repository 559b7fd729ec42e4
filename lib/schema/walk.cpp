#include "schema/walk.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "base/text.hpp"
#include "schema/keyword.hpp"

namespace smoke::schema {
namespace {

bool holds_definitions(std::string_view keyword) { return one_of(keyword, {"$defs", "definitions"}); }

bool holds_subschemas_by_name(std::string_view keyword) {
  return holds_definitions(keyword) ||
         one_of(keyword, {"properties", "patternProperties", "dependentSchemas", "dependencies"});
}

bool holds_subschemas(std::string_view keyword) {
  return one_of(keyword, {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems",
                          "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
                          "unevaluatedProperties", "propertyNames", "contentSchema"});
}

bool is_known(std::string_view name, std::optional<Draft> dialect) {
  const auto is_it = [&](const Keyword& keyword) {
    return keyword.name == name && (!keyword.only_in || !dialect || keyword.only_in == dialect);
  };
  return std::ranges::any_of(assertions(), is_it) || std::ranges::any_of(applicators(), is_it) ||
         holds_definitions(name) || name.starts_with("x-") ||
         one_of(name, {"$schema", "$id", "$anchor", "$dynamicAnchor", "$comment", "title", "description", "default",
                       "examples", "deprecated", "readOnly", "writeOnly", "contentEncoding", "contentMediaType",
                       "contentSchema"});
}

}  // namespace

void for_each_child(const Json& schema, const std::function<void(const ChildSchema&)>& visit) {
  for (const auto& [keyword, value] : members_at(schema)) {
    if (!value.is_structured()) continue;
    if (holds_subschemas_by_name(keyword)) {
      for (const auto& [name, child] : members_at(value)) {
        const bool is_list_of_names = keyword == "dependencies" && child.is_array();
        if (!is_list_of_names) visit({child, keyword, name});
      }
    } else if (holds_subschemas(keyword)) {
      if (value.is_object()) visit({value, keyword, std::nullopt});
      for (size_t index = 0; const Json& child : list_at(value)) visit({child, keyword, std::to_string(index++)});
    }
  }
}

SchemaTree::SchemaTree(const Json& root) {
  if (root.is_object()) nodes_.push_back({&root});
  for (size_t parent = 0; parent < nodes_.size(); ++parent) {
    for_each_child(*nodes_[parent].value, [&](const ChildSchema& child) {
      const bool in_definitions = holds_definitions(child.keyword) || nodes_[parent].in_definitions;
      nodes_.push_back({&child.value, parent, child.keyword, child.key, in_definitions});
    });
  }
}

std::string SchemaTree::pointer_to(const Node& node) const {
  if (&node == nodes_.data()) return "";
  const std::string key = node.key ? "/" + pointer_token(*node.key) : "";
  return fmt::format("{}/{}{}", pointer_to(nodes_[node.parent]), node.keyword, key);
}

std::optional<std::string> first_unknown_keyword(const Json& root) {
  const SchemaTree tree(root);
  for (const auto dialect = dialect_of(root); const SchemaTree::Node& node : tree.nodes()) {
    for (const auto& [name, value] : members_at(*node.value)) {
      if (!is_known(name, dialect)) return tree.pointer_to(node) + "/" + pointer_token(name);
    }
  }
  return std::nullopt;
}

// Removes each subschema that nothing leads to, until none is left or only cycles are. It does not recurse, since a
// server decides how long a chain of references is.
bool has_reference_cycle(const Json& root) {
  std::unordered_map<const Json*, std::vector<const Json*>> leads_to;
  std::unordered_map<const Json*, size_t> ways_in;
  for (const Subschema& subschema : subschemas_of(root)) {
    if (!subschema.used) continue;
    auto& next = leads_to[subschema.schema];
    for_each_child(*subschema.schema, [&](const ChildSchema& child) {
      if (!holds_definitions(child.keyword)) next.push_back(&child.value);
    });
    if (subschema.target != nullptr) next.push_back(subschema.target);
    for (const Json* reached : next) ++ways_in[reached];
  }
  for (std::vector<const Json*> free(ways_in.contains(&root) ? 0 : 1, &root); !free.empty();) {
    const auto removed = leads_to.extract(free.back());
    free.pop_back();
    if (!removed) continue;
    std::ranges::copy_if(removed.mapped(), std::back_inserter(free), [&](auto next) { return --ways_in[next] == 0; });
  }
  return !leads_to.empty();
}

}  // namespace smoke::schema
