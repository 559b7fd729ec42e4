// http and https URLs, parsed by libcurl so that we and it never disagree on a host.
#pragma once

#include "base/fields.hpp"

namespace smoke::net {

/// Whether it can be sent as a header: the name is an HTTP token and the value has no line break.
bool is_valid_header(const Field& header);

std::string form_encode(const Fields& fields);
Fields form_decode(std::string_view text);

inline std::string without_slash(const std::string& path) { return path.substr(0, path.find_last_not_of('/') + 1); }

/// A valid http or https URL, in its parts.
struct Url {
  std::string text;
  std::string scheme;
  std::string host;  ///< lower case
  int port = 0;
  std::string path;
  std::string query;
  bool has_user_info = false;

  static std::optional<Url> parse(const std::string& text);
  /// Resolves a reference, such as a Location header, against this URL.
  std::optional<Url> resolve(const std::string& reference) const;
  Url with_query(const Fields& more) const;

  /// The host, and the port unless it is the scheme's own.
  std::string authority() const;
  std::string origin() const { return scheme + "://" + authority(); }
  bool shares_origin(const Url& other) const {
    return port == other.port && host == other.host && scheme == other.scheme;
  }
  bool is_https() const { return scheme == "https"; }
  bool is_loopback() const;
  /// Whether a credential may be sent here.
  bool is_secure() const { return !has_user_info && (is_https() || is_loopback()); }
};

}  // namespace smoke::net
