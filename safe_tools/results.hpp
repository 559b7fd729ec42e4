// Tells a failure that came back as an ordinary result from data that is only about failures.
#pragma once

#include <span>
#include <string>

#include "base/regex.hpp"
#include "safe_tools/tool.hpp"

namespace smoke::safe_tools {

/// What a result is, mildest first.
enum class ResultKind { work, doubtful, failure };

/// What a result is, and how we can tell.
struct Appraisal {
  ResultKind reading = ResultKind::work;
  std::string_view sign;  ///< what gave it away, in our words, which can be shown where content cannot
  std::string said;       ///< the part of the result that did
  std::string complaint;  ///< only the words in it that read as an error
  bool is_part = false;   ///< only a part of the result is an error, and the rest is the user's data
};

/// Of a `tools/call` result that does not set `isError`.
Appraisal appraise(const Tool& tool, const Json& result);
/// Whether a `tools/call` result is an error, by `isError` or by what it says.
bool is_error_result(const Tool& tool, const Json& result);

/// Reads the words, and compiles the patterns that nearly every result needs.
void prepare_to_judge();

/// One way in which a text can begin. The unit tests run the example.
struct TextForm {
  std::string_view pattern;
  std::string_view example;
};
/// What a text is, if it begins in any of these forms. The first rule that fits decides.
struct TextRule {
  ResultKind reading;
  std::string_view sign;
  std::vector<TextForm> forms;
  Regex pattern;  ///< of all the forms
};
/// Whether a text has a sign of lib/cause. Those are most of the patterns, and most texts need not wait for them to
/// compile.
enum class Symptoms { none, some };
std::span<const TextRule> text_rules(Symptoms symptoms = Symptoms::some);
/// One pattern for the start of a text, past any emoji or Markdown.
Regex compile_forms(std::span<const TextForm> forms, Symptoms symptoms = Symptoms::some);

/// How a runtime spells a failed system call, which prose seldom does: "connect ECONNREFUSED", "[Errno 2]".
inline constexpr std::string_view system_error =
    R"((?:(?:connect|read|write|getaddrinfo|querySrv|spawn \S+) (?-i:E[A-Z_]{4,})|dial (?:tcp|udp|unix)\b|)"
    R"(\[(?:Errno|WinError) -?\d+\]|\(os error \d+\)|net::ERR_|Max retries exceeded|TypeError: fetch failed))";

/// How the second line of an error begins: with its stack, its details or advice.
inline constexpr std::string_view error_sequel =
    R"((?:[ \t]|\W{0,4}(?:at|caused?|errors?|failed|details?|reason|status|code|message|response|request|hint|tip|)"
    R"(please|try|retry|check|make sure|ensure|verify|set|run|see|you|your|troubleshooting)\b))";

}  // namespace smoke::safe_tools
