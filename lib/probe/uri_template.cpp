#include "probe/uri_template.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/regex.hpp"

namespace smoke {
namespace {

constexpr size_t longest_template = 500;

std::string percent_encoded(std::string_view value, bool keeps_slashes) {
  static const Regex unreserved(R"([\w.~-])");
  std::string text;
  for (const char& letter : value) {
    const bool is_plain = unreserved.matches({&letter, 1}) || (keeps_slashes && letter == '/');
    text += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return text;
}

}  // namespace

UriTemplate::UriTemplate(std::string_view text) : is_sound_(text.size() <= longest_template) {
  static const Regex expression(R"(\{([+/.?&#]?)([\w.,*-]++)\})");
  if (!is_sound_) return;
  size_t copied = 0;
  for (const auto& match : expression.find_all(text)) {
    end_ += text.substr(copied, offset_of(match[0], text) - copied);
    copied = offset_of(match[0], text) + match[0].size();
    const std::string_view sign = match[1];
    if (one_of(sign, {"?", "&", "#"})) continue;
    const bool leads = one_of(sign, {"/", "."});
    for (std::string_view separator = leads ? sign : ""; const std::string& name : split(match[2], ',')) {
      end_ += std::exchange(separator, leads ? sign : ",");
      slots_.push_back({std::exchange(end_, ""), replace_all(name, "*", ""), sign == "+" || name.ends_with('*')});
    }
  }
  end_ += text.substr(copied);
  is_sound_ =
      !contains(end_, "{") && std::ranges::none_of(slots_, [](const Slot& slot) { return contains(slot.before, "{"); });
}

std::optional<std::string> UriTemplate::fill(const Lookup& lookup) const {
  if (!is_sound_) return std::nullopt;
  std::string uri;
  std::string thing;
  for (const auto& [before, name, takes_slashes] : slots_) {
    if (const Texts all = words(before); !all.empty()) thing = all.back();
    const auto value = lookup(name, thing);
    if (!value) return std::nullopt;
    uri += before;
    // file:///{+path} has the first slash of an absolute path already.
    const size_t start = takes_slashes && uri.ends_with(":///") && value->starts_with('/') ? 1 : 0;
    uri += percent_encoded(value->substr(start), takes_slashes);
  }
  return uri + end_;
}

bool UriTemplate::fits(std::string_view uri) const {
  if (!is_sound_ || slots_.empty() || !uri.ends_with(end_)) return false;
  uri.remove_suffix(end_.size());
  // Each value ends where the next fixed text is first seen, so no URI takes long.
  for (size_t index = 0; index < slots_.size(); ++index) {
    if (!uri.starts_with(slots_[index].before)) return false;
    uri.remove_prefix(slots_[index].before.size());
    const size_t length = index + 1 == slots_.size() ? uri.size() : uri.find(slots_[index + 1].before, 1);
    if (length == 0 || length == std::string_view::npos) return false;
    if (!slots_[index].takes_slashes && contains(uri.substr(0, length), "/")) return false;
    uri.remove_prefix(length);
  }
  return true;
}

}  // namespace smoke
