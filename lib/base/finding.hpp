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

/// The programs through which people use MCP servers.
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
};
using Clients = std::set<ClientKind>;

/// What the other side answered, for deciding what to try next and whom to blame. No report holds it.
struct Evidence {
  int status = 0;  ///< these three if HTTP refused the request
  Fields headers;
  std::string body;
  Json rpc_error;           ///< if the server sent one
  bool in_session = false;  ///< the request named a session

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
  std::string said() const { return rpc_error.is_null() ? body : dump(rpc_error); }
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

struct Finding {
  std::string code;
  Effect effect = Effect::note;
  std::string message;
  std::string hint;
  Evidence evidence;
  Clients copes;         ///< those known to work all the same. If the server's own client is one, a failure only warns
  Clients stops;         ///< those known to get none of the tools, though it may be no failure
  Clients drops;         ///< those known to lose some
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
