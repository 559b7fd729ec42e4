#include "safe_tools/blame.hpp"

#include <fmt/ranges.h>

#include "base/regex.hpp"
#include "cause/classifier.hpp"
#include "safe_tools/shape.hpp"
#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {
namespace {

constexpr size_t longest_error = 4 << 10;
constexpr size_t reach_of_complaint = 80;
constexpr size_t most_suspects = 128;
constexpr int deepest_parameter = 3;

/// Something of ours that an error may name.
struct Suspect {
  enum class Kind { omitted_parameter, sent_parameter, value };
  Kind kind;
  std::string text;
};

void gather(const Shape& shape, const Json& sent, int depth, std::vector<Suspect>& suspects) {
  if (sent.is_string() || sent.is_number_float()) suspects.push_back({Suspect::Kind::value, as_text(sent)});
  if (depth == deepest_parameter) return;
  if (sent.is_array()) gather(shape.items(), first_at(sent), depth + 1, suspects);
  for (const auto& [name, inner] : shape.properties()) {
    if (suspects.size() >= most_suspects) return;
    if (name.size() > longest_name || Words(name).is_just(Sense::page_size)) continue;
    const Json& value = at(sent, name);
    suspects.push_back(
        {value.is_null() ? Suspect::Kind::omitted_parameter : Suspect::Kind::sent_parameter, std::string(name)});
    if (!value.is_null()) gather(inner, value, depth + 1, suspects);
  }
}

/// Matches "projectId" as "project_id" and as "project ID" too, but not inside another name.
std::string pattern_for(const Suspect& suspect) {
  static const Regex special(R"([^\w\x80-\xff])");
  const std::string spelling = suspect.kind == Suspect::Kind::value
                                   ? special.replace(suspect.text, "\\$0")
                                   : fmt::format("{}", fmt::join(words(suspect.text), "[ _.-]?"));
  return spelling.empty() ? "(?!)" : fmt::format(R"((?i)(?<!\w|\w-){}(?![\w-]))", spelling);
}

/// Drops a clause that only says what was tried, as in `Failed to search for "test": ...`. It stays if the reason that
/// follows may be about what it names, as "not found" may be and "no such table" is not.
std::string without_attempts(std::string_view error) {
  constexpr std::string_view start_of_clause = "(?<![^:.,;])";
  constexpr std::string_view about_input = "[^:.;]{0,140}(?:pars|valid|requir|missing)";  // Failed to parse the date
  constexpr std::string_view what_was_tried =                                             // Unable to open the boat:
      R"([^:.,;]{0,60}\b(?:failed|unable to|could not|error \w+ing)\b[^:.;]{0,80}: )";
  constexpr std::string_view about_database = R"(.{0,60}\b(?:table|relation|column|index)\b)";
  constexpr std::string_view absent = R"(404|not (?:found|exist)|doesn't exist|no such|no \w+ (?:found|with|match))";
  constexpr std::string_view wrong = "400|422|not (?:an? |valid)|bad request|invalid|malformed|unsupported|syntax";
  constexpr std::string_view unfit = "unknown (?!error)|too (?:short|long|broad)|must|should";
  static const Regex attempt(fmt::format(R"((?i){}(?!{}){}(?:(?={})|(?!.{{0,60}}\b(?:{}|{}|{}))))", start_of_clause,
                                         about_input, what_was_tried, about_database, absent, wrong, unfit));
  return attempt.replace(error, " ");
}

/// An error does not complain of a parameter by repeating the request, in a URL or as `query='test'`, nor by a label
/// that happens to be its name, as in "Query failed".
std::string without_echoes(std::string_view error, const std::vector<Suspect>& suspects) {
  static const Regex addresses_and_spaces(R"(\w++://\S+|\?\w+=\S+|input_value=.*|\\n|\s+)");
  static const Regex labels(
      R"((?i)\x22(?:path|code|type|status|message|error)\x22 ?:|\[type=|\w+ (?:failed|error|response)\b)");
  std::string text = replace_all(addresses_and_spaces.replace(error, " "), "\\\"", "\"");
  text = labels.replace(without_attempts(text), " ");
  for (const Suspect& suspect : suspects) {
    if (suspect.kind != Suspect::Kind::value) continue;
    text = Regex(R"(\w++(?:["']: ?|=)["']?)" + pattern_for(suspect)).replace(text, " ");
  }
  return text;
}

bool is_accused(const Suspect& suspect, std::string_view error) {
  constexpr std::string_view demands = "required?|requires|must|provide|specify|supply|pass|needs?|needed|expected";
  constexpr std::string_view lacks = "missing|empty|either|at least one";
  constexpr std::string_view not_given = R"((?:not |no [\w ]{1,30})(?:provided|specified|given|set))";
  static const Regex wanted(fmt::format(R"((?i)\b(?:{}|{}|{})\b)", demands, lacks, not_given));
  constexpr std::string_view denials = "not|no|cannot|unknown|unsupported|unrecogni[sz]ed";
  constexpr std::string_view faults = "malformed|bad|should|too (?:short|long|small|big|broad)|out of range|syntax";
  static const Regex refused(fmt::format(R"((?i)invalid|n't\b|\b(?:{}|{})\b)", denials, faults));
  static const Regex quoted(R"(^["'`].*["'`]$)");
  static const Regex of_database(R"((?i)\b(?:column|relation|table) \W?$)");
  return std::ranges::any_of(Regex(pattern_for(suspect)).find_all(error), [&](const Regex::Match& match) {
    const std::string_view mention = match.front();
    const auto around = [&](size_t before, size_t after) {
      const size_t start = offset_of(mention, error);
      before = std::min(before, start);
      return error.substr(start - before, before + mention.size() + after);
    };
    const bool is_variable = contains(mention, "_") && mention == upper(mention) && mention != suspect.text;
    const std::string_view lead_in = around(reach_of_complaint, 0);
    if (is_variable || of_database.matches(lead_in.substr(0, lead_in.size() - mention.size()))) return false;
    const std::string_view context = around(reach_of_complaint, reach_of_complaint);
    if (wanted.matches(context)) return true;
    if (suspect.kind == Suspect::Kind::omitted_parameter) return false;
    return quoted.matches(around(1, 1)) || refused.matches(around(reach_of_complaint / 3, reach_of_complaint / 3));
  });
}

}  // namespace

bool blames_our_arguments(const Tool& tool, const Call& call, std::string_view error) {
  return call.arguments_are_ours && blames_arguments(tool, call, error);
}

bool blames_arguments(const Tool& tool, const Call& call, std::string_view error) {
  const cause::Diagnosis diagnosis = cause::diagnose(error);
  error = error.substr(0, longest_error);
  if (!is_of_readable_size(tool.input_schema)) return false;
  if (diagnosis.is_servers_own() && diagnosis.cause != Cause::needs_setup) return false;
  std::vector<Suspect> suspects;
  gather(Shape(tool.input_schema), call.arguments, 0, suspects);
  const std::string complaint = without_echoes(error, suspects);
  // A missing file or table is the fault of the call only if the call gave its name.
  return std::ranges::any_of(suspects, [&](const Suspect& suspect) {
    const bool was_given = suspect.kind == Suspect::Kind::value && contains(complaint, suspect.text);
    return (!diagnosis.is_servers_own() || was_given) && is_accused(suspect, complaint);
  });
}

std::optional<std::string> tool_to_call_first(std::span<const Tool> tools, const Call& call, std::string_view error) {
  static const Regex advice(R"((?i)\b(?:first|before|use|using|call|run)\b)");
  static const Regex about_connection(R"((?i)\bconnect)");
  const Cause cause = cause::diagnose(error).cause;
  if (!one_of(cause, {Cause::unknown, Cause::needs_setup})) return std::nullopt;
  error = error.substr(0, longest_error);
  for (const Tool& other : tools) {
    if (other.name == call.tool || other.name.size() > longest_name) continue;
    const bool is_named = contains(error, other.name) && advice.matches(error) &&
                          Regex(pattern_for({Suspect::Kind::value, other.name})).matches(error);
    const bool would_connect =
        cause == Cause::needs_setup && has(words(other.name), "connect") && about_connection.matches(error);
    if (is_named || would_connect) return other.name;
  }
  return std::nullopt;
}

}  // namespace smoke::safe_tools
