// Turns text into words that know which lists of words.jsonc they are on.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"

namespace smoke::safe_tools {

/// Of a tool or a parameter. Nothing longer is judged, so nothing longer is called.
inline constexpr size_t longest_name = 256;

/// One for each list in words.jsonc, which explains them.
enum class Sense {
  reads,
  reads_or_thing,
  tells,
  reports_state,
  states_fact,
  acts,
  acts_or_thing,
  harms,
  advises,
  describes_use,
  warns,
  secret,
  needs,
  holds_secrets,
  secret_if_whole,
  language,
  query_language,
  code_parameter,
  selector,
  effect_parameter,
  identifier,
  address,
  folder,
  document_type,
  private_file,
  searches,
  phrase_parameter,
  page_size,
  quantity,
  public_thing,
  identity,
  last_resort,
  looks,
  variable,
  itself,
  side_topic,
  local_thing,
  built_in,
  held_locally,
  record_of_failures,
  error_field,
  success_field,
  status_field,
  message_field,
  wrapper_field,
  envelope_field,
  record_field,
  works_out,
  describes,
  harmless_state,
  answer,
  doubtful,
  money,
  one_call,
  remark,
  foreign,
  auxiliary,
  preposition,
  condition,
  conjunction,
  negation,
  object,
  preamble,
};

/// A word among its neighbours. Past either end of a text is a word that is false and means nothing, so that rules
/// can look around freely.
struct Word {
  std::string text;  ///< one word, or a listed phrase of two
  uint64_t senses = 0;
  bool ends_in_s = false;  ///< a plural, or a verb in the third person
  const Word* previous = nullptr;
  const Word* next = nullptr;

  explicit operator bool() const { return !text.empty(); }
  const Word& before(int distance = 1) const;
  const Word& after(int distance = 1) const;

  bool is(Sense sense) const { return (senses >> static_cast<int>(sense) & 1U) != 0; }
  bool is(std::initializer_list<std::string_view> spellings) const { return has(spellings, text); }
  bool may_act() const { return is(Sense::acts) || is(Sense::acts_or_thing); }
  /// Whether it is a verb of that sense with that ending: "dropped" and "saving" are.
  bool is_inflected(std::string_view ending, Sense sense) const;
};

/// The words of a name or a sentence. The first word of a listed phrase stands for the whole of it.
class Words {
 public:
  explicit Words(std::string_view text);
  /// Of a text that may be of any length.
  static Words opening(std::string_view text, size_t bytes = longest_name) { return Words(text.substr(0, bytes)); }
  Words(Words&&) = default;  // and no copy, since the words point at each other

  auto begin() const { return words_.begin(); }
  auto end() const { return words_.end(); }
  size_t size() const { return words_.size(); }
  const Word& first() const;
  const Word& last() const;
  /// Where a sentence's verb stands: after "This tool will also".
  const Word& verb() const { return *verb_; }

  const Word* find(Sense sense) const;
  bool has(Sense sense) const { return find(sense) != nullptr; }
  /// Whether it is one word or phrase of that sense, and no more.
  bool is_just(Sense sense) const { return first().is(sense) && size() == (contains(first().text, " ") ? 2 : 1); }

 private:
  std::vector<Word> words_;
  const Word* verb_;
};

/// "boats" gives "boat", and "entries" gives "entry". Any other word stays as it is.
std::string singular(std::string_view word);

/// The entries of one of the lists under "unspaced".
Texts unspaced_words(std::string_view list);

/// A harmless value for a parameter of that name, or null.
const Json& sample_for(std::string_view parameter);

}  // namespace smoke::safe_tools
