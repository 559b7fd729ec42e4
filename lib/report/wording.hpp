// The words that the writers share. Every string from here is printable.
#pragma once

#include "report/report.hpp"

namespace smoke::report {

/// PASS, SKIPPED, NEEDS_CONSENT, FAIL or ERROR.
std::string_view label(Status status);
/// Its status, or `failed` if --fail-on fails it.
Status shown_status(const ServerResult& server);
inline std::string_view label(const ServerResult& server) { return label(shown_status(server)); }
/// error, warning or note.
std::string_view severity(const Finding& finding);

/// Outside text as one line of bounded length.
std::string one_line(std::string_view text, size_t most_characters = 200);
/// The columns that a text fills, if each character takes one.
size_t width_of(std::string_view text);

std::string title(const ServerResult& server);
/// Its name, and among many calls also its tool.
std::string title(const Step& step, const ProbeResult& probe);
/// "initialize" or "toolsCall list_items": the step in which an error was found. Empty for any other finding.
std::string step_of(const StepFinding& placed);
/// The finding that decided the status, unless it passed or was skipped.
std::optional<StepFinding> cause_of(const ServerResult& server);
/// "2 tools, called list_items", or the step and code of the worst error.
std::string outcome(const ServerResult& server);
int64_t total_latency_ms(const ServerResult& server);

/// A line of the details about a server.
struct Fact {
  std::string name;
  std::string value;
};
/// The console may show the text of results. A file never does, unless the report holds it.
enum class Destination { file, console };
/// What is known of a server apart from its steps and findings.
std::vector<Fact> facts(const ServerResult& server, Destination destination = Destination::file);

/// "12 servers: 3 passed, 1 failed, 8 need consent in 2.5 s".
std::string totals(const RunResult& run);
/// A line for each server whose status has changed since its previous result, or whose latency has grown tenfold.
Texts changes(const Report& report);
/// A line for each finding about the run as a whole.
Texts remarks(const RunResult& run);
/// When, by which version, on which system and against which gateway the run was made.
std::string provenance(const RunResult& run);
/// Failures, errors, warnings, those that wait, the skipped, the rest; in input order within each.
std::vector<const ServerResult*> problems_first(const RunResult& run);

/// Which exchanges of a transcript are shown whole.
enum class InFull { failures, all };
/// Every exchange in a line, and the chosen ones in full. Each line has a prefix, so a server cannot forge one.
std::vector<std::string> transcript_lines(const mcp::Transcript& transcript, InFull choice);

}  // namespace smoke::report
