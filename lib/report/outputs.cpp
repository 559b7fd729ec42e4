#include "report/outputs.hpp"

#include <fstream>

#include "base/codes.hpp"
#include "base/regex.hpp"

namespace smoke::report {
namespace {

/// A file that the user asked for by name.
struct Extra {
  std::string_view kind;
  Path path;
  void (*write)(const Report&, std::ostream&);
  std::string_view extension;
  WriteMode mode = WriteMode::replace;
  bool watched = false;  ///< by a service, which runs as another user and may read it at any moment
};

std::vector<Extra> extras(const Outputs& outputs) {
  std::vector<Extra> all{{"JUnit", outputs.junit, write_junit, ".xml"},
                         {"HTML", outputs.html, write_html, ".html"},
                         {"Markdown", outputs.markdown, write_markdown, ".md", WriteMode::append},
                         {"Metrics", outputs.metrics, write_metrics, ".prom", WriteMode::replace, /*watched=*/true}};
  std::erase_if(all, [](const Extra& extra) { return extra.path.empty(); });
  return all;
}

Result<void> make_report_folder(const Path& folder) {
  if (folder.empty() || file_exists(folder)) return {};
  TRY(make_folders(folder));
  TRY(write_new(folder / ".gitignore", "*\n"));
  return {};
}

/// Permissions do not tell: they hold no one who is root, and say nothing of a full or read-only disk.
Result<void> try_creating_in(const Path& folder, const Path& wanted) {
  const Path trial = folder / (".mcp-smoke-" + unique_name());
  if (const auto created = write_new(trial, "\n"); !created) {
    Finding error = created.error();
    error.message = replace_all(error.message, trial.string(), wanted.string());
    return fail(error);
  }
  remove_file(trial);
  return {};
}

/// A device or a pipe can only be written through.
bool is_swapped(const Extra& extra) {
  std::error_code missing;
  if (!extra.watched || !extra.path.has_filename() || one_of(extra.path.parent_path().string(), {"/dev", "/dev/fd"}))
    return false;
  return !file_exists(extra.path) || is_regular_file(extra.path, missing);
}

/// The draft is whole and readable by all before it takes the file's name. A symbolic link stays one.
Result<void> swap_in(const Path& path, std::string_view content) {
  std::error_code error;
  const Path real = canonical(path, error);
  const Path file = error ? path : real;
  const Path draft = fmt::format("{}.{}.new", file.string(), unique_name());
  const bool written = (std::ofstream(draft, std::ios::binary) << content << std::flush).good();
  error = std::error_code(written ? 0 : errno, std::generic_category());
  if (!error) permissions(draft, std::filesystem::perms{0644}, error);
  if (!error) std::filesystem::rename(draft, file, error);
  if (!error) return {};
  remove_file(draft);
  return fail(code::file_unwritable("Cannot write {}: {}.", path.string(), error.message()));
}

Result<void> check_writable(const Extra& extra) {
  const Path& file = extra.path;
  std::error_code ignored;
  if (is_swapped(extra)) {
    create_directories(file.parent_path(), ignored);  // not private, or the service could not look inside
    return try_creating_in(file.parent_path(), file);
  }
  if (std::filesystem::is_fifo(file, ignored)) return {};  // its reader would take our trial for the whole report
  if (file_exists(file) || !file.has_filename()) return write_through(file, "", WriteMode::append);
  TRY(make_folders(file.parent_path()));
  return try_creating_in(file.parent_path(), file);
}

Result<void> check_report_folder(const Path& folder) {
  const auto tried =
      make_report_folder(folder).and_then([&] { return try_creating_in(folder, folder / "mcp-smoke-*.json"); });
  if (tried) return {};
  return fail(
      tried.error().with_hint("That is the report folder. Make it writable, or name another with --report-dir."));
}

/// Creating the JSON file claims a name, which no other run will then use for its log.
Result<Path> save_json(const Report& report, std::string_view json, const Path& folder) {
  TRY(make_report_folder(folder));
  const std::string stem = "mcp-smoke-" + replace_all(replace_all(report->timestamp, ":", "-"), ".", "-");
  for (int attempt = 1;; ++attempt) {
    Path file = folder / (attempt == 1 ? stem + ".json" : fmt::format("{}-{}.json", stem, attempt));
    if (!file_exists(Path(file).replace_extension(".log")) && TRY(write_new(file, json))) return file;
    if (attempt == 1000) return fail(code::file_unwritable("Cannot find a free name for {}.", file.string()));
  }
}

std::vector<const Picture*> pictures_in(const Report& report) {
  std::vector<const Picture*> all;
  for (const ServerResult& server : report->servers) {
    if (!server.probe) continue;
    for (const Picture& picture : server.probe->pictures) all.push_back(&picture);
  }
  return all;
}

bool is_same_file(const Path& one, const Path& other) {
  std::error_code missing;
  return equivalent(one, other, missing) || absolute(one).lexically_normal() == absolute(other).lexically_normal();
}

/// In `--junit .mcp.json URL` the report's name was forgotten, and the config file would be lost.
bool holds_something_else(const Extra& extra) {
  static const Regex settings(R"((?i)^\.|\.(?:env|jsonc?|toml|ya?ml|pem|key)(?:\.|$))");
  std::error_code missing;
  const std::string name = extra.path.filename().string();
  if (!is_regular_file(extra.path, missing) || is_empty(extra.path, missing) || name.ends_with(extra.extension))
    return false;
  if (extra.mode == WriteMode::append) return settings.matches(name);  // a job summary may have any name and content
  std::array<char, 400> opening{};
  std::ifstream(extra.path).read(opening.data(), opening.size());
  const std::string_view text(opening.data(), opening.size());
  return !(text.starts_with('<') && contains(text, "mcp-smoke")) && !text.starts_with("# HELP mcp_smoke_");
}

}  // namespace

Result<void> check_overwrites(const Outputs& outputs, std::vector<Path> inputs) {
  for (const Extra& extra : extras(outputs)) {
    if (extra.path.generic_string().starts_with("/dev/")) continue;
    const auto is_taken = [&](const Path& input) { return !input.empty() && is_same_file(input, extra.path); };
    if (std::ranges::any_of(inputs, is_taken) || holds_something_else(extra)) {
      return cannot_run("A report would overwrite {}.\nGive --{} a file that has no other use.", extra.path.string(),
                        lower(extra.kind));
    }
    inputs.push_back(extra.path);
  }
  return {};
}

Result<void> prepare(const Outputs& outputs) {
  if (outputs.folder) TRY(check_report_folder(*outputs.folder));
  for (const Extra& extra : extras(outputs)) TRY(check_writable(extra));
  return {};
}

Result<void> publish(const Report& report, const Outputs& outputs, const Stream& out, const Stream& err,
                     Verbosity verbosity) {
  Texts faults;
  const auto succeeded = [&](const auto& outcome) {
    if (!outcome) faults.push_back(outcome.error().message);
    return outcome.has_value();
  };
  std::string listing;
  const auto announce_file = [&](std::string_view kind, const Path& file) {
    listing += fmt::format("{:10}{}\n", fmt::format("{}:", kind), printable(file.string()));
  };

  // The files come first, so that a standard output that is broken or stalled cannot cost them.
  const std::string json = text_of(write_json, report);
  if (const auto json_file = outputs.folder ? save_json(report, json, *outputs.folder) : Path();
      outputs.folder && succeeded(json_file)) {
    const Path log_file = Path(*json_file).replace_extension(".log");
    if (succeeded(write_new(log_file, text_of(write_log, report, *json_file)))) announce_file("Log", log_file);
    announce_file("JSON", *json_file);
    for (size_t number = 0; const Picture* picture : pictures_in(report)) {
      const Path file = fmt::format("{}-app-{}.png", Path(*json_file).replace_extension().string(), ++number);
      if (picture->png.empty()) {
        listing += printable(fmt::format("Picture:  none of {}, which shows a secret", picture->caption)) + "\n";
      } else if (succeeded(write_new(file, picture->png))) {
        announce_file("Picture", fmt::format("{} ({})", file.string(), picture->caption));
      }
    }
  }
  for (const Extra& extra : extras(outputs)) {
    const std::string text = text_of(extra.write, report);
    if (succeeded(is_swapped(extra) ? swap_in(extra.path, text) : write_through(extra.path, text, extra.mode)))
      announce_file(extra.kind, extra.path);
  }

  if (outputs.annotate && !environment("GITHUB_ACTIONS").empty())
    write_annotations(report, (outputs.json ? err : out).text);
  if (outputs.json) {
    write_consent_links(report, err.text);
    out.text << json << std::flush;
  } else {
    write_console(report, out.text, {verbosity, out.columns, out.capable && environment("NO_COLOR").empty()});
    out.text << listing << std::flush;
  }
  return faults.empty() ? Result<void>() : fail(code::file_unwritable("{}", join(faults, " ")));
}

void publish_refusal(const Report& report, const Outputs& outputs) {
  for (const Extra& extra : extras(outputs)) {
    // The user is told of the first error already, and that may be about this very file.
    if (!extra.watched && check_writable(extra))
      std::ignore = write_through(extra.path, text_of(extra.write, report), extra.mode);
  }
}

}  // namespace smoke::report
