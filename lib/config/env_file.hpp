// Files of NAME=VALUE lines, as dotenv and the shell read them.
#pragma once

#include <vector>

#include "platform/files.hpp"

namespace smoke::config {

/// One NAME=VALUE line.
struct Assignment {
  std::string name;
  std::string value;
  bool literal = false;  ///< in single quotes, so it refers to no other variable
};

/// The error names the file and line, and never quotes it.
Result<std::vector<Assignment>> parse_env(std::string_view text, const Path& file);
Result<std::vector<Assignment>> read_env_file(const Path& file);

}  // namespace smoke::config
