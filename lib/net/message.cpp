#include "net/message.hpp"

#include <curl/curl.h>

#include "base/json.hpp"
#include "base/text.hpp"

namespace smoke::net {

std::string Response::media_type() const {
  const std::string type = header("Content-Type");
  return lower(trim(std::string_view(type).substr(0, type.find(';'))));
}

bool Response::is_compressed() const {
  return one_of(lower(header("Content-Encoding")), {"gzip", "x-gzip", "deflate"});
}

std::optional<Millis> retry_after(const Fields& headers) {
  const std::string value = joined_field(headers, "Retry-After");
  auto seconds = integer(value);
  if (!seconds) {
    const time_t date = curl_getdate(value.c_str(), nullptr);
    if (date < 0) return std::nullopt;
    seconds = date - epoch_seconds();
  }
  return std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, 86'400));
}

}  // namespace smoke::net
