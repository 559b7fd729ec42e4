// What a keyword is, and the verdicts that keywords give.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "schema/document.hpp"
#include "schema/validate.hpp"

namespace smoke::schema {

class Evaluator;

/// One keyword of one schema, applied to one value.
struct KeywordUse {
  Evaluator& evaluator;
  const Json& schema;
  const Json& argument;  ///< the keyword's value, known to have its shape
  const Json& instance;
};

/// The instances that a keyword is about. All others pass it.
enum class Subject { any, number, string, array, object };

/// What a keyword's value must look like.
enum class ArgumentType {
  any,
  boolean,
  number,
  positive_number,
  count,
  text,
  list,
  types,
  names,
  names_by_name,
  schema,
  schemas,
  schema_or_schemas,
  schemas_by_name,
  schemas_or_names_by_name,
};

bool is_about(Subject subject, const Json& instance);
bool has_shape(const Json& argument, ArgumentType shape);

/// One keyword of JSON Schema, and how to apply it.
struct Keyword {
  std::string_view name;
  Subject subject;
  ArgumentType shape;
  Validation (*check)(const KeywordUse&);  ///< null if a sibling keyword reads this one
  std::optional<Draft> only_in;
  bool only_ajv = false;
};

/// The keywords that look at the instance itself.
std::span<const Keyword> assertions();
/// The keywords that apply subschemas.
std::span<const Keyword> applicators();

inline Validation invalid(std::string reason) { return {.outcome = Validity::invalid, .reason = std::move(reason)}; }
inline Validation not_checked(std::string reason) {
  return {.outcome = Validity::not_checked, .reason = std::move(reason)};
}
inline Validation unmatchable() { return not_checked("a pattern does not compile, or is too costly to match"); }

/// Three-valued "and": one invalid part settles it, even after a part that could not be judged.
class Conjunction {
 public:
  /// False once the verdict is settled.
  bool add(Validation&& part) {
    if (part.outcome == Validity::valid) return true;
    if (part.outcome == Validity::invalid || !worst_) worst_ = std::move(part);
    return worst_->outcome != Validity::invalid;
  }
  Validation verdict() && { return worst_ ? std::move(*worst_) : Validation(); }

 private:
  std::optional<Validation> worst_;
};

template <class Range, class Check>
Validation check_all(const Range& range, Check check) {
  Conjunction all;
  for (const auto& element : range) {
    if (!all.add(check(element))) break;
  }
  return std::move(all).verdict();
}

/// Whether the instance has all the properties in the list `names`.
Validation require_properties(const KeywordUse& use, const Json& names);

}  // namespace smoke::schema
