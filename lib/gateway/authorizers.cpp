#include "gateway/authorizers.hpp"

#include "base/codes.hpp"

namespace smoke::gateway {
namespace {

/// Sends the gateway's API key, and gets a new one if that is refused.
class KeyAuthorizer : public mcp::Authorizer {
 public:
  KeyAuthorizer(GatewayContext& context, std::string config, std::string key, KeyOrigin origin, std::stop_token stop)
      : context_(context), config_(std::move(config)), key_(std::move(key)), origin_(origin), stop_(std::move(stop)) {}

  Result<Fields> credentials() override { return Fields{{"X-API-Key", key_}}; }
  bool has_credentials() const override { return true; }

  Result<bool> handle_refusal(const Evidence& refusal, const net::Pool& /*connections*/, Findings& findings) override {
    if (refusal.status != 401 || std::exchange(origin_, KeyOrigin::fresh) != KeyOrigin::saved) return false;
    findings.push_back(code::saved_key_refused("The key saved for {} got 401, so this run used a fresh one.", config_));
    key_ = TRY(context_.api(stop_).mint_key(config_, 1h));
    return true;
  }

 private:
  GatewayContext& context_;
  std::string config_;
  std::string key_;
  KeyOrigin origin_;
  std::stop_token stop_;
};

/// Sends an Entra token to a gateway that takes no API key.
class EntraAuthorizer : public mcp::Authorizer {
 public:
  EntraAuthorizer(TokenSource& source, std::stop_token stop) : source_(source), stop_(std::move(stop)) {}

  Result<Fields> credentials() override {
    token_ = TRY(source_.get(stop_));
    return Fields{{"Authorization", "Bearer " + token_}};
  }
  bool has_credentials() const override { return true; }

  Result<bool> handle_refusal(const Evidence& refusal, const net::Pool& /*connections*/,
                              Findings& /*findings*/) override {
    return refusal.status == 401 && !std::exchange(renewed_, true) && source_.discard(token_);
  }

 private:
  TokenSource& source_;
  std::stop_token stop_;
  std::string token_;
  bool renewed_ = false;
};

}  // namespace

std::shared_ptr<mcp::Authorizer> key_authorizer(GatewayContext& context, std::string config, std::string key,
                                                KeyOrigin origin, std::stop_token stop) {
  return std::make_shared<KeyAuthorizer>(context, std::move(config), std::move(key), origin, std::move(stop));
}

std::shared_ptr<mcp::Authorizer> entra_authorizer(GatewayContext& context, std::stop_token stop) {
  return std::make_shared<EntraAuthorizer>(context.endpoint_token, std::move(stop));
}

}  // namespace smoke::gateway
