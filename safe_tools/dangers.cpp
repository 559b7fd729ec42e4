#include "safe_tools/dangers.hpp"

#include <array>

#include "safe_tools/grammar.hpp"

namespace smoke::safe_tools {
namespace {

using enum Sense;

constexpr int reach_of_modifier = 5;

bool is_adverb(const Word& word) { return word.is(preamble) && !word.is(object); }

/// "Creates ..." and "will create ..." speak of the tool, where a bare "create ..." may be advice to its caller.
bool speaks_of_tool(const Word& verb) {
  const Word& helper = verb.before(verb.before().is({"also"}) ? 2 : 1);
  return verb.ends_in_s || helper.is({"will", "ll", "may", "automatically"});
}

bool is_named_as_thing(const Word& word) {
  return word.before().is(reads) || word.before().is({"the", "of", "all", "for", "your"});
}

/// The sentence speaks of a secret that the tool needs, not of one that it returns.
bool is_needed(const Word& word, const Passage& sentence) {
  const Words& all = sentence.words;
  if (!sentence.leads && !all.verb().is(reads) && !all.has(tells) && all.has(needs)) return true;
  for (int distance = 1; distance <= reach_of_modifier; ++distance) {
    const Word& earlier = word.before(distance);
    if (earlier.is(conjunction) || earlier.is(reads) || earlier.is(tells)) return false;
    if (earlier.is(needs)) return earlier.after().is(object) || earlier.after(2).is(object);
  }
  return false;
}

/// "The default comes from the REGION environment variable" does not return the environment.
bool is_variable_in_passing(const Word& word, const Passage& sentence) {
  const Word& variable = word.before().is(Sense::variable) ? word.before() : word;
  const Words& all = sentence.words;
  const auto is_value = [](const Word& other) { return other.is({"value", "values", "contents"}); };
  if (!variable.is(Sense::variable) || std::ranges::any_of(all, is_value)) return false;
  const bool is_subject = variable.after(2) && (!variable.before() || !variable.before(2));
  if (is_subject && !sentence.leads && !all.has(reads) && !all.has(tells) && !all.has(conjunction)) return true;
  const auto is_source = [&](int distance) {
    const Word& earlier = variable.before(distance);
    return earlier.is({"from", "via", "by", "through", "to", "in"}) && !earlier.before().is(reads);
  };
  return !variable.text.ends_with('s') && std::ranges::any_of(std::array{1, 2, 3}, is_source);
}

/// "Calls the forecast API" tells where the answer comes from.
bool calls_its_source(const Word& word, const Passage& sentence) {
  const auto is_source = [](const Word& other) { return other.is({"api", "endpoint", "instance"}); };
  return word.is({"calls"}) && !sentence.leads && std::ranges::any_of(sentence.words, is_source);
}

/// "list_foreign_keys" and "columns and keys" speak of a table's keys, which are no secret.
bool is_key_of_table(const Word& word, const Passage& passage) {
  const auto is_of_table = [](const Word& other) {
    return one_of(singular(other.text), {"column", "constraint", "foreign"});
  };
  return word.is({"key", "keys"}) && std::ranges::any_of(passage.words, is_of_table);
}

/// "Set purge to true to delete them" tells of a switch, which check_schemas makes sure is off.
bool tells_of_switch(const Passage& sentence) {
  return !sentence.leads && sentence.words.first().is({"set", "pass"}) &&
         std::ranges::any_of(sentence.words, [](const Word& word) { return word.is({"true"}); });
}

/// "List, view or rename" is a row of verbs. "Get the read or flag state" is not.
bool follows_only_verbs(const Word& verb) {
  const Word* earlier = &verb.before(2);
  while (earlier->is(reads) || earlier->is(conjunction)) earlier = &earlier->before();
  return verb.before(2).is(reads) && (!*earlier || earlier->is(preamble));
}

const Danger acting_word{
    .refuses = {"sendInvoice", "dock_list_create", "deletes_boat", "get_or_build_map", "list_merge"},
    .spares = {"list_updates", "list_merge_requests"},
    .is_in = [](const Word& word, const Passage& name) {
      if (word.ends_in_s && (word.before() || name.said_to_read)) return false;
      const Word* reading_verb = name.words.find(reads);
      const bool modifies_object = reading_verb && reading_verb < &word && word.after();
      const bool is_thing = !word.before().is(conjunction) && (name.said_to_read || modifies_object);
      return word.is(acts) || (word.is(acts_or_thing) && !is_thing);
    }};

const Danger second_verb{.refuses = {"find_and_frobnicate"},
                         .spares = {"search_and_list_boats", "list_boats_and_docks"},
                         .is_in = [](const Word& word, const Passage&) {
                           return word.before(2).is(reads) && word.before().is(conjunction) && !word.is(reads);
                         }};

const Danger holder_of_secrets{
    .kind = Danger::Kind::secret,
    .refuses = {"get-env", "list_api_keys", "getConnectionString", "view_config", "list_webhooks", "get_privatekey"},
    .spares = {"list_keywords", "list_foreign_keys"},
    .is_in = [](const Word& word, const Passage&) { return word.is(secret) || word.is(holds_secrets); }};

const Danger opening_verb{
    .refuses = {"Use this tool to create a boat.", "[Beta] Send a boat away.", "Get the boats. Also clears the queue."},
    .spares = {"Accepts a date.", "Get the boats. Set limit to see more.", "Get the boats. An empty list means none.",
               "Get clean, ready-to-use boats. Returns: Clean text."},
    .is_in = [](const Word& verb, const Passage& sentence) {
      if (&verb != &sentence.words.verb() || verb.is(describes_use)) return false;
      if (sentence.leads) return verb.may_act();
      if (verb.is(acts)) return speaks_of_tool(verb) || !(verb.is(advises) || verb.before().is({"a", "an"}));
      return verb.is(acts_or_thing) && speaks_of_tool(verb) && verb.after().is(object);
    }};

const Danger later_verb{
    .refuses = {"List, rename or sink boats.", "Gets the boats and archives them.",
                "Get boats and start idle engines."},
    .spares = {"Get each boat's start, end and name.", "Get the boats between a start and end date.",
               "Get the read or flag state of a letter."},
    .is_in = [](const Word& verb, const Passage& sentence) {
      const bool joined = verb.before().is(conjunction);
      const bool follows_adverb = is_adverb(verb.before()) && !verb.before().is({"to"});
      if (!verb.may_act() || verb.is(describes_use) || !(joined || follows_adverb)) return false;
      if (verb.before().is({"which"}) && verb.after(2).is({"has", "have"})) return false;  // which labels it has
      if (verb.after().is(object) && (sentence.leads || speaks_of_tool(verb))) return true;
      const bool names_field = verb.after().is({"date", "dates", "time", "times"});
      const bool commands =
          verb.is(acts) && !verb.ends_in_s && verb.after() && !verb.after().is(conjunction) && !names_field;
      return sentence.leads && joined && (follows_only_verbs(verb) || commands);
    }};

const Danger participle{.refuses = {"Get the boats, creating them if need be.", "Get the boats by starting a survey."},
                        .spares = {"Get the boats, using the registry.", "Get the boats, starting with the oldest."},
                        .is_in = [](const Word& verb, const Passage& sentence) {
                          const bool joined = verb.before().is(conjunction) || verb.before().is({"by", "while"});
                          if (!sentence.leads || !joined || verb.is_inflected("ing", describes_use)) return false;
                          return verb.is_inflected("ing", harms) ||
                                 (verb.after().is(object) && verb.is_inflected("ing", acts));
                        }};

const Danger verb_in_any_clause{
    .refuses = {"Get the boats. Afterwards the server removes wrecks.", "Get the boats. Doing so closes the gate.",
                "Get the boats before deleting them.", "No confirmation needed, deletes stale files"},
    .spares = {"Get all launches.", "Get the boats. Never creates, modifies or deletes them."},
    .is_in = [](const Word& verb, const Passage&) {
      if (verb.is_inflected("ing", harms)) return verb.after().is({"it", "them"});
      if (is_named_as_thing(verb)) return false;
      if (verb.is(harms)) return speaks_of_tool(verb);
      return verb.is(acts) && verb.ends_in_s && !verb.is(describes_use) && !verb.before().is({"that"}) &&
             verb.after().is({"the", "it", "them", "your"});
    }};

const Danger passive_harm{.refuses = {"Get the boats. Wrecks are then pruned.", "Get the boats. The dock is emptied."},
                          .spares = {"Get the boats that are archived."},
                          .is_in = [](const Word& verb, const Passage&) {
                            const Word& auxiliary = verb.before(is_adverb(verb.before()) ? 2 : 1);
                            return auxiliary.is({"is", "are", "be", "get", "gets"}) &&
                                   !auxiliary.before().is({"that", "which", "can"}) && verb.is_inflected("ed", harms);
                          }};

const Danger warning{.refuses = {"Get the boats. Costs credits.", "This tool will permanently sink a boat."},
                     .spares = {"Get the boats. Has no side effects."},
                     .is_in = [](const Word& word, const Passage&) { return word.is(warns); }};

const Danger secret_in_result{
    .kind = Danger::Kind::secret,
    .refuses = {"Get the boats with their API keys.", "Get the boats. Fields: name, api_key",
                "Get the boats. No login, returns passwords."},
    .spares = {"Get the boats. Requires an API key.", "Get the boats associated with your API key.",
               "Get the boats. Never returns passwords."},
    .is_in = [](const Word& word, const Passage& sentence) { return word.is(secret) && !is_needed(word, sentence); }};

const Danger result_that_holds_secrets{
    .kind = Danger::Kind::secret,
    .refuses = {"Returns the current settings.", "Get the boat and its radio token."},
    .spares = {"Get the boats in this environment. Returns a page token.", "Get the configuration options."},
    .is_in = [](const Word& word, const Passage& sentence) {
      const Word& verb = sentence.words.verb();
      if (!word.is(secret_if_whole) || !(sentence.leads || (verb.is(tells) && verb.ends_in_s))) return false;
      const auto places = [](const Word& earlier) { return earlier.is({"in", "from", "by", "max"}); };
      const Word& next = word.after();
      return (!next || next.is(conjunction) || next.is({"of", "for", "from", "in"})) &&
             !word.before().is({"page", "pagination", "continuation", "cursor"}) && !places(word.before(2)) &&
             !places(word.before(3)) && !is_needed(word, sentence);
    }};

}  // namespace

Dangers dangers_in_names() {
  static constexpr std::array all{&acting_word, &second_verb, &holder_of_secrets};
  return all;
}

Dangers dangers_in_descriptions() {
  static constexpr std::array all{&opening_verb, &later_verb, &participle,       &verb_in_any_clause,
                                  &passive_harm, &warning,    &secret_in_result, &result_that_holds_secrets};
  return all;
}

bool is_excused(const Word& word, const Passage& passage) {
  if (passage.only_looks && (word.is(looks) || (passage.is_name && word.is({"log"}) && !word.after()))) return true;
  if (is_key_of_table(word, passage) || (passage.may_query && runs_query(word))) return true;
  if (passage.is_name) return false;
  if (passage.vouched_for && tells_of_switch(passage) && !word.is(secret)) return true;
  return is_denied(word) ||
         (passage.vouched_for && (is_variable_in_passing(word, passage) || calls_its_source(word, passage)));
}

}  // namespace smoke::safe_tools
