#include "safe_tools/defaults.hpp"

#include "safe_tools/grammar.hpp"

namespace smoke::safe_tools {
namespace {

using enum Sense;

constexpr size_t longest_explanation = 400;

/// The words of one parameter, and how it stands when we leave it alone.
struct Parameter {
  enum class Default { none, off, on };  ///< false, 0 and "" are off

  Words name;
  Words description;
  Words value;  ///< of its default
  Default by_default = Default::none;
  bool is_switch = false;
  bool is_required = false;

  /// The "ack" of auto_ack.
  const Word& verb() const {
    const Word* word = &name.first();
    while (word->is({"also", "and", "auto", "auto ack", "auto commit", "do", "enable", "should"}))
      word = &word->after();
    return *word;
  }
  bool is_on() const { return by_default == Default::on; }
  bool gets_a_value() const { return is_on() || is_required; }
  bool may_be_on() const { return by_default != Default::off; }
};

Parameter::Default default_of(const Json& value) {
  if (value.is_null()) return Parameter::Default::none;
  const bool is_off = value == false || value == 0 || value.empty() || value == "" || value == "false";
  return is_off ? Parameter::Default::off : Parameter::Default::on;
}

/// As in follow_symlinks, truncate and keep_html, which are about the answer and not the data.
bool shapes_answer(const Word& word) {
  return word.is({"empty", "follow", "format", "formatting", "html", "include", "open", "order", "print", "render",
                  "resolve", "scan", "select", "truncate", "whitespace"});
}

bool is_command(const Word& verb) { return verb.is(acts) && !verb.ends_in_s && !verb.is(describes_use); }

/// "Mark them as read", "Whether to delete it" and "Old ones are pruned", but not "Include empty ones".
bool tells_of_harm(const Words& text) {
  return std::ranges::any_of(text, [&](const Word& word) {
    if (word.is(warns)) return true;
    if (word.is_inflected("ed", harms))
      return word.before().is({"is", "are", "be", "get", "gets"}) && !word.before(2).is({"that", "which"});
    if (word.is_inflected("ing", harms)) return word.after().is(object);
    const bool opens = &word == &text.verb() && !word.is({"empty"});  // Empty for the root
    return word.is(harms) && (opens || word.before().is({"to", "will"}) || word.after().is(object));
  });
}

/// mark_seen, unless it is plainly off.
bool is_acting_switch(const Parameter& it) { return it.is_switch && it.may_be_on() && is_command(it.verb()); }

/// seen: "Mark them as read", or keep: "Unless true, they are deleted".
bool is_switch_that_harms(const Parameter& it) {
  const auto inverts = [](const Word& word) {
    return word.is(negation) || word.is({"unless", "otherwise", "instead"}) ||
           (word.is({"false"}) && word.before().is(condition));
  };
  const bool only_filters = !it.is_on() && is_harmless_verb(it.description.verb());  // Include mail marked as read
  return it.is_switch && (it.may_be_on() || std::ranges::any_of(it.description, inverts)) && !only_filters &&
         tells_of_harm(it.description);
}

/// commit or auto_stash, on by default. Its verb may be a thing elsewhere, or one that we do not know.
bool is_doubtful_switch(const Parameter& it) {
  const auto may_command = [](const Word& verb) {
    return verb.may_act() && !verb.ends_in_s && !verb.is(describes_use) && !shapes_answer(verb);
  };
  const bool is_automatic = it.name.first().is({"auto"}) && !is_harmless_verb(it.verb());
  const Word& described = it.description.verb();
  return it.is_switch && it.is_on() && !described.is({"include"}) &&
         (may_command(it.verb()) || is_automatic || it.name.has(warns) ||
          (may_command(described) && !described.is(advises)));
}

/// keep_unread or no_delete, which would protect the data if it were on.
bool is_idle_protection(const Parameter& it) {
  const Word& first = it.name.first();
  const bool holds_back =
      (first.is(negation) || first.is({"dont", "skip"})) && (first.after().is(harms) || first.after().is(warns));
  return it.is_switch && !it.is_on() && !shapes_answer(it.name.last()) &&
         (first.is({"keep", "leave", "preserve", "retain"}) || holds_back);
}

/// move_to: "Archive", or after_read: "delete".
bool has_acting_default(const Parameter& it) {
  const bool places_or_paces = it.verb().is({"start", "end", "wait", "retry"});
  const bool name_acts = is_command(it.verb()) && !places_or_paces && !shapes_answer(it.name.last());
  // Elsewhere "archive" is the name of a folder, and "create_time" that of a field.
  const bool chooses_action = it.name.first().is({"after", "if", "on", "when"}) || it.name.last().is(selector) ||
                              it.name.last().is({"behavior", "behaviour", "options", "policy", "strategy"});
  const bool value_acts = chooses_action && (it.value.has(harms) || it.value.has(warns));
  return !it.is_switch && it.gets_a_value() && (name_acts || value_acts);
}

/// path: "Where to save the file".
bool is_value_that_harms(const Parameter& it) {
  const bool only_selects = it.name.has(phrase_parameter) || it.name.is_just(page_size);
  return !it.is_switch && it.gets_a_value() && !only_selects && tells_of_harm(it.description);
}

}  // namespace

bool has_effect_by_default(const Shape::Property& parameter, ParameterContext context) {
  const Shape& shape = parameter.shape;
  const Json& value = shape["default"];
  const Parameter it{.name = Words::opening(parameter.name),
                     .description = Words::opening(view_at(shape["description"]), longest_explanation),
                     .value = Words::opening(value.is_null() ? "" : as_text(value)),
                     .by_default = default_of(value),
                     .is_switch = shape.type() == "boolean",
                     .is_required = context.is_required};
  constexpr std::array unless_vouched_for{is_switch_that_harms, is_doubtful_switch, is_idle_protection,
                                          has_acting_default, is_value_that_harms};
  return is_acting_switch(it) ||
         (!context.vouched_for && std::ranges::any_of(unless_vouched_for, [&](auto rule) { return rule(it); }));
}

}  // namespace smoke::safe_tools
