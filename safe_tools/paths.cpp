#include "safe_tools/paths.hpp"

#include <ranges>

#include "base/regex.hpp"
#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {
namespace {

constexpr int deepest_entry = 8;
constexpr size_t most_entries_read = 50;

bool may_open(const std::string& path) {
  static const Regex plain(R"(^(?:[A-Za-z]:\\|/)?\w[\w .+@/\\-]*+\z)");  // so no URL, share, wildcard or option
  static const Regex hidden(R"([/\\]\.)");
  static const Regex of_system(R"((?i)^/(?:private/)?(?:dev|etc|proc|run|sys)\b|^\w:\\windows)");
  if (path.size() > longest_name || !plain.matches(path) || hidden.matches(path) || of_system.matches(path))
    return false;
  const Words all(path);
  return !all.has(Sense::secret) && !all.has(Sense::holds_secrets) && !all.has(Sense::private_file);
}

/// Settings, keys and dumps come in too many formats to list, so only the harmless formats are.
bool is_document(const std::string& path) {
  const size_t dot = path.rfind('.');
  return dot != std::string::npos && Words::opening(path.substr(dot + 1)).is_just(Sense::document_type);
}

bool speaks_of_folder(const Words& text) { return text.has(Sense::folder); }

}  // namespace

void Paths::learn(const Json& data, const std::string& folder, int depth) {
  if (depth > deepest_entry) return;
  const std::string name = data.is_string() ? text_at(data) : text_at(data, data.contains("path") ? "path" : "name");
  const bool is_absolute = name.starts_with('/') || contains(name, ":\\");
  const bool is_whole = is_absolute || folder.empty() || data.contains("path");
  const std::string path = is_whole ? name : folder + "/" + name;
  if (!name.empty()) {
    if (!may_open(path)) return;
    const bool is_folder = speaks_of_folder(Words::opening(view_at(data, "type"))) ||
                           (is_absolute && data.is_string() && !contains(name, "."));
    if (is_folder && folder_.empty()) folder_ = path;
    if (!is_folder && is_document(path) && file_.empty()) file_ = path;
  }
  if (!data.is_structured()) return;
  for (const Json& part : data | std::views::take(most_entries_read)) {
    if (data.is_array() || part.is_structured()) learn(part, name.empty() ? folder : path, depth + 1);
  }
}

void Paths::set_working_folder(const std::string& path) {
  if (may_open(path)) working_folder_ = path;
}

std::string Paths::find(std::string_view tool, std::string_view parameter, std::string_view explanation) const {
  const Words name = Words::opening(parameter);
  const Words said = Words::opening(explanation);
  const auto is_file = [](const Word& word) { return word.is({"file", "files", "filename", "filepath"}); };
  if (std::ranges::any_of(name, is_file)) return file_;
  const auto first_kind =
      std::ranges::find_if(said, [&](const Word& word) { return is_file(word) || word.is(Sense::folder); });
  if (speaks_of_folder(name) || (first_kind != said.end() && first_kind->is(Sense::folder)))
    return folder_.empty() ? working_folder_ : folder_;
  const Words tool_name = Words::opening(tool);
  const bool lists =
      speaks_of_folder(tool_name) || tool_name.has(Sense::searches) || tool_name.first().is({"list", "ls"});
  return lists ? folder_ : file_;
}

bool takes_path(std::string_view parameter) {
  return one_of(singular(Words::opening(parameter).last().text),
                {"dir", "directory", "file", "filepath", "folder", "path"});
}

}  // namespace smoke::safe_tools
