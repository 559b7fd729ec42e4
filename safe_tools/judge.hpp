// Decides about one tool on its own: the call that we would make, or why we would make none.
#pragma once

#include <compare>
#include <string>

#include "safe_tools/arguments.hpp"
#include "safe_tools/chooser.hpp"

namespace smoke::safe_tools {

/// What a call is for, from the cheapest proof that credentials work to the dearest.
enum class Purpose { identity, list, state, other, search };

/// Of two calls, the lesser is the better.
struct Cost {
  bool reads_itself = false;
  Tier tier = Tier::user;
  bool last_resort = false;
  bool may_be_local = false;  ///< it reads something that servers often hold themselves, such as templates
  bool closed_world = false;  ///< by its annotation, which many authors also give to tools that do go out
  Effort effort = Effort::none;
  bool omits_identifier = false;  ///< servers often need one that their schema calls optional
  bool name_is_silent = false;    ///< only its description says that it reads
  Purpose purpose = Purpose::other;
  bool unpaged = false;   ///< what comes in pages comes from a store
  size_t name_words = 0;  ///< a short name tends to be a server's main, and least privileged, resource

  auto operator<=>(const Cost&) const = default;
};

struct Candidate {
  Call call;
  Cost cost;
};

using Judgement = tl::expected<Candidate, Refusal>;

/// Whether documentation or the time, which are side topics for most servers, are this one's real work.
enum class SideTopics { aside, main_work };
SideTopics side_topics_of(std::span<const Tool> tools);

/// By its annotations, wording and schemas.
Judgement judge(const Tool& tool, Tier weakest, SideTopics side_topics = SideTopics::aside,
                const Identifiers* known = nullptr);

/// As the tool that `entry` pins; `source` is the user or the curated map.
Judgement judge_pinned(const Tool& tool, const ServerRules& entry, Tier source);

}  // namespace smoke::safe_tools
