// The gateway's files, as each release wrote them.
#include "cli/rig.hpp"

using namespace smoke;
using namespace smoke::rig;

TEST_CASE("a released journal and pending-consent record are acted on") {
  for (const auto& release : std::filesystem::directory_iterator(SMOKE_RELEASES)) {
    if (!file_exists(release.path() / "journal.json")) continue;
    Cloud cloud;
    const Machine machine(cloud);
    const auto restore = [&](const Path& name, const Path& place) {
      const std::string text = require(read_text(release.path() / name));
      require(write_atomically(machine.gateway_config.parent_path() / place, text));
      return json_or_null(text);
    };
    const std::string left = text_at(restore("journal.json", "smoke-journal/left.json"), "name");
    const std::string kept = text_at(restore("pending-consent.json", "smoke-pending-consent.json"), teams, "connName");
    cloud.install(left, keyless);
    cloud.change([&](demo::State& state) { state.connections[kept] = {.api_name = teams, .connected = true}; });

    CHECK(machine.test(teams).verdict() == "connected passed");
    CHECK(cloud.resources() == Words{"connection " + kept, "config smoke-teams-4570c8"});
    CHECK(machine.copilot_servers().contains("smoke-teams-4570c8"));
    CHECK(machine.journal_is_empty());
  }
}
