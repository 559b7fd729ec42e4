// Whatever happens to a run, it deletes only its own, and what it leaves behind is removed.
#include <csignal>
#include <deque>
#include <future>

#include "cli/rig.hpp"

using namespace smoke;
using namespace smoke::rig;

namespace {

void interrupt_at_each_request(const std::string& connector, int signal) {
  Cloud cloud;
  const Machine machine(cloud);
  for (int nth = 1; const auto run = signal_at(cloud, machine, {"--only", connector}, nth, signal, true); ++nth) {
    CAPTURE(connector, nth, run->err);
    // The run may have ended before a signal at its last request is seen.
    CHECK((run->exit == 128 + signal || run->verdict() == "keyless passed removed"));
    if (cloud.count("^PUT") > 0) CHECK(run->report.is_object());
    REQUIRE(cloud.resources().empty());
    CHECK(machine.journal_is_empty());
  }
  CHECK(cloud.count("^DELETE.*/connections/") > 8);
}

void remove_everything(Cloud& cloud) {
  cloud.change([](demo::State& state) {
    state.configs.clear();
    state.connections.clear();
  });
}

/// Holds the first tool call until `meanwhile` has run.
Outcome during_call(Cloud& cloud, const Machine& machine, const std::string& connector,
                    const std::function<void()>& meanwhile, Words flags = {}) {
  struct Shared {
    std::atomic<bool> holding = false;
    std::promise<void> reached, resume;
  };
  const auto shared = std::make_shared<Shared>();
  cloud.on("^POST.*/mcp/", [shared](const net::Request& request) -> Answer {
    if (!contains(request.body, "tools/call") || shared->holding.exchange(true)) return {};
    shared->reached.set_value();
    shared->resume.get_future().wait_for(60s);
    return {};
  });
  append(flags, Words{"--only", connector});
  const auto run = machine.start(std::move(flags));
  REQUIRE(shared->reached.get_future().wait_for(60s) == std::future_status::ready);
  meanwhile();
  shared->resume.set_value();
  return run->finish();
}

Answer forbid(const net::Request& /*request*/) { return demo::arm_error(403, "AuthorizationFailed", "No."); }

}  // namespace

TEST_CASE("after a kill at any request, the next run removes what the dead one left") {
  const bool request_lands = GENERATE(false, true);
  Cloud cloud;
  cloud.install("theirs", teams);
  const Words before = cloud.resources();
  const Machine machine(cloud);
  int times_left_behind = 0;
  for (int nth = 1; signal_at(cloud, machine, {"--only", keyless}, nth, SIGKILL, request_lands); ++nth) {
    CAPTURE(nth, request_lands);
    times_left_behind += cloud.resources() != before ? 1 : 0;
    CHECK(machine.test(teams).verdict() == "connected passed");
    REQUIRE(cloud.resources() == before);
    CHECK(machine.journal_is_empty());
  }
  CHECK(times_left_behind > 8);
}

TEST_CASE("Ctrl-C at any request cleans up at once, and the report is written") {
  interrupt_at_each_request(keyless, SIGINT);
}

TEST_CASE("SIGTERM at any request cleans up at once, and the report is written") {
  interrupt_at_each_request(automatic, SIGTERM);
}

TEST_CASE("a kill while an install is being finished never costs the consent") {
  Cloud cloud;
  const std::string& name = old_install;
  for (int nth = 1;; ++nth) {
    CAPTURE(nth);
    cloud.change([&](demo::State& state) {
      state.connections[name] = {.api_name = teams, .connected = true};
      state.configs.clear();
    });
    const Machine machine(cloud);
    machine.record_pending(name);
    if (!signal_at(cloud, machine, {"--only", teams}, nth, SIGKILL, true)) break;
    CHECK(machine.test(teams).verdict() == "connected passed");
    CHECK(machine.copilot_servers().contains("smoke-teams-abcdef"));
    REQUIRE(cloud.resources() == Words{"connection " + name, "config smoke-teams-abcdef"});
  }
  CHECK(cloud.count("^DELETE.*/subscriptions/") == 0);
}

TEST_CASE("a dead run's connection is kept if it has been consented to since, though that has lapsed") {
  Cloud cloud;
  const Machine machine(cloud);
  const std::string& name = old_install;
  Json record = json_or_null(require(read_text(Path(SMOKE_RELEASES) / "0.1.0/journal.json")));
  record.update({{"name", name}, {"undo", "unless-connected"}});
  require(write_atomically(machine.gateway_config.parent_path() / "smoke-journal/left.json", dump(record)));
  cloud.change([&](demo::State& state) { state.connections[name] = {.api_name = teams, .lapsed = true}; });
  machine.run({"cleanup"});
  CHECK(machine.journal_is_empty());
  CHECK(cloud.resources() == Words{"connection " + name});
}

TEST_CASE("a failure after consent keeps the connection") {
  Cloud cloud;
  const Machine machine(cloud);
  cloud.consent(machine.test(teams).link());
  for (const auto* step : {"^PUT.*/mcpServerConfigs/", "listApiKey", "/mcp/"}) {
    cloud.on(step, forbid);
    CHECK(machine.test(teams).exit == 1);
  }
  CHECK(cloud.count("^DELETE.*/subscriptions/") == 0);
  cloud.on_request(nullptr);
  CHECK(machine.test(teams).verdict() == "connected passed");
}

TEST_CASE("a keyless install is removed whichever step fails") {
  Cloud cloud;
  cloud.on(GENERATE("^PUT.*/connections/[^/]*$", "^PUT.*/mcpServerConfigs/", "listApiKey", "/mcp/"), forbid);
  const Machine machine(cloud);
  CHECK(machine.test(keyless).exit == 1);
  CHECK(cloud.resources().empty());
  CHECK(machine.journal_is_empty());
}

TEST_CASE("a connector that connects by itself is keyless however slow ARM is") {
  std::atomic<bool> throttled = false;
  Cloud cloud;
  cloud.on(GENERATE("^PUT.*/connections/[^/]*$", "accessPolicies"), [&](const net::Request&) {
    return throttled.exchange(true) ? Answer() : net::Response{429, {{"Retry-After", "3"}}};
  });
  CHECK(Machine(cloud).test(automatic).verdict() == "keyless passed removed");
  CHECK(cloud.resources().empty());
}

TEST_CASE("a user who may only read is told of no leftover") {
  Cloud cloud;
  cloud.on("^PUT|^DELETE", forbid);
  const Machine machine(cloud);
  CHECK_THAT(machine.test(keyless).verdict(), Catch::Matchers::EndsWith("error arm-failed"));
  CHECK(machine.journal_is_empty());
}

TEST_CASE("what a long operation makes after an interrupt is removed by the next run") {
  std::promise<net::Request> held;
  Cloud cloud;
  cloud.on("^PUT", [&](const net::Request& request) {
    held.set_value(request);
    return net::Response{202, {{"Azure-AsyncOperation", cloud.origin() + "/operation"}, {"Retry-After", "60"}}};
  });
  const Machine machine(cloud);
  const auto run = machine.start({"--only", keyless});
  const net::Request creation = held.get_future().get();
  run->signal(SIGINT);
  CHECK(run->finish().exit == 130);
  cloud.serve(creation);
  CHECK(machine.run({"cleanup"}).says("Removed smoke-tmp-"));
  CHECK(cloud.resources().empty());
}

TEST_CASE("after an interrupt, a cleanup that ARM holds up does not cost the report") {
  std::promise<void> deleting;
  Cloud cloud;
  cloud.on("^DELETE.*/mcpServerConfigs/", [&](const net::Request&) {
    deleting.set_value();
    return net::Response{429, {{"Retry-After", "100"}}};
  });
  const Machine machine(cloud);
  const auto run = machine.start({"--only", keyless});
  deleting.get_future().wait();
  run->signal(SIGINT);
  CHECK(run->finish().verdict() == "keyless error cleanup-failed");
  CHECK_FALSE(machine.journal_is_empty());
}

TEST_CASE("a cleanup that fails is an error, and is tried again") {
  Cloud cloud;
  cloud.on("^DELETE.*/connections/", forbid);
  const Machine machine(cloud);
  CHECK(machine.test(keyless).verdict() == "keyless error cleanup-failed");
  CHECK(machine.run({"cleanup"}).exit == 1);
  cloud.on_request(nullptr);
  CHECK(machine.run({"cleanup"}).exit == 0);
  CHECK(cloud.resources().empty());
}

TEST_CASE("someone else's config for the same connector outlives our install") {
  Cloud cloud;
  const Outcome run = during_call(cloud, Machine(cloud), keyless, [&] { cloud.install("theirs", keyless); });
  CHECK(run.verdict() == "keyless passed removed");
  CHECK(cloud.resources() == Words{"connection theirs", "config theirs"});
}

TEST_CASE("a live run's install is neither adopted nor removed") {
  Cloud cloud;
  const Machine here(cloud);
  const Machine elsewhere(cloud);
  const Outcome run = during_call(cloud, here, keyless, [&] {
    const Words live = cloud.resources();
    for (const Machine* machine : {&here, &elsewhere}) {
      CHECK(machine->test(keyless).verdict() == "keyless passed removed");
      CHECK(machine->run({"cleanup"}).exit == 0);
      CHECK(cloud.resources() == live);
    }
  });
  CHECK(run.verdict() == "keyless passed removed");
}

TEST_CASE("a run whose adopted connection vanishes starts again, unless a pinned call may have run") {
  Cloud cloud;
  cloud.install("smoke-keep-20200101000000-abcdef-d365automcp", automatic);
  const Machine machine(cloud);
  const Path pins = machine.home.path() / "pins.json";
  require(write_atomically(pins, R"({"servers": {"d365automcp": {"tool": "list_items"}}})"));
  const auto remove_it = [&] { remove_everything(cloud); };
  SECTION("our own call") {
    CHECK(during_call(cloud, machine, automatic, remove_it).verdict() == "keyless passed removed");
  }
  SECTION("a pin") {
    const Outcome run = during_call(cloud, machine, automatic, remove_it, {"--safe-tools", pins.string()});
    CHECK(contains(run.verdict(), " error connector-unusable"));
    CHECK(cloud.count("^PUT.*/mcpServerConfigs/") == 0);
  }
  CHECK(cloud.resources().empty());
}

TEST_CASE("a run starts again if its adopted config was removed, put back by a third run, and removed again") {
  const std::string adopted = "smoke-keep-29990101000000-abcdef-d365automcp";  // so it always counts as recent
  std::atomic<int> looks = 0;
  Cloud cloud;
  cloud.install(adopted, automatic);
  cloud.on(adopted, [&](const net::Request& request) -> Answer {
    if (request.method == "POST") return net::Response{404};
    if (contains(request.url.path, "/connections/") && ++looks == 2) remove_everything(cloud);
    return {};
  });
  CHECK(Machine(cloud).test(automatic).verdict() == "keyless passed removed");
  CHECK(cloud.resources().empty());
}

TEST_CASE("a config that an adopting run puts back does not defeat the cleanup") {
  std::atomic<bool> put_back = false;
  Cloud cloud;
  cloud.on("^DELETE.*/connections/", [&](const net::Request& request) {
    const std::string connection = Path(request.url.path).filename();
    const auto add_config = [&](demo::State& state) {
      state.configs["smoke-auto-" + split(connection, '-').at(3)] = {.connection = connection, .api_name = automatic};
    };
    if (!put_back.exchange(true)) cloud.change(add_config);
    return Answer();
  });
  CHECK(Machine(cloud).test(automatic).verdict() == "keyless passed removed");
  CHECK(cloud.resources().empty());
}

TEST_CASE("many runs at once all pass and leave nothing") {
  const std::string connector = GENERATE(keyless, automatic);
  const size_t homes = GENERATE(1, 6);
  Cloud cloud;
  std::deque<Machine> machines;
  while (machines.size() < homes) machines.emplace_back(cloud);
  std::vector<std::unique_ptr<Invocation>> runs;
  while (runs.size() < 6) runs.push_back(machines[runs.size() % homes].start({"--only", connector}));
  CAPTURE(connector, homes);
  for (const auto& run : runs) CHECK_THAT(run->finish().verdict(), Catch::Matchers::Matches("\\w+ passed.*"));
  CHECK(cloud.resources() == Words{});
}

TEST_CASE("machines with empty homes share one connection, and keep no key") {
  Cloud cloud;
  const std::string link = Machine(cloud).test(teams).link();
  const Machine fresh(cloud);
  CHECK(fresh.test(teams).link() == link);
  cloud.consent(link);
  CHECK(fresh.test(teams).verdict() == "connected passed");
  CHECK(Machine(cloud).test(teams).verdict() == "connected passed");
  CHECK_FALSE(exists(fresh.mcp_config));
  CHECK(cloud.resources().size() == 2);
}

TEST_CASE("cleanup sweeps only temporary installs of ours that are over an hour old") {
  Cloud cloud;
  for (const auto* name :
       {"smoke-keep-20200101000000-abcdef-x", "smoke-tmp-29990101000000-abcdef-x", "smoke-tmp-mine"}) {
    cloud.install(name, keyless);
  }
  const Words kept = cloud.resources();
  cloud.install("smoke-tmp-20200101000000-abcdef-x", keyless);
  const Outcome run = Machine(cloud).run({"cleanup"});
  CHECK(run.exit == 0);
  CHECK(run.says("smoke-tmp-20200101000000-abcdef-x"));
  CHECK(cloud.resources() == kept);
}
