// Chooses the one tool that a probe may call. README.md gives the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "safe_tools/identifiers.hpp"
#include "safe_tools/server_rules.hpp"
#include "safe_tools/tool.hpp"

namespace smoke::safe_tools {

/// Where the trust in a call comes from, strongest first.
enum class Tier { user, curated, annotated, heuristic };
inline constexpr std::array<std::string_view, 4> tier_names{"user", "curated", "annotated", "heuristic"};
inline std::string_view name_of(Tier tier) { return name_in(tier_names, tier); }

/// A tools/call that we are ready to send.
struct Call {
  std::string tool;
  Json arguments = Json::object();
  Tier source = Tier::heuristic;
  std::string reason;
  bool arguments_are_ours = true;  ///< and not the user's, so that a rejection may be our fault
  bool reads_itself = false;       ///< it asks for the server's own version, help or the like, and so proves little
  Texts taken;                     ///< values in its arguments that are the server's content
  bool is_known_safe = false;      ///< it is a check of the user's, but we would make the very same call ourselves
  bool gains_by_waiting = false;   ///< under --all: a list that is called first may give it an optional identifier
};

/// Whether one tool may be called, and why.
struct ToolDecision {
  std::string tool;
  bool callable = false;  ///< it would be called if it were the only one
  std::string reason;
};

/// Names the setting of a config file by which the user turned a tool off, if there is one.
using TurnedOff = std::function<std::optional<std::string>(const std::string& tool)>;

/// All that decides which calls one server may get.
struct CallPolicy {
  ServerRules user;  ///< its entries of --safe-tools, merged
  const ServerRules* built_in = nullptr;
  Tier weakest = Tier::heuristic;
  bool enabled = true;         ///< false under --no-call
  std::string working_folder;  ///< the "cwd" of its config entry, which a tool that needs a folder may be given
  TurnedOff turned_off = [](const std::string&) { return std::nullopt; };

  /// Why the user does not allow that tool to be called. That beats every pin and check.
  std::optional<std::string> why_forbidden(const std::string& tool) const;
};

/// What the chooser made of a list of tools.
struct Choice {
  std::vector<Call> calls;  ///< best first, three at most but under --all; a pin stands alone
  /// A tool that proves more than any of `calls`, and needs an identifier that the first of them lists. Its call is
  /// in the choice that is made with the identifiers from that result, unless the list was empty.
  std::optional<std::string> follow_up;
  std::vector<ToolDecision> decisions;             ///< one for each tool, in order
  std::optional<std::string> skip;                 ///< a curated entry's reason to call nothing
  std::optional<ToolDecision> nearest;             ///< with no call: the tool that came closest, and why it was refused
  bool user_pin_missing = false;                   ///< the user's tool is not listed; there is no call
  std::optional<std::string> built_in_pin_unused;  ///< why the built-in pin was passed over for the heuristic
  bool lacks_arguments = false;                    ///< some tool was refused for nothing else
};

/// Whether a curated entry is meant for the server with these tools. Any server can give itself any name, so the
/// entry's "expect.tools" must be listed too.
bool is_meant_for(const ServerRules& entry, std::span<const Tool> tools);

/// With `identifiers`, as under --all, the choice is of every safe call.
Choice choose(std::span<const Tool> tools, const CallPolicy& policy, const Identifiers* identifiers = nullptr);

/// Whether one of the tools takes a query in SQL or the like.
bool fronts_database(std::span<const Tool> tools);

/// A whole --safe-tools file, on one line, that pins `tool` for the server; the user fills in the placeholders.
std::string pin_example(const std::string& identity, const Tool& tool);

}  // namespace smoke::safe_tools
