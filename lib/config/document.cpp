#include "config/document.hpp"

#include "base/codes.hpp"
#include "config/toml.hpp"
#include "config/yaml.hpp"

namespace smoke::config {
namespace {

Result<RelaxedJson> parse_document(std::string_view text, const Path& file, std::string_view extension) {
  if (trim(text).empty()) return RelaxedJson{};
  if (extension == ".toml") return RelaxedJson{.value = TRY(parse_toml(text, file))};
  if (one_of(extension, {".yaml", ".yml"})) return parse_yaml(text, file);
  auto parsed = parse_relaxed_json(text);
  if (parsed) return std::move(*parsed);
  if (one_of(extension, {".json", ".jsonc", ".code-workspace"}) || trim(text).starts_with('{'))
    return fail(syntax_error(file, parsed.error()));
  return fail(code::file_unreadable("{} is not in a format that mcp-smoke reads.", file.string())
                  .with_hint("It reads JSON, and TOML and YAML from files whose names end in .toml, .yaml or .yml."));
}

}  // namespace

Result<ConfigDocument> read_document(const Path& file) {
  const std::string extension = lower(file.extension().string());
  if (one_of(extension, {".mcpb", ".dxt", ".zip"})) {
    return fail(code::file_unreadable("{} is an archive, which mcp-smoke does not open.", file.string())
                    .with_hint("Unzip it, and name the manifest.json inside."));
  }
  const std::string bytes = TRY(read_bytes(file, 32));
  const std::string_view text = TRY(text_in(bytes, file));
  auto parsed = parse_document(text, file, extension);
  if (!parsed) return fail(with_likely_cause(parsed.error(), text, file));
  return ConfigDocument{std::move(*parsed), text.size() < bytes.size()};
}

}  // namespace smoke::config
