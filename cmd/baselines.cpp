#include "cmd/baselines.hpp"

#include "base/codes.hpp"
#include "report/json_format.hpp"

namespace smoke::cmd {
namespace {

Result<drift::Entries> read_entries(const Path& file) {
  const auto document = TRY(report::read_document(file));
  if (document && drift::is_baseline(*document)) return drift::entries_in(*document, file);
  auto report = report::report_in(document, file);
  if (report) return drift::entries_in(std::move(report->servers));
  if (document && integer(at(*document, "schemaVersion")) > report::schema_version) return fail(report.error());
  return fail(report.error().with_hint(
      "Use a file that --update-baseline wrote, or the mcp-smoke-<timestamp>.json of a run, unchanged."));
}

Result<drift::Entries> read_entries_to_update(const Path& file) {
  std::error_code missing;
  if (!file_exists(file)) return drift::Entries();
  if (!is_regular_file(file, missing))
    return cannot_run("{} is not a regular file.\nGive --baseline a file that can be replaced.", file.string());
  return read_entries(file);
}

/// Shards may update one file at once.
Result<void> with_baseline_locked(const Path& file, const std::function<Result<void>()>& work) {
  TRY(make_folders(file.parent_path()));
  return with_lock(file.string() + ".mcp-smoke-lock", 60s, work);
}

Result<void> replace_baseline(const Path& file, const std::string& text) {
  if (const auto parsed = parse_json(text, SIZE_MAX); !parsed)
    return fail(code::file_unwritable("{} was not written: a tool is {}.", file.string(), parsed.error().reason));
  std::error_code missing;
  const auto mode = status(file, missing).permissions();
  TRY(write_atomically(file, text));
  if (!missing) permissions(file, mode, missing);
  return {};
}

}  // namespace

Result<std::optional<Baseline>> open_baseline(const Options& options) {
  const Path& file = options.baseline;
  if (file.empty() && options.update_baseline)
    return cannot_run("--update-baseline needs a file to write.\nAdd --baseline FILE.");
  if (file.empty()) return std::nullopt;
  if (!options.update_baseline) {
    if (!file_exists(file))
      return cannot_run("The baseline {} does not exist.\n--update-baseline writes it.", file.string());
    return Baseline(TRY(read_entries(file)));
  }
  drift::Entries entries = TRY(read_entries_to_update(file));
  TRY(with_baseline_locked(file, [] { return Result<void>(); }));
  return Baseline(std::move(entries), /*updated=*/true);
}

Result<void> save_baseline(Run& run, const Baseline& baseline, const Path& file) {
  size_t servers = 0, tools = 0;
  for (const drift::Entry& entry : baseline.fresh) {
    if (!entry.tools) run.console.warn("{} listed no tools, so the baseline is not updated for it.", entry.name);
    servers += entry.tools ? 1 : 0;
    tools += entry.tools ? entry.tools->size() : 0;
  }
  if (servers == 0) return {};
  const auto rewrite = [&]() -> Result<void> {
    drift::Entries saved = TRY(read_entries_to_update(file));
    return replace_baseline(file, drift::updated_text(std::move(saved), baseline.fresh, run.secrets));
  };
  TRY(with_baseline_locked(file, rewrite));
  for (const std::string& change : baseline.accepted) run.console.info("Accepted for {}", change);
  run.console.info("Wrote {} of {} to the baseline {}.", count_of(tools, "tool"), count_of(servers, "server"),
                   file.string());
  return {};
}

}  // namespace smoke::cmd
