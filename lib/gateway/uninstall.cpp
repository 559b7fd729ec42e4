// logout --only NAME: the one way in which a consented connection is deleted.
#include "base/codes.hpp"
#include "gateway/names.hpp"
#include "gateway/removal.hpp"

namespace smoke::gateway {
namespace {

/// Removes a config, then its Copilot entry, then its connection, and the pending record last. After a kill between
/// any two of those, a run still works and a second logout finds the rest.
class Uninstaller {
 public:
  Uninstaller(GatewayContext& context, std::string api_name)
      : context_(context),
        api_(context.api(context.run.stop)),
        api_name_(std::move(api_name)),
        records_(context.files.records_now(api_name_)) {}

  Result<Removals> run() {
    TRY(api_.read_installs(inventory_.connections, inventory_.configs));
    TRY(api_.add_if_unlisted(inventory_.connections, records_.pending_connection));
    std::vector<Connection> ours;
    for (const Connection& connection : inventory_.connections) {
      if (iequals(connection.api_name, api_name_) && may_remove(connection)) ours.push_back(connection);
    }
    for (const ServerConfig& config : inventory_.configs) {
      if (may_remove(config)) remove({ResourceKind::config, config.name});
    }
    remove_entries(ours);
    for (const Connection& connection : ours) remove_if_unused(connection.name);
    const auto stays = [&](const Connection& one) {
      return records_.is_pending(one.name) && !has(gone_, Resource{ResourceKind::connection, one.name});
    };
    if (!records_.pending_connection.empty() && std::ranges::none_of(ours, stays))
      note("pending record for " + api_name_, context_.files.drop_pending(api_name_, records_.pending_connection));
    return std::move(removals_);
  }

 private:
  /// A colleague's mcp-smoke makes names like ours. Their connection is ours too only if this machine took part in it.
  bool is_colleagues(const Connection& connection) {
    const std::string caller = context_.arm.token.caller().object_id;
    const auto has_entry = [&](const ServerConfig& config) {
      return iequals(config.connection, connection.name) && records_.has_entry(config);
    };
    return !connection.created_by.empty() && !iequals(connection.created_by, caller) &&
           !records_.is_pending(connection.name) && std::ranges::none_of(inventory_.configs, has_entry);
  }

  bool may_remove(const Connection& connection) {
    const std::string why_not = has_lifetime(connection.name, Lifetime::temporary)
                                    ? "it is temporary, so its own run or `mcp-smoke cleanup` removes it"
                                : !parse_name(connection.name) ? "mcp-smoke did not create it"
                                : is_colleagues(connection)
                                    ? "another Azure user created it, with the object id " + connection.created_by
                                    : "";
    if (!why_not.empty()) removals_.spared.push_back(fmt::format("connection {}: {}", connection.name, why_not));
    return why_not.empty();
  }

  bool may_remove(const ServerConfig& config) {
    const Connection* connection = find_named(inventory_.connections, config.connection);
    return iequals(config.api_name, api_name_) && config.is_ours() && !has_lifetime(config.name, Lifetime::temporary) &&
           (connection == nullptr || !is_colleagues(*connection));
  }

  void remove_entries(const std::vector<Connection>& ours) {
    const auto is_stale = [&](const std::string& name, const Json& entry) {
      if (const ServerConfig* config = find_named(inventory_.configs, name))
        return has(gone_, Resource{ResourceKind::config, config->name}) && at(entry, "url") == config->endpoint;
      // Its config went earlier, so there is no URL to compare.
      const auto is_named_after = [&](const Connection& one) {
        return iequals(name, one.name) || iequals(name, config_name_for(one.name));
      };
      return context_.files.is_entry_of_ours(name, entry, api_name_) || std::ranges::any_of(ours, is_named_after);
    };
    const auto names = context_.files.remove_entries(is_stale);
    if (!names) return note("A Copilot entry", fail(names.error()));
    for (const std::string& name : *names) removals_.removed.push_back("Copilot entry " + name);
  }

  void remove_if_unused(const std::string& connection) {
    const Resource resource{ResourceKind::connection, connection};
    const auto user = std::ranges::find_if(inventory_.configs, [&](const ServerConfig& config) {
      return iequals(config.connection, connection) && !has(gone_, Resource{ResourceKind::config, config.name});
    });
    if (user == inventory_.configs.end()) return remove(resource);
    const Finding in_use = code::connector_unusable("The config {} still uses it.", user->name);
    note(resource.text(),
         fail(in_use.with_hint(user->is_ours() ? "That config must go first."
                                               : "That config is someone else's. Ask its owner to delete it.")));
  }

  void remove(const Resource& resource) {
    const auto removed = api_.remove(resource);
    if (removed) gone_.push_back(resource);
    note(resource.text(), removed);
  }

  void note(const std::string& what, const Result<void>& removed) {
    if (removed) return removals_.removed.push_back(what);
    removals_.failures.push_back(not_removed(what, removed.error(), context_.command("logout", api_name_)));
  }

  GatewayContext& context_;
  GatewayApi api_;
  std::string api_name_;
  LocalRecords records_;
  GatewayContents inventory_;
  Resources gone_;
  Removals removals_;
};

}  // namespace

Result<Removals> uninstall(GatewayContext& context, const std::string& api_name) {
  // A run in this home that is finishing the install would put back what is being removed.
  return with_lock(
      context.files.install_lock(api_name), 60s, [&] { return Uninstaller(context, api_name).run(); },
      context.run.stop);
}

}  // namespace smoke::gateway
