#include "cmd/baselines.hpp"

#include "base/codes.hpp"
#include "baseline/compare.hpp"
#include "report/json_format.hpp"

namespace smoke::cmd {
namespace {

Result<drift::SavedServers> read_servers(const Path& file) {
  const auto document = TRY(report::read_document(file));
  if (document && drift::is_baseline(*document)) return drift::servers_in(*document, file);
  auto report = report::report_in(document, file);
  if (report) return drift::servers_in(*report);
  if (document && integer(at(*document, "schemaVersion")) > report::schema_version) return fail(report.error());
  return fail(report.error().with_hint(
      "Use a file that --update-baseline wrote, or the mcp-smoke-<timestamp>.json of a run, unchanged."));
}

Result<drift::SavedServers> read_servers_to_update(const Path& file) {
  std::error_code missing;
  if (!file_exists(file)) return drift::SavedServers();
  if (!is_regular_file(file, missing))
    return cannot_run("{} is not a regular file.\nGive --baseline a file that can be replaced.", file.string());
  return read_servers(file);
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

/// A server whose back end is down may list only some of its tools, and their loss must not be accepted.
std::optional<std::string_view> why_not_saved(const ServerResult& server) {
  if (is_failure(server.status)) return "failed";
  if (!drift::are_tools_known(server)) return "listed no tools";
  return std::nullopt;
}

}  // namespace

Result<std::optional<BaselineFile>> read_baseline(const Options& options) {
  const Path& file = options.baseline;
  if (file.empty()) return std::nullopt;
  if (options.update_baseline) return BaselineFile{file, TRY(read_servers_to_update(file)), /*is_updated=*/true};
  if (!file_exists(file))
    return cannot_run("The baseline {} does not exist.\n--update-baseline writes it.", file.string());
  return BaselineFile{file, TRY(read_servers(file))};
}

Result<void> check_baseline_writable(const Path& file) {
  return with_baseline_locked(file, [] { return Result<void>(); });
}

Result<void> update_baseline(Run& run, const Plan& plan, std::span<const ServerResult> results, const Path& file) {
  if (run.stop.stop_requested()) {
    run.console.warn("The run was cut short, so the baseline {} is not updated.", file.string());
    return {};
  }
  drift::SavedServers fresh;
  Texts accepted;
  size_t servers = 0;
  size_t tools = 0;
  for (const ServerResult& server : results) {
    const auto& before = plan.servers[fresh.size()].baseline;
    fresh.push_back({server.identity, !server.has(Effect::consent)});
    if (const auto why = why_not_saved(server)) {
      run.console.warn("{} {}, so the baseline is not updated for it.", server.identity.name, *why);
      continue;
    }
    fresh.back().tools = server.probe->definitions;
    fresh.back().inventory = server.probe->inventory;
    ++servers;
    tools += server.probe->definitions.size();
    if (!before) accepted.push_back(fmt::format("Added {} to the baseline.", server.identity.name));
    for (const Finding& change : before ? drift::changes_since(*before, server) : Findings())
      accepted.push_back(fmt::format("Accepted for {}: {}", server.identity.name, change.message));
  }
  if (servers == 0) return {};
  const auto rewrite = [&]() -> Result<void> {
    drift::SavedServers saved = TRY(read_servers_to_update(file));
    return replace_baseline(file, drift::updated_text(std::move(saved), std::move(fresh), run.secrets));
  };
  TRY(with_baseline_locked(file, rewrite));
  for (const std::string& line : accepted) run.console.info("{}", line);
  run.console.info("Wrote {} of {} to the baseline {}.", count_of(tools, "tool"), count_of(servers, "server"),
                   file.string());
  return {};
}

}  // namespace smoke::cmd
