// The files and folders that a server has listed, for the tools that need a path.
#pragma once

#include "base/json.hpp"

namespace smoke::safe_tools {

/// Holds the first file and the first folder that are neither hidden nor likely to hold a secret.
class Paths {
 public:
  /// `data` is the result of a tool that lists files or folders. `folder` is what it was asked to list, or "".
  void learn(const Json& data, const std::string& folder, int depth = 0);
  void set_working_folder(const std::string& path);

  /// The path for a parameter, going by its name, its description and its tool's name; or "".
  std::string find(std::string_view tool, std::string_view parameter, std::string_view explanation) const;

 private:
  std::string file_;
  std::string folder_;
  std::string working_folder_;
};

/// Whether a parameter of that name takes a file or a folder.
bool takes_path(std::string_view parameter);

}  // namespace smoke::safe_tools
