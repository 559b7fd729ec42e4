// A whole schema: its dialect, and where its references lead. Nothing outside it is ever fetched.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/json.hpp"
#include "schema/validate.hpp"
#include "schema/values.hpp"

namespace smoke::schema {

/// The part of `root` that a URI fragment such as "/$defs/a" points to, or null.
const Json* follow_pointer(const Json& root, std::string_view fragment, MemberIndex& members);

/// Resolves the references of one schema.
class Document {
 public:
  /// `forced` overrides every `$schema`.
  Document(const Json& root, std::optional<Draft> forced);

  /// Nothing if the dialect is unknown, or changes part of the way down.
  std::optional<Draft> dialect() const { return dialect_; }

  std::vector<Subschema> subschemas();

 private:
  void index(const Json& schema, const std::string* base);
  const std::string* identify(const Json& schema, const std::string* base);
  const std::string* add_name(const std::string& uri, const Json& schema);
  const Json* look_up(const Json& schema);

  std::optional<Draft> dialect_;
  bool forced_;
  /// By `$id` and by anchor. A name that two schemas claim leads nowhere.
  std::map<std::string, const Json*> named_;
  /// The base URI of each schema that has a `$ref`: a key of `named_`, or null under an unusable `$id`.
  std::unordered_map<const Json*, const std::string*> bases_;
  /// The base URI of every schema, as long as none but the root has an `$id`.
  const std::string* only_base_ = nullptr;
  const Json& root_;
  MemberIndex members_;
};

}  // namespace smoke::schema
