#include "auth/oauth.hpp"

#include "auth/lifetime.hpp"
#include "auth/metadata_check.hpp"
#include "auth/quirks.hpp"
#include "auth/sign_in.hpp"
#include "auth/tokens.hpp"
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/shell.hpp"

namespace smoke::auth {
namespace {

constexpr int max_sign_ins = 3;
constexpr int max_renewals = 5;

std::optional<Challenge> challenge_in(const Evidence& refusal, Findings& findings) {
  if (auto challenge = parse_challenge(joined_field(refusal.headers, "WWW-Authenticate"))) return challenge;
  auto renamed = parse_challenge(joined_field(refusal.headers, "x-amzn-remapped-www-authenticate"));
  if (renamed)
    findings.push_back(
        code::oauth_challenge_renamed("A gateway renamed WWW-Authenticate to x-amzn-remapped-www-authenticate."));
  return renamed;
}

/// Why a stored grant would not test what the user asks for. Empty if it would.
std::string mismatch(const Grant& grant, const OAuthSettings& settings) {
  if (!one_of(settings.client_id, {"", grant.client.id})) return "for the client " + grant.client.id;
  if (!grant.issuer.empty() && !one_of(net::without_slash(settings.issuer), {"", net::without_slash(grant.issuer)}))
    return "from the issuer " + grant.issuer;
  const auto lacking =
      std::ranges::find_if(settings.scopes, [&](const std::string& scope) { return !has(grant.scopes, scope); });
  return lacking == settings.scopes.end() ? "" : "without the scope " + *lacking;
}

}  // namespace

OAuth::OAuth(net::Url server, OAuthSettings settings, std::vector<std::string> login_command, AuthContext& context)
    : server_(std::move(server)),
      settings_(std::move(settings)),
      login_command_(std::move(login_command)),
      context_(context) {
  context_.run.secrets.add(settings_.client_secret);
  if (!settings_.client_credentials) grant_ = context_.vault.find(Vault::key_for(server_));
  if (grant_ && !mismatch(*grant_, settings_).empty()) ignore_stored_grant();
}

/// `login` starts afresh and makes no tool call. So its command repeats the stored client and scopes, and what only the
/// challenge to a call may have said.
Finding OAuth::with_login_hint(const Finding& finding, const Challenge& challenge, const Provider& provider) const {
  std::vector<std::string> command = login_command_;
  const auto add = [&](const char* flag, const std::string& value) {
    command.insert(command.end(), {flag, excerpt(value, 2000)});
  };
  const bool repeats_client = grant_ && grant_->client.is_given && settings_.client_id.empty();
  if (repeats_client) add("--client-id", grant_->client.id);
  const bool said_only_here =
      !challenge.scopes.empty() || provider.found_only_by_challenge || (grant_ && !grant_->scopes.empty());
  if (const auto scopes = scopes_for(challenge, provider); said_only_here && scopes != settings_.scopes) {
    add("--scope", join(scopes, " "));
  }
  if (provider.found_only_by_challenge && settings_.issuer.empty()) add("--issuer", provider.issuer);
  if (provider.found_only_by_challenge && settings_.resource.empty()) add("--resource", provider.resource);
  const bool masked = std::ranges::any_of(
      login_command_, [](const std::string& word) { return contains(word, "://") && !opaque_parts(word).empty(); });
  std::string note = masked ? "Fill in what is masked from the URL that you gave. " : "";
  if (repeats_client) note += "If you gave a --client-secret or a --redirect-uri, add it again. ";
  return finding.with_hint(note + "Sign in with: " + shell_join(command));
}

Result<Fields> OAuth::credentials() {
  if (grant_ && grant_->is_due() && !grant_->refresh_token.empty() && renewals_ < max_renewals) {
    const auto renewed = renew();
    if (!renewed && !renewed.error().is(code::login_lapsed)) return fail(renewed.error());
    if (!renewed && !may_sign_in()) return fail(with_login_hint(renewed.error()));
    if (!renewed) grant_.reset();
  }
  return grant_ ? Fields{{"Authorization", "Bearer " + grant_->access_token}} : Fields{};
}

Result<void> OAuth::exclusively(const std::function<Result<void>()>& work, const std::stop_token& stop) {
  Vault& vault = context_.vault;
  return with_lock(
      vault.refresh_lock(Vault::key_for(server_)), context_.timeout + refresh_patience + 15s,
      [&] { return vault.reload().and_then(work); }, stop);
}

Result<void> OAuth::renew() {
  ++renewals_;
  Vault& vault = context_.vault;
  const auto unless_renewed = [&]() -> Result<void> {
    const auto stored = vault.find(Vault::key_for(server_));
    if (!stored) return fail(code::login_lapsed("It was logged out during this run."));
    // Another job got here first, and the refresh token that we read is spent.
    const bool already_renewed = grant_ && stored->access_token != grant_->access_token && !stored->is_due();
    grant_ = stored;
    if (already_renewed) return {};

    TRY(vault.check_writable());
    const Grant fresh = TRY(refresh(*stored, settings_, context_));
    grant_ = fresh;
    refreshed_ = true;
    return vault.store(fresh);
  };
  return exclusively(unless_renewed, context_.run.stop);
}

Result<bool> OAuth::handle_refusal(const Evidence& refusal, const net::Pool& connections, Findings& findings) {
  auto retry = overcome(refusal, connections, findings);
  given_up_ = !retry || (!*retry && refusal.status == 401);
  return retry;
}

Result<bool> OAuth::overcome(const Evidence& refusal, const net::Pool& connections, Findings& findings) {
  const auto bearer = challenge_in(refusal, findings);
  const Challenge challenge = bearer.value_or(Challenge{});
  const bool wants_scope = challenge.error == "insufficient_scope";
  if (refusal.status == 403 && !wants_scope) return false;
  if (!settings_.client_credentials) TRY(context_.vault.check_readable());

  Finding lapsed = code::login_lapsed("Consent has lapsed: the stored token got 401{}.",
                                      refreshed_ ? ", even after a refresh" : " and cannot be refreshed");
  if (grant_ && !wants_scope && !grant_->refresh_token.empty() && !refreshed_ && !has_signed_in() &&
      renewals_ < max_renewals) {
    const auto renewed = renew();
    if (renewed) return true;
    if (!renewed.error().is(code::login_lapsed)) return fail(renewed.error());
    lapsed = renewed.error();
  }
  if (grant_ && !may_sign_in() && !wants_scope) return fail(with_login_hint(lapsed));

  const bool retry = (may_sign_in() || !grant_) && TRY(obtain(challenge, bearer.has_value(), connections, findings));
  const auto advice = grant_ && has_signed_in() ? quirks_of(grant_->token_endpoint).if_token_refused : "";
  if (!retry && !wants_scope && !advice.empty()) {
    return fail(code::http_unauthorized("It answered 401 to the token that {} has just given.", grant_->token_endpoint)
                    .with_hint(std::string(advice)));
  }
  if (retry || !wants_scope) return retry;
  const Finding short_of_scope = code::scope_insufficient("It answered {} insufficient_scope, and wants \"{}\".",
                                                          refusal.status, excerpt(list_some(challenge.scopes, 20)));
  return fail(may_sign_in() ? short_of_scope.with_hint("The provider does not grant that scope to this user or client.")
                            : with_login_hint(short_of_scope, challenge));
}

/// What was asked before, what the user asks, and what the server asks; else all that the resource lists.
std::vector<std::string> OAuth::scopes_for(const Challenge& challenge, const Provider& provider) const {
  std::vector<std::string> scopes = grant_ ? grant_->scopes : std::vector<std::string>();
  const auto add = [&](const std::vector<std::string>& more) {
    std::ranges::copy_if(more, std::back_inserter(scopes), [&](const auto& scope) { return !has(scopes, scope); });
  };
  add(settings_.scopes);
  if (settings_.scopes.empty() || grant_) add(challenge.scopes);
  return scopes.empty() ? provider.resource_scopes : scopes;
}

Result<bool> OAuth::obtain(const Challenge& challenge, bool refused_with_challenge, const net::Pool& connections,
                           Findings& findings) {
  SharedConnections shared(server_, connections);
  const Provider provider = TRY(discover(server_, challenge, settings_, context_, shared, findings));
  // A 401 alone is no sign of OAuth: the server may only want a key.
  if (provider.outage && (may_sign_in() || !challenge.resource_metadata.empty())) return fail(*provider.outage);
  // Default paths are worth trying only for a person who asked to sign in, never with a client's secret.
  if (provider.guessed && (!context_.show_link || settings_.client_credentials || !refused_with_challenge)) {
    if (challenge.resource_metadata.empty() && !settings_.client_credentials) return false;
    return fail(code::oauth_discovery_failed("It wants a token, but its OAuth metadata cannot be read. Tried: {}.",
                                             provider.tried));
  }
  if (!may_sign_in()) {
    append(findings, check_metadata(provider, settings_));
    return fail(with_login_hint(
        code::login_needed(
            "It wants a sign-in at {}.{}", provider.issuer.empty() ? provider.authorization_endpoint : provider.issuer,
            former_ ? " The stored sign-in was not used: it is " + mismatch(*former_, settings_) + "." : ""),
        challenge, provider));
  }

  const bool same_issuer = grant_ && grant_->issuer == provider.issuer;
  if (grant_ && !same_issuer && !settings_.client_id.empty()) {
    return fail(
        code::oauth_discovery_failed("Its issuer has changed from {} to {}, and the given client belongs to the first.",
                                     grant_->issuer, provider.issuer)
            .with_hint("Run `mcp-smoke logout`, then sign in with a client of the new issuer."));
  }
  if (!same_issuer) grant_.reset();
  auto scopes = scopes_for(challenge, provider);
  const bool nothing_new = has_signed_in() && grant_ && scopes == grant_->scopes && !grant_->is_due();
  if (nothing_new || sign_ins_ == max_sign_ins) return false;
  ++sign_ins_;

  TRY(context_.bind_secret(settings_, provider.token_endpoint));
  std::unique_lock person(context_.one_sign_in, std::defer_lock);
  if (!settings_.client_credentials) {
    shared.close_own();  // a small provider may serve only one connection at a time, and the browser needs one
    person.lock();
    TRY(context_.vault.check_writable());
    context_.run.console.info("Signing in to {}", server_.text);
  }
  Grant grant = TRY(sign_in(provider, std::move(scopes), settings_, context_, shared, findings));
  grant.server = Vault::key_for(server_);
  if (settings_.client_credentials) grant.refresh_token.clear();  // it is never stored; a new one costs one request
  grant_ = grant;
  if (settings_.client_credentials) return true;
  std::erase_if(findings, [](const Finding& earlier) { return earlier.is(code::oauth_no_refresh_token); });
  if (grant.refresh_token.empty()) findings.push_back(no_refresh_token(grant));
  TRY(exclusively([&] { return replace_stored(grant); }, {}));
  return true;
}

Result<void> OAuth::replace_stored(const Grant& fresh) {
  const auto previous = context_.vault.find(fresh.server);
  TRY(context_.vault.store(fresh));
  if (!previous || previous->refresh_token.empty() || previous->refresh_token == fresh.refresh_token) return {};
  // Some providers end all of a client's tokens for that user at once, which would end the new sign-in too.
  if (previous->client.id != fresh.client.id && revoke(*previous, {}, context_)) return {};
  context_.run.console.info(
      "The previous sign-in was not revoked. It stays valid until it expires, or you remove it in your account.");
  return {};
}

Result<bool> OAuth::sign_in_unasked(Findings& findings) {
  if (TRY(obtain({}, false, nullptr, findings))) return true;
  if (!former_ || former_->issuer.empty()) return false;
  // Only the challenge to a tool call leads to its provider, and the last sign-in has been there.
  settings_.issuer = former_->issuer;
  if (settings_.resource.empty()) settings_.resource = former_->resource.empty() ? "none" : former_->resource;
  return obtain({.scopes = former_->scopes}, false, nullptr, findings);
}

Result<OAuth::Farewell> OAuth::log_out() {
  TRY(context_.vault.check_readable());
  if (!grant_ && !former_) return Farewell::nothing_stored;
  Farewell farewell = Farewell::nothing_stored;
  const auto end_newest = [&]() -> Result<void> {
    const auto newest = context_.vault.find(Vault::key_for(server_));
    if (!newest) return {};
    const auto revoked = revoke(*newest, settings_, context_);
    if (!revoked && revoked.error().is(code::interrupted)) return fail(revoked.error());
    if (!revoked) {
      context_.run.console.warn("{} The sign-in stays valid there until it expires, or you remove it in your account.",
                                revoked.error().message);
    }
    farewell = revoked ? Farewell::revoked : Farewell::forgotten;
    return context_.vault.forget(newest->server);
  };
  TRY(exclusively(end_newest, context_.run.stop));
  return farewell;
}

}  // namespace smoke::auth
