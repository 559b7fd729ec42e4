// Finds the verbs of an English clause by where they stand, so that a verb on none of our lists is still seen.
#pragma once

#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {

/// Whether it is a number, a quoted value or a name in code.
bool is_value(const Word& word);

/// Whether it is an article, a preposition, a conjunction or the like.
bool is_function_word(const Word& word);

/// Whether it is a verb, in any form, that only reads, answers or describes: "lists", "sorted", "matching".
bool is_harmless_verb(const Word& word);

/// Whether "not", "never" or the like reaches the word.
bool is_denied(const Word& word);

/// Whether "not" before the word is no warning. "Does not delete" is none, whereas "not idempotent" is one.
bool is_harmless_to_deny(const Word& word);

/// Whether it is the verb of "run a query" or "execute_sql".
bool runs_query(const Word& word);

/// Whether its neighbours show the word to be a verb: "and frobs the", "by frobbing", "will be".
/// `has_opening_verb` says that the clause has shown its main verb, after which a plural is more likely than another.
bool stands_as_verb(const Word& word, bool has_opening_verb);

/// Whether a word that stands as a verb says nothing of an effect. An auxiliary is judged by what it leads to:
/// "are sorted" is harmless, and "are frobbed" is not.
bool is_harmless_predicate(const Word& verb);

}  // namespace smoke::safe_tools
