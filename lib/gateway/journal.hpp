// What runs have created and not yet removed: one file for each install, written before its first PUT.
// A run holds a lock on its files, so one that is not locked was left by a dead run.
#pragma once

#include "gateway/api.hpp"

namespace smoke::gateway {

/// What is to become of an install if its run goes no further.
enum class UndoRule {
  both,               ///< a keyless install: remove its config and connection
  unless_connected,   ///< it may need consent, and someone may give it through a link from another machine
  config_if_orphaned  ///< a config on a connection that was already there
};

/// The content of one journal file.
struct JournalRecord {
  std::string name;    ///< of the connection
  std::string config;  ///< the same, in the files of earlier releases
  UndoRule rule;

  /// All that the run may have created, configs first.
  Resources resources() const;
  /// Those of them that `undo` would remove now. Sends only GETs.
  Result<Resources> leftovers(GatewayApi& api) const;
  /// Removes from the gateway what the rule says to. True if it did.
  Result<bool> undo(GatewayApi& api) const;
};

/// A journal file that this run holds the lock on.
class JournalEntry {
 public:
  static Result<JournalEntry> write(const Path& folder, const GatewayId& gateway, const std::string& connection,
                                    UndoRule rule);
  /// Takes over what dead runs left on this gateway.
  static std::vector<JournalEntry> abandoned(const Path& folder, const GatewayId& gateway, Console& console);

  const JournalRecord& record() const { return record_; }
  /// It connected by itself, so even a later run may remove it.
  Result<void> mark_keyless(const GatewayId& gateway);
  /// If the connection is Connected, it got there by itself.
  void rule_out_consent() { record_.rule = UndoRule::both; }
  /// The install is gone, or is meant to stay.
  void close() const { remove_file(file_.path()); }

 private:
  JournalEntry(LockedFile file, JournalRecord record) : file_(std::move(file)), record_(std::move(record)) {}

  LockedFile file_;
  JournalRecord record_;
};

}  // namespace smoke::gateway
