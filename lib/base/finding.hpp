// Something that was found out: the one type for errors, warnings and notes.
#pragma once

#include <fmt/format.h>

#include <set>

#include "base/fields.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace smoke {

/// What a finding does to its server's verdict, weakest first.
enum class Effect { note, warning, consent, failure, untested };

/// Why a server failed, going by the text of its error. lib/cause decides.
enum class Cause { unknown, outage, starting, credentials, crash, bad_argument, needs_setup, no_results };
inline constexpr std::array<std::string_view, 8> cause_names{"unknown", "outage",       "starting",    "credentials",
                                                             "crash",   "bad-argument", "needs-setup", "no-results"};

/// Whatever reads a server's messages or tools. clients/table.cpp describes each.
enum class ClientKind {
  claude_code,
  claude_desktop,
  claude_ai,
  vscode,
  copilot_cli,
  copilot_studio,
  cursor,
  codex,
  chatgpt,
  gemini,
  opencode,
  ts1,
  ts2,
  python,
  model,
  anthropic_api,
  openai_api,
  gemini_api,
  bedrock,
  claude_directory,
  chatgpt_directory,
};
using Clients = std::set<ClientKind>;

/// Which clients a fault affects. clients/severity.hpp turns this into a severity.
struct ClientImpact {
  Clients stops;                    ///< they cannot get past the fault
  Clients drops;                    ///< they lose only some tools
  Clients copes;                    ///< they are known to work anyway
  bool stops_most = false;          ///< it stops every client that is not known to cope
  bool is_legal = false;            ///< a standard allows it, although those clients refuse it
  bool only_for_its_users = false;  ///< it is so common that only the users of those clients want a warning

  bool operator==(const ClientImpact&) const = default;
};

/// What the other side answered, for deciding what to try next and whom to blame. No report holds it.
struct Evidence {
  int status = 0;  ///< these three if HTTP refused the request
  Fields headers;
  std::string body;
  Json rpc_error;                  ///< if the server sent one
  bool in_session = false;         ///< the request named a session
  bool has_request_id = false;     ///< the refusal has our request's id, so a handler may have seen the request
  std::string url;                 ///< that answered, after any redirects
  bool nothing_received = false;   ///< the request was sent, and no byte of a body came back
  std::optional<int> exit_status;  ///< of a process; 128 plus the signal if one killed it

  /// A finding lasts as long as the run, and a reply may be megabytes long.
  Evidence shortened() && {
    constexpr size_t most = 100'000;
    if (body.size() > most) body = excerpt(body, most);
    if (!rpc_error.is_null() && dump(rpc_error).size() > most)
      rpc_error =
          object_of({{"code", at(rpc_error, "code")}, {"message", excerpt(view_at(rpc_error, "message"), most)}});
    return std::move(*this);
  }

  bool has_rpc_code(int code) const { return at(rpc_error, "code") == code; }
  /// The server's own words, without ours or the URL.
  std::string said() const {
    if (!rpc_error.is_object()) return rpc_error.is_null() ? body : as_text(rpc_error);
    const Json& data = at(rpc_error, "data");
    return text_at(rpc_error, "message") + (data.is_null() ? "" : " " + as_text(data));
  }
  bool mentions(std::string_view word) const { return contains(lower(said()), word); }
};

struct Finding;

/// A kind of finding. Calling one gives a finding that says what was seen.
struct Code {
  std::string_view id;
  Effect effect;
  std::string_view hint;

  template <class... Args>
  Finding operator()(fmt::format_string<Args...> message, Args&&... args) const;
};

/// One fault, warning or note. It says what was seen, and what to do next.
struct Finding {
  std::string code;
  Effect effect = Effect::note;
  std::string message;
  std::string hint;
  Evidence evidence;
  std::optional<ClientImpact> impact;  ///< if it affects only some clients
  Cause cause = Cause::unknown;
  bool ignored = false;  ///< it is a note only because the user said so

  /// Whether it is of any of these kinds.
  bool is(const std::same_as<Code> auto&... kinds) const { return ((code == kinds.id) || ...); }
  bool is_error() const { return effect >= Effect::failure; }
  /// Whether it is a failure of this run, and says nothing about the server.
  bool is_ours() const { return effect == Effect::untested; }
  Finding with_hint(std::string better) const { return with(&Finding::hint, std::move(better)); }
  Finding with_evidence(Evidence seen) const { return with(&Finding::evidence, std::move(seen).shortened()); }
  template <class Value>
  Finding with(Value Finding::* member, Value value) const {
    Finding changed = *this;
    changed.*member = std::move(value);
    return changed;
  }
  bool operator==(const Finding& other) const { return code == other.code && message == other.message; }
};

using Findings = std::vector<Finding>;

inline bool includes(const Findings& findings, const Code& kind) {
  return std::ranges::any_of(findings, [&](const Finding& finding) { return finding.is(kind); });
}

template <class... Args>
Finding Code::operator()(fmt::format_string<Args...> message, Args&&... args) const {
  return {std::string(id), effect, fmt::format(message, std::forward<Args>(args)...), std::string(hint)};
}

}  // namespace smoke
