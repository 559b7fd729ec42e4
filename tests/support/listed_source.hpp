// A source of servers that a test lists. Preparing one opens nothing.
#pragma once

#include "plan/plan.hpp"
#include "support/require.hpp"

namespace smoke {

/// A config file's entry with that URL, or with a command if there is none.
inline ServerSpec config_entry(const std::string& name, const std::string& url = "", Fields headers = {}) {
  ServerSpec server{.identity = {id_for(name), name, name, url, id_for(url)},
                    .kind = SourceKind::config_file,
                    .endpoint = Command{{name}}};
  if (const auto parsed = net::Url::parse(url)) {
    server.credentials = {.origin = parsed->origin(), .oauth = auth::OAuthSettings()};
    server.endpoint = mcp::HttpEndpoint{*parsed, std::move(headers)};
  }
  return server;
}

struct ListedSource : Source {
  explicit ListedSource(std::vector<ServerSpec> all) : listed(std::move(all)) {}

  Result<std::vector<ServerSpec>> servers() override { return listed; }
  Result<Forecast> forecast(const PlannedServer& /*planned*/) override { return {}; }
  Lease prepare(const PlannedServer& planned) override {
    Lease lease{.endpoint = planned.server.endpoint, .findings = planned.server.findings};
    if (auto* http = http_of(lease.endpoint)) append(http->headers, planned.credentials.flag_headers);
    lease.release = [this, &planned](LeaseOutcome) { return on_release(planned); };
    return lease;
  }

  /// The plan points to this source, which must outlive it.
  Result<Plan> plan(PlanRequest request = {}) {
    return plan_run(std::move(request), std::array{std::shared_ptr<Source>(this, [](Source*) {})});
  }

  std::vector<ServerSpec> listed;
  std::function<Release(const PlannedServer&)> on_release = [](const PlannedServer&) { return Release(); };
};

/// The "servers" of a --safe-tools file.
inline RulesFile rules_file(std::string_view servers) {
  return {
      "safe.json",
      require(safe_tools::parse_rules_file(parse_relaxed_json(fmt::format(R"({{"servers": {}}})", servers)).value()))};
}

}  // namespace smoke
