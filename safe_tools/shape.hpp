// A flat, bounded reading of one JSON Schema, for those who need its gist. lib/schema has the last word on validity.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace smoke::safe_tools {

/// A schema with what its local `$ref` and `allOf` add, and the first branch of `anyOf` or `oneOf` that is not null.
class Shape {
 public:
  struct Property;
  static constexpr size_t most_choices = 64;

  /// Both must outlive the shape.
  Shape(const Json& root, const Json& schema);
  explicit Shape(const Json& root) : Shape(root, root) {}

  /// A keyword's value, or null.
  const Json& operator[](std::string_view keyword) const;
  /// Its first type that is not "null", or "".
  std::string type() const;
  /// The values of its `const` or `enum`, up to `most_choices`.
  std::vector<const Json*> choices() const;
  std::vector<Property> properties() const;
  std::vector<std::string> required() const;
  Shape items() const { return {*root_, (*this)["items"]}; }

 private:
  const Json* root_;
  std::vector<const Json*> parts_;
};

struct Shape::Property {
  std::string_view name;
  Shape shape;
};

/// Whether a schema is small enough for shapes to be read from it at a bounded cost.
bool is_of_readable_size(const Json& schema);

}  // namespace smoke::safe_tools
