// An Azure connector gateway as a source of servers. docs/gateway.md gives the rules.
#pragma once

#include "gateway/options.hpp"
#include "plan/plan.hpp"

namespace smoke::gateway {

struct GatewayContext;
class Installer;

struct Removals {
  std::vector<std::string> removed;
  Findings failures;
};

class Gateway : public Source {
 public:
  /// Reads the local files, and sends nothing.
  static Result<std::shared_ptr<Gateway>> open(Run& run, const Options& options);
  explicit Gateway(std::shared_ptr<GatewayContext> context) : context_(std::move(context)) {}

  GatewayName name() const;

  Result<std::vector<ServerSpec>> servers() override;
  Result<Forecast> forecast(const PlannedServer& planned) override;
  /// Removes what dead runs left.
  Result<void> begin() override;
  Lease prepare(const PlannedServer& planned) override;

  /// Removes what dead runs left, and from any machine: temporary installs over an hour old, and spent duplicates.
  Result<Removals> clean_up();

 private:
  Result<Removals> recover_journal();
  /// Waits for that connection, and confirms a code if the browser brings one.
  Result<void> await_consent(const std::string& name, Millis limit, const std::function<void()>& once_listening);

  std::shared_ptr<GatewayContext> context_;
  std::map<std::string, std::shared_ptr<Installer>> installers_;
};

}  // namespace smoke::gateway
