#include "report/joiner.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "report/wording.hpp"

namespace smoke::report {
namespace {

Result<std::vector<Path>> json_files_below(const Path& folder) {
  std::vector<Path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == ".json") files.push_back(entry->path());
  }
  if (error) return fail(code::file_unreadable("Cannot read {}: {}.", folder.string(), error.message()));
  if (files.empty()) return cannot_run("{} holds no .json report.\nName the --report-dir of a run.", folder.string());
  return files;
}

/// Writers add up times and print codes as they are, since in a run both are ours.
bool is_plausible(const ServerResult& server) {
  static const Regex code_form(R"(^[a-z0-9-]+\z)");
  const auto has_code = [](const Placed& placed) { return code_form.matches(placed.finding->code); };
  const auto has_time = [](const Step& step) { return step.latency_ms >= 0 && step.latency_ms <= INT32_MAX; };
  return std::ranges::all_of(server.all_findings(), has_code) &&
         (!server.probe || std::ranges::all_of(server.probe->steps, has_time));
}

Sample sample_of(const ServerResult& server, int64_t at_ms) {
  const int64_t latency_ms = server.has_telling_time() ? std::min<int64_t>(total_latency_ms(server), INT32_MAX) : -1;
  return {at_ms, server.status, static_cast<int32_t>(latency_ms)};
}

/// A server that CI starts gets another port each time.
std::string address_of(const ServerResult& server) {
  static const Regex own_port(R"(^https?://(?:localhost|127\.0\.0\.1|\[::1])\K:\d+)");
  return server.probe ? own_port.replace(server.probe->endpoint, "") : "";
}

}  // namespace

Result<std::vector<Path>> report_files(const Texts& operands) {
  std::vector<Path> files;
  for (const std::string& operand : operands) {
    if (std::error_code missing; std::filesystem::is_directory(operand, missing)) {
      append(files, TRY(json_files_below(operand)));
    } else {
      files.emplace_back(operand);
    }
  }
  return files;
}

void Joiner::Track::absorb(Track other) {
  first_seen = std::min(first_seen, other.first_seen);
  append(history, other.history);
  for (const auto& [address, sample] : other.newest_by_address)
    newest_by_address[address] = std::max(newest_by_address[address], sample);
  if (other.deciding <= deciding) return;  // of two at the same instant, the worse decides
  newest = std::move(other.newest);
  deciding = other.deciding;
  run_ms = other.run_ms;
}

/// Entries of one name share an id, though one may be production and the other staging.
void Joiner::Track::warn_of_replaced_failure() {
  if (is_failure(deciding.status)) return;
  for (const auto& [address, sample] : newest_by_address) {
    if (address.empty() || !is_failure(sample.status) || includes(newest.findings, code::failure_replaced)) continue;
    newest.findings.push_back(code::failure_replaced(
        "This result replaces that of a server of the same name at {}, whose latest run failed.", address));
  }
}

Result<void> Joiner::add(const Path& file) {
  RunResult run = TRY(read_report(file));
  const auto at_ms = epoch_millis_of(run.timestamp);
  if (!at_ms || !std::ranges::all_of(run.servers, is_plausible)) {
    return cannot_run("{} is damaged: it has {}.\nRemove it, or leave it out.", file.string(),
                      at_ms ? "a finding code or a latency that no run writes" : "no valid timestamp");
  }
  std::set<Key> taken;
  for (ServerResult& server : std::exchange(run.servers, {})) {
    Key key{server.id, server.id.empty() ? server.api_name : ""};
    while (!taken.insert(key).second) ++key.namesake;
    const Sample sample = sample_of(server, *at_ms);
    Track track{std::move(server), sample, run.duration_ms, {*at_ms, taken.size()}, {sample}};
    track.newest_by_address[address_of(track.newest)] = sample;
    if (const auto known = tracks_.find(key); known != tracks_.end()) {
      known->second.absorb(std::move(track));
    } else {
      tracks_.emplace(key, std::move(track));
    }
  }
  if (run.timestamp > heading_.timestamp) heading_ = std::move(run);
  return {};
}

/// A server with no id is the one of its name that has one. Among namesakes, the first is the first, and so on.
void Joiner::match_by_name() {
  std::multimap<std::pair<int64_t, size_t>, Track*> identified;
  for (auto& [key, track] : tracks_) {
    if (!key.id.empty()) identified.emplace(track.first_seen, &track);
  }
  std::map<std::string, size_t> namesakes;
  for (Track* track : identified | std::views::values) {
    const std::string name = track->newest.api_name;
    if (auto same = tracks_.extract(Key{"", name, namesakes[name]++})) track->absorb(std::move(same.mapped()));
  }
}

Joined Joiner::finish() && {
  match_by_name();
  std::multimap<std::pair<int64_t, size_t>, Track*> in_order;
  for (Track& track : tracks_ | std::views::values) in_order.emplace(track.first_seen, &track);
  Joined joined{std::move(heading_), {}};
  joined.run.duration_ms = 0;
  for (Track* track : in_order | std::views::values) {
    track->warn_of_replaced_failure();
    History& history = joined.histories.emplace_back(std::move(track->history));
    std::sort(history.begin(), history.end());
    history.erase(std::unique(history.begin(), history.end()), history.end());
    joined.run.servers.push_back(std::move(track->newest));
    joined.run.duration_ms = std::max(joined.run.duration_ms, track->run_ms);  // shards run side by side
  }
  return joined;
}

}  // namespace smoke::report
