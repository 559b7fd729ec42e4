#include "identity/matching.hpp"

#include "support/test.hpp"

namespace smoke {
namespace {

using Servers = std::vector<ServerIdentity>;
using Pairs = std::vector<std::optional<size_t>>;

Identities pointers_to(const Servers& servers) {
  Identities all;
  for (const ServerIdentity& server : servers) all.push_back(&server);
  return all;
}

Pairs pairs_of(const Servers& current, const Servers& saved, Addresses addresses) {
  return pair_up(pointers_to(current), pointers_to(saved), addresses);
}

const Servers catalog{{"1", "sentinel", "Microsoft Sentinel"},
                      {"2", "sentinelmcp", "Microsoft Sentinel MCP"},
                      {"3", "db", "db", "https://db.example/mcp"},
                      {"4", "db-mcp", "db-mcp"},
                      {"5", "My Docs", "My Docs"},
                      {"6", "my_docs", "my_docs"}};
const ServerIdentity staging{"1", "api", "api", "https://staging/mcp", "a"};
const ServerIdentity production{"1", "api", "api", "https://prod/mcp", "b"};

TEST_CASE("--only selects the best fits") {
  const auto selected = [](const std::string& name) {
    return require(ServerIndex(pointers_to(catalog)).select({name}));
  };
  CHECK(selected("Microsoft Sentinel MCP") == Positions{1});
  CHECK(selected("MicrosoftSentinel") == Positions{1});
  CHECK(selected("sentinel") == Positions{0});
  CHECK(selected("DB") == Positions{2});
  CHECK(selected("mydocs") == Positions{4, 5});
  CHECK_THROWS_WITH(selected("docs"), "--only: no server is named \"docs\".");
}

TEST_CASE("a key is a whole name or URL") {
  const ServerIndex index(pointers_to(catalog));
  CHECK(index.with_key("DB") == Positions{2});
  CHECK(index.with_key("https://db.example/mcp") == Positions{2});
  CHECK(index.with_key("mydocs").empty());
  CHECK(index.nearest("https://db.example/mcp/", 1) == "db");
}

TEST_CASE("namesakes are told apart by their addresses, whatever their order") {
  const auto addresses = GENERATE(Addresses::may_differ, Addresses::must_agree);
  CHECK(pairs_of({staging, production}, {production, staging}, addresses) == Pairs{1, 0});
}

TEST_CASE("a server that has moved keeps its baseline, and not its results") {
  CHECK(pairs_of({staging}, {production}, Addresses::may_differ) == Pairs{0});
  CHECK(pairs_of({staging}, {production}, Addresses::must_agree) == Pairs{std::nullopt});
}

TEST_CASE("what earlier releases saved is matched by as much as it says") {
  const ServerIdentity no_address_id{"1", "api", "api", production.address};
  const ServerIdentity no_id{"", "api", "api", staging.address};
  const ServerIdentity name_only{"", "api", "api"};
  CHECK(pairs_of({staging, production}, {no_address_id, no_id}, Addresses::must_agree) == Pairs{1, 0});
  CHECK(pairs_of({staging}, {name_only}, Addresses::must_agree) == Pairs{0});
  CHECK(pairs_of({staging, production}, {name_only}, Addresses::must_agree) == Pairs(2));
  CHECK(pairs_of({{"9", "http://h?k=second"}}, {{"", "http://h?k=[redacted]"}}, Addresses::may_differ) == Pairs{0});
}

}  // namespace
}  // namespace smoke
