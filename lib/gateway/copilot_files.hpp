// The files that we share with Copilot CLI. One that does not parse is reported and never overwritten.
#pragma once

#include <map>
#include <mutex>

#include "gateway/api.hpp"

namespace smoke::gateway {

/// Where they are, and the gateway that the user picked in Copilot CLI or named a file for.
Result<Path> copilot_home(const GatewayOptions& options);
Result<GatewayId> read_gateway_id(const GatewayOptions& options, const Path& home);

/// What this machine's files say of one connector on this gateway.
struct LocalRecords {
  std::string pending_connection;  ///< the one for which this machine last asked consent; empty if none
  int64_t asked_at = 0;            ///< epoch seconds
  Json entries;                    ///< the servers of mcp-config.json

  bool is_pending(const std::string& connection) const {
    return !connection.empty() && iequals(connection, pending_connection);
  }
  /// Whether this machine began the install, and so gets a Copilot entry with a one-year key. The pending record may
  /// name a duplicate of ours that lost to this connection.
  bool earns_entry(const std::string& connection) const {
    return is_pending(connection) || (parse_name(pending_connection) && parse_name(connection));
  }
  /// A config that someone else has put on our connection earns none.
  bool earns_entry(const ServerConfig& config) const {
    return earns_entry(config.connection) && (config.is_ours() || has_entry(config) || !parse_name(config.connection));
  }
  bool has_entry(const ServerConfig& config) const { return !entry_for(config).is_null(); }
  /// Empty if there is none.
  std::string saved_key(const ServerConfig& config) const;
  /// Whether a run has begun or finished an install of the connector in between.
  bool differs(const LocalRecords& earlier, const std::string& api_name) const;

 private:
  const Json& entry_for(const ServerConfig& config) const;
};

/// Reads and changes mcp-config.json and the pending records. Any thread may use it.
class CopilotFiles {
 public:
  /// Reads the rest of them.
  CopilotFiles(Run& run, const Path& home, GatewayId gateway);

  const GatewayId& gateway() const { return gateway_; }
  Path journal_folder() const { return artifacts_ / "smoke-journal"; }

  /// Held while a connector's lasting install is begun or finished.
  Path install_lock(const std::string& api_name) const;

  LocalRecords records_at_start(const std::string& api_name) const {
    return records_in(pending_, mcp_config_, api_name);
  }
  LocalRecords records_now(const std::string& api_name) const;

  Result<void> save_pending(const Connector& connector, const std::string& connection, const std::string& location,
                            const std::string& link);
  Result<void> drop_pending(const std::string& api_name, const std::string& connection);

  /// Fails if mcp-config.json could not be rewritten as it stands.
  Result<void> can_save_entry();
  Result<void> save_entry(const ServerConfig& config, const std::string& key);
  /// Whether the entry says that it is for a config of ours, for that connector on this gateway.
  bool is_entry_of_ours(const std::string& name, const Json& entry, const std::string& api_name) const;
  /// Returns the names of the entries that it removed. If there are none, the file is not written.
  Result<Texts> remove_entries(const std::function<bool(const std::string& name, const Json& entry)>& is_stale);

 private:
  LocalRecords records_in(const Json& pending, const Json& mcp_config, const std::string& api_name) const;
  Result<void> locked(const Path& file, const std::function<Result<void>()>& work);
  Result<void> update(const Path& file, const std::function<void(Json&)>& change);

  Path mcp_config_file_;
  Path artifacts_;
  Path pending_file_;
  GatewayId gateway_;
  Json mcp_config_;  ///< these two as they were when the run began
  Json pending_;
  std::mutex writing_;
  std::map<Path, Result<void>> lock_outcomes_;  ///< so that a stuck lock is waited for once, not by each server
};

}  // namespace smoke::gateway
