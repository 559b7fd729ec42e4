// Resources, templates and prompts: listing them, and reading one of each or, under --all, all of them.
#pragma once

#include "probe/calls.hpp"

namespace smoke {

/// Once the tools have been called. A baseline needs the other lists too, so this gets them unless --deep will.
void take_inventory(Session& session, Breadth breadth);
/// The steps of --deep for whichever of them the server advertises.
void read_offers(Session& session);

/// Sends resources/read or prompts/get. `taken` are the values in it that came from the server's content.
Result<Json> request_content(Session& session, const mcp::RpcRequest& request, const Texts& taken);
/// Keeps the shape of a result that passed, if a baseline needs it.
void keep_shape(Session& session, OfferKind kind, const std::string& name, const Json& result);

}  // namespace smoke
