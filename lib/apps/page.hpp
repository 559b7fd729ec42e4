// An MCP App as resources/read gives it, and the faults that show without a browser. No I/O.
#pragma once

#include "apps/policy.hpp"

namespace smoke::apps {

/// A ui:// resource that is well formed.
struct Page {
  std::string name;  ///< its URI, shortened for findings
  std::string html;
  Policy policy;
};

/// `item` is the first of the result's contents. `meta` is its `_meta.ui`, or else that of its entry in the list.
Result<Page> read_page(const std::string& uri, const Json& item, const Json& meta);

/// A finding for each tag whose URL a host would not load. Only a browser sees what a script asks for.
Findings check_tags(const Page& page);

}  // namespace smoke::apps
