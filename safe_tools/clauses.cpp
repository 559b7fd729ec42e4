#include "safe_tools/clauses.hpp"

#include <fmt/format.h>

#include <array>
#include <ranges>
#include <utility>

#include "base/regex.hpp"
#include "safe_tools/grammar.hpp"

namespace smoke::safe_tools {
namespace {

using Role = Clause::Role;

constexpr std::string_view comma = "\tand\t";  // the tabs tell it from an "and" of the author's
constexpr size_t longest_label = 3;            // words

/// Leaves only prose, with one line for each paragraph, heading or bullet.
std::string prose_of(std::string_view description) {
  struct Rewrite {
    Regex pattern;
    std::string_view replacement;
  };
  static const std::string value = fmt::format(" {} ", quoted_value);
  static const std::array rewrites{
      Rewrite{Regex(R"(```[^`]*+```|\{[^{}]*+\}|https?://[^\s)]*[\w/])"), value},  // code, JSON, addresses
      Rewrite{Regex(R"(\B"[^"\n]{0,40}"\B|\B'[^'\n]{0,40}'\B)"), value},           // "open" or 'closed'
      Rewrite{Regex(R"(`[^`\s]++`|\b(?:[a-zA-Z0-9]++_|[a-z]{2,}+[A-Z])\w++(?:\(\))?)"), code_name},  // get_order
      Rewrite{Regex(R"((?i)\b(?:e\.g|i\.e)\b\.?)"), "example"},  // which ends no sentence
      Rewrite{Regex(R"(\*\*|</?\w++>|(?:'|’)s\b|\(s\)|\xF0...|\xE2[\x84-\xAF].|\xEF\xB8.)"), ""},  // markup, emoji
      Rewrite{Regex(R"((?:n't|n’t|(?<=[cC]an)not)\b)"), " not"},
      Rewrite{Regex(R"((?<![:.])\n[ \t]*+(?=[a-z]\w*+(?! ?[:(])))"), " "},  // a wrapped line
  };
  std::string text(description);
  for (const Rewrite& rewrite : rewrites) text = rewrite.pattern.replace(text, rewrite.replacement);
  return text;
}

/// Reads a description line by line, and remembers whether a heading has opened a list.
class ClauseReader {
 public:
  void read_line(std::string_view line) {
    static const Regex bullet(R"(^(?:[-*]|•|\d{1,2}[.)])\s)");
    static const Regex stops(R"([.!?;](?:\s|$)|(?<=[a-z)])\.(?=[A-Z][a-z])|。|；|！)");
    const auto mark = bullet.find(line);
    const bool is_heading = line.ends_with(':') || line.starts_with('#');
    Role role = in_list_ && (mark || !follows_gap_) ? Role::item : Role::statement;
    in_list_ = role == Role::item;
    follows_gap_ = false;
    for (const std::string& sentence : split(stops.replace(line.substr(mark ? mark->front().size() : 0), "\n"), '\n')) {
      read_sentence(sentence, std::exchange(role, Role::statement), is_heading);
      if (is_heading) in_list_ = opens_list(sentence) || (in_list_ && mark);
    }
  }

  void read_gap() { follows_gap_ = true; }

  std::vector<Clause> clauses;

 private:
  static bool is_remark(std::string_view label) { return Words::opening(label).last().is(Sense::remark); }

  /// What follows "Returns:" or "Filters:" is a list of things. What follows "Note:" or "How it works:" is not.
  static bool opens_list(std::string_view label) {
    const Words all = Words::opening(label);
    return !is_remark(label) && std::ranges::any_of(all, [](const Word& word) {
      return word.is(Sense::answer) || word.is(Sense::reads) || word.is(Sense::tells) ||
             word.is(Sense::harmless_state) || word.is({code_name, "use", "supports"});
    });
  }

  /// "Args", "Git" and "When to use" are labels. "List boats" is a statement, though a colon may follow it.
  bool is_label(std::string_view part) const {
    const Words all = Words::opening(part);
    return all.size() <= longest_label && !(clauses.empty() && is_harmless_verb(all.first()));
  }

  void read_sentence(std::string_view sentence, Role role, bool is_heading) {
    static const Regex aside(R"(\([^()]*+\)|\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]|（.{0,300}?）)");
    static const Regex introduction(R"((?i)^(?:if|when|unless|for|by|given|with|to) [^,:]++,)");
    static const Regex colon(R"(:(?:\s|$)|\s[-|]++>?\s|—|–|：)");
    const std::string bare(trim(aside.replace(sentence, " ")));
    const auto opening = introduction.find(bare);
    if (opening) add(opening->front(), Role::item);
    const Texts parts = split(colon.replace(bare.substr(opening ? opening->front().size() : 0), "\n"), '\n');
    for (const std::string& part : parts) {
      const bool labels = (is_heading || &part != &parts.back()) && is_label(part);
      const bool is_title = labels && clauses.empty();
      add(part, labels ? Role::item : role);
      if (is_title || is_remark(part)) {
        role = Role::statement;
      } else if (opens_list(part)) {
        role = Role::item;
      }
    }
    for (const auto& match : aside.find_all(sentence)) add(match.front(), Role::item);
  }

  void add(std::string_view text, Role role) {
    static const Regex listing(R"(,(?!\d)|&|\s\+\s)");
    if (!words(text).empty()) clauses.push_back({listing.replace(text, comma), role});
  }

  bool in_list_ = false;
  bool follows_gap_ = false;
};

}  // namespace

std::string as_written(const Clause& clause) {
  return replace_all(replace_all(replace_all(clause.text, comma, ","), code_name, ellipsis), quoted_value, ellipsis);
}

std::vector<Clause> clauses_of(std::string_view description) {
  const std::string prose = prose_of(description);
  ClauseReader reader;
  for (const auto piece : std::views::split(prose, '\n')) {
    const std::string_view line = trim({piece.begin(), piece.end()});
    if (line.empty()) {
      reader.read_gap();
    } else {
      reader.read_line(line);
    }
  }
  return std::move(reader.clauses);
}

}  // namespace smoke::safe_tools
