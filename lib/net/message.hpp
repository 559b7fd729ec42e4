// An HTTP request and its response.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/clock.hpp"
#include "net/url.hpp"

namespace smoke::net {

/// What to send, and whether it may be sent again or redirected.
struct Request {
  std::string method = "GET";
  Url url;
  Fields headers;
  Fields credentials;  ///< headers that never follow a redirect to another origin
  std::string body;
  bool follow_redirects = true;
  bool left_origin = false;  ///< a redirect led here from another origin, so no client certificate is shown
  bool repeatable = true;    ///< whether it may be sent again when a kept-alive connection dies under it
  bool fresh_connection = false;
  bool admitted = false;  ///< an earlier request got through, so the client certificate is not what is wrong
  std::function<void(std::string_view)> on_body;  ///< sees each part of it, and may hold up the next
};

/// What came back, with its body decompressed.
struct Response {
  int status = 0;
  Fields headers;
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
  std::string header(std::string_view name) const { return joined_field(headers, name); }
  /// Lower case, without parameters.
  std::string media_type() const;
  bool is_compressed() const;
};

std::optional<Millis> retry_after(const Fields& headers);
inline bool means_busy(int status) { return status == 429 || status == 503; }

}  // namespace smoke::net
