#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <cstdlib>
#include <numeric>

#include "base/json.hpp"
#include "base/regex.hpp"

namespace smoke {
namespace {

/// The number of bytes in the first `count` characters.
size_t bytes_in(std::string_view text, size_t count) {
  size_t size = 0;
  for (; count > 0 && size < text.size(); --count) {
    const size_t longest = std::min(size + 4, text.size());
    for (++size; size < longest && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U;) ++size;
  }
  return size;
}

}  // namespace

std::string lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) c = lower_letter(c);
  return out;
}

std::string upper(std::string_view text) {
  std::string out(text);
  for (char& c : out) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return out;
}

bool iequals(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_letter, lower_letter);
}

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  out.reserve(text.size());
  for (size_t found = 0; (found = text.find(from)) != std::string_view::npos; text.remove_prefix(found + from.size())) {
    out.append(text.substr(0, found)).append(to);
  }
  return out.append(text);
}

std::string join(std::span<const std::string> items, std::string_view separator) {
  return fmt::format("{}", fmt::join(items, separator));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    if (const auto piece = trim(text.substr(start, end - start)); !piece.empty()) pieces.emplace_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string> words(std::string_view name) {
  const auto byte = [&](size_t i) -> int { return i < name.size() ? static_cast<unsigned char>(name[i]) : 0; };
  const auto ends_acronym = [&](size_t i) {
    const bool is_plural = byte(i + 1) == 's' && !std::islower(byte(i + 2));  // the D of "IDs"
    return std::islower(byte(i + 1)) && !is_plural;
  };
  const auto is_in_word = [&](size_t i) { return std::isalnum(byte(i)) || byte(i) >= 0x80; };
  const auto opens_word = [&](size_t i) {
    return std::isupper(byte(i)) && (!std::isupper(byte(i - 1)) || ends_acronym(i));
  };
  std::vector<std::string> found;
  found.reserve(name.size() / 4);
  for (size_t start = 0, end = 1; start < name.size(); start = end++) {
    if (!is_in_word(start)) continue;
    while (is_in_word(end) && !opens_word(end)) ++end;
    found.push_back(lower(name.substr(start, end - start)));
  }
  return found;
}

size_t characters_in(std::string_view utf8) {
  return static_cast<size_t>(std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }));
}

std::string pointer_token(std::string_view key) { return replace_all(replace_all(key, "~", "~0"), "/", "~1"); }

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string excerpt(std::string_view text, size_t most_characters) {
  if (text.size() <= most_characters || bytes_in(text, most_characters) == text.size()) return std::string(text);
  return std::string(text.substr(0, bytes_in(text, most_characters - 1))).append(ellipsis);
}

std::string list_some(std::span<const std::string> items, size_t most) {
  if (items.size() <= most) return join(items, ", ");
  return fmt::format("{} and {} more", fmt::join(items.first(most), ", "), items.size() - most);
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '#' && c != '|'; });
  if (plain && !trim(text).starts_with("::")) return std::string(text);

  static const Regex breaks(R"([\t\n\r\x{2028}\x{2029}]+)", Regex::Mode::unicode);
  static const Regex controls(R"([\p{Cc}\x{202A}-\x{202E}\x{2066}-\x{2069}\x{FFFE}\x{FFFF}])", Regex::Mode::unicode);
  static const Regex commands(R"((?xi) ^\p{Z}*:(?=:)      # GitHub: ::error::
                                     | \#(?=\#[\w.-]*\[)  # GitHub, Azure Pipelines and TeamCity: ##vso[, ##teamcity[
                                     | \[(?=\[(?:attachment|property)\|)  # Jenkins and GitLab, in JUnit files
                               )",
                              Regex::Mode::unicode);
  return commands.replace(controls.replace(breaks.replace(valid_utf8(text), " "), "\uFFFD"), "$0 ");
}

std::string environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

}  // namespace smoke
