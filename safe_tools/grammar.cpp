#include "safe_tools/grammar.hpp"

#include <array>

#include "safe_tools/clauses.hpp"

namespace smoke::safe_tools {
namespace {

using enum Sense;

constexpr int reach_of_negation = 4;

bool is_participle(const Word& word) {
  return word.text.size() > 4 && (word.text.ends_with("ed") || word.text.ends_with("ing"));
}

/// A plural, or a verb in the third person, whether we know the word or not.
bool has_s_form(const Word& word) {
  const std::string_view text = word.text;
  const bool only_looks_so =
      contains(text, " ") || text.ends_with("ings") || word.is({"docs", "news", "sales", "series"});
  return text.size() > 3 && text.ends_with('s') && !one_of(text.substr(text.size() - 2), {"ss", "us", "is", "cs"}) &&
         !only_looks_so;
}

bool is_manner(const Word& word) {
  return word.is({"also", "only", "always", "then", "just", "still", "already"}) ||
         (word.text.size() > 5 && word.text.ends_with("ly") && !word.may_act());
}

const Word& word_before(const Word& word) {
  const Word* earlier = &word.before();
  while (is_manner(*earlier)) earlier = &earlier->before();
  return *earlier;
}

bool is_particle(const Word& word) {
  return word.is({"up", "off", "out", "down", "away", "back", "against"}) && !word.after().is({"to"});
}

bool is_noun_like(const Word& word) {
  return word && !is_function_word(word) && !is_participle(word) && !is_value(word);
}

/// "the gate" or "them", but not the "that" of "boats that sail".
bool opens_object(const Word& word) { return word.is(object) && !word.is({"that", "new", "one"}); }

/// What follows "is", "will" or "has".
bool is_harmless_complement(const Word& word) {
  if (word.is({"returned", "shown", "given", "provided", "displayed", "reported", "passed"}) && word.after().is({"to"}))
    return false;
  const bool is_vague =
      word.is_inflected("ed", describes) || word.is_inflected("ed", works_out);  // "is considered" may hide anything
  if (word.is(harmless_state) || is_value(word) || (is_harmless_verb(word) && !is_vague)) return true;
  const auto is_answer = [&](int distance) { return word.after(distance).is(answer); };
  return word.is(answer) ||
         ((word.is(object) || word.is(preposition)) && std::ranges::any_of(std::array{1, 2, 3}, is_answer));
}

/// "boats that are moored" and "boats you have seen" pick out the boats. "..., which are then sold" tells of an effect.
bool picks_out(const Word& verb) {
  const Word& subject = verb.before();
  const Word& earlier = subject.before(subject.is({"user"}) ? 2 : 1);
  const bool is_relative = subject.is({"that", "which", "who", "you", "user", "they", "i"}) && earlier &&
                           !earlier.is(conjunction) && !earlier.is({"note"});
  const bool is_ongoing = verb.after().text.ends_with("ing");
  return is_relative && (verb.is({"was", "were", "has", "have", "had", "are", "can", "may", "might"}) || is_ongoing);
}

}  // namespace

bool is_value(const Word& word) {
  return word.is({code_name, quoted_value}) || (word && word.text.front() >= '0' && word.text.front() <= '9');
}

bool is_function_word(const Word& word) {
  return std::ranges::any_of(std::array{object, preposition, conjunction, auxiliary, condition, negation},
                             [&](Sense sense) { return word.is(sense); }) ||
         is_manner(word) || word.is({"you", "they", "which", "who", "there"});
}

bool is_harmless_verb(const Word& word) {
  const bool keeps_sense =
      one_of(singular(word.text), {"echo", "filter", "find", "list", "narrow", "read"}) || word.is({"echoes"});
  if (is_particle(word.after()) && !keeps_sense && !contains(word.text, " ")) return false;  // "shows up", "gives away"
  return std::ranges::any_of(std::array{reads, tells, works_out, describes}, [&](Sense sense) {
    return word.is(sense) || word.is_inflected("ing", sense) || word.is_inflected("ed", sense);
  });
}

/// A denial runs on through a list, as in "never creates, edits or deletes", but not into the next clause.
bool is_denied(const Word& word) {
  const auto alarms = [](const Word& other) { return other.may_act() || other.is(secret) || other.is(warns); };
  const bool is_own_verb = word.may_act() && word.ends_in_s;
  bool in_list = false;
  int distance = 0;
  for (const Word* earlier = &word.before(); *earlier && distance < reach_of_negation; earlier = &earlier->before()) {
    if (earlier->is(negation)) return !(in_list && is_own_verb) || earlier->is({"never"});
    const bool parts = earlier->is(conjunction) && !earlier->is({"or"}) && !earlier->after().is(conjunction);
    const bool goes_on = (alarms(earlier->before()) || alarms(earlier->before(2))) && !earlier->after().is(tells);
    if (parts && !goes_on) return false;
    in_list |= parts;
    if (!earlier->is(conjunction)) ++distance;
  }
  return false;
}

bool is_harmless_to_deny(const Word& word) {
  if (word.is(auxiliary) || word.is(object) || is_manner(word)) return is_harmless_to_deny(word.after());
  if (word.is({"safe", "read only", "same"})) return false;
  return word.may_act() || word.is_inflected("ed", acts) || word.is(secret) || word.is(warns) ||
         is_harmless_complement(word);
}

bool runs_query(const Word& word) {
  const auto is_query = [&](int distance) { return word.after(distance).is({"query", "queries", "sql"}); };
  return one_of(singular(word.text), {"exec", "execute", "run"}) &&
         std::ranges::any_of(std::array{1, 2, 3, 4}, is_query);
}

bool stands_as_verb(const Word& word, bool has_opening_verb) {
  const Word& earlier = word_before(word);
  const Word& next = word.after();
  if (word.is(auxiliary)) return !earlier.is(auxiliary) && !earlier.is(negation) && !earlier.is({"to"});
  if (is_function_word(word) || is_value(word) || word.is(harmless_state) || word.is(preamble)) return false;
  if (earlier.is({"without"}) || earlier.before().is({"instead"}) || (word.may_act() && is_denied(word))) return false;

  const bool starts = !earlier || earlier.is(conjunction);
  const bool s_form = has_s_form(word);
  const bool is_gerund = word.text.size() > 5 && word.text.ends_with("ing");
  const bool takes_object = opens_object(next) || next.is({"you"});
  const bool takes_noun =
      is_noun_like(next) && !next.is(tells) && !next.is(describes) && !next.is(works_out) && !next.is(harmless_state);
  const bool takes_it = next.is({"it"}) && !is_noun_like(next.after()) && !next.after().is(auxiliary);
  const bool follows_opening_verb = has_opening_verb && !earlier.before(2) && earlier.before().is(reads);
  // Each sign is followed by an example, in which "frob" is a verb that we do not know.
  const std::array signs{
      next.is({"them"}) || takes_it,                                                  // frob them
      takes_object && (starts || is_gerund || earlier.is({"to", "so"})),              // and frob the boat
      takes_object && s_form && !has_opening_verb,                                    // the call frobs the boat
      takes_noun && s_form && (starts || !has_opening_verb),                          // and frobs boats
      is_particle(next) && (starts || (s_form && !next.is({"against"}))),             // frobs up
      earlier.is({"we", "they"}) || (s_form && earlier.is({"it", "this", "which"})),  // it frobs
      is_gerund && earlier.is({"by", "after", "while"}) && !next.is({"name", "title", "id"}),  // by frobbing
      starts && word.is_inflected("ing", acts) && !next.is(preposition),                       // and resetting counters
      starts && word.is(harms),                                                                // and clear
      starts && follows_opening_verb,                                                          // get and frob
  };
  return has(signs, true);
}

bool is_harmless_predicate(const Word& verb) {
  if (!verb.is(auxiliary)) return is_harmless_verb(verb);
  if (verb.is({"must", "should"}) || picks_out(verb)) return true;  // a demand on the caller
  const Word* complement = &verb.after();
  for (; complement->is(auxiliary) || complement->is(negation) || is_manner(*complement);
       complement = &complement->after()) {
    if (complement->is(negation)) return is_harmless_to_deny(complement->after());
  }
  if (!*complement) return true;
  // In "are sorted by date and frobbed" the auxiliary leads to both.
  for (const Word* later = complement; *later; later = &later->after()) {
    const bool is_second = word_before(*later).is(conjunction) && later->text.ends_with("ed");
    if (is_second && !is_harmless_complement(*later)) return false;
  }
  return is_harmless_complement(*complement);
}

}  // namespace smoke::safe_tools
