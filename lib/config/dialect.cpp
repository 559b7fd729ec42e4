#include "config/dialect.hpp"

#include "base/codes.hpp"
#include "base/table.hpp"
#include "clients/severity.hpp"

namespace smoke::config {
namespace {

Clients clients_at(const Json& row, std::string_view key) {
  return clients::clients_named(join(texts_at(row, key), " "));
}

/// The dialect's clients would not load the entry. If `only` names some, the others would.
Finding refused(Finding finding, const Dialect& dialect, const Clients& only = {}) {
  ClientImpact impact{.stops_most = true};
  if (!only.empty())
    std::ranges::set_difference(dialect.clients, only, std::inserter(impact.copes, impact.copes.end()));
  impact.stops = only.empty() ? dialect.clients : only;
  return clients::with_impact(std::move(finding), std::move(impact));
}

const EntryRule* rule_named(const std::string& name) {
  static const auto rules = [] {
    constexpr std::array<std::string_view, 4> outcomes{"refused", "differs", "partly", "skip"};
    std::map<std::string, EntryRule> read;
    for (const auto& [key, row] : members_at(dialect_table(), "rules")) {
      read.emplace(key, EntryRule{named_in<EntryRule::Then>(outcomes, text_at(row, "then")).value(),
                                  schema::Validator(at(row, "schema")), text_at(row, "says"), text_at(row, "hint"),
                                  clients_at(row, "stops")});
    }
    return read;
  }();
  return &rules.at(name);
}

LimitSetting limit_from(const Json& row) {
  return {.key = text_at(row, "key"),
          .variable = text_at(row, "variable"),
          .unit_ms = at(row, "unit") == "s" ? 1000.0 : 1.0,
          .least = row.value("least", 0.0),
          .for_start = has(texts_at(row, "for"), "start"),
          .for_request = has(texts_at(row, "for"), "request")};
}

Dialect dialect_from(const Json& own) {
  constexpr std::array<std::string_view, 3> starts{"", "project", "workspace"};
  const Json& common = at(dialect_table(), "common");
  Json row = Json::object();
  for (const Json& other : list_at(dialect_table(), "dialects")) {
    if (at(other, "name") == at(own, "like")) row = other;
  }
  row.update(own);

  Dialect dialect{.name = text_at(row, "name"),
                  .clients = clients_at(row, "clients"),
                  .files = texts_at(row, "files"),
                  .beside = text_at(row, "beside"),
                  .roots = texts_at(row, "roots"),
                  .guess = at(row, "guess"),
                  .places = texts_at(row, "places"),
                  .companions = texts_at(row, "companions"),
                  .belongs_in = text_at(row, "belongsIn"),
                  .refuses = texts_at(row, "refuses"),
                  .inherits = texts_at(row.contains("inherits") ? row : common, "inherits"),
                  .sets = texts_at(row, "sets"),
                  .starts = named_in<Dialect::Start>(starts, text_at(row, "starts")).value(),
                  .appends_path = row.value("appendsPath", false),
                  .expands_tilde = row.value("expandsTilde", false),
                  .splits_command = row.value("splitsCommand", false),
                  .http_falls_back = row.value("httpFallsBack", false)};
  for (const Json* part : {&common, &std::as_const(row)}) {
    for (const std::string& name : texts_at(*part, "rules")) dialect.rules.push_back(rule_named(name));
    for (const Json& limit : list_at(*part, "limits")) dialect.limits.push_back(limit_from(limit));
  }
  if (on_windows) append(dialect.inherits, texts_at(common, "inheritsOnWindows"));
  if (row.contains("expands")) dialect.expands = texts_at(row, "expands");
  if (row.contains("withholds")) dialect.withholds.emplace(text_at(row, "withholds"));
  if (const auto seconds = integer(at(row, "startSeconds"))) dialect.start_limit = std::chrono::seconds(*seconds);
  return dialect;
}

/// One of a .code-workspace's `folders`.
Path listed_folder(const Path& file, const Json& folder) {
  return (file.parent_path() / text_at(folder, "path") / "").lexically_normal().parent_path();
}

}  // namespace

bool Dialect::owns(const Path& file) const {
  const Path folder = file.parent_path();
  return fits_any(file.generic_string(), files) &&
         (beside.empty() || folder.filename() == beside || file_exists(folder / beside));
}

const Json& dialect_table() {
  static const Json table = load_table(
#include "dialects.jsonc.inc"
  );
  return table;
}

std::span<const Dialect> dialects() {
  static const std::vector<Dialect> all = [] {
    std::vector<Dialect> rows;
    for (const Json& row : list_at(dialect_table(), "dialects")) rows.push_back(dialect_from(row));
    return rows;
  }();
  return all;
}

const Dialect& dialect_of(const Path& file, std::string_view root, const Json& document) {
  static const Dialect unknown = dialect_from(Json::object());
  const auto fit = [&](const Dialect& dialect) {
    if (dialect.owns(file)) return dialect.reads(root) ? 3 : 2;
    if (!dialect.reads(root) || dialect.guess.is_null()) return 0;
    return schema::validate(dialect.guess, document).outcome == schema::Validity::valid ? 1 : 0;
  };
  const Dialect& best = *std::ranges::max_element(dialects(), {}, fit);
  return fit(best) > 0 ? best : unknown;
}

Path workspace_of(const Path& file, const Json& document) {
  if (file.extension() == ".code-workspace") return listed_folder(file, first_at(document, "folders"));
  Path folder = file.parent_path();
  const Texts settings_folders = texts_at(dialect_table(), "settingsFolders");
  for (const Path& above : {folder.parent_path(), folder.parent_path().parent_path()}) {
    if (fits_any(folder.lexically_relative(above).generic_string(), settings_folders)) return above;
  }
  return folder;
}

Environment folder_variables(const Path& file, const Json& document, const Path& workspace) {
  Environment variables;
  for (const auto& name : texts_at(dialect_table(), "workspaceVariables")) variables[name] = workspace.string();
  for (const Json& folder : list_at(document, "folders")) {
    const Path path = listed_folder(file, folder);
    const std::string name = folder.contains("name") ? text_at(folder, "name") : path.filename().string();
    variables["workspaceFolder:" + name] = path.string();
  }
  return variables;
}

Findings check_file(const Dialect& dialect, const ConfigDocument& document, std::string_view root, const Path& file) {
  Findings findings;
  const auto refuses = [&](std::string_view what, std::optional<size_t> line) {
    if (!line || !has(dialect.refuses, what)) return;
    findings.push_back(code::config_not_portable("{} has a {} on line {}, so {} refuses the whole file.", file.string(),
                                                 what, *line, dialect.name)
                           .with_hint(fmt::format("Remove the {}.", what)));
  };
  refuses("comment", document.comment_line);
  refuses("trailing comma", document.trailing_comma_line);
  refuses("byte order mark", document.has_byte_order_mark ? std::optional<size_t>(1) : std::nullopt);
  if (!dialect.belongs_in.empty()) {
    findings.push_back(code::config_not_portable("{} reads no servers from {}.", dialect.name, file.string())
                           .with_hint(fmt::format("Move them to {}.", dialect.belongs_in)));
  } else if (!dialect.name.empty() && !dialect.reads(root)) {
    findings.push_back(code::config_not_portable("{} reads only the servers under \"{}\" in {}.", dialect.name,
                                                 dialect.roots.front(), file.string())
                           .with_hint(fmt::format(R"(Put the servers under "{}"{}.)", dialect.roots.front(),
                                                  root.empty() ? "" : fmt::format(R"(, and not under "{}")", root))));
  }
  if (has(dialect.refuses, "list") && at(document.value, root).is_array()) {
    findings.push_back(code::config_not_portable("\"{}\" is a list, so {} refuses the whole file.", root, dialect.name)
                           .with_hint(fmt::format("Give each server a table of its own, as in [{}.NAME].", root)));
  }
  for (Finding& finding : findings) finding = refused(std::move(finding), dialect);
  return findings;
}

Findings check_entry(const Dialect& dialect, const Json& entry) {
  const std::array codes{code::config_not_portable, code::config_not_portable, code::entry_partly_read,
                         code::entry_unsupported};  // by Then
  Findings findings;
  for (const EntryRule* rule : dialect.rules) {
    const auto verdict = rule->validator.validate(entry);
    if (verdict.outcome != schema::Validity::invalid) continue;
    const std::string field = excerpt(join(split(verdict.pointer, '/'), "."), 60);
    const std::string words = replace_all(replace_all(rule->says, "{client}", dialect.name), "{field}", field);
    Finding& finding = findings.emplace_back(codes.at(static_cast<size_t>(rule->then))("{}", words));
    if (!rule->hint.empty()) finding.hint = rule->hint;
    if (rule->then == EntryRule::Then::refused) finding = refused(std::move(finding), dialect, rule->stops);
  }
  return findings;
}

}  // namespace smoke::config
