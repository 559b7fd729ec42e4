#include "safe_tools/listing.hpp"

#include "base/regex.hpp"
#include "base/text.hpp"

namespace smoke::safe_tools {
namespace {

constexpr size_t longest_listing = 4 << 10;

/// The rows of a table whose cells are parted by "|", under a line of dashes.
Json rows_in(const Texts& lines) {
  static const Regex rule(R"(^[|+: ]*+--[-|+: ]*+$)");
  Json rows = Json::array();
  const auto dashes = std::ranges::adjacent_find(lines, [](const std::string& above, const std::string& line) {
    return contains(above, "|") && rule.matches(line);
  });
  if (dashes == lines.end()) return rows;
  const Texts columns = split(*dashes, '|');
  for (const std::string& line : std::ranges::subrange(dashes + 2, lines.end())) {
    const Texts cells = split(line, '|');
    if (cells.size() != columns.size()) continue;  // with an empty cell, the others cannot be placed
    Json& row = rows.emplace_back(Json::object());
    for (size_t i = 0; i < cells.size(); ++i) row[columns[i]] = cells[i];
  }
  return rows;
}

/// The first value of each "Name: value", on a line of its own or in brackets.
Json fields_in(std::string_view text) {
  static const Regex field(R"((?m)(?:^[ \t*\d.-]*+|[(|] ?)([A-Za-z][\w ]{0,30}): ++([^\s(),|]++)[ \t]*+(?=$|[),|]))");
  Json fields = Json::object();
  for (const auto& match : field.find_all(text)) fields.emplace(std::string(match[1]), std::string(match[2]));
  return fields;
}

/// What one line of a list names, or null. `is_bare_list` allows a line with no bullet.
Json item_in(const std::string& line, bool is_bare_list) {
  static const Regex entry(R"((?i)^\[(dir|file)\] ++(\S++))");                         // [FILE] notes.md
  static const Regex numbered(R"(^(?:[-*] |• )?(?:\[(\d++)\]|#(\d++))\s)");            // [42] Subject
  static const Regex bulleted(R"(^(?:[-*]|•|\d++[.)]) ++(\S+?)(?:$|: | [(\[-]| —))");  // - orders (3 rows)
  static const Regex field_name("(?i)^(?:id|name|title|type)$");
  if (const auto match = entry.find(line)) return {{"type", lower(match->at(1))}, {"name", std::string(match->at(2))}};
  if (const auto match = numbered.find(line)) return {{"id", std::string(match->at(match->at(1).empty() ? 2 : 1))}};
  if (const auto match = bulleted.find(line))
    return field_name.matches(match->at(1)) ? Json() : Json(std::string(match->at(1)));
  return is_bare_list && !contains(line, " ") && !line.ends_with(':') ? Json(line) : Json();
}

}  // namespace

Json data_in_text(std::string_view text) {
  if (Json parsed = json_or_null(text); parsed.is_structured()) return parsed;
  const std::string_view start =
      text.size() > longest_listing ? text.substr(0, text.rfind('\n', longest_listing) + 1) : text;
  const std::string plain = replace_all(replace_all(start, "**", ""), "`", "");
  const Texts lines = split(plain, '\n');
  if (Json rows = rows_in(lines); !rows.empty()) return rows;

  const auto is_one_word = [](const std::string& line) { return !contains(line, " "); };
  const bool is_bare_list =
      lines.size() > 1 && (lines.front().ends_with(':') || is_one_word(lines.front())) && is_one_word(lines[1]);
  Json items = Json::array();
  for (const std::string& line : lines) {
    if (Json item = item_in(line, is_bare_list); !item.is_null()) items.push_back(std::move(item));
  }
  return {{"data", Json::array({fields_in(plain)})}, {"items", std::move(items)}};
}

}  // namespace smoke::safe_tools
