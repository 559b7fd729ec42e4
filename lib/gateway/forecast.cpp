#include "gateway/forecast.hpp"

#include "base/codes.hpp"
#include "gateway/access.hpp"
#include "gateway/names.hpp"

namespace smoke::gateway {
namespace {

constexpr std::string_view one_hour_key = "a new one-hour key, kept in memory";
constexpr std::string_view one_year_key = "a new one-year key, saved in mcp-config.json";
constexpr std::string_view key_after_consent = "none until a person has consented";

/// Follows the same states as `Installer::act`, and puts each step in words.
class Forecaster {
 public:
  Forecaster(GatewayContext& context, std::string api_name)
      : context_(context), api_name_(std::move(api_name)), records_(context.files.records_at_start(api_name_)) {}

  Result<Forecast> run() {
    do {
      TRY(describe_install(classify(api_name_, context_.inventory, records_, excluded_)));
    } while (std::exchange(has_fallback_, false));
    return std::move(forecast_);
  }

 private:
  Result<void> describe_install(const Install& install) {
    const auto& [state, config, connection] = install;
    switch (state) {
      case InstallState::ready:
        describe_use(config);
        break;
      case InstallState::consented:
        change("create and keep the config {} on our connection {}", config_name_for(connection.name), connection.name);
        describe_new_key(config_name_for(connection.name), records_.earns_entry(connection.name));
        break;
      case InstallState::lapsed:
        change("fail, and print a consent link for the lapsed connection {}", connection.name);
        key(key_after_consent);
        break;
      case InstallState::foreign_lapsed:
        change("fail, because the connection of someone else's config {} has lapsed", config.name);
        break;
      case InstallState::disabled:
        change("skip it, because the config {} is Disabled", config.name);
        break;
      case InstallState::waiting:
        change("keep our connection {}, and print a new consent link for it", connection.name);
        if (records_.earns_entry(connection.name)) change("renew the pending record");
        key(key_after_consent);
        break;
      case InstallState::absent:
        return describe_new_install();
    }
    return {};
  }

  void describe_use(const ServerConfig& config) {
    const bool earns_entry = records_.earns_entry(config);
    const bool may_refuse = may_refuse_us(config, records_);
    change("use the config {} as it is{}", config.name, may_refuse ? ", or go on without it if it refuses us" : "");
    if (!config.takes_key) {
      key("an Entra token, from az or the service principal");
    } else if (records_.saved_key(config).empty()) {
      describe_new_key(config.name, earns_entry);
    } else {
      key("the key saved in mcp-config.json, or a new one-hour key if that is refused");
      if (earns_entry) change("remove the pending record");
    }
    // Access policies are for Entra callers, so a refusal is likely enough to spell out only where no key is taken.
    has_fallback_ = may_refuse && !config.takes_key;
    if (has_fallback_) excluded_.refusing.push_back(config.name);
  }

  void describe_new_key(const std::string& config, bool earns_entry) {
    key(earns_entry ? one_year_key : one_hour_key);
    if (earns_entry) change("create and keep the Copilot entry {}, and remove the pending record", config);
  }

  Result<void> describe_new_install() {
    const auto needs = context_.api(context_.run.stop).requirements(api_name_, context_.inventory.location);
    if (!needs && !needs.error().is(code::connector_unusable)) return fail(needs.error());
    if (!needs) {
      change("fail, because the connector has no MCP operation");
      return {};
    }
    const bool stays = context_.options.keep_installs;
    const std::string_view keyless_steps =
        stays ? "create and keep a connection, a config and a Copilot entry"
              : "create a temporary connection and config, and remove them after the probe";
    if (!needs->oauth_parameter.empty()) {
      change("create and keep a connection and a pending record, and print a consent link");
      if (excluded_.refusing.empty()) change("if it connects without consent: {}", keyless_steps);
      key(key_after_consent);
      return {};
    }
    change("{}", keyless_steps);
    key(stays ? one_year_key : one_hour_key);
    if (!needs->parameters.empty())
      change("if it does not connect without {}: remove the connection, and skip it", list_some(needs->parameters));
    if (const auto left = temporary_connections(api_name_, context_.inventory); !left.empty() && !stays)
      change("if the gateway has a delete lock: reuse {} instead", left.front().name);
    return {};
  }

  /// What follows a config that may refuse us happens only if it does.
  template <class... Args>
  void change(fmt::format_string<Args...> text, Args&&... args) {
    const std::string condition =
        excluded_.refusing.empty() ? "" : fmt::format("if {} refuses us: ", excluded_.refusing.back());
    forecast_.changes.push_back(condition + fmt::format(text, std::forward<Args>(args)...));
  }
  void key(std::string_view source) {
    if (excluded_.refusing.empty()) forecast_.credentials.emplace_back(source);
  }

  GatewayContext& context_;
  std::string api_name_;
  LocalRecords records_;
  Exclusions excluded_;
  bool has_fallback_ = false;
  Forecast forecast_;
};

}  // namespace

Result<Forecast> forecast_install(GatewayContext& context, const std::string& api_name) {
  return Forecaster(context, api_name).run();
}

}  // namespace smoke::gateway
