#include "net/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "base/result.hpp"
#include "base/text.hpp"

namespace smoke::net {
namespace {

/// Each text is resolved against the one before it.
std::optional<Url> parse_chain(std::initializer_list<std::string> texts) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  for (const auto& text : texts) {
    if (has(text, '\0') || curl_url_set(handle.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return std::nullopt;
  }
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* value = nullptr;
    curl_url_get(handle.get(), which, &value, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owner(value, curl_free);
    return std::string(value != nullptr ? value : "");
  };
  if (!one_of(part(CURLUPART_SCHEME), {"http", "https"})) return std::nullopt;
  return Url{.text = part(CURLUPART_URL),
             .scheme = part(CURLUPART_SCHEME),
             .host = lower(part(CURLUPART_HOST)),
             .port = std::stoi(part(CURLUPART_PORT, CURLU_DEFAULT_PORT)),
             .path = part(CURLUPART_PATH),
             .query = part(CURLUPART_QUERY),
             .has_user_info = !part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty()};
}

}  // namespace

bool is_valid_header(const Field& header) {
  const auto in_token = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || has(std::string_view("-_.!#$%&'*+^`|~"), c);
  };
  const auto is_in_value = [&](char c) { return header.value.find(c) != std::string::npos; };
  return !header.name.empty() && std::ranges::all_of(header.name, in_token) &&
         std::ranges::none_of(std::array{'\r', '\n', '\0'}, is_in_value);
}

std::string form_encode(const Fields& fields) {
  std::string text;
  for (const auto& [name, value] : fields) {
    text += fmt::format("{}{}={}", text.empty() ? "" : "&", percent_encode(name), percent_encode(value));
  }
  return text;
}

Fields form_decode(std::string_view text) {
  Fields fields;
  for (const auto& pair : split(text, '&')) {
    const std::string spaced = replace_all(pair, "+", " ");
    const size_t equals = spaced.find('=');
    fields.push_back({percent_decode(spaced.substr(0, equals)),
                      equals == std::string::npos ? "" : percent_decode(spaced.substr(equals + 1))});
  }
  return fields;
}

std::optional<Url> Url::parse(const std::string& text) { return parse_chain({text}); }

std::optional<Url> Url::resolve(const std::string& reference) const { return parse_chain({text, reference}); }

Url Url::with_query(const Fields& more) const {
  Url extended = *this;
  extended.query += (query.empty() ? "" : "&") + form_encode(more);
  extended.text = text.substr(0, text.find_first_of("?#")) + "?" + extended.query;
  return extended;
}

std::string Url::authority() const {
  return port == (is_https() ? 443 : 80) ? host : host + ':' + std::to_string(port);
}

bool Url::is_loopback() const {
  static const Regex in_127(R"(^127(?:\.(?:25[0-5]|2[0-4]\d|1?\d?\d)){3}\z)");
  return in_127.matches(host) || one_of(host, {"localhost", "[::1]"}) || host.ends_with(".localhost");
}

}  // namespace smoke::net
