#include "safe_tools/blame.hpp"

#include "tools.hpp"

namespace smoke::safe_tools {
namespace {

const Tool searching = taking(tool("search_boats"), R"({"query": {"type": "string"}, "limit": {"type": "integer"},
  "dockId": {}, "path": {}, "name": {}, "database": {}, "api_key": {}, "filter": {"properties": {"rig": {}}}})");

bool is_ours(std::string_view error, bool arguments_are_ours = true) {
  const Json arguments = json(R"({"query": "test", "limit": 1, "filter": {"rig": "sloop"}})");
  return blames_our_arguments(searching, {.arguments = arguments, .arguments_are_ours = arguments_are_ours}, error);
}

}  // namespace

TEST_CASE("an error that names a declared parameter, or a value that we made up, is ours") {
  const std::string error = GENERATE(
      "Invalid arguments: query must have at least 5 characters", "Query too short", "Invalid query",
      "dockId is required", "A dock ID is needed.", "Missing required options: --dock-id",
      "Either `path` or `name` must be provided.", "No working directory set. Please specify a 'path' first.",
      "No database specified", "1 validation error for search_boatsArguments\ndock_id\n  Field required [type=missing]",
      R"([{"code": "invalid_type", "path": ["filter", "rig"], "message": "Invalid input"}])", "No boat is named test",
      "Failed to get boat \"test\": 404 Not Found", "Failed to parse query \"test\": stray word",
      "Failed to search: query is required", "Unknown rig: sloop", "Nothing matches \"test\"",
      R"({"errors": {"query": "too short"}})", "ENOENT: no such file or directory, open 'test'");
  CAPTURE(error);
  CHECK(is_ours(error));
  CHECK_FALSE(is_ours(error, /*arguments_are_ours=*/false));
}

TEST_CASE("any other error is the server's") {
  const std::string error = GENERATE(
      "", "Invalid params", "404 Not Found", "limit must be at least 5", "relation \"orders\" does not exist",
      "column \"name\" does not exist", "database \"app\" does not exist", "Self-test did not pass", "Query failed",
      "Query failed: relation \"orders\" does not exist", "Query failed: no such table: orders",
      "Failed to run query: no such table: orders", "Search failed for query \"test\": no healthy upstream",
      "Invalid query response: Unexpected token <", "Failed to search for \"test\": index_not_found_exception",
      "Error searching for \"test\": all shards are red", "query must be authenticated; missing DOCK_KEY",
      "Missing required setting DOCK_ID", "api_key is required", "Invalid API key for query \"test\"",
      "Output validation error: query is required", "Search for \"test\" failed: connect ECONNREFUSED ::1:80",
      "Search for \"test\" failed with status 502", "Cannot read properties of undefined (reading 'query')",
      "GET https://dock/boats?query=test gave 404 Not Found", R"({"error": "Not ready", "query": "test"})",
      "1 validation error\nkwargs\n  Field required [type=missing, input_value={'query': 'test'}, input_type=dict]",
      R"([{"code": "invalid_type", "path": ["kwargs"], "message": "Required"}])", "subquery must have an alias",
      "KeyError: 'query'", "'Client' object has no attribute 'query'", "no such column: query",
      "Error executing tool search_boats: 'query'", "KeyNotFoundException: The given key 'query' was not present",
      "undefined method 'query' for nil", "Undefined array key \"query\"", "Invalid column name 'query'.",
      "cannot access local variable 'query' where it is not associated with a value");
  CAPTURE(error);
  CHECK_FALSE(is_ours(error));
}

TEST_CASE("an error may ask for another tool first, unless it shows an outage") {
  const std::array tools{tool("list_boats"), tool("use_dock"), tool("connect")};
  const auto first = [&](std::string_view error) { return tool_to_call_first(tools, {.tool = "list_boats"}, error); };
  CHECK(first("No dock is chosen. Call use_dock first.") == "use_dock");
  CHECK(first("No active connection") == "connect");
  CHECK_FALSE(first("connect ECONNREFUSED ::1:80. Call connect first."));
  CHECK_FALSE(first("Call list_boats with care."));
}

TEST_CASE("an outage is the server's") {
  check_property("whatever else the error says", [](const std::string& before, const std::string& after) {
    RC_ASSERT(!is_ours(before + " query is required: connection refused " + after));
  });
}

TEST_CASE("any parameter's name is safe to look for") {
  check_property("and is not found in silence", [](const std::string& name, const std::string& value) {
    Tool odd = tool("list_boats");
    odd.input_schema["properties"][name] = Json::object();
    Call call;
    call.arguments[name] = value;
    RC_ASSERT(!blames_our_arguments(odd, call, ""));
  });
}

}  // namespace smoke::safe_tools
