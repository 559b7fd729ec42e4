// Where servers come from: the gateway, a config file or the command line.
#pragma once

#include "auth/oauth.hpp"
#include "base/codes.hpp"
#include "plan/credentials.hpp"
#include "probe/probe.hpp"

namespace smoke {

class Source;
struct PlannedServer;

/// How the user named a server.
enum class SourceKind { url, command, config_file, gateway };

/// A server as its source describes it, before the flags and the --safe-tools file are applied.
struct ServerSpec {
  ServerIdentity identity;
  SourceKind kind = SourceKind::url;
  std::optional<mcp::Endpoint> endpoint;  ///< absent if preparing it will tell, or if the findings say why
  Credentials credentials;                ///< its own
  Clients own_clients;
  bool only_if_named = false;  ///< a run without --only leaves it out
  EntrySettings settings;
  safe_tools::TurnedOff turned_off;
  Findings findings;
  Texts rerun;          ///< the command that tests this server alone
  Texts login_command;  ///< and the one that signs in to it
  Source* source = nullptr;

  bool can_be_probed() const { return endpoint || kind == SourceKind::gateway; }
};

/// What came of undoing a lease.
struct Release {
  bool removed = false;   ///< a temporary install is gone
  bool vanished = false;  ///< another run removed what this one had adopted, so the server starts again
  Texts kept;             ///< what preparing created and left in place, such as "connection smoke-keep-…"
  Findings findings;
};

/// How the work on a leased server went.
enum class LeaseOutcome { worked, failed };

/// A server that has been made ready.
struct Lease {
  std::optional<mcp::Endpoint> endpoint;  ///< absent if there is nothing to probe; the findings say why
  std::shared_ptr<auth::OAuth> oauth;     ///< the endpoint's authorizer, if that is OAuth
  Classification classification = Classification::unknown;  ///< if unknown, the probe may tell
  Findings findings;
  std::string consent_link;
  /// For a lease with a link. Calls `once_listening`, then waits until consent has been given.
  std::function<Result<void>(Millis limit, const std::function<void()>& once_listening)> await_consent;
  /// Undoes what preparing did. Always called, even after an interrupt or an exception.
  std::function<Release(LeaseOutcome)> release = [](LeaseOutcome) { return Release{}; };
};

/// What `prepare` would do for one server, in words for --dry-run.
struct Forecast {
  Texts credentials;   ///< where those that the source supplies would come from
  Texts changes;       ///< what it would create or remove
  std::string starts;  ///< the command line of --start
};

/// Lists servers, and makes each ready to be probed.
class Source {
 public:
  virtual ~Source() = default;

  /// These three change nothing, start no server and contact none.
  virtual Result<std::vector<ServerSpec>> servers() = 0;
  virtual Result<Forecast> forecast(const PlannedServer& planned) = 0;
  /// What `begin` would remove.
  virtual Result<Texts> forecast_begin() { return {}; }

  /// Called once the plan is made, before any `prepare`.
  virtual Result<void> begin() { return {}; }
  /// Called on any thread, and again if the release says that the server vanished.
  virtual Lease prepare(const PlannedServer& planned) = 0;
};

/// Makes a finding of an exception, which must cost neither the cleanup, nor the other servers, nor the report.
inline void guarded(Findings& findings, const std::function<void()>& work) try {
  work();
} catch (const std::bad_alloc&) {
  findings.push_back(out_of_memory());
} catch (const std::exception& error) {
  findings.push_back(code::internal_error("{}", error.what()));
}

}  // namespace smoke
