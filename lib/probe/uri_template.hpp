// The URI templates of resources (RFC 6570), as far as servers use them.
#pragma once

#include <functional>

#include "base/text.hpp"

namespace smoke {

/// A template such as shop://orders/{id}{?fields}. Its query and its fragment are optional, and are left out.
class UriTemplate {
 public:
  /// Gives a variable's value, if there is one. `thing` is the last word before it: "orders" in the example.
  using Lookup = std::function<std::optional<std::string>(const std::string& name, const std::string& thing)>;

  explicit UriTemplate(std::string_view text);

  /// Nothing if a variable has no value, or the template is malformed.
  std::optional<std::string> fill(const Lookup& lookup) const;
  /// Whether some values would give that URI.
  bool fits(std::string_view uri) const;

 private:
  /// A variable, and the fixed text before it.
  struct Slot {
    std::string before;
    std::string name;
    bool takes_slashes = false;
  };

  std::vector<Slot> slots_;
  std::string end_;
  bool is_sound_ = true;
};

}  // namespace smoke
