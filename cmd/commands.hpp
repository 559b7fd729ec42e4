// One function for each verb. An error means that the run could not be made: `main` prints it and exits 2.
#pragma once

#include "cmd/options.hpp"

namespace smoke::cmd {

Result<Exit> test(Run& run, const Options& options);
Result<Exit> demo(Run& run, const Options& options);
Result<Exit> login(Run& run, const Options& options);
Result<Exit> logout(Run& run, const Options& options);
Result<Exit> call(Run& run, const Options& options);
Result<Exit> ask(Run& run, const Options& options);
Result<Exit> pick(Run& run, const Options& options);
Result<Exit> replay(Run& run, const Options& options);
Result<Exit> report(Run& run, const Options& options);
Result<Exit> cleanup(Run& run, const Options& options);
Result<Exit> configs(Run& run, const Options& options);
Result<Exit> generate(Run& run, const Options& options);

/// With the time, version and system filled in.
RunResult begin_result();
/// Writes the outputs, and prints the results on `out`.
Result<void> publish(Run& run, const report::Report& report, const Options& options, const Stream& out);
/// dry_run.cpp: prints what a run with these options would do.
Result<Exit> print_plan(Run& run, const Options& options, const Stream& out);

/// The main job: plans, probes, writes the reports, and prints the results on `out`.
Result<report::Report> run_and_publish(Run& run, const Options& options, const Stream& out);

/// Prints findings on standard error, and returns the exit code that the worst of them calls for.
Exit print_findings(Run& run, const Findings& findings);

}  // namespace smoke::cmd
