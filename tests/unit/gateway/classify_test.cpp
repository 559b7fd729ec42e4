#include "gateway/classify.hpp"

#include <fmt/chrono.h>

#include "gateway/names.hpp"
#include "support/test.hpp"

namespace smoke::gateway {
namespace {

constexpr const char* lasting = "smoke-keep-20260102030405-abcdef-mail";
constexpr const char* temporary = "smoke-tmp-20260102030405-abcdef-mail";

const std::vector<std::string> connectors{"mail", "teams"};

GatewayContents any_inventory() {
  GatewayContents inventory;
  for (int left = *rc::gen::inRange(1, 8); left > 0; --left) {
    const std::string api_name = *rc::gen::elementOf(connectors);
    const std::time_t made = epoch_seconds() - *rc::gen::inRange(0, 30) * int64_t{600};
    const std::string name =
        fmt::format("{}-{:%Y%m%d%H%M%S}-00000{}-{}",
                    *rc::gen::element<std::string>("smoke-keep", "smoke-keep", "smoke-tmp", "theirs"),
                    fmt::gmtime(made), left, api_name);
    using enum ConsentState;
    const ConsentState consent = *rc::gen::element(holds, lapsed, unknown, never_given, never_given, never_given);
    inventory.connections.push_back({.name = name, .api_name = api_name, .consent = consent});
    if (*rc::gen::inRange(0, 5) == 0)
      inventory.configs.push_back({.name = name, .api_name = api_name, .connection = name});
  }
  return inventory;
}

Install seen_from(const std::string& pending, const std::string& api_name, const GatewayContents& inventory) {
  return classify(api_name, inventory, {.pending_connection = pending});
}

TEST_CASE("a name says whose it is, for how long, and since when") {
  CHECK(parse_name(lasting).value().made == 1'767'323'045);
  CHECK(has_lifetime(temporary, Lifetime::temporary));
  CHECK(parse_name(new_name(Lifetime::lasting, "Odd name!")).value().is_recent());
  for (const auto* theirs : {"mail", "smoke-test", "smoke-tmp-20261302030405-abcdef-mail"})
    CHECK_FALSE(parse_name(theirs));
}

TEST_CASE("a lasting config has a short name, which is ours only on its own connection") {
  const auto [connector, word] = GENERATE(table<std::string, std::string>({
      {"a365outlookcalendarmcp", "calendar"},
      {"microsoftlearndocsmcpserver", "learndocs"},
      {"office365", "office365"},
      {"workiq", "workiq"},
      {"averylongnameofapartnersconnec", "averylongnam"},
  }));
  const std::string connection = "smoke-keep-20260102030405-4825af-" + connector;
  const std::string config = config_name_for(upper(connection));
  CHECK(config == "smoke-" + word + "-4825af");
  CHECK(is_our_config_name(config, connection));
  CHECK_FALSE(is_our_config_name(config, config));
}

TEST_CASE("no config that is Disabled, and no connection that waits, hides a lapse") {
  const GatewayContents inventory{
      .connections = {{.name = "broken", .api_name = "mail"}, {.name = lasting, .api_name = "mail"}},
      .configs = {{.name = "a-off", .api_name = "mail", .disabled = true},
                  {.name = "theirs", .api_name = "mail", .connection = "broken"}}};
  CHECK(classify("mail", inventory, {}).state == InstallState::foreign_lapsed);
}

TEST_CASE("a connector stands where its connection and config do") {
  using enum InstallState;
  const auto [name, connected, has_config, state] = GENERATE(table<std::string, bool, bool, InstallState>({
      {"theirs", true, true, ready},
      {"theirs", false, true, foreign_lapsed},
      {"theirs", true, false, absent},
      {lasting, false, true, lapsed},
      {lasting, true, false, consented},
      {lasting, false, false, waiting},
      {temporary, true, true, absent},
  }));
  GatewayContents inventory{
      .connections = {
          {.name = name, .api_name = "mail", .consent = connected ? ConsentState::holds : ConsentState::unknown}}};
  if (has_config) inventory.configs = {{.name = name, .api_name = "Mail", .connection = name}};
  CAPTURE(name, connected, has_config);
  CHECK(classify("mail", inventory, {}).state == state);
}

TEST_CASE("machines ask consent for the same connection, whichever of ours their records name") {
  check_property("any gateway", [] {
    const GatewayContents inventory = any_inventory();
    for (const Connection& recorded : inventory.connections) {
      const Install fresh = seen_from("", recorded.api_name, inventory);
      if (fresh.state != InstallState::waiting || !parse_name(recorded.name)) continue;
      RC_ASSERT(seen_from(recorded.name, recorded.api_name, inventory).connection.name == fresh.connection.name);
    }
  });
}

TEST_CASE("removing the spent duplicates changes nothing that a run would do") {
  size_t removed = 0;
  check_property("any gateway", [&] {
    const GatewayContents before = any_inventory();
    GatewayContents after = before;
    for (const Connection& spent : spent_duplicates(before)) {
      RC_ASSERT(spent.consent == ConsentState::never_given && spent.name.starts_with("smoke-keep"));
      removed += std::erase_if(after.connections, [&](const Connection& each) { return each.name == spent.name; });
    }
    for (const auto& api_name : connectors)
      RC_ASSERT(seen_from("", api_name, after).connection.name == seen_from("", api_name, before).connection.name);
  });
  CHECK(removed > 0);
}

}  // namespace
}  // namespace smoke::gateway
