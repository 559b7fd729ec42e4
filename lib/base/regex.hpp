// PCRE2 with a match limit. Unlike std::regex, no input can overflow the stack or run for ever.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace smoke {

/// A compiled pattern. Any thread may use it.
class Regex {
 public:
  enum class Mode {
    bytes,
    unicode,
    ecmascript,  ///< as near to JSON Schema's dialect as PCRE2 comes
  };
  /// The whole match, then each group, as views into the subject. A group that took no part has a null data().
  using Match = std::vector<std::string_view>;

  /// A search reached the match limit, or its subject was not UTF-8. That must never pass for "no match".
  struct Undecided : std::runtime_error {
    Undecided() : std::runtime_error("A text is too long or too odd to be searched.") {}
  };

  /// Throws std::logic_error on a mistake in a pattern of ours. An `ecmascript` one is a stranger's: ask `test`.
  explicit Regex(std::string_view pattern, Mode mode = Mode::bytes);

  /// Whether it matches anywhere. Nothing if the pattern is invalid or the search undecided; the rest throw then.
  std::optional<bool> test(std::string_view subject) const;
  bool matches(std::string_view subject) const;
  /// The first match that starts at or after `from`.
  std::optional<Match> find(std::string_view subject, size_t from = 0) const;
  std::vector<Match> find_all(std::string_view subject) const;
  /// Replaces every match. `$0` in the replacement stands for the match.
  std::string replace(std::string_view subject, std::string_view replacement) const;

 private:
  std::optional<bool> run(std::string_view subject, size_t from, bool checked, Match* match) const;

  class Compiled;
  std::shared_ptr<Compiled> compiled_;
};

/// Where `part`, a view into `whole`, begins.
inline size_t offset_of(std::string_view part, std::string_view whole) {
  return static_cast<size_t>(part.data() - whole.data());
}

}  // namespace smoke
