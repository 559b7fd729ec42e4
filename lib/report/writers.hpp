// Each form of a report. None of these knows where its stream goes.
#pragma once

#include <sstream>

#include "base/console.hpp"
#include "report/report.hpp"

namespace smoke::report {

/// How much to show, and what the terminal can do.
struct ConsoleStyle {
  Verbosity verbosity = Verbosity::normal;
  size_t columns = 0;  ///< 0 wraps nothing
  bool colour = false;
};

void write_console(const Report& report, std::ostream& out, const ConsoleStyle& style);
/// What the console must still show when standard output is the JSON report.
void write_consent_links(const Report& report, std::ostream& out);

void write_json(const Report& report, std::ostream& out);
void write_log(const Report& report, std::ostream& out, const Path& json_file);
void write_junit(const Report& report, std::ostream& out);
void write_html(const Report& report, std::ostream& out);
void write_markdown(const Report& report, std::ostream& out);
void write_metrics(const Report& report, std::ostream& out);
/// Workflow commands that make GitHub Actions annotate each failure.
void write_annotations(const Report& report, std::ostream& out);

template <class... Extra>
std::string text_of(void (*write)(const Report&, std::ostream&, const Extra&...), const Report& report,
                    const std::type_identity_t<Extra>&... extra) {
  std::ostringstream text;
  write(report, text, extra...);
  return std::move(text).str();
}

}  // namespace smoke::report
