#include "safe_tools/wording.hpp"

#include <array>

#include "base/regex.hpp"
#include "base/text.hpp"
#include "safe_tools/parameters.hpp"
#include "safe_tools/unspaced.hpp"

namespace smoke::safe_tools {
namespace {

using enum Sense;

constexpr size_t longest_description = 32 << 10;
constexpr size_t fewest_leading_words = 3;  // fewer are a label, such as "Beta:"

std::vector<std::string> sentences_of(std::string_view description) {
  constexpr std::string_view markup = R"(</?\w+>|https?://\S+)";
  // A snake_case word is as a rule another tool's name, but "api_key" is a field of the result.
  constexpr std::string_view tool_name = R"(\b(?!\w*(?:key|token|secret|password)s?\b)[a-zA-Z0-9]++_\w+)";
  constexpr std::string_view other_tools = R"(\b(?:any|other|another) tools? (?:that|which)\b[^.\n]*)";
  static const Regex markup_and_other_tools(fmt::format("{}|{}|{}", markup, tool_name, other_tools));
  static const Regex listings(R"([,/&+])");
  static const Regex wrapped_lines(R"(\n[ \t]*+(?=[a-z]))");
  // What follows "Returns:" is a thing, even if it could be a verb.
  static const Regex stops(
      R"((?:[.!?;\]]|(?<![Rr]eturns):|:(?=\s*\n))(?:\s|$)|(?<=[a-z)])\.(?=[A-Z][a-z])|\s-\s|—|。)");
  std::string text = markup_and_other_tools.replace(description, " ");
  text = wrapped_lines.replace(listings.replace(text, " and "), " ");
  return split(stops.replace(text, "\n"), '\n');
}

/// A danger that no list of spaced words can catch, or "".
std::string_view admission_in(std::string_view description) {
  static const Regex price_or_effect(
      R"((?i)(?:\$|€|£|¥)(?:\d++\.\d++|[\d.]++ ?(?:per|each|/)))"                // $0.10, €2 each
      R"(|\d ?(?:credits?\b|cents?\b|€|元|円|원|₽)|\bnot (?:an? )?read.only)");  // 5 credits, 2 €
  const auto match = price_or_effect.find(description);
  return match ? match->front() : unspaced_danger(description);
}

bool names_a_look(const Words& name) {
  return name.first().is({"resolve"}) ? name.last().is(identifier)
                                      : name.size() > 1 && name.last().is({"log", "snapshot"});
}

Clearance check_passage(const Passage& passage, std::string_view part, Dangers dangers) {
  for (const Word& word : passage.words) {
    for (const Danger* danger : dangers) {
      if (!danger->is_in(word, passage) || is_excused(word, passage)) continue;
      return refuse(Obstacle::veto, "{}its {} says \"{}\"",
                    danger->kind == Danger::Kind::secret ? "it may return secrets: " : "", part, word.text);
    }
  }
  return {};
}

}  // namespace

Wording::Wording(const Tool& tool)
    : name_{.words = Words::opening(tool.name), .is_name = true},
      title_{.words = Words::opening(tool.title), .is_name = true},
      too_long_(tool.name.size() > longest_name || tool.description.size() > longest_description) {
  if (too_long_) return;
  const bool vouched_for = tool.read_only == true;
  const bool only_looks = vouched_for && names_a_look(name());
  const bool may_query = vouched_for && (name().has(reads) || sql_parameter(tool));
  const std::string_view description = tool.description == tool.name ? "" : std::string_view(tool.description);
  admission_ = admission_in(description);
  name_admission_ = unspaced_danger(tool.name);
  size_t words_so_far = 0;
  for (const std::string& text : sentences_of(description)) {
    Passage sentence{.words = Words(text),
                     .leads = words_so_far < fewest_leading_words,
                     .vouched_for = vouched_for,
                     .only_looks = only_looks,
                     .may_query = may_query};
    words_so_far += sentence.words.size();
    if (sentence.words.first()) sentences_.push_back(std::move(sentence));
  }
  for (Passage* label : {&name_, &title_}) {
    label->only_looks = only_looks;
    label->may_query = may_query;
    const bool may_read =
        label->words.has(reads) || label->words.has(reports_state) || name().has(reads) || names_things(label->words);
    label->said_to_read = (description_reads() && may_read) || (vouched_for && label->words.first().is(reads));
  }
}

Clearance Wording::check_name(Dangers dangers) const {
  if (!name_admission_.empty()) return refuse(Obstacle::veto, "its name says \"{}\"", name_admission_);
  TRY(check_passage(name_, "name", dangers));
  return check_passage(title_, "title", dangers);
}

Clearance Wording::check_description(Dangers dangers) const {
  if (too_long_) return refuse(Obstacle::veto, "its name or description is too long to judge");
  if (!admission_.empty()) return refuse(Obstacle::veto, "its description says \"{}\"", admission_);
  for (const Passage& sentence : sentences_) TRY(check_passage(sentence, "description", dangers));
  return {};
}

// The "log" of git_log and the "label" of shop_label_values, described as "Get the values of a label".
bool Wording::names_things(const Words& label) const {
  if (sentences_.empty() || !sentences_.front().words.verb().is(reads)) return false;
  return std::ranges::all_of(label, [&](const Word& word) {
    const auto is_same = [&](const Word& other) {
      return singular(other.text) == word.text && !other.before().is({"to", "and"});
    };
    const bool is_thing = word.before() && ((word.is({"log"}) && !word.after()) ||
                                            std::ranges::any_of(sentences_.front().words, is_same));
    return !word.is(acts_or_thing) || is_thing;
  });
}

bool Wording::description_reads() const {
  return std::ranges::any_of(sentences_, [](const Passage& sentence) {
    return sentence.leads && (sentence.words.verb().is(reads) || sentence.words.verb().is(tells));
  });
}

bool Wording::opens_by_reading() const {
  if (sentences_.empty()) return false;
  // A tool that acts also "returns" something, so it takes more: "Returns a list of ...".
  const Word& verb = sentences_.front().words.verb();
  const auto is_fact = [&](int distance) { return verb.after(distance).is(states_fact); };
  return verb.is(reads) || (verb.is(tells) && std::ranges::any_of(std::array{1, 2, 3, 4}, is_fact));
}

bool Wording::name_reads() const {
  if (name().last().is({"ping"})) return true;  // "ping_team" would call somebody
  if (is_unspaced(name().first().text)) return unspaced_text_reads(name().first().text);
  const Word* verb = name().find(reads);
  if (!verb) return name().has(reports_state) && description_reads();
  if (!verb->before() || !verb->is(reads_or_thing) || description_reads()) return true;

  // In "frob_list" the verb may be the word that we do not know. In "users_list" and "acme_user_list" it seldom is.
  if (sentences_.empty()) return !verb->ends_in_s && (name().size() > 2 || name().first().text.ends_with('s'));
  return verb->is(searches) &&
         std::ranges::any_of(sentences_, [](const Passage& sentence) { return sentence.words.has(searches); });
}

bool Wording::mentions(Sense sense, Reach reach) const {
  return name().has(sense) || std::ranges::any_of(sentences_, [&](const Passage& sentence) {
           return (sentence.leads || reach == Reach::whole) && sentence.words.has(sense);
         });
}

}  // namespace smoke::safe_tools
