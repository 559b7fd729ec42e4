// What a fault in a message means for the clients.
#pragma once

#include "clients/severity.hpp"

namespace smoke::wire {

using clients::official;
using clients::typescript;

/// The request that a message belongs to.
struct MessageContext {
  std::string method;
  std::string_view revision;
  bool stateless = false;
  bool may_quote = true;  ///< false where a report must not hold the content of a result
};

/// Completes what a table or a test knows of a few clients: it adds the apps that are built on them, and leaves out
/// those that do not speak the message's revision. What both TypeScript SDKs refuse stops most clients.
ClientImpact full_impact(ClientImpact known, const MessageContext& context);

/// Gives a finding that impact, and adds a sentence that names the clients.
Finding weigh(Finding finding, const ClientImpact& known, const MessageContext& context);

Effect weight_of(const ClientImpact& known, const MessageContext& context);
/// The kind of finding for a fault that has no code of its own.
const Code& kind_for(Effect weight);

}  // namespace smoke::wire
