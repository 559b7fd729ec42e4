// logout --only NAME removes our own install of that server, and nothing else.
#include <csignal>

#include "cli/rig.hpp"

using namespace smoke;
using namespace smoke::rig;

namespace {

struct Logout {
  Cloud cloud;
  Machine machine{cloud};
  const Words command{"logout", "--only", teams};

  /// As a run leaves it after consent, but without the wait for a link.
  void install_ours() {
    cloud.change([](demo::State& state) { state.connections[old_install] = {.api_name = teams, .connected = true}; });
    machine.record_pending(old_install);
    REQUIRE(machine.test(teams).verdict() == "connected passed");
  }
};

}  // namespace

TEST_CASE_METHOD(Logout, "logout removes our connection, config and entry, and leaves all else as it was") {
  const std::string others = R"({"z":1,"mcpServers":{"smoke-teams-000000":{"url":"https://example.com"}},"a":2})";
  require(write_atomically(machine.mcp_config, others));
  for (const auto* name : {"theirs", "smoke-teams-123456", "smoke-tmp-29990101000000-abcdef-a365teamsmcp"})
    cloud.install(name, teams);
  cloud.install("smoke-keep-20200101000000-fedcba-partnermcp", partner);
  const Words before = cloud.resources();
  install_ours();
  const Outcome run = machine.run(command);
  CHECK(run.exit == 0);
  CHECK(run.says("Removed connection " + old_install));
  CHECK(cloud.resources() == before);
  CHECK(dump(require(read_json(machine.mcp_config)).value) == others);

  const size_t deletions = cloud.count("^DELETE");
  CHECK(machine.run(command).exit == 0);
  CHECK(cloud.count("^DELETE") == deletions);
}

TEST_CASE_METHOD(Logout, "logout removes a connection that still waits, and an install with a released long name") {
  machine.test(teams);
  cloud.install(old_install, teams);
  machine.save_entry(old_install, cloud.state().endpoint(old_install), "saved-key-71c2");
  CHECK(machine.run(command).exit == 0);
  CHECK(cloud.resources().empty());
  CHECK(machine.pending().empty());
  CHECK(machine.copilot_servers().empty());
}

TEST_CASE_METHOD(Logout, "logout keeps an entry that has our config's name and another URL") {
  cloud.install(old_install, teams);
  machine.save_entry(old_install, "https://example.com/mcp", "saved-key-71c2");
  CHECK(machine.run(command).exit == 0);
  CHECK(machine.copilot_servers().size() == 1);
}

TEST_CASE_METHOD(Logout, "logout keeps our connection while someone else's config uses it, and says so") {
  install_ours();
  cloud.change([](demo::State& state) {
    state.configs["theirs"] = {.connection = old_install, .api_name = teams, .kind = "NotSpecified"};
  });
  const Outcome run = machine.run(command);
  CHECK(run.exit == 1);
  CHECK(contains(run.err, "theirs"));
  CHECK(cloud.resources() == Words{"connection " + old_install, "config theirs"});
  CHECK(cloud.count("^DELETE.*/connections/") == 0);
}

TEST_CASE_METHOD(Logout, "logout keeps a connection that only a pending record names") {
  cloud.change([](demo::State& state) { state.connections["harness"] = {.api_name = teams, .connected = true}; });
  machine.record_pending("harness");
  REQUIRE(machine.test(teams).verdict() == "connected passed");
  CHECK(machine.run(command).exit == 0);
  CHECK(cloud.resources() == Words{"connection harness"});
  CHECK(machine.copilot_servers().empty());
}

TEST_CASE_METHOD(Logout, "logout keeps what a colleague's mcp-smoke made, unless this machine took part") {
  install_ours();
  cloud.change([](demo::State& state) { state.connections[old_install].created_by = "colleague"; });
  CHECK(Machine(cloud).run(command).says("colleague"));
  CHECK(cloud.resources().size() == 2);
  CHECK(machine.run(command).exit == 0);
  CHECK(cloud.resources().empty());
}

TEST_CASE_METHOD(Logout, "a logout that cannot finish fails, and the next one finishes it") {
  install_ours();
  const std::string saved = require(read_text(machine.mcp_config));
  std::string content = saved;
  SECTION("a delete lock") {
    cloud.change([](demo::State& state) { state.delete_lock = true; });
  }
  SECTION("a file that does not parse") { content += "}"; }
  SECTION("a file with a comment") { content += "// mine"; }
  require(write_atomically(machine.mcp_config, content));
  CHECK(machine.run(command).exit == 1);
  CHECK(require(read_text(machine.mcp_config)) == content);

  cloud.change([](demo::State& state) { state.delete_lock = false; });
  require(write_atomically(machine.mcp_config, saved));
  CHECK(machine.run(command).exit == 0);
  CHECK(cloud.resources().empty());
  CHECK(machine.copilot_servers().empty());
}

TEST_CASE_METHOD(Logout, "logout removes nothing unless it is given the name of a server") {
  install_ours();
  for (const Words& slip :
       {Words{"logout"}, Words{"logout", "--only", "a365teamsmpc"}, Words{"logout", "--only", teams, "--dry-run"}})
    CHECK(machine.run(slip).exit == 2);
  CHECK(cloud.resources().size() == 2);
}

TEST_CASE_METHOD(Logout, "after a kill at any request of logout, runs still pass and a second logout finishes it") {
  const bool request_lands = GENERATE(false, true);
  cloud.install("theirs", teams);
  const Words before = cloud.resources();
  int times_half_done = 0;
  for (int nth = 1; install_ours(), signal_at(cloud, machine, command, nth, SIGKILL, request_lands); ++nth) {
    CAPTURE(nth, request_lands);
    times_half_done += cloud.resources().size() == before.size() + 1 ? 1 : 0;
    if (request_lands) CHECK(machine.test(teams).verdict() == "connected passed");
    CHECK(machine.run(command).exit == 0);
    REQUIRE(cloud.resources() == before);
    CHECK(machine.copilot_servers().empty());
    CHECK(machine.journal_is_empty());
  }
  CHECK(times_half_done >= 2);
}
