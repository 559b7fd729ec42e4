// Turns broken rules into findings, and into a verdict for each client. No I/O.
#pragma once

#include "clients/severity.hpp"
#include "clients/survey.hpp"

namespace smoke::clients {

/// `own` are the clients whose config file the server is in. Under `--client all`, a client that cannot use the
/// server's transport is left out.
Audience audience_of(const Survey& survey, const Clients& own);

/// One for each trait that the server has.
Findings findings_of(const Survey& survey, const Audience& audience);

/// For each client that was asked about. `met` is what the probe found on its way to the list of tools.
Verdicts verdicts_of(const Survey& survey, const Findings& met);

/// The clients that are known to lose some or all of the tools by a rule.
Clients losers_in(const Survey& survey);

}  // namespace smoke::clients
