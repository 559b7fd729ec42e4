#include "gateway/token.hpp"

#include "base/encoding.hpp"

namespace smoke::gateway {

TokenSource::TokenSource(Run& run, TokenRequest request, std::string_view fixed)
    : run_(run),
      request_(std::move(request)),
      origin_(trim(fixed).empty() ? Origin::undecided : Origin::fixed),
      token_(trim(fixed)) {
  run_.secrets.add(token_);
}

Result<AccessToken> TokenSource::fetch(const std::stop_token& stop) {
  if (origin_ != Origin::service_principal) {
    auto token = token_from_az(run_, request_, stop);
    if (token) origin_ = Origin::az;
    // CI images often have an az that nobody has signed in to.
    if (origin_ == Origin::az || !has_service_principal() || stop.stop_requested()) return token;
    origin_ = Origin::service_principal;
  }
  return token_for_service_principal(run_, request_, stop);
}

Result<std::string> TokenSource::get(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  if (origin_ == Origin::fixed || epoch_seconds() < renew_at_) return token_;
  const AccessToken token = TRY(fetch(stop));
  token_ = token.value;
  run_.secrets.add(token_);
  // az may hand back the same token until it has nearly expired, and takes a second each time.
  renew_at_ = std::max(token.expires_at - 300, epoch_seconds() + 30);
  return token_;
}

bool TokenSource::discard(const std::string& refused) {
  const std::scoped_lock lock(mutex_);
  if (token_ == refused) renew_at_ = 0;
  return origin_ != Origin::fixed;
}

Principal TokenSource::caller() {
  const std::scoped_lock lock(mutex_);
  const auto parts = split(token_, '.');
  const Json claims = json_or_null(parts.size() > 1 ? from_base64(parts[1]) : "");
  return {text_at(claims, "oid"), text_at(claims, "tid")};
}

}  // namespace smoke::gateway
