#include "mcp/last_words.hpp"

#include "base/regex.hpp"

namespace smoke::mcp {

Texts telling_lines(std::string_view errors) {
  constexpr ptrdiff_t most_last_lines = 8;
  static const Regex names_error(R"((?i)\b(?:\w*error|\w*exception|fatal|panic)\b[^:]{0,40}:)");
  static const Regex says_nothing(R"(^(?:\w+: (?:undefined|null),?|[\]}^~ ,]+|Node\.js v[\d.]+)$)");
  static const Regex own_frame(R"(^at (?!.*(?:node:|node_modules)).*:\d+)");
  Texts lines;
  bool has_place = false;
  for (const std::string& whole : split(errors, '\n')) {
    const std::string line = excerpt(whole);
    const bool is_place = !has_place && own_frame.matches(line);
    has_place |= is_place;
    if (is_place || !(line.starts_with("at ") || says_nothing.matches(line))) lines.push_back(line);
  }
  const auto last_few = lines.end() - std::min(std::ssize(lines), most_last_lines);
  auto error = std::find_if(lines.begin(), last_few, [](const auto& line) { return names_error.matches(line); });
  Texts kept;
  if (error != last_few) {
    kept.push_back(*error++);
    if (error != last_few && error->starts_with("at ")) kept.push_back(*error++);
    if (error != last_few) kept.emplace_back("…");
  }
  kept.insert(kept.end(), last_few, lines.end());
  return kept;
}

}  // namespace smoke::mcp
