// Where the servers are in a document.
#pragma once

#include "config/variables.hpp"

namespace smoke::config {

/// One server, as the file has it.
struct Entry {
  std::string name;
  Json fields;
  std::optional<Finding> obstacle;  ///< why it is not to be tested
};

/// The servers under one key of a file.
struct Section {
  std::string root;  ///< keys joined by "/"; empty for a bare map
  Path project;      ///< the only folder that they are for, in .claude.json
  std::vector<Entry> entries;
  Json::array_t inputs;  ///< in VS Code's form
};

/// Fails if there is no server. `given` are the variables that have values.
Result<std::vector<Section>> find_sections(const Json& document, const Path& file, const Environment& given);

/// manifests.cpp: these two describe a server for those who install it. No entries if it is not such a document.
Section registry_section(const Json& document, const Environment& given);
Section bundle_section(const Json& document, const Environment& given);

}  // namespace smoke::config
