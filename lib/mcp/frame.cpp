#include <cmath>

#include "mcp/transport.hpp"

namespace smoke::mcp {
namespace {

/// Whether `text` opens with the escape of a UTF-16 surrogate whose second digit is among `digits`.
bool opens_with_surrogate(std::string_view text, std::string_view digits) {
  return text.size() >= 6 && iequals(text.substr(0, 3), "\\ud") && has(digits, text[3]);
}

/// Puts U+FFFD for half a surrogate pair, which a string cut in mid-emoji leaves.
std::string mend_surrogates(std::string_view json) {
  constexpr std::string_view high = "89abAB";
  constexpr std::string_view low = "cdefCDEF";
  std::string text(json);
  for (size_t i = text.find('\\'); i != std::string::npos; i = text.find('\\', i + 2)) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (opens_with_surrogate(rest, high) && opens_with_surrogate(rest.substr(6), low)) {
      i += 6;
    } else if (opens_with_surrogate(rest, high) || opens_with_surrogate(rest, low)) {
      text.replace(i, 6, "\\ufffd");
    }
  }
  return text;
}

/// Puts the largest double for a number beyond it, as .NET's double.MaxValue is once rounded.
std::string mend_numbers(std::string_view json) {
  std::string text;
  bool in_string = false;
  while (!json.empty()) {
    const bool is_number = !in_string && json.front() >= '0' && json.front() <= '9';
    const size_t size = is_number ? json.find_first_not_of("0123456789.eE+-") : json.front() == '\\' ? 2 : 1;
    const std::string token(json.substr(0, size));
    json.remove_prefix(token.size());
    in_string ^= token == "\"";
    text += is_number && std::isinf(std::strtod(token.c_str(), nullptr)) ? "1.7976931348623157e308" : token;
  }
  return text;
}

}  // namespace

Frame::Frame(std::string received, Channel from) : text(std::move(received)), channel(from), message(parse_json(text)) {
  const Clients python{ClientKind::python};
  if (!message && message.error().kind == JsonError::Kind::syntax) {
    std::string mended = text;
    const auto mend = [&](auto repair, Oddity oddity) {
      if (std::string better = repair(mended); better != mended) {
        mended = std::move(better);
        oddities.push_back(std::move(oddity));
      }
    };
    const bool is_decoded = channel == Channel::event || channel == Channel::get_stream;
    mend(valid_utf8, {"holds broken Unicode: invalid UTF-8", is_decoded ? Clients{} : python});
    mend(mend_surrogates, {"holds broken Unicode: half a surrogate pair", python});
    mend(mend_numbers, {"holds a number that is too large for a double"});
    if (auto reparsed = parse_json(mended)) std::tie(text, message) = std::pair(std::move(mended), std::move(reparsed));
  }
  if (!message) return;
  // The TypeScript clients read a body with fetch's json(), and anything else one strict message at a time.
  const Clients& minding = channel == Channel::body ? python : wire::official;
  if (text.starts_with(byte_order_mark)) oddities.push_back({"begins with a byte order mark", minding});
  if (message->is_array()) oddities.push_back({"is inside a JSON array, as in a batch", minding});
  if (at(*message, "id").is_number_float()) oddities.push_back({"spells its id with a fraction", python});
  if (channel == Channel::line && text.size() > size_t{10} << 20U)
    oddities.push_back({"is a line of over 10 MiB", wire::typescript});
}

}  // namespace smoke::mcp
