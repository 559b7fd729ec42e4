// --dry-run on the gateway: it says what a run would do, and changes nothing.
#include "cli/rig.hpp"

using namespace smoke;
using namespace smoke::rig;

namespace {

struct DryRun {
  Cloud cloud;
  Machine machine{cloud};

  /// Every file and folder in the home, with the content of each file.
  std::map<Path, std::string> home() const {
    std::map<Path, std::string> all;
    for (const auto& item : std::filesystem::recursive_directory_iterator(machine.home.path()))
      all[item.path()] = read_text(item.path()).value_or("");
    return all;
  }
  /// Also checks that nothing but ARM was contacted, with GETs, and that no file was written.
  Json plan(Words arguments = {}) {
    const auto before = home();
    const size_t writes = cloud.count("^(?!GET .*/subscriptions/)");
    append(arguments, Words{"--dry-run", "--json"});
    const Outcome run = machine.run(arguments);
    CAPTURE(run.err);
    CHECK(run.exit == 0);
    CHECK(cloud.count("^(?!GET .*/subscriptions/)") == writes);
    CHECK(home() == before);
    CHECK(run.files.empty());
    return json_or_null(run.out);
  }
  std::string planned(const std::string& connector, std::string_view field, Words flags = {}) {
    append(flags, Words{"--only", connector});
    return join(texts_at(first_at(plan(flags), "servers"), field), "\n");
  }
};

}  // namespace

TEST_CASE_METHOD(DryRun, "a dry run tells what is temporary from what is kept") {
  CHECK(list_at(plan(), "servers").size() == 4);
  CHECK(planned(keyless, "changes").starts_with("create a temporary"));
  CHECK(planned(keyless, "changes", {"--no-cleanup"}).starts_with("create and keep"));
  CHECK(planned(teams, "changes").starts_with("create and keep"));
  CHECK(contains(planned(needs_parameters, "changes"), "workspaceKey"));
  CHECK(planned(not_mcp, "changes").starts_with("fail"));
}

TEST_CASE_METHOD(DryRun, "a dry run names the connection, config and key that the next run uses") {
  const std::string link = machine.test(teams).link();
  CHECK(contains(planned(teams, "changes"), text_at(machine.pending(), teams, "connName")));
  cloud.consent(link);
  const std::string changes = planned(teams, "changes");
  CHECK(contains(planned(teams, "credentials"), "one-year"));
  machine.test(teams);
  CHECK(contains(changes, "Copilot entry " + cloud.config_of_ours()));
  CHECK(contains(planned(teams, "credentials"), "key saved"));
  CHECK_FALSE(contains(dump(plan()), cloud.state().keys.begin()->first));
}

TEST_CASE_METHOD(DryRun, "a dry run says what would follow if someone else's config refused") {
  cloud.install("theirs", teams);
  CHECK(contains(planned(teams, "credentials"), "one-hour"));
  cloud.change([](demo::State& state) { state.configs["theirs"].takes_key = false; });
  CHECK(contains(planned(teams, "credentials"), "Entra"));
  CHECK(contains(planned(teams, "changes"), "if theirs refuses us: create and keep a connection"));
}

TEST_CASE_METHOD(DryRun, "a dry run names what a dead run left, and removes none of it") {
  const std::string record = require(read_text(Path(SMOKE_RELEASES) / "0.1.0/journal.json"));
  require(write_atomically(machine.gateway_config.parent_path() / "smoke-journal/left.json", record));
  CHECK(list_at(plan(), "changes").empty());
  const std::string left = text_at(json_or_null(record), "name");
  cloud.install(left, keyless);
  const Words changes = texts_at(plan(), "changes");
  CHECK(changes.size() == 2);
  for (const std::string& change : changes) CHECK(contains(change, left));
}

TEST_CASE_METHOD(DryRun, "a dry run that cannot read a connector gives no plan") {
  cloud.on("/locations/", [](const net::Request&) { return demo::arm_error(403, "AuthorizationFailed", "No."); });
  const Outcome run = machine.run({"--dry-run"});
  CHECK(run.exit == 2);
  CHECK(run.out.empty());
}
