// A config file in any of its formats, as JSON.
#pragma once

#include "platform/files.hpp"

namespace smoke::config {

/// A file's content, and the oddities of its syntax that some clients refuse.
struct ConfigDocument : RelaxedJson {
  bool has_byte_order_mark = false;
};

/// TOML or YAML if its name says so, else JSON with comments. An empty file is null. No error quotes the file.
Result<ConfigDocument> read_document(const Path& file);

}  // namespace smoke::config
