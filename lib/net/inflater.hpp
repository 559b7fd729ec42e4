// Decodes gzip, deflate and Brotli as the bytes arrive. libcurl could, but it fails on a Content-Encoding that it does
// not know, such as "UTF-8", which MCP's clients pass over.
#pragma once

#include <memory>
#include <string>

namespace smoke::net {

/// Decompresses the body of one response.
class Inflater {
 public:
  /// Null if that Content-Encoding is no compression that we know.
  static std::unique_ptr<Inflater> for_encoding(std::string_view encoding);
  virtual ~Inflater() = default;

  /// Appends to `out`, and stops early once that is longer than `most`. False if the bytes are not compressed data.
  virtual bool feed(std::string_view bytes, std::string& out, size_t most) = 0;
};

}  // namespace smoke::net
