// The one redacted result that every writer takes, so that writing an unredacted one does not compile.
#pragma once

#include "base/secrets.hpp"
#include "platform/files.hpp"
#include "report/history.hpp"

namespace smoke::report {

/// A run's result with every secret masked.
class Report {
 public:
  /// Masks every secret known by now. Consent links pass through for the console; no file holds them.
  Report(RunResult run, const Secrets& secrets, std::vector<History> histories = {});

  const RunResult& operator*() const { return run_; }
  const RunResult* operator->() const { return &run_; }
  /// Of one of its servers. Empty unless reports were joined.
  const History& history_of(const ServerResult& server) const { return histories_.at(&server - run_.servers.data()); }
  /// Each server as the JSON report has it.
  const Texts& entries() const { return entries_; }

 private:
  RunResult run_;
  std::vector<History> histories_;
  Texts entries_;
};

/// Fails if the file is damaged, is no report, or is of a newer version.
Result<RunResult> read_report(const Path& file);
/// Its two halves, for a file that may turn out to be something else.
Result<Parsed<Json>> read_document(const Path& file);
Result<RunResult> report_in(const Parsed<Json>& document, const Path& file);

}  // namespace smoke::report
