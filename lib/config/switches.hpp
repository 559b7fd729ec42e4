// The settings by which a user turns tools and servers off. switches.jsonc lists their spellings.
#pragma once

#include "platform/files.hpp"

namespace smoke::config {

/// Those that bear on one server.
class Switches {
 public:
  Switches(std::string server, const Path& workspace)
      : server_(std::move(server)), workspace_(workspace.generic_string()) {}

  void read_entry(const Json& entry, const Path& file) { read(Scope::entry, entry, file); }
  void read_file(const Json& document, const Path& file) { read(Scope::file, document, file); }
  /// A file that may turn tools off cannot be read, so all of them count as off.
  void distrust(const Finding& why_unread);

  /// These two name the setting that turns it off, if one does.
  std::optional<std::string> against_server() const { return against("", /*servers=*/true); }
  std::optional<std::string> against_tool(const std::string& tool) const { return against(tool, /*servers=*/false); }

 private:
  enum class Scope { entry, file };
  struct Spelling;
  struct Position {
    std::string pattern;
    bool on;
  };
  struct Setting {
    std::string origin;
    bool of_servers = false;
    Texts names;
    bool on_unless_named = true;
    std::vector<Position> positions;
  };

  void read(Scope scope, const Json& holder, const Path& file);
  void follow(const Spelling& spelling, std::span<const std::string> path, const Json& holder, const Path& file);
  std::string_view filled_in(std::string_view key) const;
  void add(const Spelling& spelling, const Json& value, const Path& file);
  std::optional<std::string> against(const std::string& tool, bool servers) const;

  std::string server_;
  std::string workspace_;
  std::vector<Setting> settings_;
};

}  // namespace smoke::config
