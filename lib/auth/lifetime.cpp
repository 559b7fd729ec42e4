#include "auth/lifetime.hpp"

#include "auth/quirks.hpp"
#include "base/codes.hpp"

namespace smoke::auth {
namespace {

/// Rounded down, in the largest unit of which there are two.
std::string roughly(std::chrono::seconds time) {
  using Unit = std::pair<std::chrono::seconds, std::string_view>;
  for (const auto& [length, name] : {Unit{24h, "day"}, Unit{1h, "hour"}, Unit{1min, "minute"}}) {
    if (time >= 2 * length || time == length) return count_of(static_cast<size_t>(time / length), name);
  }
  return count_of(static_cast<size_t>(time.count()), "second");
}

std::string access_span(const Grant& grant) {
  return grant.access_lifetime ? "for " + roughly(*grant.access_lifetime) : "until the provider ends its token";
}

}  // namespace

std::string outlook(const Grant& grant) {
  if (grant.refresh_token.empty())
    return fmt::format("That lasts {}, and then needs another login", access_span(grant));
  if (!grant.refresh_lifetime) return "Runs now need no browser";
  return fmt::format("Runs now need no browser, but the provider ends the sign-in if none renews it within {}",
                     roughly(*grant.refresh_lifetime));
}

Finding no_refresh_token(const Grant& grant) {
  return code::oauth_no_refresh_token("The provider gave no refresh token, so the sign-in lasts only {}.",
                                      access_span(grant))
      .with_hint(std::string(quirks_of(grant.token_endpoint).to_get_refresh_token));
}

}  // namespace smoke::auth
