#include "auth/discovery.hpp"

#include "base/codes.hpp"

namespace smoke::auth {
namespace {

using net::without_slash;

/// A program that calls itself http://, and is reached at https://, has not been told of the proxy in front of it.
Finding blame_proxy_if_plain(Finding finding, std::string_view published, std::string_view reached) {
  if (!lower(published).starts_with("http://") || !lower(reached).starts_with("https://")) return finding;
  return finding.with_hint(
      "It does not know that a proxy serves it over https. Have the proxy send Host and X-Forwarded-Proto and the "
      "server trust them, or set the server's public URL.");
}

/// Finds one server's OAuth provider, from the metadata that each publishes.
class Discovery {
 public:
  Discovery(const net::Url& server, const OAuthSettings& settings, const AuthContext& context,
            const SharedConnections& connections)
      : server_(server), settings_(settings), context_(context), connections_(connections) {}

  Result<Provider> run(const Challenge& challenge, Findings& findings) {
    const Json about_resource = find_resource_metadata(challenge);
    provider_.resource = TRY(choose_resource(text_at(about_resource, "resource"), findings));
    provider_.resource_scopes = texts_at(about_resource, "scopes_supported");
    provider_.issuer =
        settings_.issuer.empty() ? text_at(first_at(about_resource, "authorization_servers")) : settings_.issuer;
    provider_.resource_is_unnamed = about_resource.is_object() && !about_resource.contains("resource") &&
                                    without_slash(provider_.issuer) != server_.origin();

    const bool given = !settings_.token_endpoint.empty() &&
                       (settings_.client_credentials || !settings_.authorization_endpoint.empty());
    if (!given) TRY(read_provider_metadata());
    if (context_.run.stop.stop_requested()) return fail(interruption());
    if (!settings_.authorization_endpoint.empty()) provider_.authorization_endpoint = settings_.authorization_endpoint;
    if (!settings_.token_endpoint.empty()) provider_.token_endpoint = settings_.token_endpoint;
    for (const auto& endpoint : {provider_.authorization_endpoint, provider_.token_endpoint,
                                 provider_.registration_endpoint, provider_.revocation_endpoint}) {
      const auto url = net::Url::parse(endpoint);
      const bool chosen_by_user = one_of(endpoint, {settings_.authorization_endpoint, settings_.token_endpoint});
      if (endpoint.empty() || provider_.guessed || (url && url->is_secure() && (chosen_by_user || may_ask(*url))))
        continue;
      return fail(
          blame_proxy_if_plain(code::oauth_discovery_failed(
                                   "The OAuth endpoint {} is not https, so nothing was sent to it.", excerpt(endpoint)),
                               endpoint, server_.text));
    }
    return provider_;
  }

 private:
  /// A server elsewhere must not be able to point us at what listens on this machine.
  bool may_ask(const net::Url& url) const {
    return url.is_https() || (url.is_secure() && (server_.is_loopback() || !settings_.issuer.empty()));
  }

  Result<net::Response> fetch(const net::Url& url) const {
    return net::HttpClient(context_.run.network, context_.run.stop, connections_.to(url))
        .fetch({.url = url, .headers = {{"Accept", "application/json"}}}, std::min<Millis>(context_.timeout, 10s));
  }

  /// The first of these documents that has the field.
  Json first_with(std::string_view field, const std::vector<std::string>& links) {
    for (const auto& link : links) {
      const auto url = server_.resolve(link);
      const bool allowed = url && (may_ask(*url) || url->shares_origin(server_));
      const auto reply = allowed ? fetch(*url) : fail(code::oauth_discovery_failed("it is not https"));
      Json document = reply && reply->ok() ? json_or_null(reply->body) : Json();
      if (document.contains(field)) {
        Console& console = context_.run.console;
        context_.show_link ? console.info("Read {}", link) : console.debug("Read {}", link);
        provider_.is_openid = contains(link, "/openid-configuration");
        return document;
      }
      const bool is_page = reply && reply->ok() && reply->media_type() == "text/html";
      provider_.tried += fmt::format("{}{} ({})", provider_.tried.empty() ? "" : ", ", excerpt(link),
                                     is_page ? "a web page, not JSON"
                                     : reply ? std::to_string(reply->status)
                                             : reply.error().message);
      if (allowed && !reply) outage_hint_ = reply.error().hint;
      // Not 500 and 501, which some servers answer to any path that they do not know.
      if (reply && (reply->status > 501 || one_of(reply->status, {408, 429})))
        outage_hint_ = "Try again, or check the provider and any proxy in front of it.";
    }
    return {};
  }

  std::optional<Finding> outage_of(const std::string& issuer) const {
    if (!outage_hint_) return std::nullopt;
    return code::oauth_discovery_failed("The OAuth provider {} is down or out of reach. Tried: {}.", excerpt(issuer),
                                        provider_.tried)
        .with_hint(*outage_hint_);
  }

  Json find_resource_metadata(const Challenge& challenge) {
    const std::string root = server_.origin() + "/.well-known/oauth-protected-resource";
    std::vector<std::string> links{root};
    if (const auto path = without_slash(server_.path); !path.empty()) links.insert(links.begin(), root + path);
    if (!challenge.resource_metadata.empty()) {
      provider_.found_only_by_challenge = std::erase(links, challenge.resource_metadata) == 0;
      links.insert(links.begin(), challenge.resource_metadata);
    }
    return first_with("authorization_servers", links);
  }

  /// RFC 9728 section 3.3: metadata about another resource would get this server a token meant for that one.
  Result<std::string> choose_resource(const std::string& published, Findings& findings) const {
    if (!settings_.resource.empty()) return settings_.resource == "none" ? "" : settings_.resource;
    std::string ours = server_.origin() + without_slash(server_.path);
    if (published.empty()) return ours;
    const auto url = net::Url::parse(published);
    const std::string theirs = url ? url->origin() + without_slash(url->path) : "";
    if (!url || !(ours + "/").starts_with(theirs + "/")) {
      return fail(blame_proxy_if_plain(
          code::oauth_discovery_failed("Its metadata names the resource {}, which is not {}.", excerpt(published), ours)
              .with_hint("Correct the metadata's resource. If you trust the server with tokens for that resource, pass "
                         "it with --resource."),
          published, ours));
    }
    if (theirs != ours)
      findings.push_back(
          code::oauth_resource_inexact("Its metadata names the resource {}, and its endpoint is {}.", published, ours));
    return published;
  }

  Result<void> read_provider_metadata() {
    const bool named = !provider_.issuer.empty();
    const auto issuer = net::Url::parse(named ? provider_.issuer : server_.origin());
    if (!issuer)
      return fail(code::oauth_discovery_failed("The issuer {} is not an https URL.", excerpt(provider_.issuer)));
    const std::string origin = issuer->origin();
    const std::string path = without_slash(issuer->path);
    std::vector links{origin + "/.well-known/oauth-authorization-server" + path,
                      origin + "/.well-known/openid-configuration" + path};
    if (!path.empty()) links.push_back(origin + path + "/.well-known/openid-configuration");

    if (named) outage_hint_.reset();
    const Json metadata = first_with("token_endpoint", links);
    if (metadata.is_null() && named) {
      const Finding unread = code::oauth_discovery_failed("No metadata could be read from the issuer {}. Tried: {}.",
                                                          excerpt(provider_.issuer), provider_.tried);
      return fail(blame_proxy_if_plain(outage_of(provider_.issuer).value_or(unread), provider_.issuer, server_.text));
    }
    if (metadata.is_null()) {
      provider_.guessed = true;
      provider_.outage = outage_of(origin);
      provider_.authorization_endpoint = origin + "/authorize";
      provider_.token_endpoint = origin + "/token";
      provider_.registration_endpoint = origin + "/register";
      return {};
    }
    const std::string claimed = text_at(metadata, "issuer");
    if (named && without_slash(claimed) != without_slash(provider_.issuer))
      return fail(issuer_mismatch(provider_.issuer, claimed));
    provider_.issuer = claimed;
    provider_.metadata = metadata;
    provider_.authorization_endpoint = text_at(metadata, "authorization_endpoint");
    provider_.token_endpoint = text_at(metadata, "token_endpoint");
    provider_.registration_endpoint = text_at(metadata, "registration_endpoint");
    provider_.revocation_endpoint = text_at(metadata, "revocation_endpoint");
    provider_.client_auth_methods = texts_at(metadata, "token_endpoint_auth_methods_supported");
    provider_.pkce_methods = texts_at(metadata, "code_challenge_methods_supported");
    provider_.scopes = texts_at(metadata, "scopes_supported");
    provider_.takes_metadata_documents = at(metadata, "client_id_metadata_document_supported") == true;
    provider_.sends_iss = at(metadata, "authorization_response_iss_parameter_supported") == true;
    return {};
  }

  const net::Url& server_;
  const OAuthSettings& settings_;
  const AuthContext& context_;
  const SharedConnections& connections_;
  Provider provider_;
  std::optional<std::string> outage_hint_;  ///< set once a URL has failed to say whether it exists
};

}  // namespace

Finding issuer_mismatch(const std::string& expected, const std::string& seen) {
  const Finding finding = code::oauth_discovery_failed("The issuer should be {}, but the provider calls itself \"{}\".",
                                                       excerpt(expected), excerpt(seen));
  const bool multi_tenant =
      contains(expected, "/common") || contains(expected, "/organizations") || contains(expected, "{tenantid}");
  return multi_tenant
             ? finding.with_hint(
                   "This is how Entra's multi-tenant authorities behave. Name your tenant's own with --issuer.")
             : blame_proxy_if_plain(blame_proxy_if_plain(finding, seen, expected), expected, seen);
}

Result<Provider> discover(const net::Url& server, const Challenge& challenge, const OAuthSettings& settings,
                          const AuthContext& context, const SharedConnections& connections, Findings& findings) {
  return Discovery(server, settings, context, connections).run(challenge, findings);
}

}  // namespace smoke::auth
