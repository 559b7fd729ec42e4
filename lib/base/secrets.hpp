// The values that no output may show. Any thread may add to them; only what writes output may redact.
// credentials.hpp says which of the user's values belong here.
#pragma once

#include <map>
#include <shared_mutex>

#include "base/json.hpp"
#include "base/text.hpp"

namespace smoke {

inline constexpr std::string_view mask = "[redacted]";

/// Whether `masked` is what masking could have made of `text`. Each mask stands for one word, never for a sentence.
bool could_be(std::string_view masked, std::string_view text);

/// How a secret that has spaces in it is masked. `could_be` needs a mask for each word.
enum class Masks { one_for_each_secret, one_for_each_word };

/// The secrets that a run knows of, in every spelling.
class Secrets {
 public:
  /// From now on `value` is masked: whole or in large part, however escaped, wrapped or encoded in base64. Values
  /// under four characters are not taken, since they would match everywhere.
  void add(std::string_view value);
  void add(const Texts& values);
  /// Masks a value only where it follows its name, as in a dump of variables: elsewhere it may be an ordinary word.
  void add_named(std::string_view name, std::string_view value);

  /// Also masks well-known token shapes, and the value of any key that plainly names a credential.
  std::string redact(std::string_view text, Masks masks = Masks::one_for_each_secret) const;
  Json redact_json(const Json& value, Masks masks = Masks::one_for_each_secret) const;

 private:
  struct Span {
    size_t begin;
    size_t end;
    auto operator<=>(const Span&) const = default;
  };
  using Spans = std::vector<Span>;

  void add_spelling(std::string_view spelling, size_t shown = 0);
  std::optional<Span> match_at(std::string_view text, size_t start) const;
  Spans find(std::string_view text, int layers) const;

  mutable std::shared_mutex mutex_;
  std::map<std::string, size_t, std::less<>> spellings_;  ///< with how many of its first bytes may be shown
  /// By a hash of a spelling's first bytes, so that a search costs the same for one secret as for ten thousand.
  std::vector<bool> openings_;
};

}  // namespace smoke
