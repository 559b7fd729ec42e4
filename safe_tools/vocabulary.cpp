#include "safe_tools/vocabulary.hpp"

#include <fmt/ranges.h>

#include <array>
#include <unordered_map>

#include "base/table.hpp"
#include "base/text.hpp"

namespace smoke::safe_tools {
namespace {

// In the order of Sense.
constexpr std::array list_names = {
    "reads",          "reads_or_thing",   "tells",          "reports_state", "states_fact",
    "acts",           "acts_or_thing",    "harms",          "advises",       "describes_use",
    "warns",          "secret",           "needs",          "holds_secrets", "secret_if_whole",
    "language",       "query_language",   "code_parameter", "selector",      "effect_parameter",
    "identifier",     "address",          "folder",         "document_type", "private_file",
    "searches",       "phrase_parameter", "page_size",      "quantity",      "public_thing",
    "identity",       "last_resort",      "looks",          "variable",      "itself",
    "side_topic",     "local_thing",      "built_in",       "held_locally",  "record_of_failures",
    "error_field",    "success_field",    "status_field",   "message_field", "wrapper_field",
    "envelope_field", "record_field",     "works_out",      "describes",     "harmless_state",
    "answer",         "doubtful",         "money",          "one_call",      "remark",
    "foreign",        "auxiliary",        "preposition",    "condition",     "conjunction",
    "negation",       "object",           "preamble",
};
static_assert(list_names.size() == static_cast<size_t>(Sense::preamble) + 1);
static_assert(list_names.size() < 64, "each sense is a bit of Word::senses");

constexpr uint64_t bit(Sense sense) { return 1ULL << static_cast<int>(sense); }
constexpr uint64_t opens_phrase = 1ULL << list_names.size();

Texts entries_at(const Json& lists, std::string_view name) { return split(join(texts_at(lists, name), " "), ' '); }

/// The senses of each word of words.jsonc.
class Vocabulary {
 public:
  Vocabulary() {
    const Json lists = load_table(
#include "words.jsonc.inc"
    );
    senses_.reserve(4096);
    for (size_t sense = 0; sense < list_names.size(); ++sense) {
      for (const std::string& entry : entries_at(lists, list_names[sense])) learn(entry, 1ULL << sense);
      for (const std::string& entry : entries_at(at(lists, "foreign"), list_names[sense]))
        learn(entry, 1ULL << sense | bit(Sense::foreign));
    }
    unspaced = at(lists, "unspaced");
    samples = at(lists, "samples");
  }

  Word look_up(std::string text) const {
    const uint64_t as_written = senses_of(text);
    const uint64_t as_s_form = senses_of_stem(text);
    if (as_written == 0 && as_s_form == 0 && undoes_or_repeats(text)) return {std::move(text), bit(Sense::acts)};
    return {std::move(text), as_written | as_s_form, as_s_form != 0};
  }

  Json unspaced;
  Json samples;

 private:
  void learn(const std::string& entry, uint64_t sense) {
    const size_t hyphen = entry.find('-');
    if (hyphen == std::string::npos) return void(senses_[entry] |= sense);
    senses_[entry.substr(0, hyphen)] |= opens_phrase;
    for (const auto* between : {" ", ""}) senses_[replace_all(entry, "-", between)] |= sense;
  }

  uint64_t senses_of(const std::string& text) const {
    const auto found = senses_.find(text);
    return found == senses_.end() ? 0 : found->second;
  }

  uint64_t senses_of_stem(const std::string& text) const {
    if (text.size() < 3 || !text.ends_with('s')) return 0;
    const auto without = [&](size_t letters) { return text.substr(0, text.size() - letters); };
    uint64_t senses = senses_of(without(1));
    if (senses == 0 && text.ends_with("es")) senses = senses_of(without(2));
    if (senses == 0 && text.ends_with("ies")) senses = senses_of(without(3) + "y");
    return senses;
  }

  bool undoes_or_repeats(const std::string& text) const {
    const bool prefixed = text.starts_with("un") || text.starts_with("re");
    return prefixed && Word{.senses = senses_of(text.substr(2))}.may_act();
  }

  std::unordered_map<std::string, uint64_t> senses_;
};

const Vocabulary& vocabulary() {
  static const Vocabulary loaded;
  return loaded;
}

// "delete2" is still "delete".
std::string without_trailing_digits(std::string word) {
  const size_t last_letter = word.find_last_not_of("0123456789");
  if (last_letter != std::string::npos && last_letter > 1) word.resize(last_letter + 1);
  return word;
}

const Word no_word;

const Word& walk(const Word* word, const Word* Word::* direction, int distance) {
  for (; word && distance > 0; --distance) word = word->*direction;
  return word ? *word : no_word;
}

/// Links a word to the next, and lets it stand for both if they are a listed phrase.
void join(Word& word, const Word& next) {
  word.next = &next;
  if ((word.senses & opens_phrase) == 0) return;
  const std::string stem = word.ends_in_s ? word.text.substr(0, word.text.size() - 1) : word.text;
  const Word phrase = vocabulary().look_up(stem + " " + next.text);
  if (phrase.senses == 0) return;
  word.text += " " + next.text;
  word.senses |= phrase.senses;
}

}  // namespace

const Word& Word::before(int distance) const { return walk(this, &Word::previous, distance); }
const Word& Word::after(int distance) const { return walk(this, &Word::next, distance); }

bool Word::is_inflected(std::string_view ending, Sense sense) const {
  if (text.size() < ending.size() + 2 || !text.ends_with(ending)) return false;
  const std::string stem = text.substr(0, text.size() - ending.size());
  const std::string shorter = stem.substr(0, stem.size() - 1);
  const std::string respelled = stem.back() == shorter.back() ? shorter : stem.back() == 'i' ? shorter + "y" : stem;
  return std::ranges::any_of(std::array{stem, stem + "e", respelled},
                             [&](const std::string& verb) { return vocabulary().look_up(verb).is(sense); });
}

Words::Words(std::string_view text) {
  Texts plain = words(text);
  words_.reserve(plain.size());
  for (std::string& word : plain) words_.push_back(vocabulary().look_up(without_trailing_digits(std::move(word))));
  Word* previous = nullptr;
  for (Word& word : words_) {
    word.previous = previous;
    if (previous) join(*previous, word);
    previous = &word;
  }
  verb_ = &first();
  while (verb_->is(Sense::preamble)) verb_ = &verb_->after();
}

const Word& Words::first() const { return words_.empty() ? no_word : words_.front(); }
const Word& Words::last() const { return words_.empty() ? no_word : words_.back(); }

const Word* Words::find(Sense sense) const {
  const auto found = std::ranges::find_if(words_, [&](const Word& word) { return word.is(sense); });
  return found == words_.end() ? nullptr : &*found;
}

std::string singular(std::string_view word) {
  const auto ends_in = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return word.ends_with(ending); });
  };
  const auto without = [&](size_t letters) { return std::string(word.substr(0, word.size() - letters)); };
  if (word.size() < 3 || !word.ends_with('s') || ends_in({"ss", "us"})) return without(0);
  if (word.ends_with("ies")) return without(3) + "y";
  return without(ends_in({"sses", "ches", "shes", "xes"}) ? 2 : 1);
}

Texts unspaced_words(std::string_view list) { return entries_at(vocabulary().unspaced, list); }

const Json& sample_for(std::string_view parameter) {
  return at(vocabulary().samples, fmt::format("{}", fmt::join(words(parameter), " ")));
}

}  // namespace smoke::safe_tools
