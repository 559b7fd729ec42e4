#include "base/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <atomic>
#include <utility>

#include "base/text.hpp"

namespace smoke {
namespace {

PCRE2_SPTR code_units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

pcre2_match_context* match_limits() {
  static pcre2_match_context* const context = [] {
    auto* made = pcre2_match_context_create(nullptr);
    pcre2_set_match_limit(made, 1'000'000);
    pcre2_set_heap_limit(made, 32 * 1024);  // KiB
    return made;
  }();
  return context;
}

bool decided(std::optional<bool> found) { return found ? *found : throw Regex::Undecided(); }

using PatternCode = std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)>;
using MatchData = std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)>;

MatchData match_data(uint32_t groups) { return {pcre2_match_data_create(groups, nullptr), pcre2_match_data_free}; }

}  // namespace

/// A pattern of ours that has done enough work to repay it is compiled again, to machine code.
class Regex::Compiled {
 public:
  Compiled(pcre2_code* code, Mode mode)
      : plain_(code, pcre2_code_free),
        work_(mode == Mode::ecmascript ? worth_machine_code : 0),
        checks_utf8_(mode != Mode::bytes) {
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
    ++groups;
  }

  int match(std::string_view subject, size_t from, uint32_t options, pcre2_match_data* data) {
    const auto run = [&](auto matcher, const PatternCode& code) {
      return matcher(code.get(), code_units(subject), subject.size(), from, options, data, match_limits());
    };
    count_work(subject.size() - from);
    if (!is_fast_) return run(pcre2_match, plain_);
    const int outcome = run(checks_utf8_ ? pcre2_match : pcre2_jit_match, fast_);
    return outcome == PCRE2_ERROR_JIT_STACKLIMIT ? run(pcre2_match, plain_) : outcome;
  }

  uint32_t groups = 0;  ///< the whole match is one

 private:
  static constexpr size_t worth_machine_code = 32'000;
  static constexpr size_t work_of_a_call = 256;

  void count_work(size_t bytes) {
    if (work_ >= worth_machine_code) return;
    const size_t before = work_.fetch_add(bytes + work_of_a_call);
    if (before >= worth_machine_code || before + bytes + work_of_a_call < worth_machine_code) return;
    fast_.reset(pcre2_code_copy(plain_.get()));  // other threads are using the first
    is_fast_ = fast_ && pcre2_jit_compile(fast_.get(), PCRE2_JIT_COMPLETE) == 0;
  }

  PatternCode plain_;
  PatternCode fast_{nullptr, pcre2_code_free};
  std::atomic<bool> is_fast_ = false;
  std::atomic<size_t> work_;
  bool checks_utf8_;  ///< which pcre2_jit_match would not
};

Regex::Regex(std::string_view pattern, Mode mode) {
  uint32_t options = mode == Mode::bytes ? 0 : PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C;
  if (mode == Mode::ecmascript) {
    options |= PCRE2_ALT_BSUX | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF;
  }
  int error = 0;
  size_t offset = 0;
  if (pcre2_code* code = pcre2_compile(code_units(pattern), pattern.size(), options, &error, &offset, nullptr)) {
    compiled_ = std::make_shared<Compiled>(code, mode);
  } else if (error == PCRE2_ERROR_HEAP_FAILED) {
    throw std::bad_alloc();
  } else if (mode != Mode::ecmascript) {
    throw std::logic_error("A pattern does not compile: " + std::string(pattern));
  }
}

std::optional<bool> Regex::run(std::string_view subject, size_t from, bool checked, Match* match) const {
  if (!compiled_) return std::nullopt;
  // Match data keeps the memory of its deepest search, so only that of small searches is used again.
  constexpr uint32_t usual_groups = 16;
  thread_local const MatchData usual = match_data(usual_groups);
  const bool is_usual = usual && compiled_->groups <= usual_groups && subject.size() - from < 1024;
  const MatchData own = is_usual ? MatchData(nullptr, pcre2_match_data_free) : match_data(compiled_->groups);
  pcre2_match_data* data = is_usual ? usual.get() : own.get();
  if (data == nullptr) throw std::bad_alloc();

  const int groups_set = compiled_->match(subject, from, checked ? PCRE2_NO_UTF_CHECK : 0, data);
  if (groups_set <= 0) return groups_set == PCRE2_ERROR_NOMATCH ? std::optional(false) : std::nullopt;
  if (match == nullptr) return true;
  match->assign(compiled_->groups, {});
  const size_t* bounds = pcre2_get_ovector_pointer(data);
  for (size_t group = 0; std::cmp_less(group, groups_set); ++group) {
    if (const size_t start = bounds[2 * group]; start != PCRE2_UNSET)
      (*match)[group] = subject.substr(start, bounds[2 * group + 1] - start);
  }
  return true;
}

std::optional<bool> Regex::test(std::string_view subject) const { return run(subject, 0, false, nullptr); }

bool Regex::matches(std::string_view subject) const { return decided(test(subject)); }

std::optional<Regex::Match> Regex::find(std::string_view subject, size_t from) const {
  Match match;
  if (from > subject.size()) throw Undecided();
  return decided(run(subject, from, false, &match)) ? std::optional(match) : std::nullopt;
}

std::vector<Regex::Match> Regex::find_all(std::string_view subject) const {
  std::vector<Match> found;
  size_t from = 0;
  // Only the first search checks the subject's UTF-8, or many matches would take quadratic time.
  for (Match match; decided(run(subject, from, !found.empty(), &match)) && !match[0].empty();) {
    from = offset_of(match[0], subject) + match[0].size();
    found.push_back(match);
  }
  return found;
}

std::string Regex::replace(std::string_view subject, std::string_view replacement) const {
  std::string out;
  size_t copied = 0;
  for (const Match& match : find_all(subject)) {
    const size_t start = offset_of(match[0], subject);
    out.append(subject.substr(copied, start - copied)).append(replace_all(replacement, "$0", match[0]));
    copied = start + match[0].size();
  }
  return out.append(subject.substr(copied));
}

}  // namespace smoke
