// JSON Schema validation: draft-07 and 2020-12 (the default), with local references only.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace smoke::schema {

/// The versions of JSON Schema that we can apply.
enum class Draft { draft7, draft2020 };

/// How a schema is read. The default is the standard's way, in which `format` is only an annotation.
struct Reading {
  std::optional<Draft> dialect;  ///< overrides `$schema`
  /// As the TypeScript SDKs' validator does: asserts `format`, honours `nullable`, applies `dependencies` and the
  /// siblings of `$ref` in both dialects, and divides in floating point.
  bool as_ajv = false;
};

/// Whether a value fits a schema, or whether we cannot tell.
enum class Validity { valid, invalid, not_checked };

/// The result of a validation. No field quotes a value from the instance, which may be personal data.
struct Validation {
  Validity outcome = Validity::valid;
  std::string pointer;       ///< the JSON pointer of the offending part of the instance
  std::string_view keyword;  ///< the keyword that failed, or that could not be judged
  std::string reason;        ///< a phrase such as "expected integer, got string"
};

/// A subschema, and the part of the instance that it was applied to.
struct Visit {
  const Json* schema;
  const Json* instance;
};

/// Its views last only while the listener runs.
struct Violation {
  std::span<const Visit> trail;  ///< from the outermost schema to the one that failed
  std::string_view keyword;      ///< empty if that schema is `false`
  std::string_view reason;
  const Json* missing = nullptr;  ///< the name of a property that is required
};
using Listener = std::function<void(const Violation&)>;

class Program;

/// A schema prepared for many instances and many threads. It must not outlive the schema.
class Validator {
 public:
  explicit Validator(const Json& root, Reading reading = {});

  /// Never guesses: what it cannot judge, or cannot judge within its budgets, is `not_checked`.
  Validation validate(const Json& instance) const;
  /// Applies `part`, which is the root or a subschema, and tells of every violation. The verdict is `not_checked` if
  /// there may be more, and else `valid`.
  Validation explain(const Json& part, const Json& instance, const Listener& listener) const;

 private:
  Validation run(const Json& part, const Json& instance, const Listener* listener) const;

  std::shared_ptr<const Program> program_;
};

inline Validation validate(const Json& schema, const Json& instance) { return Validator(schema).validate(instance); }

/// The dialect that `$schema` names, or the default. Nothing if it names another.
std::optional<Draft> dialect_of(const Json& schema);

/// A part of a schema, and where its reference leads.
struct Subschema {
  const Json* schema;            ///< an object
  const Json* target = nullptr;  ///< where its `$ref` leads, if anywhere
  bool used = false;             ///< false for a definition that nothing refers to

  bool dangles() const { return target == nullptr && at(*schema, "$ref").is_string(); }
};

/// Every subschema of `root` that is an object, itself included.
std::vector<Subschema> subschemas_of(const Json& root);

/// The part of `root` that a `$ref` such as "#/$defs/a" points to; null if there is none.
const Json* resolve_pointer(const Json& root, std::string_view reference);

}  // namespace smoke::schema
