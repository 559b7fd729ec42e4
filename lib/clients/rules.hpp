// rules.jsonc, once it has been read. That file explains each field.
#pragma once

#include "clients/condition.hpp"
#include "clients/verdict.hpp"

namespace smoke::clients {

/// What a rule looks at.
enum class Scope { server, tool, input, subschema, inline_subschema, output };

/// What a rule gives when --client does not name its client.
enum class Unasked { by_outcome, note, silent };

/// What one client does with a server or a tool that has some trait.
struct Rule {
  ClientKind client;
  Outcome outcome;
  std::string does;
  Proof proof;
  Scope scope;
  Condition when;
  Unasked unasked;
  std::string user_agent;  ///< to repeat the handshake with, if any

  bool is_firm() const { return proof.standing != Standing::reported; }
};

/// Something about a server or a tool that some clients mind. It gives at most one finding.
struct Trait {
  std::string code;
  std::string what;
  std::string hint;
  std::vector<Rule> rules;
  bool lacks_transport = false;  ///< its clients cannot use the server's transport at all
};

/// Throws std::logic_error on a mistake.
std::vector<Trait> read_rules(std::string_view text);
const std::vector<Trait>& known_traits();

}  // namespace smoke::clients
