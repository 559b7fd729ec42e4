// A gateway that other people use too, and whose owner has rules: their configs, MFA and locks.
#include "cli/rig.hpp"

using namespace smoke;
using namespace smoke::rig;

namespace {

struct SharedGateway {
  Cloud cloud;
  Machine machine{cloud};

  /// As the portal makes it: with its key off, and for its creator alone.
  void install_from_portal(const std::string& name) {
    cloud.install(name, teams);
    cloud.change([&](demo::State& state) {
      state.configs[name].takes_key = false;
      state.configs[name].admits_us = false;
    });
    machine.install_program("az", fmt::format(R"(echo '{{"accessToken": "{}"}}')", cloud.state().token));
  }
  Words key_scopes() const {
    Words scopes;
    for (const auto& [key, grant] : cloud.state().keys) scopes.push_back(grant.config);
    return scopes;
  }
  void lock_deletes(bool locked) {
    cloud.change([&](demo::State& state) { state.delete_lock = locked; });
  }
};

}  // namespace

TEST_CASE_METHOD(SharedGateway, "a config of another kind gets no key and no request") {
  const std::string kind = GENERATE("", "NotSpecified", "HostedMcpServer");
  cloud.install("a-rest-wrapper", keyless);
  cloud.change([&](demo::State& state) { state.configs["a-rest-wrapper"].kind = kind; });
  CHECK(machine.test(keyless).verdict() == "keyless passed removed");
  CHECK(cloud.count("a-rest-wrapper") == 0);
  CHECK_FALSE(has(key_scopes(), "a-rest-wrapper"));
}

TEST_CASE_METHOD(SharedGateway, "our config comes before theirs, and one that takes a key before one that does not") {
  install_from_portal("a-portal");
  cloud.install("b-theirs", teams);
  CHECK(machine.test(teams).verdict() == "connected passed");
  CHECK(key_scopes() == Words{"b-theirs"});
  cloud.install(old_install, teams);
  CHECK(machine.test(teams).verdict() == "connected passed");
  CHECK(has(key_scopes(), old_install));
  CHECK(cloud.count("a-portal") == 0);
}

TEST_CASE_METHOD(SharedGateway, "a run goes on past every config that refuses it, to an install of its own") {
  for (const auto* name : {"a", "b", "c"}) install_from_portal(name);
  cloud.change([](demo::State& state) { state.configs["a"].takes_key = true; });
  SECTION("with an Entra token") {}
  SECTION("with none") { machine.install_program("az", "exit 1"); }
  const Outcome first = machine.test(teams);
  CHECK(first.codes() ==
        Words{"consent-needed", "foreign-config-refused", "foreign-config-refused", "foreign-config-refused"});
  CHECK(first.exit == 3);
  cloud.consent(first.link());
  CHECK(machine.test(teams).verdict() == "connected passed");
}

TEST_CASE_METHOD(SharedGateway, "a 401 that only a handshake avoids, or a 403 to a tool call, is no refusal of us") {
  cloud.install("theirs", teams);
  cloud.on("^POST.*/mcp/", [](const net::Request& request) -> Answer {
    if (contains(request.body, "\"ping\"")) return net::Response{.status = 401};
    return contains(request.body, "tools/call") ? Answer(net::Response{.status = 403}) : Answer();
  });
  CHECK(machine.test(teams).verdict() == "connected failed http-forbidden");
  CHECK(cloud.count("^PUT") == 0);
  CHECK(cloud.state().sessions.empty());
}

TEST_CASE_METHOD(SharedGateway, "someone else's lapsed connection fails with no link, until login makes our own") {
  cloud.install("theirs", teams, /*connected=*/false);
  const Outcome run = machine.test(teams);
  CHECK(run.verdict() == "needs-consent failed foreign-connection-lapsed");
  CHECK(run.exit == 1);
  CHECK(run.says("theirs"));
  CHECK(cloud.count("^(PUT|POST|DELETE)") == 0);

  machine.environment["BROWSER"] = "/bin/true";
  const auto login = machine.start({"login", "--only", teams});
  const std::string link = login->await_output("-a365teamsmcp\n").link();
  CHECK(machine.test(teams).exit == 1);  // a connection that still waits must not hide the lapse
  cloud.consent(link);
  CHECK(login->finish().says("connection " + text_at(machine.pending(), teams, "connName")));
  CHECK(machine.test(teams).verdict() == "connected passed");
  CHECK(cloud.count("/theirs") == 0);
}

TEST_CASE_METHOD(SharedGateway, "a config that someone else put on our connection gets no link and no lasting key") {
  const Outcome first = machine.test(teams);
  const std::string ours = text_at(machine.pending(), teams, "connName");
  cloud.change([&](demo::State& state) { state.configs["a-theirs"] = {.connection = ours, .api_name = teams}; });
  CHECK(machine.test(teams).link().empty());
  cloud.consent(first.link());
  CHECK(machine.test(teams).verdict() == "connected passed");
  CHECK(key_scopes() == Words{cloud.config_of_ours()});
}

TEST_CASE_METHOD(SharedGateway, "a write that needs MFA gets the az command with Azure's challenge") {
  const bool leaves_one = GENERATE(false, true);
  if (leaves_one) {
    cloud.on("^DELETE.*/subscriptions/", [](const net::Request&) { return demo::mfa_challenge(); });
  } else {
    cloud.change([](demo::State& state) { state.needs_mfa = true; });
  }
  const Outcome run = machine.test(keyless);
  CHECK(run.codes() == Words{leaves_one ? "cleanup-failed" : "arm-failed"});
  const auto says_command = [&](std::string_view quote) {
    return run.says(fmt::format("az login --claims-challenge {0}{1}{0} --tenant demo-tenant", quote, demo::mfa_claims));
  };
  CHECK((says_command("") || says_command("'")));  // PowerShell needs the quotes
  CHECK(run.kept() == cloud.resources());
}

TEST_CASE_METHOD(SharedGateway, "under a delete lock, runs on any machine reuse one install until the lock is lifted") {
  const std::string connector = GENERATE(keyless, automatic, needs_parameters);
  CAPTURE(connector);
  lock_deletes(true);
  const Outcome first = machine.test(connector);
  const Words left = cloud.resources();
  CHECK(has(first.codes(), "delete-locked"));
  CHECK(first.kept() == left);
  CHECK(cloud.count("^DELETE.*/subscriptions/") == 1);
  const Machine elsewhere(cloud);
  for (const Machine* each : {&std::as_const(machine), &elsewhere}) {
    const Outcome again = each->test(connector);
    CHECK(at(again.report, "totals", "passed") == (connector == needs_parameters ? 0 : 1));
    CHECK(at(again.report, "totals", "errors") == 0);
    CHECK(cloud.resources() == left);
  }
  CHECK(machine.run({"cleanup"}).exit == 1);
  lock_deletes(false);
  CHECK(machine.run({"cleanup"}).exit == 0);
  CHECK(cloud.resources().empty());
}

TEST_CASE_METHOD(SharedGateway, "under a delete lock, a leftover with no config gets one") {
  const std::string name = "smoke-tmp-20200101000000-abcdef-x";
  cloud.change([&](demo::State& state) { state.connections[name] = {.api_name = keyless, .connected = true}; });
  lock_deletes(true);
  const Outcome run = machine.test(keyless);
  CHECK(run.verdict() == "keyless passed delete-locked");
  CHECK(run.kept() == Words{"connection " + name, "config " + name});
  CHECK(run.kept() == cloud.resources());
}

TEST_CASE_METHOD(SharedGateway, "a lock that forbids every write leaves nothing to report or to clean up") {
  cloud.on("^PUT|^DELETE", [](const net::Request&) { return demo::arm_error(409, "ScopeLocked", "Read-only."); });
  const Outcome run = machine.test(keyless);
  CHECK(run.codes() == Words{"arm-failed"});
  CHECK(run.kept().empty());
  CHECK(machine.journal_is_empty());
}

TEST_CASE_METHOD(SharedGateway, "each report names what its run created and kept, and nothing else") {
  const Outcome first = machine.test(teams);
  CHECK(first.kept() == Words{cloud.resources().at(0), "pending record for " + teams});
  CHECK(machine.test(teams).kept().empty());
  cloud.consent(first.link());
  cloud.on("^PUT.*/mcpServerConfigs/", [](const net::Request&) { return demo::arm_error(400, "Invalid", "No."); });
  CHECK(machine.test(teams).kept().empty());
  cloud.on_request(nullptr);
  const Words kept = machine.test(teams).kept();
  const std::string config = cloud.config_of_ours();
  CHECK(kept == Words{"config " + config, "one-year key for " + config, "Copilot entry " + config});
  CHECK(machine.test(teams).kept().empty());
  CHECK(machine.test(keyless).kept().empty());
  CHECK(machine.run({"--only", keyless, "--no-cleanup"}).kept().size() == 4);
}

TEST_CASE_METHOD(SharedGateway, "a user is told when consent will prove only the tool list") {
  cloud.change([](demo::State& state) {
    state.catalog.push_back({"a365wordmcp", "Word", demo::SignIn::oauth, {{"CreateDocument"}}});
    state.connections[old_install] = {.api_name = teams};
  });
  CHECK(machine.test("a365wordmcp").says("prove only"));
  CHECK_FALSE(machine.test(teams).says("prove only"));
}
