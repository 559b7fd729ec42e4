// Reads the fields of one server's entry. An error names the field and never quotes its value.
#pragma once

#include "config/variables.hpp"
#include "net/url.hpp"

namespace smoke::config {

/// Whatever their case and underscores.
bool is_same_key(std::string_view a, std::string_view b);
/// Null if there is none. `clientId` also finds `client_id` and `CLIENT_ID`.
const Json& find_key(const Json& object, std::string_view key);

/// One entry, with the variables that its fields may use.
class FieldReader {
 public:
  FieldReader(const Json& object, const Variables& variables, std::string_view name)
      : object_(object), variables_(variables), name_(name) {}

  const Json& operator[](std::string_view key) const { return find_key(object_, key); }
  /// The first of these keys that has a value, or "".
  std::string_view first_of(std::initializer_list<std::string_view> keys) const;
  FieldReader nested(std::string_view key) const { return {(*this)[key], variables_, name_}; }

  Result<bool> flag(std::string_view key, bool otherwise) const;
  /// With its variables filled in; empty if there is none.
  Result<std::string> text(std::string_view key) const;
  /// The same, and absolute.
  Result<Path> path(std::string_view key) const;
  /// These three leave variables as they are.
  Result<std::string> written(std::string_view key) const;
  Result<std::vector<std::string>> list(std::string_view key) const;
  Result<Fields> map(std::string_view key) const;

  std::string expand_tilde(const std::string& text) const;
  const Variables& variables() const { return variables_; }
  const Json& object() const { return object_; }
  /// The server's.
  std::string_view name() const { return name_; }

 private:
  const Json& object_;
  const Variables& variables_;
  std::string_view name_;
};

}  // namespace smoke::config
