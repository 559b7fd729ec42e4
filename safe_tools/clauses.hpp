// Cuts a tool's description into clauses, so that each can be judged on its own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smoke::safe_tools {

/// A piece of a description that says one thing. Its commas are written as "and".
struct Clause {
  enum class Role {
    statement,  ///< "Results are sorted by date"
    item,       ///< what stands in brackets, after a colon or under a heading: "title, author and year"
  };

  std::string text;
  Role role = Role::statement;
};

/// Stand-ins for a name in code, such as `get_order`, and for a quoted value or an address.
inline constexpr std::string_view code_name = "codename";
inline constexpr std::string_view quoted_value = "quotedvalue";

/// For a message: with its commas, and "…" for each stand-in.
std::string as_written(const Clause& clause);

/// The clauses in order. A short opening label, such as "[Beta]" or "Git:", is an item.
std::vector<Clause> clauses_of(std::string_view description);

}  // namespace smoke::safe_tools
