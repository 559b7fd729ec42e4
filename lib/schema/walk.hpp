// Walks the subschemas of a schema as they are written. alternatives.hpp gathers those that apply to one value.
#pragma once

#include <functional>
#include <span>

#include "base/json.hpp"

namespace smoke::schema {

/// A value that stands where a subschema belongs. In a broken schema it may be of any type.
struct ChildSchema {
  const Json& value;
  std::string_view keyword;
  std::optional<std::string> key;  ///< its name or index, if the keyword holds several
};
void for_each_child(const Json& schema, const std::function<void(const ChildSchema&)>& visit);

/// Every subschema that is written in a schema, the root first, with the way to each. It follows no `$ref`.
class SchemaTree {
 public:
  struct Node {
    const Json* value = nullptr;
    size_t parent = 0;
    std::string_view keyword;
    std::optional<std::string> key;
    bool in_definitions = false;
  };

  explicit SchemaTree(const Json& root);

  std::span<const Node> nodes() const { return nodes_; }
  std::string pointer_to(const Node& node) const;

 private:
  std::vector<Node> nodes_;
};

/// The pointer of a keyword that validation would pass over, such as "/items/requried". Annotations are known.
std::optional<std::string> first_unknown_keyword(const Json& root);

/// Whether some `$ref` that the root uses leads back to itself, as in the schema of a tree.
bool has_reference_cycle(const Json& root);

}  // namespace smoke::schema
