// A schema made ready to apply: for each subschema, the keywords that take effect and where its reference leads.
#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "schema/keyword.hpp"
#include "schema/pattern.hpp"

namespace smoke::schema {

/// A keyword, with its value in one subschema.
struct BoundKeyword {
  const Keyword* keyword;
  const Json* argument;
};

/// The rules of one subschema.
struct Node {
  std::vector<BoundKeyword> rules;
  const Json* target = nullptr;
  std::string_view malformed;  ///< a keyword of the wrong shape, which puts its siblings in doubt too
};

/// The nodes of a whole schema.
class Program {
 public:
  Program(const Json& schema, Reading how);

  const Node& node_of(const Json& subschema) const { return nodes_.at(&subschema); }

  /// Compiled once for all instances.
  Pattern pattern(const std::string& source) const;

  const Json& root;
  Reading reading;  ///< has no dialect if that is unknown, or changes part of the way down
  size_t cost;

 private:
  Node read(const Subschema& subschema) const;

  std::unordered_map<const Json*, Node> nodes_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string_view, Pattern> patterns_;
};

}  // namespace smoke::schema
