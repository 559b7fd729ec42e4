// Runs at the same time end up with one connection for each connector, and cleanup removes only needless ones.
#include <fmt/chrono.h>

#include <condition_variable>
#include <csignal>

#include "cli/rig.hpp"

using namespace smoke;
using namespace smoke::rig;

namespace {

std::string made_ago(std::chrono::minutes age, std::string_view api_name = teams) {
  const std::time_t made = epoch_seconds() - std::chrono::seconds(age).count();
  return fmt::format("smoke-keep-{:%Y%m%d%H%M%S}-abcdef-{}", fmt::gmtime(made), api_name);
}

struct Busy {
  Cloud cloud;
  Machine machine{cloud};

  void add(const std::string& name, demo::SimulatedConnection connection = {}) {
    if (connection.api_name.empty()) connection.api_name = teams;
    cloud.change([&](demo::State& state) { state.connections[name] = connection; });
  }
  /// Holds back the answers to matching requests until `count` with that method have come.
  void hold_until_all(const std::string& pattern, int count) {
    struct Shared {
      std::mutex mutex;
      std::condition_variable arrived;
      std::map<std::string, int> seen;
    };
    cloud.on(pattern, [this, count, shared = std::make_shared<Shared>()](const net::Request& request) {
      net::Response response = cloud.serve(request);
      std::unique_lock lock(shared->mutex);
      const int& seen = ++shared->seen[request.method];
      shared->arrived.notify_all();
      shared->arrived.wait_for(lock, 30s, [&] { return seen >= count; });
      return response;
    });
  }
  /// Each of the runs sees the gateway as it is now. They also wait for each other at the requests that match `also`.
  std::vector<Outcome> at_once(const std::vector<const Machine*>& machines, const Words& arguments,
                               const std::string& also = "^$") {
    hold_until_all("/connections\\?|" + also, static_cast<int>(machines.size()));
    std::vector<std::unique_ptr<Invocation>> runs;
    runs.reserve(machines.size());
    for (const Machine* each : machines) runs.push_back(each->start(arguments));
    std::vector<Outcome> outcomes;
    outcomes.reserve(runs.size());
    for (const auto& run : runs) outcomes.push_back(run->finish());
    return outcomes;
  }
};

}  // namespace

TEST_CASE_METHOD(Busy, "runs in one home make one connection, one config, one lasting key and one entry") {
  const std::vector<const Machine*> four(4, &machine);
  const auto first = at_once(four, {"--only", teams});
  for (const Outcome& run : first) CHECK(run.link() == first.front().link());
  CHECK(cloud.count("^PUT.*/connections/[^/]*$") == 1);

  cloud.consent(first.front().link());
  for (const Outcome& run : at_once(four, {"--only", teams})) CHECK(run.verdict() == "connected passed");
  CHECK(cloud.count("^PUT.*/mcpServerConfigs/") == 1);
  CHECK(cloud.count("listApiKey") == 1);
  CHECK(machine.copilot_servers().size() == 1);
  CHECK(machine.pending().empty());
  for (const auto& file : std::filesystem::directory_iterator(machine.gateway_config.parent_path()))
    CHECK(file.path().extension() != ".lock");
}

TEST_CASE_METHOD(Busy, "runs in one home finish the older harness's connection once") {
  add("harness-teams", {.connected = true});
  machine.record_pending("harness-teams");
  for (const Outcome& run : at_once({&machine, &machine}, {"--only", teams}))
    CHECK(run.verdict() == "connected passed");
  CHECK(cloud.resources().size() == 2);
}

TEST_CASE_METHOD(Busy, "runs in one home with --no-cleanup keep one install") {
  for (const Outcome& run : at_once({&machine, &machine}, {"--only", keyless, "--no-cleanup"})) CHECK(run.exit == 0);
  CHECK(cloud.resources().size() == 2);
  CHECK(machine.copilot_servers().size() == 1);
}

TEST_CASE_METHOD(Busy, "a run that is killed in its turn holds up no other") {
  std::atomic<Invocation*> victim = nullptr;
  cloud.on("listConsentLinks", [&](const net::Request&) {
    if (Invocation* run = victim.exchange(nullptr)) run->signal(SIGKILL);
    return Answer();
  });
  const auto killed = machine.start({"--only", teams});
  victim = killed.get();
  CHECK(killed->finish().exit == -1);
  CHECK(machine.test(teams).verdict() == "needs-consent needs-consent consent-needed");
  CHECK(cloud.resources() == Words{"connection " + text_at(machine.pending(), teams, "connName")});
}

TEST_CASE_METHOD(Busy, "machines that begin together show one link, and each gets its entry") {
  const Machine second(cloud);
  const Machine third(cloud);
  const std::vector<const Machine*> all{&machine, &second, &third};
  const auto first = at_once(all, {"--only", teams}, "^PUT.*/connections/[^/]*$");
  CHECK(cloud.count("^PUT.*/connections/[^/]*$") == 3);
  for (const Outcome& run : first) CHECK(run.link() == first.front().link());
  cloud.consent(first.front().link());
  for (const Machine* each : all) {
    CHECK(each->test(teams).verdict() == "connected passed");
    CHECK(each->copilot_servers().size() == 1);
    CHECK(each->journal_is_empty());
  }
  CHECK(cloud.state().configs.size() == 1);
}

TEST_CASE_METHOD(Busy, "a run that finds an older connection only after making its own turns to it") {
  const std::string older = made_ago(20min);
  const bool consented = GENERATE(false, true);
  cloud.on("^PUT.*/connections/", [&](const net::Request&) {
    add(older, {.connected = consented});
    return Answer();
  });
  const Outcome run = machine.test(teams);
  CHECK(run.verdict() == (consented ? "connected passed" : "needs-consent needs-consent consent-needed"));
  CHECK(
      (consented ? cloud.state().configs.at(cloud.config_of_ours()).connection == older : run.link().ends_with(older)));
  CHECK(cloud.count("^DELETE.*/subscriptions/.*" + older) == 0);
}

TEST_CASE_METHOD(Busy, "a machine whose record names a duplicate loses no entry") {
  const std::string older = made_ago(31min);
  const std::string mine = made_ago(30min);
  add(older);
  add(mine);
  machine.record_pending(mine);
  std::string expected = older;
  SECTION("it asks consent for the oldest") { cloud.consent(machine.test(teams).link()); }
  SECTION("the other was consented") { add(older, {.connected = true}); }
  SECTION("both were consented, and the other has a config") {
    cloud.install(older, teams);
    add(mine, {.connected = true});
    expected = mine;
  }
  CHECK(machine.test(teams).verdict() == "connected passed");
  CHECK(machine.copilot_servers().size() == 1);
  const std::string config = machine.copilot_servers().begin().key();
  CHECK(cloud.state().configs.at(config).connection == expected);
  CHECK(machine.pending().empty());
}

TEST_CASE_METHOD(Busy, "cleanup removes only our never-consented duplicates whose links have expired") {
  add(made_ago(300min));                    // the oldest: the one that runs ask consent for
  add(made_ago(290min), {.lapsed = true});  // consented once
  const std::string just_linked = made_ago(280min);
  add(just_linked);
  machine.record_pending(just_linked, epoch_millis());
  add(made_ago(30min));  // its first link still lives
  add("someone-elses");
  add(made_ago(200min, automatic), {.api_name = automatic});  // the only one of its connector
  add(made_ago(260min, partner), {.api_name = partner, .connected = true});
  cloud.install(made_ago(250min, partner), partner, /*connected=*/false);
  const Words kept = cloud.resources();

  add(made_ago(70min));
  add(made_ago(400min, partner), {.api_name = partner});
  const Outcome run = machine.run({"cleanup"});
  CHECK(run.exit == 0);
  CHECK(run.says("Removed smoke-keep-"));
  CHECK(cloud.resources() == kept);
}

TEST_CASE_METHOD(Busy, "cleanup spares a duplicate whose link may have been renewed, or that is consented meanwhile") {
  const std::string duplicate = made_ago(GENERATE(90min, 300min));
  add(duplicate);
  add(made_ago(80min), {.connected = true});
  if (duplicate < made_ago(120min)) {
    cloud.on("/mcpServerConfigs\\?", [&](const net::Request&) {
      add(duplicate, {.connected = true});
      return Answer();
    });
  }
  CHECK(machine.run({"cleanup"}).exit == 0);
  CHECK(cloud.count("^DELETE") == 0);
}
