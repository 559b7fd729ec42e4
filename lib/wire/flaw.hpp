// One violation of a shape, read in the light of the keywords that messages.jsonc adds to JSON Schema.
#pragma once

#include "schema/validate.hpp"
#include "wire/harm.hpp"

namespace smoke::wire {

struct Flaw {
  const Json* value;    ///< or the object that lacks it
  std::string missing;  ///< its name, if it is not there
  std::string due;
  Harm harm;
  std::string code;
  std::string hint;
  bool is_keyword = false;  ///< the value should be one of the protocol's fixed words, so it is no content
};

/// A violation of any schema, which harms nobody so far.
Flaw plain_flaw(const schema::Violation& violation);

/// A violation of one of our own shapes, by a value that `readers` read. Nothing if `only` names none of `tags`.
std::optional<Flaw> annotated_flaw(const schema::Violation& violation, std::span<const std::string_view> tags,
                                   const Readers& readers);

}  // namespace smoke::wire
