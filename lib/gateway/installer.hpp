// Does what the state of one connector calls for, and undoes afterwards what was only for the probe.
#pragma once

#include "gateway/context.hpp"
#include "gateway/journal.hpp"
#include "plan/plan.hpp"

namespace smoke::gateway {

/// Makes one connector ready to be probed. installer.cpp gets it a connection and a config; installer_lease.cpp gets
/// the key, and ends the lease.
class Installer {
 public:
  Installer(GatewayContext& context, Connector connector)
      : context_(context),
        connector_(std::move(connector)),
        excluded_{.foreign_lapsed = context.options.wants_own_connection} {}

  /// May be called again after the release, if that says that the connection vanished.
  Lease prepare(const std::stop_token& stop);
  /// The one that the last consent link is for.
  const std::string& connection() const { return attempt_->connection; }

 private:
  /// The state of one `prepare` and its release.
  struct Attempt {
    GatewayApi api;
    std::stop_token stop;
    LocalRecords records;
    GatewayContents inventory;
    Lease lease;
    std::string connection;
    std::string config;
    bool began_here = false;           ///< this attempt found nothing, and made a connection
    bool adopted = false;              ///< the connection is another run's, which may yet find it keyless and remove it
    Deadline certainly_unconsented{};  ///< until then, nobody else can have a link for our new connection
    std::optional<Requirements> requirements;
    std::optional<JournalEntry> journal;
    Resources left;  ///< what it asked ARM to create, or reuses under a lock, and has not seen removed
    Texts saved;     ///< the keys that it made to last, and what it added to this machine's files
  };

  Install best_install() const;
  Result<void> take_turn();
  Result<bool> changes_what_lasts(const Install& found);
  Result<void> catch_up();
  Result<void> act(const Install& found);
  Result<void> install();
  std::optional<Connection> leftover_under_lock();
  Result<void> reuse(const Connection& leftover);
  Result<void> grant_access();
  Result<void> resume_waiting();
  Result<void> converge();
  Result<void> finish_consented();
  Result<void> ask_consent();
  Result<void> offer_link(Finding why);
  Result<ServerConfig> create_config();
  Result<bool> connects_by_itself(Millis within);
  Result<Requirements> requirements();
  Result<void> journal(UndoRule rule);
  void keep();

  Result<void> use(ServerConfig config, bool save_entry);
  Result<std::string> lasting_key(const ServerConfig& config);
  void warn_if_unsaved(const Result<void>& saved);
  Release undo_journal(GatewayApi& api, bool went_well);
  bool vanishes(GatewayApi& api) const;
  Release release(LeaseOutcome how);

  GatewayContext& context_;
  Connector connector_;
  Exclusions excluded_;
  std::unique_ptr<Attempt> attempt_;
};

}  // namespace smoke::gateway
