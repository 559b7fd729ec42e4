#include "gateway/names.hpp"

#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"

namespace smoke::gateway {
namespace {

std::string letters_and_digits(std::string_view text) {
  std::string kept = lower(text);
  std::erase_if(kept, [](unsigned char c) { return std::isalnum(c) == 0; });
  return kept.empty() ? "x" : kept;
}

/// "calendar" for a365outlookcalendarmcp. Changing it would disown the configs that exist.
std::string short_word(std::string_view connector) {
  static const Regex parts("^(?:[ad]365|workiq|microsoft|outlook)*(.+?)(?:mcp.*)?$");
  const std::string word = letters_and_digits(connector);
  return std::string(parts.find(word).value()[1].substr(0, 12));
}

}  // namespace

std::string new_name(Lifetime lifetime, std::string_view api_name) {
  std::string digits = iso_time(epoch_millis());
  std::erase_if(digits, [](unsigned char c) { return std::isdigit(c) == 0; });
  return fmt::format("smoke-{}-{:.14}-{}-{:.30}", lifetime == Lifetime::temporary ? "tmp" : "keep", digits,
                     hex(random_bytes(3)), letters_and_digits(api_name));
}

std::optional<ParsedName> parse_name(std::string_view name) {
  static const Regex ours(R"((?i)^smoke-(tmp|keep)-(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)-([0-9a-f]{6})-([a-z0-9]+)\z)");
  const auto match = ours.find(name);
  const auto made = match ? epoch_seconds_of(std::span(*match).subspan(2, 6)) : std::nullopt;
  if (!made) return std::nullopt;
  return ParsedName{iequals((*match)[1], "tmp") ? Lifetime::temporary : Lifetime::lasting, *made, lower((*match)[8]),
                    lower((*match)[9])};
}

bool has_lifetime(std::string_view name, Lifetime lifetime) {
  const auto ours = parse_name(name);
  return ours && ours->lifetime == lifetime;
}

std::string config_name_for(std::string_view connection) {
  const auto ours = parse_name(connection);
  if (ours && ours->lifetime == Lifetime::temporary) return std::string(connection);
  // A pending record of Microsoft's own test script may name a connection that we did not create.
  return fmt::format("smoke-{}-{}", short_word(ours ? ours->connector : connection),
                     ours ? ours->random_part : hex(sha256(lower(connection)).substr(0, 3)));
}

bool is_our_config_name(std::string_view config, std::string_view connection) {
  return parse_name(config) || iequals(config, config_name_for(connection));
}

}  // namespace smoke::gateway
