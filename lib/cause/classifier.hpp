// Says why a server failed, from the text of its error. signs.jsonc has the signs. The verdict, retries, expect.error
// and hints all use this one answer.
#pragma once

#include "base/finding.hpp"

namespace smoke::cause {

/// The cause of an error, and what to do about it.
struct Diagnosis {
  Cause cause = Cause::unknown;
  std::string_view hint;     ///< the next step; empty if the cause is unknown
  bool by_code = false;      ///< the sign was a code, such as ECONNREFUSED, and not words
  bool is_optional = false;  ///< what is not set up may be a feature that the user does not want

  /// Whether no other arguments could have avoided it.
  bool is_servers_own() const { return !one_of(cause, {Cause::unknown, Cause::bad_argument, Cause::no_results}); }
};

/// `text` is known or suspected to be an error. Only its start and its end are read.
Diagnosis diagnose(std::string_view text);

/// The first line of a server's log that shows an outage of its back end, if any does.
std::optional<std::string> outage_in_log(std::string_view log);

/// A group of signs in signs.jsonc.
enum class Column { codes, english, other_languages };
/// One regular expression for all the signs of that cause in those columns. For `unknown`, the words that say only
/// that something failed.
std::string pattern_of(Cause cause, std::initializer_list<Column> columns);

}  // namespace smoke::cause
