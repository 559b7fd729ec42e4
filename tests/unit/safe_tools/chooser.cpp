#include "safe_tools/rules_file.hpp"
#include "tools.hpp"

namespace smoke::safe_tools {
namespace {

using Tools = std::vector<Tool>;
using Names = std::vector<std::string>;

Names called(const Tools& tools, const CallPolicy& policy = {}) {
  Names names;
  for (const Call& call : choose(tools, policy).calls) names.push_back(call.tool);
  return names;
}

Tool search() { return needing(tool("search_boats"), R"({"query": {"type": "string"}})"); }
Tool get_boat() { return needing(tool("get_boat"), R"({"id": {"type": "string"}})"); }

}  // namespace

TEST_CASE("the cheapest three calls are offered, best first") {
  const Tool by_rig = needing(tool("list_rigs"), R"({"rig": {"enum": ["sloop"]}})");
  CHECK(called({search(), by_rig, tool("list_boats"), tool("whoami")}) == Names{"whoami", "list_boats", "list_rigs"});
  CHECK(called({tool("list_docks", "Deprecated. Lists docks."), search()}) == Names{"search_boats", "list_docks"});
  CHECK(called({taking(tool("list_crew"), R"({"boat_id": {}})"), tool("list_boats")}) ==
        Names{"list_boats", "list_crew"});
}

TEST_CASE("a tool that reads the server itself is called only if there is no other, even if it alone is annotated") {
  const Tool own = read_only(GENERATE(tool("get_version"), tool("ping"), tool("list_help_topics"), tool("server_info"),
                                      tool("search_docs"), tool("getTodayDate"), tool("list-knowledge-sources"),
                                      tool("list_knots", "List the built-in knots.")));
  CAPTURE(own.name);
  CHECK(called({own, search(), get_boat()}) == Names{"search_boats"});
  CHECK(choose(Tools{own, get_boat(), tool("sink_boat")}, {}).calls.at(0).reads_itself);
}

TEST_CASE("documentation is the real work of a server that has little else, and versions of other things are data") {
  CHECK_FALSE(choose(Tools{tool("search_docs"), get_boat()}, {}).calls.at(0).reads_itself);
  CHECK_FALSE(choose(Tools{tool("list_versions"), get_boat()}, {}).calls.at(0).reads_itself);
}

TEST_CASE("what a server may hold itself comes after what it must ask for") {
  Tool closed = tool("list_knots");
  closed.open_world = false;
  const Tool local = GENERATE_COPY(tool("list_templates"), tool("list_docks", "List the configured docks."), closed);
  CHECK(called({local, search()}) == Names{"search_boats", local.name});
  CHECK(called({tool("list_knots"), taking(tool("list_boats"), R"({"cursor": {}})")}).at(0) == "list_boats");
}

TEST_CASE("a tool on the server's main subject beats one on a side issue") {
  Tools tools{tool("list_tides"), tool("list_boat_owners")};
  CHECK(called(tools).at(0) == "list_tides");
  for (const char* name : {"add_boat", "rename_boat", "sell_boat", "delete_boat"}) tools.push_back(tool(name));
  CHECK(called(tools).at(0) == "list_boat_owners");
}

TEST_CASE("a list that proves little is followed by a call that needs its identifier") {
  const Tool docks = tool("list_docks", "List the configured docks.");
  const Tool boats = needing(tool("list_boats"), R"({"dock": {"type": "string"}})");
  const Tools tools{tool("list_themes"), docks, boats};
  const Choice choice = choose(tools, {});
  CHECK(choice.calls.at(0).tool == "list_docks");
  CHECK(choice.follow_up == "list_boats");

  CHECK_FALSE(choose(tools, {.user = {.never = {"list_boats"}}}).follow_up);
  CHECK_FALSE(choose(Tools{docks, boats, tool("list_crews")}, {}).follow_up);
  CHECK_FALSE(choose(Tools{docks, needing(tool("sink_boats"), R"({"dock": {"type": "string"}})")}, {}).follow_up);
}

TEST_CASE("a built-in entry is not for a server that only shares the name") {
  const ServerRules entry{.tool = "search_boats", .expect_tools = {"search_boats"}};
  CHECK(called({tool("list_boats"), search()}, {.built_in = &entry}) == Names{"search_boats"});
  CHECK_FALSE(choose(Tools{tool("list_boats")}, {.built_in = &entry}).built_in_pin_unused);
}

TEST_CASE("every safe call reuses the identifiers of the built-in one") {
  const auto properties = R"({"fleetId": {"type": "string"}})";
  const ServerRules pin{.tool = "list_boats",
                        .arguments = std::optional<Json>(std::in_place, json(R"({"fleetId": "main"})"))};
  const Identifiers none;
  const Tools tools{needing(tool("list_boats"), properties), needing(tool("list_docks"), properties)};
  CHECK(dump(choose(tools, {.built_in = &pin}, &none).calls.at(1).arguments) == R"({"fleetId":"main"})");
}

TEST_CASE("a folder that defaults to the current one is given the working folder") {
  const Tools tools{
      taking(tool("list_boats"), R"({"path": {"type": "string", "default": ".", "description": "The repository"}})")};
  CHECK(dump(choose(tools, {}).calls.at(0).arguments) == "{}");
  CHECK(dump(choose(tools, {.working_folder = "/srv/boats"}).calls.at(0).arguments) == R"({"path":"/srv/boats"})");
}

TEST_CASE("a tool that takes SQL and is marked read-only selects nothing") {
  const auto taking_sql = [](const char* name, const char* description) {
    return read_only(needing(tool(name, description), R"({"sql": {"type": "string"}})"));
  };
  CHECK(dump(choose(Tools{taking_sql("execute_sql", "Run a SQL query.")}, {}).calls.at(0).arguments) ==
        R"({"sql":"SELECT 1"})");
  CHECK_FALSE(callable(taking_sql("save_query", "Run a SQL query.")));
  CHECK_FALSE(callable(taking_sql("query", "Run a SQL query. Each one is billed.")));
  CHECK_FALSE(callable(read_only(needing(tool("query", "Run a query."), R"({"query": {"type": "string"}})"))));
}

TEST_CASE("with no such mark it is called only by a built-in pin that selects nothing") {
  const Tools tools{needing(tool("query", "Run a SQL query"), R"({"sql": {"type": "string"}})")};
  const auto pin = [](const char* sql) {
    return ServerRules{.tool = "query", .arguments = std::optional<Json>(std::in_place, Json{{"sql", sql}})};
  };
  const ServerRules null_query = pin("SELECT 1");
  const ServerRules other_query = pin("SELECT * FROM boats");
  CHECK(called(tools).empty());
  CHECK(called(tools, {.built_in = &null_query}) == Names{"query"});
  CHECK(called(tools, {.built_in = &other_query}).empty());
}

TEST_CASE("a stronger tier comes first, and the policy stops at the weakest") {
  const Tools tools{tool("whoami"), read_only(search())};
  const ServerRules pin{.tool = "whoami"};
  CHECK(called(tools) == Names{"search_boats", "whoami"});
  CHECK(called(tools, {.weakest = Tier::annotated}) == Names{"search_boats"});
  CHECK(called(tools, {.weakest = Tier::curated}).empty());
  CHECK(called(tools, {.built_in = &pin, .weakest = Tier::curated}) == Names{"whoami"});
}

TEST_CASE("a user's pin stands alone and beats every veto and a built-in skip") {
  const ServerRules pin{.tool = "sink_boat", .arguments = std::optional<Json>(std::in_place, json(R"({"id": 7})"))};
  const ServerRules skip{.skip = "too dear"};
  const Tools tools{tool("list_boats"), {.name = "sink_boat", .read_only = false}};
  const Choice choice = choose(tools, {.user = pin, .built_in = &skip});
  REQUIRE(choice.calls.size() == 1);
  CHECK(choice.calls[0].source == Tier::user);
  CHECK(dump(choice.calls[0].arguments) == R"({"id":7})");
  CHECK_FALSE(choice.calls[0].arguments_are_ours);
  CHECK_FALSE(choice.skip);
}

TEST_CASE("a user's pin that cannot be used is never replaced") {
  const ServerRules pin{.tool = "get_boat"};
  const Choice unlisted = choose(Tools{tool("list_boats")}, {.user = pin});
  CHECK(unlisted.user_pin_missing);
  CHECK(unlisted.calls.empty());

  const Choice unfilled = choose(Tools{tool("list_boats"), get_boat()}, {.user = pin});
  CHECK_FALSE(unfilled.user_pin_missing);
  CHECK(unfilled.calls.empty());
  CHECK(unfilled.nearest.value().tool == "get_boat");
}

TEST_CASE("a user's entry that decides nothing leaves the built-in one in force") {
  const ServerRules quiet{.preview = false};
  const ServerRules skip{.skip = "too dear"};
  const Choice choice = choose(Tools{tool("list_boats")}, {.user = quiet, .built_in = &skip});
  CHECK(choice.skip == "too dear");
  CHECK(choice.calls.empty());
  CHECK(choice.nearest.value().tool == "list_boats");
}

TEST_CASE("a built-in pin gives way when the server means something else by the name") {
  const ServerRules pin{.tool = "tides", .arguments = std::optional<Json>(std::in_place, Json::object())};
  CHECK(called({tool("list_boats"), tool("tides")}, {.built_in = &pin}) == Names{"tides"});

  const Tool stranger =
      GENERATE(tool("other"), Tool{.name = "tides", .destructive = true}, tool("tides", "Resets the tide tables."),
               taking(tool("tides"), R"({"script": {}})"), needing(tool("tides"), R"({"port": {}})"));
  const Choice choice = choose(Tools{tool("list_boats"), stranger}, {.built_in = &pin});
  CHECK(choice.built_in_pin_unused);
  REQUIRE(choice.calls.size() == 1);
  CHECK(choice.calls[0].tool == "list_boats");
}

TEST_CASE("a name that a refused tool shares is not called, and no name is offered twice") {
  CHECK(called({tool("list_boats"), tool("list_boats", "Deletes the boats.")}).empty());
  CHECK(called({tool("list_boats"), tool("list_boats")}) == Names{"list_boats"});
}

TEST_CASE("with no call, the nearest miss is named, with an entry that would pin it") {
  const Choice choice = choose(Tools{tool("delete_boat"), get_boat(), tool("tides")}, {});
  CHECK(choice.nearest.value().tool == "get_boat");
  CHECK(pin_example("dock", get_boat()) == R"({"servers":{"dock":{"tool":"get_boat","arguments":{"id":"<id>"}}}})");
  CHECK(parse_rules_file({json(pin_example("dock", tool("tides")))}).has_value());
  CHECK(pin_example("dock", tool("delete_boats")) ==
        R"({"servers":{"dock":{"tool":"<a tool that only reads>","arguments":{}}}})");
  CHECK_FALSE(choose({}, {}).nearest);
}

TEST_CASE("ten thousand tools each get a verdict") {
  Tools tools;
  for (int i = 0; i < 10'000; ++i) tools.push_back(tool(fmt::format("list_boats_{}", i), "Lists the boats."));
  const Choice choice = choose(tools, {});
  CHECK(choice.decisions.size() == tools.size());
  CHECK(choice.calls.at(0).tool == "list_boats_0");
}

}  // namespace smoke::safe_tools
