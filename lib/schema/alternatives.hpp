// A schema as a list of alternatives, with $ref, allOf, anyOf and oneOf worked out, so that spellings do not matter.
#pragma once

#include <map>

#include "schema/values.hpp"

namespace smoke::schema {

/// Bits, for the kinds of JSON value.
enum Kinds : unsigned {
  nulls = 1,
  booleans = 2,
  integers = 4,
  fractions = 8,
  strings = 16,
  arrays = 32,
  objects = 64,
  numbers = integers | fractions,
  anything = 127,
};
unsigned kind_of(const Json& value);
/// "integer|null", "any" or "none".
std::string type_names(unsigned kinds);

/// Schemas that all apply to one value.
using Schemas = std::vector<const Json*>;
/// By their canonical forms.
using Values = std::map<std::string, const Json*>;

/// One of the forms that a value may have under a schema.
struct Alternative {
  Schemas parts;
  unsigned kinds = anything;
  std::optional<Values> values;  ///< of `enum` and `const`

  /// What its parts give for a keyword.
  Schemas operator[](std::string_view keyword) const;
};

/// Keeps the work in proportion to the schemas' size, and off the end of the stack.
class WorkLimit {
 public:
  explicit WorkLimit(size_t steps) : left_(steps) {}

  /// False once there is none left.
  bool spend(size_t steps = 1, size_t depth = 0) {
    left_ -= depth > 200 ? left_ : std::min(left_, steps);
    return !exhausted();
  }
  bool exhausted() const { return left_ == 0; }
  Values distinct(const Schemas& values);

 private:
  size_t left_;
};

/// Which branches of `anyOf` and `oneOf` are read.
enum class Branches { all, first_not_null };

/// Turns the subschemas of one schema into alternatives. It follows only local references.
class AlternativeReader {
 public:
  AlternativeReader(const Json& root, WorkLimit& work, Branches branches = Branches::all)
      : root_(root), work_(work), branches_(branches) {}

  /// Leaves out the alternatives that no value could fit.
  std::vector<Alternative> read(const Schemas& schemas);
  /// Only the parts of each alternative, in the order in which they are written.
  std::vector<Schemas> parts_of(const Json& schema) { return expand(Alternatives(1), schema); }
  /// Where a `$ref` leads; null if it is not local.
  const Json* target_of(const Json& reference);

 private:
  using Alternatives = std::vector<Schemas>;

  Alternatives expand(Alternatives so_far, const Json& schema);
  Alternatives branch(const Alternatives& so_far, const Json::array_t& branches);
  void restrict_by(const Json& part, Alternative& shape);

  const Json& root_;
  WorkLimit& work_;
  Branches branches_;
  MemberIndex members_;
  Schemas trail_;
};

}  // namespace smoke::schema
