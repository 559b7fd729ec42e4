// What has changed between two versions of a tool's schema.
#pragma once

#include "base/finding.hpp"

namespace smoke::drift {

/// Whether a schema describes what a tool takes, or what it returns.
enum class SchemaRole { input, output };
/// Gravest first.
enum class Weight { breaking, notable, harmless };

/// One difference between two versions of a schema.
struct Change {
  Weight weight;
  std::string place;  ///< such as ".filter.tags[]"
  std::string what;
  auto operator<=>(const Change&) const = default;
};
using Changes = std::set<Change>;

/// An input must accept all that it did. An output may hold nothing that it could not, but for new properties.
Changes compare_schemas(const Json& before, const Json& now, SchemaRole role);

/// `name from "this" to "that"`. Long texts are shown from where they part.
std::string from_to(std::string_view name, const Json& before, const Json& now);

}  // namespace smoke::drift
