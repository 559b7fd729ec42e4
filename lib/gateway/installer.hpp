// Does what one connector's state calls for, and undoes afterwards what was only for the probe.
#pragma once

#include "gateway/context.hpp"
#include "gateway/journal.hpp"
#include "plan/plan.hpp"

namespace smoke::gateway {

class Installer {
 public:
  Installer(GatewayContext& context, Connector connector) : context_(context), connector_(std::move(connector)) {}

  /// May be called again after the release, if that says that the connection vanished.
  Lease prepare(const std::stop_token& stop);
  /// The one that the last consent link is for.
  const std::string& connection() const { return attempt_->connection; }

 private:
  /// The state of one go at it.
  struct Attempt {
    GatewayApi api;
    std::stop_token stop;
    LocalRecords records;
    Inventory inventory;
    Lease lease;
    std::string connection;
    std::string config;
    bool began_here = false;           ///< this attempt found nothing, and made a connection
    bool adopted = false;              ///< the connection is another run's, which may yet find it keyless and remove it
    Deadline certainly_unconsented{};  ///< until then, nobody else can have a link for our new connection
    std::optional<Requirements> requirements;
    std::optional<JournalEntry> journal;
  };

  Install best_install() const;
  Result<void> take_turn();
  Result<bool> changes_what_lasts(const Install& found);
  Result<void> catch_up();
  Result<void> look_for(const std::string& connection);
  Result<void> act(const Install& found);
  Result<void> install();
  Result<void> grant_access();
  Result<void> resume_waiting();
  Result<void> converge();
  Result<void> finish_consented();
  Result<void> ask_consent();
  Result<void> offer_link(Finding why);
  Result<ServerConfig> create_config(const std::string& name);
  Result<void> use(ServerConfig config, bool save_entry);
  Result<std::string> lasting_key(const ServerConfig& config);
  Result<bool> connects_by_itself(Millis within);
  Result<Requirements> requirements();
  Result<void> journal(const std::string& name, UndoRule undo);
  void keep();
  bool holds_pending_record() const;
  bool earns_entry() const;
  Release undo_journal(GatewayApi& api);
  void warn_if_unsaved(const Result<void>& saved);
  Release release(Use how);

  GatewayContext& context_;
  Connector connector_;
  std::vector<std::string> vanished_;
  std::unique_ptr<Attempt> attempt_;
};

}  // namespace smoke::gateway
