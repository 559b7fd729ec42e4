// How much a fault counts, going by the clients that it affects. Nothing else sets the severity of such a finding.
#pragma once

#include "clients/table.hpp"

namespace smoke::clients {

/// The clients that the user cares about, for one server.
struct Audience {
  Clients named;  ///< by --client
  Clients own;    ///< those same ones; without --client, the client whose config file it is
};

/// Fails for a named client, or for nearly every client. Warns for the server's own client, for an SDK, and for any
/// app if we do not know which one the user has. Otherwise it is a note.
Effect severity_of(const ClientImpact& impact, const Audience& audience = {});

/// Gives a finding its impact, and the severity that this has until the judge knows the audience.
Finding with_impact(Finding finding, ClientImpact impact);

}  // namespace smoke::clients
