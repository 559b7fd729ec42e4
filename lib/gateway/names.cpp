#include "gateway/names.hpp"

#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"

namespace smoke::gateway {

std::string new_name(Lifetime lifetime, std::string_view api_name) {
  std::string slug = lower(api_name);
  std::erase_if(slug, [](unsigned char c) { return std::isalnum(c) == 0; });
  std::string digits = iso_time(epoch_millis());
  std::erase_if(digits, [](unsigned char c) { return std::isdigit(c) == 0; });
  return fmt::format("smoke-{}-{:.14}-{}-{:.30}", lifetime == Lifetime::temporary ? "tmp" : "keep", digits,
                     hex(random_bytes(3)), slug.empty() ? "x" : slug);
}

std::optional<ParsedName> parse_name(std::string_view name) {
  static const Regex ours(R"((?i)^smoke-(tmp|keep)-(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)-[0-9a-f]{6}-[a-z0-9]+\z)");
  const auto match = ours.find(name);
  const auto made = match ? epoch_seconds_of(std::span(*match).subspan(2)) : std::nullopt;
  if (!made) return std::nullopt;
  return ParsedName{iequals((*match)[1], "tmp") ? Lifetime::temporary : Lifetime::lasting, *made};
}

bool has_lifetime(std::string_view name, Lifetime lifetime) {
  const auto ours = parse_name(name);
  return ours && ours->lifetime == lifetime;
}

}  // namespace smoke::gateway
