// What an app may reach: the origins in its resource's `_meta.ui.csp`.
#pragma once

#include "base/result.hpp"
#include "net/url.hpp"

namespace smoke::apps {

/// What a page wants a URL for.
enum class UrlPurpose { script, style, image, font, media, frame, connection, base, other };
/// From a directive of a Content-Security-Policy, such as script-src-elem.
UrlPurpose use_of_directive(std::string_view directive);

/// Lists of origins, none of which can break out of its place in a header.
class Policy {
 public:
  /// `app` names the resource in a finding.
  static Result<Policy> read(const Json& csp, const std::string& app);

  /// The Content-Security-Policy that a host serves the page with.
  std::string header() const;
  bool allows(UrlPurpose use, const net::Url& url) const;
  /// Whether it is declared for any use.
  bool declares(const net::Url& url) const;
  /// The declared hosts and ports, as a browser's list of what does not go through its proxy.
  std::string proxy_bypass() const;
  /// Keeps the page from localhost and from IP addresses, whatever it declares. For the app of a remote server.
  void keep_from_local_network() { public_only_ = true; }
  bool is_public_only() const { return public_only_; }
  const Json& declared() const { return declared_; }

 private:
  Texts sources(std::string_view list) const;

  Json declared_ = Json::object();
  bool public_only_ = false;
};

/// The finding for a URL that the policy does not allow.
Finding undeclared(const std::string& app, UrlPurpose use, const std::string& url);
/// The finding for a URL such as ./main.js.
Finding relative(const std::string& app, UrlPurpose use, const std::string& path);
/// The finding for a URL that is allowed, and does not load.
Finding unloaded(const std::string& app, UrlPurpose use, const std::string& url, std::string_view why);

}  // namespace smoke::apps
