#include <fmt/ranges.h>

#include "safe_tools/wording.hpp"
#include "tools.hpp"

namespace smoke::safe_tools {

TEST_CASE("each rule for names refuses its examples on its own, and no rule refuses those that it spares") {
  for (const Danger* const& danger : dangers_in_names()) {
    for (const std::string_view name : danger->refuses) {
      CAPTURE(name);
      CHECK_FALSE(Wording(tool(std::string(name))).check_name({&danger, 1}));
    }
    for (const std::string_view name : danger->spares) {
      CAPTURE(name);
      CHECK(callable(tool(std::string(name))));
    }
  }
}

TEST_CASE("so does each rule for descriptions") {
  for (const Danger* const& danger : dangers_in_descriptions()) {
    for (const std::string_view description : danger->refuses) {
      CAPTURE(description);
      CHECK_FALSE(Wording(tool("get_boats", std::string(description))).check_description({&danger, 1}));
    }
    for (const std::string_view description : danger->spares) {
      CAPTURE(description);
      CHECK(callable(tool("get_boats", std::string(description))));
    }
  }
}

TEST_CASE("a name that reads is callable in any style and word order") {
  const std::string name = GENERATE("list_boats", "ListBoats", "getBoatInfo", "acme-list-boats", "acme.dock.list",
                                    "boats_list", "whoami", "list_addresses");
  CAPTURE(name);
  CHECK(callable(tool(name)));
  CHECK(callable(tool(name, name)));
}

TEST_CASE("a name that acts is refused, even if marked read-only") {
  const std::string name = GENERATE("mark_letters_read", "unstarBoat", "rerun_search", "delete2", "check_in_guest",
                                    "get_next_parcel", "archive_list");
  CAPTURE(name);
  CHECK_FALSE(callable(read_only(tool(name))));
}

TEST_CASE("a title can refuse a tool") {
  Tool boats = tool("list_boats");
  boats.title = "Purge boats";
  CHECK(verdict_on(boats).reason == "its title says \"purge\"");
}

TEST_CASE("the description settles a name that could go either way") {
  CHECK(callable(tool("release_list", "List the releases.")));
  CHECK_FALSE(callable(tool("release_list", "Release the list to its readers.")));
  CHECK(callable(tool("harbour_status", "Returns the state of the harbour.")));
  CHECK_FALSE(callable(tool("harbour_status", "Dredges the harbour.")));
  CHECK(callable(tool("acme_web_search", "Performs a web search.")));
  CHECK_FALSE(callable(tool("frobnicate_list", "Frobnicates a list.")));
  CHECK_FALSE(callable(tool("frobnicate_list")));
}

TEST_CASE("a tool that does not say that it reads needs its author's word") {
  CHECK_FALSE(callable(tool("tides")));
  CHECK(callable(read_only(tool("tides"))));
  CHECK(callable(read_only(tool("get_order"))));
  CHECK_FALSE(callable(tool("get_order")));
}

TEST_CASE("a name with no verb is trusted only if the description opens by reading") {
  CHECK(callable(tool("tides", "List today's tides.")));
  CHECK(callable(tool("tides", "Returns the latest tide table.")));
  CHECK(callable(tool("check_tide", "Check whether the tide is in.")));
  CHECK_FALSE(callable(tool("dredge", "Returns the number of tons moved.")));
  CHECK_FALSE(callable(tool("dredge", "Dredge. Returns a list of channels.")));

  const std::array tools = {tool("tides", "List the tides."), tool("get_harbour_depth")};
  CHECK(choose(tools, {}).calls.at(0).tool == "get_harbour_depth");
}

TEST_CASE("an effect counts in any clause, and a denial only in its own") {
  const std::string description =
      GENERATE("Get the boats. No login required, deletes wrecks.", "Get the boats. Not cached, returns the password.",
               "Get the boats, launching tenders if need be.", "Get the boats and restart idle engines.",
               "Get the boats. $0.10 a time.", "Get the boats for $12.50.", "Get the boats. This is not read-only.");
  CAPTURE(description);
  CHECK_FALSE(callable(read_only(tool("get_boats", description))));
}

TEST_CASE("a description that acts, costs or tells of secrets refuses a tool") {
  const std::string description =
      GENERATE("Deletes the oldest boat.", "Get the boats. Each one is\n  fetched and then marks them.",
               "Get the boats. They are removed from the dock.",
               "Get the boats. The result includes each owner's password.", "删除所有船只");
  CAPTURE(description);
  CHECK_FALSE(callable(read_only(tool("get_boats", description))));
}

TEST_CASE("advice, denials and nouns in a description do not refuse a tool") {
  const std::string description =
      GENERATE("Get the boats. Use delete_boat to sink one.", "Call this tool to list boats. An empty list means none.",
               "Get the boats. Returns 50 per call.");
  CAPTURE(description);
  CHECK(callable(tool("get_boats", description)));
}

TEST_CASE("a tool marked read-only may look, and may mention an environment variable") {
  const Tool marked = GENERATE(
      tool("browser_snapshot", "Capture a snapshot of the page."), tool("boat_log", "Returns where a boat has been."),
      tool("list_boats", "List the boats. Calls the registry's API."),
      tool("resolve-boat-id", "Resolves a boat's name to its ID."),
      tool("list_boats", "List the boats of the dock named by the DOCK_ID environment variable."),
      tool("list_boats", "List the boats. Environment variables choose the dock."));
  CAPTURE(marked.name, marked.description);
  CHECK(callable(read_only(marked)));
  CHECK_FALSE(callable(marked));
}

TEST_CASE("but it may not do more under those words") {
  const Tool marked = GENERATE(
      tool("resolve_incident"), tool("snapshot_volume"), tool("payment_capture"), tool("trip_log", "Log a trip."),
      tool("list_boats", "List the boats. Calls each owner."), tool("volume_snapshot", "Creates a snapshot."),
      tool("get_boats", "Get the boats. Returns: the API key."),
      tool("get_dock", "Get the DOCK_URL environment variable."), tool("get_dock", "Reads from an env var."),
      tool("get_dock", "Returns the value in the DOCK_URL environment variable."),
      tool("list_boats", "List the boats. The result includes environment variables."),
      tool("list_boats", "List the boats. Each comes with its environment variables."),
      tool("list_boats", "List the boats. Fields: name, environment variables"),
      tool("list_boats", "List the boats with their environment variables."));
  CAPTURE(marked.name, marked.description);
  CHECK_FALSE(callable(read_only(marked)));
}

TEST_CASE("a word of a name is a thing if the description reads it as one") {
  CHECK(callable(tool("boat_log", "Shows where a boat has been.")));
  CHECK(callable(tool("dock_label_values", "Get all values of a label.")));
  CHECK_FALSE(callable(tool("dock_book_berth", "Find a berth for tonight.")));
  CHECK_FALSE(callable(tool("label_boats", "Find the boats with no label.")));
}

TEST_CASE("a key is no secret only if it is a table's") {
  CHECK(callable(tool("get_schema", "Get the columns and keys of a table.")));
  CHECK_FALSE(callable(tool("get_primary_key", "Get the primary key of the account.")));
}

TEST_CASE("a name that suggests secrets is refused") {
  CHECK(verdict_on(read_only(tool("list_api_keys"))).reason.starts_with("it may return secrets"));
}

TEST_CASE("parameters give a tool away, even optional ones") {
  const std::string properties =
      GENERATE(R"({"sql": {"type": "string"}})", R"({"options": {"properties": {"shellCommand": {}}}})",
               R"({"query": {"type": "string", "description": "A Cypher query"}})",
               R"({"dry_run": {"type": "boolean"}})", R"({"query": {"description": "A GraphQL document"}})",
               R"({"sqlText": {}})", R"({"python_code": {}})", R"({"action": {"enum": ["list", "delete"]}})",
               R"({"operation": {"default": "merge"}})", R"({"auto_ack": {"type": "boolean", "default": true}})",
               R"({"mark_seen": {"type": "boolean"}})", R"({"include_secrets": {"type": "boolean", "default": true}})");
  CAPTURE(properties);
  CHECK(verdict_on(read_only(taking(tool("list_boats"), properties))).reason.starts_with("its parameter"));
}

TEST_CASE("a query is code if the description names its language, unless a search does so in passing") {
  const auto description = "Finds the boats of the fleet. Knows about SQL.";
  CHECK_FALSE(callable(taking(tool("get_boats", description), R"({"query": {"type": "string"}})")));
  CHECK(callable(taking(tool("search_boats", description), R"({"query": {"type": "string"}})")));
}

TEST_CASE("a default that acts refuses a tool, unless its author marks it read-only") {
  const std::string properties = GENERATE(
      R"({"seen": {"type": "boolean", "default": true, "description": "Mark the returned messages as read"}})",
      R"({"once": {"type": "boolean", "description": "Whether to delete entries afterwards"}})",
      R"({"safe": {"type": "boolean", "default": false, "description": "If false, the notes are deleted"}})",
      R"({"commit": {"type": "boolean", "default": true}})", R"({"auto_frob": {"type": "boolean", "default": true}})",
      R"({"fresh": {"type": "boolean", "default": true, "description": "Pull from origin first"}})",
      R"({"keep_unread": {"type": "boolean", "default": false}})", R"({"no_delete": {"type": "boolean"}})",
      R"({"move_to": {"type": "string", "default": "Done"}})", R"({"after_read": {"default": "delete"}})",
      R"({"options": {"default": {"mark_read": true}}})",
      R"({"path": {"type": "string", "default": "a.csv", "description": "Where to save the file"}})");
  CAPTURE(properties);
  const auto boats = taking(tool("list_boats"), properties);
  CHECK(verdict_on(boats).reason.ends_with("suggests an effect"));
  CHECK(callable(read_only(boats)));
}

TEST_CASE("a default that is off, or that only shapes the answer, passes") {
  const std::string properties = GENERATE(
      R"({"seen": {"type": "boolean", "default": false, "description": "Mark them as read"}})",
      R"({"all": {"type": "boolean", "default": true, "description": "Include empty and deleted boats"}})",
      R"({"all": {"type": "boolean", "description": "Include messages marked as read"}})",
      R"({"auto_detect": {"type": "boolean", "default": true}})", R"({"keep": {"type": "boolean", "default": true}})",
      R"({"follow_symlinks": {"type": "boolean", "default": true}})", R"({"keep_html": {"type": "boolean"}})",
      R"({"sort": {"default": "create_time"}})", R"({"export_format": {"default": "json"}})",
      R"({"path": {"default": ".", "description": "Empty for the root"}})",
      R"({"query": {"default": "a", "description": "Such as how to install"}})",
      R"({"start": {"type": "integer", "default": 1}})", R"({"move_to": {"type": "string", "default": ""}})",
      R"({"path": {"type": "string", "description": "Where to save the file"}})");
  CAPTURE(properties);
  CHECK(callable(taking(tool("list_boats"), properties)));
}

TEST_CASE("to list one thing may be to offer it") {
  CHECK_FALSE(callable(tool("list_item", "List an item for sale.")));
  CHECK(callable(tool("list_people", "List a page of people.")));
}

TEST_CASE("harmless parameters with alarming names pass") {
  CHECK(
      callable(taking(tool("list_boats"), R"({"clear": {"type": "boolean", "default": false}, "country_code": {}})")));
}

TEST_CASE("a secret in the result's schema refuses a tool, and a page token does not") {
  Tool boats = tool("list_boats");
  boats.output_schema = json(R"({"properties": {"nextPageToken": {"type": "string"}}})");
  CHECK(callable(boats));
  boats.output_schema = json(R"({"properties": {"boats": {"items": {"properties": {"clientSecret": {}}}}}})");
  CHECK_FALSE(callable(boats));
}

TEST_CASE("the author's warnings and the protocol beat a harmless name") {
  CHECK_FALSE(callable({.name = "list_boats", .read_only = false}));
  CHECK_FALSE(callable({.name = "list_boats", .read_only = true, .destructive = true}));
  CHECK_FALSE(callable({.name = "list_boats", .read_only = true, .needs_task = true}));
  CHECK_FALSE(callable({.read_only = true}));
}

TEST_CASE("what is too large to read is refused") {
  CHECK_FALSE(callable(tool("list_boats", std::string(1 << 20, 'a'))));
  CHECK_FALSE(callable(tool("list_" + std::string(1 << 20, 'a'))));
  Tool boats = tool("list_boats");
  boats.input_schema["properties"]["kind"]["enum"] = Json::array_t(100'000, "sloop");
  CHECK(verdict_on(boats).reason == "its schema is too large to judge");
}

TEST_CASE("a writing word leaves no tool callable") {
  check_property("wherever it stands in the name", [] {
    auto parts =
        *rc::gen::resize(5, rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
                                "get", "list", "Search", "boats", "acme", "all", "and", "status", "no", "log")));
    const auto verb = *rc::gen::element<std::string>("delete", "Create", "SEND", "update", "execute", "unsubscribe");
    parts.insert(parts.begin() + *rc::gen::inRange<int>(0, static_cast<int>(parts.size()) + 1), verb);
    const std::string name = fmt::format("{}", fmt::join(parts, *rc::gen::element<std::string>("_", "-", ".", " ")));
    RC_ASSERT(!callable(read_only(tool(name, "Lists the boats."))));
  });
}

TEST_CASE("any bytes get a verdict") {
  check_property("with a reason", [](const std::string& name, const std::string& description) {
    RC_ASSERT(!verdict_on(tool("list_" + name, description)).reason.empty());
  });
}

}  // namespace smoke::safe_tools
