// A conversation with a language model, in terms that belong to neither API.
#pragma once

#include "base/result.hpp"

namespace smoke::model {

/// A picture of a type that both APIs take.
struct Image {
  std::string media_type;
  std::string base64;
};

/// What a message or a tool's result holds.
struct Content {
  std::string text;
  std::vector<Image> images;
};

/// Reads MCP's content blocks. A block that no model can take is named in the text, as in "[audio]".
Content content_of(const Json::array_t& blocks);

/// A tool as the model sees it.
struct ToolOffer {
  std::string name;  ///< one that both APIs accept, and so not always the server's
  std::string description;
  Json input_schema;
};

/// The model's wish to call a tool. Nothing in it can be trusted.
struct ToolUse {
  std::string id;
  std::string name;
  Json arguments;  ///< an object, unless the model made a mistake
};

/// What the model is told about one ToolUse.
struct ToolOutcome {
  std::string id;
  Content content;
  bool is_error = false;
};

/// Who wrote a message.
enum class Speaker { user, assistant };

/// One turn. It has content, or outcomes, or is an earlier reply.
struct Message {
  Speaker role = Speaker::user;
  Content content;
  std::vector<ToolOutcome> outcomes;  ///< one for each ToolUse of the reply before it
  Json verbatim;                      ///< a reply goes back as it came, since it may hold signed reasoning
};

/// One request. The APIs keep no state, so it holds the whole conversation.
struct Chat {
  std::string system;
  std::vector<Message> messages;
  std::vector<ToolOffer> tools;
  std::optional<size_t> max_tokens;
  Texts stop_sequences;
};

/// Why the model stopped writing.
enum class Stop { finished, stop_sequence, cut_off, refused };

/// What requests cost, as the API counts it.
struct Tokens {
  int64_t input = 0;
  int64_t output = 0;
};

/// The model's answer to one request.
struct Reply {
  std::string text;
  std::vector<ToolUse> tool_uses;
  Stop stop = Stop::finished;
  Tokens tokens;
  Json verbatim;
};

}  // namespace smoke::model
