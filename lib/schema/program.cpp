#include "schema/program.hpp"

#include "schema/budget.hpp"

namespace smoke::schema {
namespace {

/// By name, each with its place in the order in which they are applied.
const auto& keywords() {
  static const auto all = [] {
    std::unordered_multimap<std::string_view, std::pair<size_t, const Keyword*>> by_name;
    for (const auto family : {assertions(), applicators()}) {
      for (const Keyword& keyword : family) by_name.emplace(keyword.name, std::pair(by_name.size(), &keyword));
    }
    return by_name;
  }();
  return all;
}

}  // namespace

Program::Program(const Json& schema, Reading how) : root(schema), reading(how), cost(value_cost(schema)) {
  Document document(root, reading.dialect);
  reading.dialect = document.dialect();
  for (const Subschema& subschema : document.subschemas()) nodes_.emplace(subschema.schema, read(subschema));
}

Pattern Program::pattern(const std::string& source) const {
  const std::scoped_lock lock(mutex_);
  return patterns_.try_emplace(source, source).first->second;
}

Node Program::read(const Subschema& subschema) const {
  const Json& schema = *subschema.schema;
  const bool ref_stands_alone = reading.dialect == Draft::draft7 && !reading.as_ajv && schema.contains("$ref");
  std::vector<std::pair<size_t, BoundKeyword>> in_order;
  for (const auto& [name, argument] : members_at(schema)) {
    for (auto [entry, end] = keywords().equal_range(name); entry != end; ++entry) {
      const auto& [position, keyword] = entry->second;
      if (keyword->only_in && keyword->only_in != reading.dialect) continue;
      if ((keyword->only_ajv && !reading.as_ajv) || (ref_stands_alone && name != "$ref")) continue;
      in_order.push_back({position, {keyword, &argument}});
    }
  }
  std::ranges::sort(in_order, {}, &std::pair<size_t, BoundKeyword>::first);
  Node node{.target = subschema.target};
  for (const auto& [position, rule] : in_order) {
    if (!has_shape(*rule.argument, rule.keyword->shape)) return {.malformed = rule.keyword->name};
    if (rule.keyword->check != nullptr) node.rules.push_back(rule);
  }
  return node;
}

}  // namespace smoke::schema
