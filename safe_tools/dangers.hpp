// The rules by which one word of a name or a description refuses a tool.
#pragma once

#include <span>
#include <vector>

#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {

/// A name, a title, or one sentence of a description.
struct Passage {
  Words words;
  bool is_name = false;       ///< too terse to deny anything
  bool leads = false;         ///< a sentence that says what the tool is; later ones also advise its caller
  bool vouched_for = false;   ///< the tool is marked read-only
  bool only_looks = false;    ///< and is named like "page_snapshot" or "resolve_package_id"
  bool may_query = false;     ///< it is marked read-only, and its name reads or it takes SQL
  bool said_to_read = false;  ///< a name that reads, on a tool whose description or annotation agrees
};

/// Why a word refuses a tool: it tells of an effect, or of a secret.
struct Danger {
  enum class Kind { effect, secret };

  Kind kind = Kind::effect;
  /// Examples, which the unit tests run. A description's follow the name "get_boats".
  std::vector<std::string_view> refuses;
  std::vector<std::string_view> spares;
  bool (*is_in)(const Word&, const Passage&);
};

using Dangers = std::span<const Danger* const>;
Dangers dangers_in_names();
Dangers dangers_in_descriptions();

/// Whether the word is harmless where it stands, whatever rule it breaks.
bool is_excused(const Word& word, const Passage& passage);

}  // namespace smoke::safe_tools
