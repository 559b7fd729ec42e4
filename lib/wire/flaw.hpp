// One violation of a shape, read in the light of the keywords that messages.jsonc adds to JSON Schema.
#pragma once

#include "schema/validate.hpp"
#include "wire/impact.hpp"

namespace smoke::wire {

/// One value that is not as it should be.
struct Flaw {
  const Json* value;    ///< or the object that lacks it
  std::string missing;  ///< its name, if it is not there
  std::string due;
  ClientImpact impact;
  std::string code;
  std::string hint;
  bool is_keyword = false;  ///< the value should be one of the protocol's fixed words, so it is no content
};

/// A huge message may have millions of flaws. Past a limit, this keeps only one for each set of affected clients.
void add_flaw(std::vector<Flaw>& flaws, Flaw flaw);

/// A violation of any schema, which affects no client so far.
Flaw plain_flaw(const schema::Violation& violation);

/// A violation of one of our own shapes, by a value that `readers` read. Nothing if `only` names none of `tags`.
std::optional<Flaw> annotated_flaw(const schema::Violation& violation, std::span<const std::string_view> tags,
                                   const Clients& readers);

}  // namespace smoke::wire
