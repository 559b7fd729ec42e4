#include "cause/classifier.hpp"

#include "base/regex.hpp"
#include "base/table.hpp"

namespace smoke::cause {
namespace {

constexpr size_t longest_part = 4 << 10;

const Json& table() {
  static const Json rows = load_table(
#include "signs.jsonc.inc"
  );
  return rows;
}

Cause cause_of(const Json& row) { return named_in<Cause>(cause_names, text_at(row, "cause")).value(); }

Texts signs_in(const Json& row, std::initializer_list<Column> columns) {
  Texts signs;
  for (const std::string& code : has(columns, Column::codes) ? texts_at(row, "codes") : Texts())
    signs.push_back("(?-i:" + code + ")");
  for (const auto& [language, words] : members_at(row, "words")) {
    if (has(columns, language == "en" ? Column::english : Column::other_languages)) append(signs, texts_at(words));
  }
  return signs;
}

std::string any_of(const Texts& signs) { return signs.empty() ? "(?!)" : "(?i:" + join(signs, "|") + ")"; }

/// The codes or the words of one row.
struct Sign {
  Regex pattern;
  Diagnosis diagnosis;
};

/// In the order in which they are tried: codes, then words, then the rows that are only general.
std::vector<Sign> compile_signs() {
  std::array<std::vector<Sign>, 3> rounds;
  for (const Json& row : table()) {
    if (cause_of(row) == Cause::unknown) continue;
    const auto add = [&](size_t round, const Texts& signs, bool by_code) {
      if (signs.empty()) return;
      rounds.at(row.contains("general") ? 2 : round)
          .push_back({Regex(any_of(signs)), {cause_of(row), view_at(row, "hint"), by_code, row.contains("optional")}});
    };
    add(0, signs_in(row, {Column::codes}), true);
    add(1, signs_in(row, {Column::english, Column::other_languages}), false);
  }
  std::vector<Sign> all;
  for (const auto& round : rounds) append(all, round);
  return all;
}

}  // namespace

Diagnosis diagnose(std::string_view text) {
  static const std::vector<Sign> signs = compile_signs();
  // Node.js puts the error before its stack trace, and Python puts it after.
  const std::string read = text.size() <= 2 * longest_part ? std::string(text)
                                                           : fmt::format("{}\n{}", text.substr(0, longest_part),
                                                                         text.substr(text.size() - longest_part));
  const auto found = std::ranges::find_if(signs, [&](const Sign& sign) { return sign.pattern.test(read) == true; });
  return found == signs.end() ? Diagnosis() : found->diagnosis;
}

std::optional<std::string> outage_in_log(std::string_view log) {
  static const Regex beside_the_work("(?i)telemetry|analytics|posthog|otlp|update(?!d_?at)|(?<!last )retry");
  log = log.substr(0, longest_part);
  if (log.empty() || beside_the_work.matches(log)) return std::nullopt;
  for (const std::string& line : split(log, '\n')) {
    // A log says "timed out" and the like of many things, so only codes count.
    if (const Diagnosis found = diagnose(line); found.cause == Cause::outage && found.by_code) return line;
  }
  return std::nullopt;
}

std::string pattern_of(Cause cause, std::initializer_list<Column> columns) {
  Texts signs;
  for (const Json& row : table()) {
    if (cause_of(row) == cause) append(signs, signs_in(row, columns));
  }
  return any_of(signs);
}

}  // namespace smoke::cause
