// What differs between the APIs through which models are reached. No I/O.
#pragma once

#include "model/chat.hpp"

namespace smoke::model {

/// One API. Its variables and its default address are those of its official SDK.
struct Api {
  std::string_view prefix;  ///< "openai", as in --model openai/NAME
  std::string_view key_variable;
  std::string_view url_variable;
  std::string_view default_url;
  std::string_view path;
  Fields (*headers)(const std::string& key);
  Json (*write)(const std::string& model, const Chat& chat);
  /// Nothing if the body is no reply of this API.
  std::optional<Reply> (*read)(const Json& body);
};

extern const Api openai_api;
extern const Api anthropic_api;

/// A count of tokens in a reply. It is bounded so that sums cannot overflow.
inline int64_t token_count(const Json& value) { return std::clamp<int64_t>(integer(value).value_or(0), 0, INT32_MAX); }

}  // namespace smoke::model
