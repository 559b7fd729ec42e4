// What went to and fro between us and one server.
#pragma once

#include "base/fields.hpp"

namespace smoke::mcp {

/// One thing that we sent, and what came of it.
struct Exchange {
  int64_t at_ms = 0;
  int64_t duration_ms = 0;
  std::string verb;  ///< the HTTP method; empty on stdio
  std::string url;
  Fields request_headers;
  std::string request;  ///< the JSON-RPC message, if there was one
  int status = 0;
  Fields response_headers;
  std::string body;                 ///< a response that did not reach us as frames
  std::vector<std::string> frames;  ///< the messages that arrived, on any stream, while this request waited
  std::string failure;              ///< the code of the finding that ended it
  bool cut = false;                 ///< something was shortened or left out for its size
  bool content_withheld = false;    ///< a preview stands in for the result
};

/// The exchanges with one server, as far as a report may keep them.
struct Transcript {
  std::vector<Exchange> exchanges;
  std::string stderr_tail;
  bool cut = false;  ///< exchanges before the last few are missing
};

}  // namespace smoke::mcp
