// What runs have created and not yet removed: one file for each name, written before the name's first PUT.
// A run holds a lock on its files, so one that is not locked was left by a dead run.
#pragma once

#include "gateway/api.hpp"

namespace smoke::gateway {

/// What is to become of a name if its run goes no further.
enum class UndoRule {
  both,               ///< a keyless install: remove its config and connection
  unless_connected,   ///< it may need consent, and someone may give it through a link from another machine
  config_if_orphaned  ///< a config on a connection that was already there
};

class JournalEntry {
 public:
  static Result<JournalEntry> write(const Path& folder, const GatewayId& gateway, const std::string& name,
                                    UndoRule undo);
  /// Takes over what dead runs left on this gateway.
  static std::vector<JournalEntry> abandoned(const Path& folder, const GatewayId& gateway, Console& console);

  const std::string& name() const { return name_; }
  /// It connected by itself, so even a later run may remove it.
  Result<void> mark_keyless(const GatewayId& gateway);
  /// If the connection is Connected, it got there by itself.
  void rule_out_consent() { undo_ = UndoRule::both; }
  /// Removes from the gateway what the entry says to. True if it did.
  Result<bool> undo(GatewayApi& api) const;
  /// The name is gone, or is meant to stay.
  void close() const { remove_file(file_.path()); }

 private:
  JournalEntry(LockedFile file, std::string name, UndoRule undo)
      : file_(std::move(file)), name_(std::move(name)), undo_(undo) {}

  LockedFile file_;
  std::string name_;
  UndoRule undo_;
};

}  // namespace smoke::gateway
