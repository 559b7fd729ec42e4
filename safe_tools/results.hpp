// Tells a failure that came back as an ordinary result from data that is only about failures.
#pragma once

#include <span>
#include <string>

#include "base/regex.hpp"
#include "safe_tools/tool.hpp"

namespace smoke::safe_tools {

enum class Reading { work, doubtful, failure };

struct Appraisal {
  Reading reading = Reading::work;
  std::string_view sign;  ///< what gave it away, in our words, which can be shown where content cannot
  std::string said;       ///< the part of the result that did
  std::string complaint;  ///< only the words in it that read as an error
};

/// Of a `tools/call` result that does not set `isError`.
Appraisal appraise(const Tool& tool, const Json& result);

/// Reads the words, and compiles the patterns that nearly every result needs.
void prepare_to_judge();

/// Whether a log or an error shows that the server could not reach what stands behind it.
bool tells_of_outage(std::string_view log);

/// A way in which a text can begin. The first that fits decides.
struct TextRule {
  Reading reading;
  std::string_view sign;
  Regex pattern;
  std::vector<std::string_view> examples;  ///< which the unit tests run
};
/// Whether a text has any of symptoms.hpp. They are most of the patterns, and most texts need not wait for them to
/// compile.
enum class Symptoms { none, some };
std::span<const TextRule> text_rules(Symptoms symptoms = Symptoms::some);

}  // namespace smoke::safe_tools
