// An Azure connector gateway as a source of servers. README.md gives the rules.
#pragma once

#include "gateway/options.hpp"
#include "plan/plan.hpp"

namespace smoke::gateway {

struct GatewayContext;
class Installer;

/// What came of an attempt to remove things of ours, in words for the user.
struct Removals {
  Texts removed;
  Texts spared;  ///< each with the reason why it is not ours to remove
  Findings failures;
};

/// Lists the gateway's connectors as servers, and installs each as far as its probe needs.
class Gateway : public Source {
 public:
  /// Reads the local files, and sends nothing.
  static Result<std::shared_ptr<Gateway>> open(Run& run, const GatewayOptions& options);
  explicit Gateway(std::shared_ptr<GatewayContext> context) : context_(std::move(context)) {}

  GatewayName name() const;

  Result<std::vector<ServerSpec>> servers() override;
  /// Any thread may call it.
  Result<Forecast> forecast(const PlannedServer& planned) override;
  /// Later forecasts take what it names for removed.
  Result<Texts> forecast_begin() override;
  /// Removes what dead runs left.
  Result<void> begin() override;
  Lease prepare(const PlannedServer& planned) override;

  /// Removes what dead runs left, and from any machine: temporary installs over an hour old, and spent duplicates.
  Result<Removals> clean_up();
  /// Removes our own connection, config, Copilot entry and pending record for that server.
  Result<Removals> log_out(const PlannedServer& planned);

 private:
  /// Waits for that connection, and confirms a code if the browser brings one.
  Result<void> await_consent(const std::string& name, Millis limit, const std::function<void()>& once_listening);

  std::shared_ptr<GatewayContext> context_;
  std::map<std::string, std::shared_ptr<Installer>> installers_;
};

}  // namespace smoke::gateway
