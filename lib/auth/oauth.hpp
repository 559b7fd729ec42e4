// OAuth for one server: shows its stored token, renews it, and decides what a refusal means.
#pragma once

#include "auth/discovery.hpp"
#include "mcp/endpoint.hpp"

namespace smoke::auth {

/// Gives one server its OAuth token.
class OAuth : public mcp::Authorizer {
 public:
  /// `login_command` is what a person should run when we may not sign in ourselves.
  OAuth(net::Url server, OAuthSettings settings, std::vector<std::string> login_command, AuthContext& context);

  Result<Fields> credentials() override;
  bool has_credentials() const override { return grant_.has_value(); }
  Result<bool> handle_refusal(const Evidence& refusal, const net::Pool& connections, Findings& findings) override;

  bool uses_client_credentials() const { return settings_.client_credentials; }
  /// For `login`, which starts afresh. The stored grant stays until a new one replaces it.
  void ignore_stored_grant() {
    if (grant_) former_ = std::exchange(grant_, std::nullopt);
  }
  /// Signs in to a server that has not asked for it yet. False if it publishes nothing about OAuth.
  Result<bool> sign_in_unasked(Findings& findings);
  bool has_signed_in() const { return sign_ins_ > 0; }
  /// Whether the last refusal was one that it could not overcome.
  bool has_given_up() const { return given_up_; }
  const std::optional<Grant>& grant() const { return grant_; }

  enum class Farewell { nothing_stored, forgotten, revoked };
  Result<Farewell> log_out();

 private:
  Result<bool> overcome(const Evidence& refusal, const net::Pool& connections, Findings& findings);
  Result<void> renew();
  /// Stores a new grant, and revokes the one before it where that is safe.
  Result<void> replace_stored(const Grant& fresh);
  /// Runs `work` while no other thread or process can spend, replace or remove this server's grant.
  Result<void> exclusively(const std::function<Result<void>()>& work, const std::stop_token& stop);
  Result<bool> obtain(const Challenge& challenge, bool refused_with_challenge, const net::Pool& connections,
                      Findings& findings);
  std::vector<std::string> scopes_for(const Challenge& challenge, const Provider& provider) const;
  Finding with_login_hint(const Finding& finding, const Challenge& challenge = {}, const Provider& provider = {}) const;
  bool may_sign_in() const { return settings_.client_credentials || context_.show_link; }

  net::Url server_;
  OAuthSettings settings_;
  std::vector<std::string> login_command_;
  AuthContext& context_;
  std::optional<Grant> grant_;
  std::optional<Grant> former_;  ///< stored, and not to be used
  bool given_up_ = false;
  bool refreshed_ = false;
  int renewals_ = 0;
  int sign_ins_ = 0;
};

}  // namespace smoke::auth
