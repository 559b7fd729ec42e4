#include "apps/policy.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"

namespace smoke::apps {
namespace {

/// How the specification turns one list of origins into one directive.
struct Directive {
  std::string_view name;
  std::string_view noun;
  std::string_view list;
  std::string_view always;
};

// In the order of Use.
constexpr std::array<Directive, 9> directives{{
    {"script-src", "the script", "resourceDomains", "'self' 'unsafe-inline'"},
    {"style-src", "the style sheet", "resourceDomains", "'self' 'unsafe-inline'"},
    {"img-src", "the image", "resourceDomains", "'self' data:"},
    {"font-src", "the font", "resourceDomains", "'self'"},
    {"media-src", "the media file", "resourceDomains", "'self' data:"},
    {"frame-src", "the frame", "frameDomains", ""},
    {"connect-src", "a connection to", "connectDomains", ""},
    {"base-uri", "the base URL", "baseUriDomains", "'self'"},
    {"default-src", "the URL", "", ""},
}};
constexpr std::array origin_lists{"connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"};

const Directive& directive_for(UrlPurpose use) { return directives.at(static_cast<size_t>(use)); }

/// One entry of a list, such as https://*.example.com:8443/lib/. What it leaves out is empty.
struct Origin {
  std::string scheme;
  std::string host;
  std::string port;
  std::string path;
};

std::optional<Origin> origin_in(const std::string& entry) {
  static const Regex scheme_only("^(?:https?|wss?):$");
  static const Regex parts(R"(^(?:(https?|wss?)://)?(\*|(?:\*\.)?[\w.-]+)(?::(\d+|\*))?(/.*)?$)");
  const std::string text = lower(entry);
  if (scheme_only.matches(text)) return Origin{text.substr(0, text.size() - 1), "*", "*"};
  const auto match = parts.find(text);
  if (!match) return std::nullopt;
  const auto part = [&](size_t index) { return std::string(index < match->size() ? (*match)[index] : ""); };
  return Origin{part(1), part(2), text == "*" ? "*" : part(3), entry.substr(entry.size() - part(4).size())};
}

bool covers(const Origin& origin, const net::Url& url) {
  const bool scheme = url.is_https() || !one_of(origin.scheme, {"https", "wss"});
  const bool host = origin.host.starts_with('*') ? url.host.ends_with(origin.host.substr(1)) : url.host == origin.host;
  const bool port = origin.port.empty() ? url.port == (url.is_https() ? 443 : 80)
                                        : one_of(origin.port, {"*", std::to_string(url.port)});
  return scheme && host && port;
}

bool covers_path(const Origin& origin, const net::Url& url) {
  return origin.path.empty() || origin.path.ends_with('/') ? url.path.starts_with(origin.path)
                                                           : url.path == origin.path;
}

bool may_be_local(const std::string& host) {
  static const Regex local(R"((?:^|\.)(?:localhost|local|internal|\d+|0x[\da-f]*)\.?$|:|^[\w-]+\.?$)");
  return local.matches(host);
}

Finding lacking(const std::string& app, UrlPurpose use, const std::string& url, std::string_view why) {
  const Code& kind = use == UrlPurpose::script ? code::app_script_blocked : code::app_request_blocked;
  // A query may hold a key, or the tool's content.
  return kind("{} needs {} {}, {}.", app, directive_for(use).noun, excerpt(url.substr(0, url.find_first_of("?#"))),
              why);
}

}  // namespace

UrlPurpose use_of_directive(std::string_view directive) {
  if (directive == "worker-src") return UrlPurpose::script;
  const auto* found =
      std::ranges::find_if(directives, [&](const auto& row) { return directive.starts_with(row.name); });
  return found == directives.end() ? UrlPurpose::other : static_cast<UrlPurpose>(found - directives.data());
}

Result<Policy> Policy::read(const Json& csp, const std::string& app) {
  static const Regex origin(R"(^(?:[a-z][a-z0-9+.-]*:(?://[^\x00-\x20\x7f;,'"]+)?|[\w*.-]+(?::\d+)?)\z)");
  if (!csp.is_null() && !csp.is_object())
    return fail(code::app_invalid("The _meta.ui.csp of {} is not an object.", app));
  Policy policy;
  for (const auto* key : origin_lists) {
    const Json& domains = at(csp, key);
    if (domains.is_null()) continue;
    const auto is_origin = [](const Json& domain) { return origin.matches(text_at(domain)); };
    if (!domains.is_array() || !std::ranges::all_of(domains, is_origin)) {
      return fail(code::app_invalid("The _meta.ui.csp.{} of {} is not a list of origins: {}.", key, app,
                                    excerpt(dump(domains))));
    }
    policy.declared_[key] = domains;
  }
  return policy;
}

Texts Policy::sources(std::string_view list) const {
  Texts entries = texts_at(declared_, list);
  std::erase_if(entries, [&](const std::string& entry) {
    const auto origin = origin_in(entry);
    if (!origin) return !one_of(entry, {"blob:", "data:"});  // and so never file:
    return public_only_ && may_be_local(origin->host);
  });
  return entries;
}

std::string Policy::header() const {
  std::string text = "object-src 'none'; form-action 'none'";
  for (const Directive& directive : directives) {
    const std::string allowed = fmt::format("{} {}", directive.always, join(sources(directive.list), " "));
    text += fmt::format("; {} {}", directive.name, trim(allowed).empty() ? "'none'" : trim(allowed));
  }
  return text;
}

bool Policy::allows(UrlPurpose use, const net::Url& url) const {
  return std::ranges::any_of(sources(directive_for(use).list), [&](const std::string& entry) {
    const auto origin = origin_in(entry);
    return origin && covers(*origin, url) && covers_path(*origin, url);
  });
}

bool Policy::declares(const net::Url& url) const {
  if (public_only_ && may_be_local(url.host)) return false;
  const auto has_it = [&](const std::string& entry) {
    const auto origin = origin_in(entry);
    return origin && covers(*origin, url);
  };
  return std::ranges::any_of(origin_lists,
                             [&](const char* list) { return std::ranges::any_of(sources(list), has_it); });
}

std::string Policy::proxy_bypass() const {
  std::string rules = "<-loopback>";  // or loopback would always be let past
  for (const auto* list : origin_lists) {
    for (const std::string& entry : sources(list)) {
      const auto origin = origin_in(entry);
      if (!origin) continue;
      rules += origin->port.empty()  ? fmt::format(";{0}:80;{0}:443", origin->host)
               : origin->port == "*" ? ";" + origin->host
                                     : fmt::format(";{}:{}", origin->host, origin->port);
    }
  }
  return rules;
}

Finding undeclared(const std::string& app, UrlPurpose use, const std::string& url) {
  const std::string_view list = directive_for(use).list;
  if (list.empty()) return lacking(app, use, url, "which a host blocks").with_hint("Open links with ui/open-link.");
  const auto parsed = net::Url::parse(url);
  const std::string origin = parsed ? parsed->origin() : contains(url, "://") ? "its origin" : url + ":";
  return lacking(app, use, url, "which its policy does not allow")
      .with_hint(
          fmt::format("Add {} to _meta.ui.csp.{} of the item that resources/read returns.", excerpt(origin), list));
}

Finding relative(const std::string& app, UrlPurpose use, const std::string& path) {
  return lacking(app, use, path, "but a host serves only the page itself")
      .with_hint(
          "Put it into the page, as vite-plugin-singlefile does, or give it a whole URL and declare its origin.");
}

Finding unloaded(const std::string& app, UrlPurpose use, const std::string& url, std::string_view why) {
  return lacking(app, use, url, fmt::format("which did not load: {}", why))
      .with_hint("Check the URL, its CORS headers, and that this machine reaches it without a proxy.");
}

}  // namespace smoke::apps
