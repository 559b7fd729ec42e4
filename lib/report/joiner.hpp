// Many saved reports as one. Of each server it keeps the newest result, and a sample of every other.
#pragma once

#include "report/report.hpp"

namespace smoke::report {

/// The files among `operands`, and every .json file in or below the folders among them.
Result<std::vector<Path>> report_files(const Texts& operands);

/// The result of joining, before it is masked.
struct Joined {
  RunResult run;
  std::vector<History> histories;  ///< one for each server
};

/// The order in which reports are added makes no difference, nor does adding one again.
class Joiner {
 public:
  /// Fails, naming the file, if it is damaged.
  Result<void> add(const Path& file);
  /// With `only`, keeps just the servers of those names, and fails if one matches none.
  Result<Joined> finish(const Texts& only) &&;

 private:
  /// The results that are certainly of one server.
  struct Track {
    /// A result, and what is known of its run.
    struct Kept {
      ServerResult result;
      Sample sample;
      int64_t run_ms = 0;
      Findings run_errors;
    };
    /// The newest result that put one thing to the test. Only another that does so can clear its failure.
    struct Trial {
      Sample sample;
      std::optional<Kept> failure;
    };
    Kept newest;
    std::array<Trial, 2> trials;            ///< of a tool call, and of the user's checks
    std::pair<int64_t, size_t> first_seen;  ///< when, and where in that report
    History history;

    void absorb(Track other);
    /// The newest, unless that made no call and would hide a failure.
    Kept deciding() &&;
  };
  /// Its id or name, its address, and how many alike stood before it in its report.
  using Key = std::tuple<std::string, std::string, std::string, size_t>;

  std::vector<Track> matched_tracks();

  RunResult heading_;
  std::set<Shard> shards_;
  std::map<Key, Track> tracks_;
};

}  // namespace smoke::report
