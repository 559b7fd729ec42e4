#include "report/joiner.hpp"

#include <numeric>

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "identity/matching.hpp"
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
  const auto has_code = [](const StepFinding& placed) { return code_form.matches(placed.finding->code); };
  const auto has_time = [](const Step& step) { return step.latency_ms >= 0 && step.latency_ms <= INT32_MAX; };
  return std::ranges::all_of(server.all_findings(), has_code) &&
         (!server.probe || std::ranges::all_of(server.probe->steps, has_time));
}

Sample sample_of(const ServerResult& server, int64_t at_ms) {
  const int64_t latency_ms = server.has_telling_time() ? std::min<int64_t>(total_latency_ms(server), INT32_MAX) : -1;
  return {at_ms, shown_status(server), static_cast<int32_t>(latency_ms)};
}

bool has_broken_check(const ServerResult& server) {
  return server.fails_run() && std::ranges::any_of(server.expectations, [](const Expectation& one) {
           return one.kind == Expectation::Kind::check && one.outcome == Expectation::Outcome::broken;
         });
}

/// A result from the future would hide every real one until then.
Result<int64_t> time_of(const std::string& timestamp, const Path& file) {
  constexpr Millis clock_skew = 10min;
  const auto at_ms = epoch_millis_of(timestamp);
  if (!at_ms)
    return cannot_run("{} is damaged: it has no valid timestamp.\nRemove it, or leave it out.", file.string());
  if (*at_ms > epoch_millis() + clock_skew.count()) {
    return cannot_run(
        "{} has a timestamp in the future: {}.\nCorrect the clock of this machine or of the one that wrote it, or "
        "leave it out.",
        file.string(), timestamp);
  }
  return *at_ms;
}

/// How much a saved result says about which server it is. Each release has added to that; less is more.
int vagueness_of(const ServerIdentity& server) {
  return !server.address_id.empty() ? 0 : (server.address.empty() ? 3 : 1) + (server.id.empty() ? 1 : 0);
}

Findings missing_shards(const std::set<Shard>& shards) {
  constexpr size_t most_named = 10;
  std::map<size_t, size_t> present;
  for (const Shard shard : shards) ++present[shard.of];
  Findings findings;
  for (const auto& [of, count] : present) {
    Texts missing;
    for (size_t number = 1; number <= of && missing.size() < most_named; ++number) {
      if (!shards.contains({number, of})) missing.push_back(fmt::format("{}/{}", number, of));
    }
    if (!missing.empty())
      findings.push_back(
          code::shard_missing("Only {} of {} shards gave a report. Missing: {}.", count, of, join(missing, ", ")));
  }
  return findings;
}

/// Tells the reader why a server that has moved is listed twice.
void point_to_failed_namesakes(std::vector<ServerResult>& servers) {
  std::map<std::string_view, const ServerResult*> failed;
  for (const ServerResult& server : servers) {
    if (server.fails_run()) failed.emplace(server.identity.id, &server);
  }
  for (ServerResult& server : servers) {
    const auto other = failed.find(server.identity.id);
    if (server.fails_run() || server.identity.id.empty() || other == failed.end() || server.has(code::failure_replaced))
      continue;
    server.findings.push_back(
        code::failure_replaced("This result does not replace the failure of a server of the same name at {}.",
                               other->second->identity.address));
  }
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
  // Of two at the same instant, the worse counts.
  if (other.newest.sample > newest.sample) newest = std::move(other.newest);
  for (size_t index = 0; index < trials.size(); ++index) {
    if (other.trials.at(index).sample > trials.at(index).sample) trials.at(index) = std::move(other.trials.at(index));
  }
}

Joiner::Track::Kept Joiner::Track::deciding() && {
  for (auto& [sample, failure] : trials) {
    if (!failure || newest.result.fails_run() || newest.sample == sample) continue;
    if (!failure->result.has(code::failure_kept)) {
      failure->result.findings.push_back(code::failure_kept(
          "A later run, at {}, called no tool, so this failure still counts.", newest.result.tested_at));
    }
    return std::move(*failure);
  }
  return std::move(newest);
}

Result<void> Joiner::add(const Path& file) {
  RunResult run = TRY(read_report(file));
  TRY(time_of(run.timestamp, file));
  if (!std::ranges::all_of(run.servers, is_plausible))
    return cannot_run(
        "{} is damaged: it has a finding code or a latency that no run writes.\nRemove it, or leave it out.",
        file.string());

  // Whether a shard is missing, or nothing was probed, is worked out anew for the whole.
  std::erase_if(run.findings, [&](const Finding& one) {
    return !one.is_error() || one.is(code::shard_missing) || (one.is(code::nothing_tested) && run.probed() == 0);
  });
  std::map<Key, size_t> alike;
  for (size_t place = 0; ServerResult & server : std::exchange(run.servers, {})) {
    const ServerIdentity& identity = server.identity;
    Key key{identity.id, identity.id.empty() ? identity.name : "",
            identity.address_id.empty() ? identity.address : identity.address_id, 0};
    std::get<size_t>(key) = alike[key]++;
    const Sample sample = sample_of(server, TRY(time_of(server.tested_at, file)));
    Track track{.newest = {std::move(server), sample, run.duration_ms, run.findings},
                .first_seen = {sample.at_ms, place++},
                .history = {sample}};
    const ServerResult& result = track.newest.result;
    const auto trial = [&](bool failed) {
      return Track::Trial{sample, failed ? std::optional(track.newest) : std::nullopt};
    };
    auto& [of_call, of_checks] = track.trials;
    if (const auto calls = result.probe ? result.probe->calls() : std::vector<const Step*>(); !calls.empty())
      of_call = trial(std::ranges::any_of(calls, [](const Step* call) { return call->error() != nullptr; }));
    if (result.probe && !result.has(code::call_not_made)) of_checks = trial(has_broken_check(result));
    if (const auto [known, is_new] = tracks_.try_emplace(key, std::move(track)); !is_new)
      known->second.absorb(std::move(track));  // NOLINT(bugprone-use-after-move): try_emplace has left it alone
  }
  shards_.merge(run.shards);
  if (run.timestamp > heading_.timestamp) heading_ = std::move(run);
  return {};
}

/// Adds each track that says less about its server to the one that says more, if there is one.
std::vector<Joiner::Track> Joiner::matched_tracks() {
  std::map<int, std::vector<Track>> by_vagueness;
  for (Track& track : tracks_ | std::views::values)
    by_vagueness[vagueness_of(track.newest.result.identity)].push_back(std::move(track));
  const auto identities = [](const std::vector<Track>& tracks) {
    Identities all;
    for (const Track& track : tracks) all.push_back(&track.newest.result.identity);
    return all;
  };
  std::vector<Track> matched;
  for (std::vector<Track>& vaguer : by_vagueness | std::views::values) {
    const auto pairs = pair_up(identities(matched), identities(vaguer), Addresses::must_agree);
    std::vector<bool> is_absorbed(vaguer.size());
    for (size_t index = 0; index < pairs.size(); ++index) {
      if (!pairs[index]) continue;
      matched[index].absorb(std::move(vaguer[*pairs[index]]));
      is_absorbed[*pairs[index]] = true;
    }
    for (size_t index = 0; index < vaguer.size(); ++index) {
      if (!is_absorbed[index]) matched.push_back(std::move(vaguer[index]));
    }
  }
  return matched;
}

Result<Joined> Joiner::finish(const Texts& only) && {
  std::vector<Track> tracks = matched_tracks();
  Identities identities;
  for (const Track& track : tracks) identities.push_back(&track.newest.result.identity);
  Positions selected(tracks.size());
  std::iota(selected.begin(), selected.end(), 0);
  if (!only.empty()) selected = TRY(ServerIndex(identities).select(only));
  std::ranges::stable_sort(selected, {}, [&](size_t position) { return tracks[position].first_seen; });

  Joined joined{std::move(heading_), {}};
  joined.run.duration_ms = 0;
  // Those who asked for some servers by name have them all.
  joined.run.shards = only.empty() ? shards_ : std::set<Shard>();
  joined.run.findings = missing_shards(joined.run.shards);
  for (const size_t position : selected) {
    History& history = joined.histories.emplace_back(std::move(tracks[position].history));
    std::sort(history.begin(), history.end());
    history.erase(std::unique(history.begin(), history.end()), history.end());
    Track::Kept deciding = std::move(tracks[position]).deciding();
    joined.run.servers.push_back(std::move(deciding.result));
    for (Finding& error : deciding.run_errors) {
      if (std::ranges::count(joined.run.findings, error.message, &Finding::message) == 0)
        joined.run.findings.push_back(std::move(error));
    }
    joined.run.duration_ms = std::max(joined.run.duration_ms, deciding.run_ms);  // shards run side by side
  }
  point_to_failed_namesakes(joined.run.servers);
  return joined;
}

}  // namespace smoke::report
