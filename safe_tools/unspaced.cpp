#include "safe_tools/unspaced.hpp"

#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {
namespace {

/// The lists under "unspaced" in words.jsonc, which explains them.
struct UnspacedWords {
  Texts dangers = unspaced_words("dangers");
  Texts makes_noun = unspaced_words("makes_noun");
  Texts joins_clauses = unspaced_words("joins_clauses");
  Texts leads_to_verb = unspaced_words("leads_to_verb");
  Texts reads_first = unspaced_words("reads_first");
  Texts reads_last = unspaced_words("reads_last");
};

const UnspacedWords& unspaced() {
  static const UnspacedWords lists;
  return lists;
}

bool starts_with_any(std::string_view text, const Texts& parts) {
  return std::ranges::any_of(parts, [&](const std::string& part) { return text.starts_with(part); });
}

Texts unspaced_clauses(std::string_view text) {
  std::string parted = replace_all(replace_all(text, "\t", " "), " and ", "\n");
  for (const std::string& joint : unspaced().joins_clauses) parted = replace_all(parted, joint, "\n");
  return split(parted, '\n');
}

bool unspaced_clause_reads(const std::string& clause) {
  const UnspacedWords& lists = unspaced();
  const auto is_inside = [&](const std::string& verb) { return contains(clause, verb); };
  const auto is_last = [&](const std::string& verb) { return clause.ends_with(verb); };
  return starts_with_any(clause, lists.reads_first) || std::ranges::any_of(lists.reads_last, is_last) ||
         (starts_with_any(clause, lists.leads_to_verb) && std::ranges::any_of(lists.reads_first, is_inside));
}

}  // namespace

bool is_unspaced(std::string_view text) {
  // In UTF-8, these bytes begin the characters from U+3000 to U+DFFF.
  return std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0xE3 && byte <= 0xED; });
}

std::string_view unspaced_danger(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return "";
  for (const std::string& danger : unspaced().dangers) {
    for (size_t at = text.find(danger); at != std::string_view::npos; at = text.find(danger, at + 1)) {
      if (!starts_with_any(text.substr(at + danger.size()), unspaced().makes_noun)) return danger;
    }
  }
  return "";
}

bool unspaced_opening_reads(std::string_view text) {
  const Texts clauses = unspaced_clauses(text);
  return !clauses.empty() && unspaced_clause_reads(clauses.front());
}

bool unspaced_text_reads(std::string_view text) {
  return std::ranges::all_of(unspaced_clauses(text), unspaced_clause_reads);
}

}  // namespace smoke::safe_tools
