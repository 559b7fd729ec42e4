// A saved file holds text masked, by secrets that this run may not have, so a mask stands for any one word.
#pragma once

#include "base/secrets.hpp"

namespace smoke::drift {

/// `saved`, with each masked name replaced by one of `now` that it could be, and that no other has taken.
Texts unmasked_names(Texts saved, const Texts& now);

/// `saved`, with each masked key or text replaced by what stands in its place in `now`, if it could be that.
Json unmasked(const Json& saved, const Json& now);

}  // namespace smoke::drift
