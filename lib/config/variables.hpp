// ${NAME} and its relatives. Values come from --var, then --env-file, then the environment.
#pragma once

#include <set>
#include <span>

#include "base/secrets.hpp"
#include "platform/process.hpp"

namespace smoke::config {

/// Where a text goes, which decides whether the values put into it are secrets.
struct Placement {
  std::string description;  ///< for an error: "the header Authorization"
  std::string_view name;    ///< of the header, variable, flag or key that takes the text
  bool is_header = false;
  /// The program's own variables. It expands those that we cannot, as mcp-remote and `sh -c` do.
  const Environment* left_to_program = nullptr;
  /// If the text is a shell's script: the spellings that its client fills in before the shell sees it.
  const Texts* filled_in_script = nullptr;
};

/// A reference that was filled in, or would have been.
struct VariableUse {
  std::string style;  ///< ${env:NAME}
  std::string shown;  ///< ${env:TOKEN}
};

/// The values of variables, and how to fill them into a text.
class Variables {
 public:
  Variables(Environment environment, Secrets& secrets);

  /// `assignments` are NAME=VALUE; a later env file beats an earlier one. Credential-like values become secrets.
  Result<void> load(std::span<const std::string> assignments, std::span<const Path> env_files);

  /// These and what one config file adds: ${workspaceFolder}, and the defaults and passwords of VS Code's `inputs`.
  Variables within(const Path& workspace, const Json::array_t& inputs, const Environment& predefined = {}) const;
  void assign(const std::string& name, const std::string& value);

  void record_in(std::vector<VariableUse>& uses) { uses_ = &uses; }
  Variables unrecorded() const;

  /// `field` names the place for the error, as in "the header Authorization".
  Result<std::string> expand(std::string_view text, std::string_view field) const;
  /// A value that lands in a credential's place becomes a secret, and must not be empty.
  Result<std::string> expand_into(std::string_view text, const Placement& place) const;
  /// Expands a text in the argument of a tool that has that name.
  Result<std::string> expand_argument(const std::string& key, const std::string& text) const;

  /// The environment, with the user's values laid over it.
  const Environment& all() const { return values_; }
  /// All but ours, which hold the vault's key and the gateway's token.
  Environment to_pass_on() const;
  /// Fails if a line of an --env-file needs a variable that is not set.
  Result<void> check_resolved() const;
  /// Whether only --var or --env-file set it, so that no client would have it.
  bool is_added(const std::string& name) const { return added_.contains(name); }
  /// Empty if it is unset.
  std::string value_of(const std::string& name) const { return values_.contains(name) ? values_.at(name) : ""; }
  std::string home() const { return value_of(home_variable); }
  /// Those from --var and --env-file alone.
  const Environment& given() const { return given_; }
  Secrets& secrets() const { return *secrets_; }
  /// Empty unless these are for a config file.
  const Path& workspace() const { return workspace_; }

 private:
  struct Reference;
  struct Input {
    std::optional<std::string> fallback;
    bool password = false;
  };

  std::optional<std::string> lookup(const Reference& reference) const;
  bool is_left_to_shell(const Reference& reference, const Placement& place, bool is_set_by_script) const;
  void record(const Reference& reference, const Placement& place) const;
  Result<std::string> read_file(const Reference& reference, const Placement& place) const;
  Result<std::string> resolve(const Reference& reference, const Placement& place) const;

  Secrets* secrets_;
  std::vector<VariableUse>* uses_ = nullptr;
  Path workspace_;
  Environment values_;
  Environment given_;
  std::set<std::string, VariableOrder> added_;
  Environment predefined_;
  std::map<std::string, Input> inputs_;
  std::map<std::string, Finding> unresolved_;  ///< env-file values that need an unset variable
};

}  // namespace smoke::config
