// How each client reads its config file: dialects.jsonc, and the choice of a row for a file.
#pragma once

#include "base/patterns.hpp"
#include "base/regex.hpp"
#include "config/document.hpp"
#include "platform/process.hpp"
#include "schema/validate.hpp"

namespace smoke::config {

/// Something that an entry must keep to.
struct EntryRule {
  enum class Then { refused, differs, partly, skip };
  Then then = Then::differs;
  schema::Validator validator;
  std::string says;
  std::string hint;
  Clients stops;  ///< if only some of the dialect's clients refuse it
};

/// Where a client reads one of its time limits.
struct LimitSetting {
  std::string key;  ///< of the entry; if empty, it is in `variable`
  std::string variable;
  double unit_ms = 1;
  double least = 0;  ///< a smaller number is ignored
  bool for_start = false;
  bool for_request = false;
};

/// How one client reads its file. dialects.jsonc explains the fields.
struct Dialect {
  enum class Start { here, project, workspace };

  std::string name;  ///< empty if the client is not known
  Clients clients;
  Texts files;
  std::string beside;
  Texts roots;
  Json guess;
  Texts places;
  Texts companions;
  std::string belongs_in;
  Texts refuses;
  std::vector<const EntryRule*> rules;
  std::optional<Texts> expands;
  Texts inherits;
  std::optional<Regex> withholds;  ///< matches NAME=VALUE
  Texts sets;
  Start starts = Start::here;
  std::optional<Millis> start_limit;
  std::vector<LimitSetting> limits;
  bool appends_path = false;     ///< an entry's PATH goes after the inherited one
  bool expands_tilde = false;    ///< in a command and its arguments
  bool splits_command = false;   ///< "npx -y server", with no `args`
  bool http_falls_back = false;  ///< to HTTP+SSE, even when the type is `http`

  /// Whether the path says so. It must be absolute.
  bool owns(const Path& file) const;
  bool reads(std::string_view root) const { return fits_any(root, roots); }
};

const Json& dialect_table();
std::span<const Dialect> dialects();

/// The path must be absolute.
const Dialect& dialect_of(const Path& file, std::string_view root, const Json& document);

/// The folder that relative paths start from. The path must be absolute.
Path workspace_of(const Path& file, const Json& document);
/// The other names that clients have for it, and those of a .code-workspace's folders.
Environment folder_variables(const Path& file, const Json& document, const Path& workspace);

/// Why the client would load no server of that section.
Findings check_file(const Dialect& dialect, const ConfigDocument& document, std::string_view root, const Path& file);
/// A finding for each of the dialect's rules that the entry breaks.
Findings check_entry(const Dialect& dialect, const Json& entry);

}  // namespace smoke::config
