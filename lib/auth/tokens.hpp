// Requests to a provider's token and revocation endpoints.
#pragma once

#include "auth/context.hpp"
#include "auth/settings.hpp"

namespace smoke::auth {

/// `grant` with its first tokens in it. `form` holds grant_type and its fields. Nothing says how a client's secret is
/// to be sent, so if one way is refused the others are tried, and the grant keeps the one that worked.
/// Share connections only if the form is harmless to send twice, since a used one may die under it.
Result<Grant> request_tokens(Grant grant, const Fields& form, const OAuthSettings& settings, const AuthContext& context,
                             const SharedConnections* shared = nullptr);

/// How long the reply to a refresh is waited for past the timeout or an interrupt: it may hold the
/// only copy of the next refresh token, and to present the spent one again can revoke the grant.
inline constexpr Millis refresh_patience = 60s;
/// `grant` with new tokens in it. A refusal is `login_lapsed`.
Result<Grant> refresh(const Grant& grant, const OAuthSettings& settings, const AuthContext& context);

/// RFC 7009. Succeeds if the sign-in has ended.
Result<void> revoke(const Grant& grant, const OAuthSettings& settings, const AuthContext& context);

/// "invalid_grant: The code has expired", from an OAuth error's fields.
std::string describe_oauth_error(const Json& error);

/// Says what was sent, and the way out, where a provider has refused the `resource` parameter.
Finding explain_refused_resource(Finding refusal, const Grant& grant);

}  // namespace smoke::auth
