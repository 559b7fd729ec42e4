// Decides about one tool on its own: the call that we would make, or why we would make none.
#pragma once

#include <compare>
#include <string>

#include "safe_tools/arguments.hpp"
#include "safe_tools/chooser.hpp"
#include "safe_tools/topics.hpp"

namespace smoke::safe_tools {

/// What a call is for, from the cheapest proof that credentials work to the dearest.
enum class Purpose { identity, list, state, other, search };

/// Of two calls, the lesser is the better.
struct Cost {
  bool reads_itself = false;
  Tier tier = Tier::user;
  bool last_resort = false;
  bool may_be_local = false;  ///< it reads something that servers often hold themselves, such as templates
  bool off_subject = false;   ///< few of the server's other tools are about the same thing
  bool closed_world = false;  ///< by its annotation, which many authors also give to tools that do go out
  Effort effort = Effort::none;
  bool omits_identifier = false;  ///< servers often need one that their schema calls optional
  bool name_is_silent = false;    ///< only its description says that it reads
  Purpose purpose = Purpose::other;
  bool unpaged = false;   ///< what comes in pages comes from a store
  size_t name_words = 0;  ///< a short name tends to be a server's main, and least privileged, resource

  /// Whether the call may well succeed while the back end is down.
  bool proves_little() const { return reads_itself || may_be_local || off_subject; }
  auto operator<=>(const Cost&) const = default;
};

/// A safe call, and how good a choice it is.
struct Candidate {
  Call call;
  Cost cost;
};

using Judgement = tl::expected<Candidate, Refusal>;

/// By its annotations, wording and schemas.
Judgement judge(const Tool& tool, Tier weakest, const Topics& topics = {}, const Identifiers* known = nullptr);

/// As the tool that `entry` pins; `source` is the user or the curated map.
Judgement judge_pinned(const Tool& tool, const ServerRules& entry, Tier source);

}  // namespace smoke::safe_tools
