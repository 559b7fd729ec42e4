#include "safe_tools/understanding.hpp"

#include <array>
#include <utility>

#include "base/regex.hpp"
#include "safe_tools/clauses.hpp"
#include "safe_tools/grammar.hpp"
#include "safe_tools/shape.hpp"
#include "safe_tools/unspaced.hpp"

namespace smoke::safe_tools {
namespace {

using enum Sense;

constexpr size_t most_foreign_words = 14;
constexpr size_t longest_clause = 1000;  // bytes

/// "Sort" and "limit" are harmless when said of an answer, but a tool that opens with them may act.
bool is_reading_verb(const Word& word) { return is_harmless_verb(word) && (word.is(reads) || !word.is(describes)); }

/// Latin letters with accents, or another alphabet.
bool has_foreign_letter(const Word& word) {
  return std::ranges::any_of(word.text, [](unsigned char byte) { return byte >= 0xC3 && byte <= 0xE1; });
}

bool is_near_start(const Words& clause, const auto& fits) {
  return std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int distance) { return fits(clause.verb().after(distance)); });
}

/// "Use delete_boat to sink one" says what another tool does.
bool refers_to_another_tool(const Words& clause) {
  const Word& verb = clause.verb();
  const auto is_name = [&](int distance) {
    return verb.after(distance).is({code_name}) ||
           (verb.after(distance).is({quoted_value}) && verb.after(distance + 1).is({"tool"}));
  };
  return verb.is({"use", "call", "see", "prefer", "try"}) && std::ranges::any_of(std::array{1, 2}, is_name) &&
         !clause.has(auxiliary) && !clause.has(conjunction);
}

/// We know too little of other languages to follow a second verb, so the clause must be short and have one.
bool is_one_foreign_reading(const Words& clause) {
  static const Regex gerund("(?:[aáeé]ndo(?:l[oae]s?)?|ant)$");
  return clause.size() <= most_foreign_words && std::ranges::none_of(clause, [&](const Word& word) {
           const bool joins_last_noun = word.after() && !word.after(2) && word.before(2) && !word.after().may_act();
           return word.is(conjunction) ? !joins_last_noun : word.is(doubtful) || gerund.matches(word.text);
         });
}

/// "Each search ..." tells of something that adds up. "50 per call" and "each search result" do not.
bool counts_calls(const Word& word) {
  return word.is({"each", "every", "per"}) && word.after().is(one_call) && !word.before().is(answer) &&
         !is_value(word.before()) && !word.after(2).is(answer);
}

/// "Get a letter posted" has somebody post it.
bool has_it_done(const Word& verb) {
  const auto is_deed = [&](int distance) {
    const Word& word = verb.after(distance);
    const bool is_participle = word.text.ends_with("ed") || word.is({"sent", "made", "built", "done"});
    return is_participle && !is_function_word(word.before()) && !verb.after(3).is({"of"}) && !is_harmless_verb(word);
  };
  return verb.is({"get", "gets"}) && verb.after().is({"a", "an", "your"}) &&
         std::ranges::any_of(std::array{3, 4, 5}, is_deed);
}

/// "List a boat for sale" offers it, where "List a page of boats" reads.
bool offers_it(const Word& verb) {
  return singular(verb.text) == "list" && verb.after().is({"a", "an"}) &&
         verb.after(3).is({"at", "for", "for sale", "on"});
}

/// The verb of a condition, as in "if the boat has sunk", is not the tool's.
bool has_only_harmless_verbs(const Words& clause, bool has_opening_verb) {
  bool in_condition = false;
  for (const Word& word : clause) {
    if (word.is(condition) || word.is(conjunction)) {
      in_condition = word.is(condition) || (in_condition && word.is({"or"}));
    } else if (stands_as_verb(word, has_opening_verb)) {
      if (!std::exchange(in_condition, false) && !is_harmless_predicate(word)) return false;
    } else if (word.is({"called", "used", "invoked", "exists"})) {
      in_condition = false;
    }
    has_opening_verb |= word.before() && is_harmless_verb(word) && !word.is(answer);
  }
  return true;
}

/// Judges the clauses of one tool's description.
class ClauseJudge {
 public:
  ClauseJudge(const Tool& tool, bool name_reads) : name_(Words::opening(tool.name)), name_reads_(name_reads) {
    for (const Word& word : name_) own_words_.push_back(singular(word.text));
    for (const auto& parameter : Shape(tool.input_schema).properties()) {
      takes_identifier_ |= Words::opening(parameter.name).last().is(identifier);
      for (const std::string& word : words(parameter.name.substr(0, longest_name)))
        own_words_.push_back(singular(word));
    }
  }

  /// Whether the first statement begins as the description of a read does.
  bool opens_as_read(const Clause& clause) const {
    if (is_unspaced(clause.text) && unspaced_opening_reads(clause.text)) return true;
    const Words all(clause.text);
    if (is_reading_verb(all.verb()) || runs_query(all.verb()) || all.verb().is(looks)) return true;
    if (is_unspaced(clause.text) || all.has(foreign)) return false;
    // With no verb it may name what is returned, as "Current weather" does. In "Tidy old records" the first word is
    // a verb, so one that we do not know needs a name that only reads.
    const auto names_answer = [&](const Word& word) {
      return word.is(answer) || is_reading_verb(word) || word.is(harmless_state);
    };
    const bool name_agrees = name_reads_ || std::ranges::any_of(name_, names_answer);
    const auto is_telling = [&](const Word& word) { return names_answer(word) || (name_reads_ && is_own(word)); };
    const auto is_verb = [](const Word& word) { return is_reading_verb(word) && !word.is(answer); };
    const bool fits =
        names_answer(all.verb()) || is_near_start(all, is_verb) || (name_agrees && is_near_start(all, is_telling));
    return fits && has_only_harmless_verbs(all, false);
  }

  bool understands(const Clause& clause, bool is_first) const {
    if (is_unspaced(clause.text)) return unspaced_text_reads(clause.text);
    const Words all(clause.text);
    if (all.verb().is(foreign)) return is_harmless_verb(all.verb()) && is_one_foreign_reading(all);
    if (refers_to_another_tool(all)) return true;
    if (std::ranges::any_of(all, [&](const Word& word) { return raises_doubt(word); })) return false;
    if (is_first ? may_acquire(all) : std::ranges::any_of(all, has_foreign_letter)) return false;
    const bool opens_with_verb = is_harmless_verb(all.verb());
    // After the first statement, "Search wakes it" is as likely as "Search boats by name".
    const bool is_surely_verb =
        opens_with_verb && (is_first || all.verb().ends_in_s || is_function_word(all.verb().after()));
    if (!has_only_harmless_verbs(all, is_surely_verb)) return false;
    return is_first || opens_with_verb || clause.role == Clause::Role::item || is_about_use_or_answer(all);
  }

 private:
  bool is_own(const Word& word) const { return has(own_words_, singular(word.text)); }

  /// "Get a seat" takes one, unless something says which is meant. "Get a list" takes nothing.
  bool may_acquire(const Words& clause) const {
    const Word& verb = clause.verb();
    const auto says_which = [](const Word& word) {
      return word.is({"by", "given", "single", "specific", "specified"});
    };
    const auto is_answer = [&](int distance) { return verb.after(distance).is(answer); };
    return one_of(singular(verb.text), {"display", "fetch", "get", "obtain", "show"}) && verb.after().is({"a", "an"}) &&
           !takes_identifier_ && std::ranges::none_of(clause, says_which) &&
           std::ranges::none_of(std::array{2, 3, 4}, is_answer);
  }

  bool raises_doubt(const Word& word) const {
    const bool is_listed = word.before().is(conjunction) || word.after().is(conjunction);
    const bool tells_of_price = word.is(money) && !name_.has(money) && (!is_listed || word.is({"paid"}));
    // "Use this when exploring a new site" makes nothing new.
    const bool tells_of_use = word.before(2).is({"when"}) && word.before().is_inflected("ing", works_out);
    const bool changes_language = word.is(foreign) && word.text.size() > 2;
    return (word.is(doubtful) && !tells_of_use) || tells_of_price || changes_language || counts_calls(word) ||
           has_it_done(word) || offers_it(word);
  }

  /// Of a statement that does not open with a reading verb.
  bool is_about_use_or_answer(const Words& clause) const {
    const Word& opening = clause.verb();
    const Word& next = opening.after();
    const bool advises_caller = clause.first().is(describes_use) || clause.first().is(advises);
    const bool says_when = opening.is(condition) || opening.is({"for", "before", "after", "first", "instead"});
    const std::array openings{
        opening.is(harmless_state),                                                       // Useful for audits
        opening.is({"must", "should"}),                                                   // Must be a date
        opening.is(negation) && (is_harmless_to_deny(next) || is_own(next)),              // Never writes
        opening.is(auxiliary) && next.is(negation) && is_harmless_to_deny(next.after()),  // Does not write
        advises_caller && says_when,                                                      // Use this when
        advises_caller && (is_own(next) || next.is({code_name})),                         // Set limit
    };
    if (has(openings, true)) return true;
    if (opening.is(auxiliary)) return is_harmless_predicate(opening);  // It has a name

    // "Each entry has a name": the subject is the answer or an argument.
    bool has_subject = false;
    for (const Word* word = &opening; *word; word = &word->after()) {
      const bool is_verb = word->is(auxiliary) || word->is(tells) || word->is(describes) || word->is(works_out);
      if (is_verb && has_subject) return is_harmless_predicate(*word);
      has_subject |= word->is(answer) || is_own(*word) || word->is({code_name, quoted_value, "they"});
    }
    // "Error responses": no verb, and no word that we do not know.
    return std::ranges::all_of(clause, [&](const Word& word) {
      return is_function_word(word) || is_value(word) || word.is(answer) || word.is(harmless_state) ||
             word.is(remark) || word.is(preamble) || (is_own(word) && !word.may_act());
    });
  }

  Words name_;
  bool name_reads_;
  bool takes_identifier_ = false;
  Texts own_words_;  ///< of the tool's name and its parameters' names
};

auto not_understood(const Clause& clause) {
  return refuse(Obstacle::veto, "its description may tell of an effect, since this is not understood: \"{}\"",
                excerpt(as_written(clause), 80));
}

}  // namespace

Clearance check_understood(const Tool& tool, bool name_reads) {
  if (tool.description == tool.name) return {};
  const ClauseJudge judge(tool, name_reads);
  const bool vouched_for = tool.read_only == true;
  // Its own name must not pass for another tool's.
  const std::string description =
      contains(tool.name, "_") ? replace_all(tool.description, tool.name, "this tool") : tool.description;
  bool has_opened = false;
  for (const Clause& clause : clauses_of(description)) {
    const bool is_first = clause.role == Clause::Role::statement && !std::exchange(has_opened, true);
    if (clause.text.size() > longest_clause) return not_understood(clause);
    if (is_first && !judge.opens_as_read(clause)) return not_understood(clause);
    if (vouched_for && is_first) break;
    if (!judge.understands(clause, is_first)) return not_understood(clause);
  }
  return {};
}

}  // namespace smoke::safe_tools
