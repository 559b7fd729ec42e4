#include "model/chat.hpp"

#include "mcp/content.hpp"

namespace smoke::model {

Content content_of(const Json::array_t& blocks) {
  Content content;
  Texts lines;
  for (const Json& block : blocks) {
    const std::string media_type = text_at(block, "mimeType");
    if (at(block, "type") == "image" && one_of(media_type, {"image/png", "image/jpeg", "image/gif", "image/webp"})) {
      content.images.push_back({media_type, text_at(block, "data")});
    } else if (at(block, "type") == "resource_link") {
      lines.push_back(fmt::format("[link to {}]", view_at(block, "uri")));
    } else {
      lines.push_back(mcp::text_of_blocks(object_of({{"content", Json::array({block})}})));
    }
  }
  content.text = join(lines, "\n");
  return content;
}

}  // namespace smoke::model
