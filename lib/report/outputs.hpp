// Where a run's results go: the terminal, the report folder, and the files that CI reads.
#pragma once

#include "report/writers.hpp"

namespace smoke::report {

/// The outputs that the user asked for.
struct Outputs {
  std::optional<Path> folder = "reports";  ///< for the log and the JSON report, if they are wanted
  Path junit;                              ///< these four are empty unless asked for
  Path html;
  Path markdown;
  Path metrics;
  bool json = false;     ///< standard output is the JSON report alone
  bool annotate = true;  ///< under GitHub Actions
};

/// Fails if an output would take the place of one of `inputs`, of another output, or of some other file of the user's.
Result<void> check_overwrites(const Outputs& outputs, std::vector<Path> inputs);

/// Makes the report folder, and finds out before any probe whether each output can be written.
Result<void> prepare(const Outputs& outputs);

/// Writes every file and prints the results. Tries them all before it fails.
Result<void> publish(const Report& report, const Outputs& outputs, const Stream& out, const Stream& err,
                     Verbosity verbosity);

/// Replaces the JUnit and HTML files of an earlier run, and adds to the Markdown file, for a run that could not be
/// made. The metrics stay, so that their old timestamp can raise an alert.
void publish_refusal(const Report& report, const Outputs& outputs);

}  // namespace smoke::report
