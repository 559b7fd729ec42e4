// Opens one MCP App in the browser as a host would, and says what came of it.
#pragma once

#include "apps/bridge.hpp"
#include "apps/browser.hpp"
#include "mcp/privacy.hpp"

namespace smoke::apps {

/// What a page did in the browser.
struct Rendering {
  Findings findings;
  std::string png;   ///< empty if it hung
  std::string text;  ///< that the picture shows
};

/// One page, and all that its host needs in order to show it.
struct Showing {
  const Page& page;
  const OpeningCall& opening;
  Forward forward;
  const mcp::Privacy& privacy;  ///< for the page's errors, which may quote the tool's result
  Millis timeout;
};

/// Waits for its turn at the browser. Fails only if the browser does, or if the run is interrupted.
Result<Rendering> render(Browser& browser, const Showing& showing);

}  // namespace smoke::apps
