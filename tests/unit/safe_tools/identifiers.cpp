#include "safe_tools/identifiers.hpp"

#include "tools.hpp"

namespace smoke::safe_tools {
namespace {

Json identifier_from(const char* source, const char* data, const char* tool_name, const char* parameter) {
  Identifiers known;
  known.learn(source, json(data));
  return known.find(tool_name, parameter);
}

}  // namespace

TEST_CASE("an identifier is found by the thing that it names") {
  CHECK(identifier_from("list_orders", R"({"orders": [{"id": "O-7"}, {"id": "O-8"}]})", "x", "orderId") == "O-7");
  CHECK(identifier_from("list_orders", R"({"data": {"items": [{"id": 7}]}})", "get_order", "id") == 7);
  CHECK(identifier_from("list_orders", R"([{"id": 7, "customer": {"id": 9}}])", "x", "customer_id") == 9);
  CHECK(identifier_from("list_orders", R"([{"id": 7, "customer_id": 9}])", "get_customer", "id") == 9);
  CHECK(identifier_from("list_categories", R"([{"slug": "hats"}])", "x", "categorySlugs") == "hats");
  CHECK(identifier_from("list_tables", R"(["orders"])", "describe", "table") == "orders");
  CHECK(identifier_from("list_tables", R"([{"table_name": "orders"}])", "describe", "table") == "orders");
  CHECK(identifier_from("list_branches", R"({"branches": ["main"]})", "x", "branch_name") == "main");
  CHECK(identifier_from("list_boats", R"("- Name: Ark\n  ID: b-1")", "get_boat", "id") == "b-1");
}

TEST_CASE("any field of a list's first item serves a parameter of its name") {
  CHECK(identifier_from("list_boats", R"([{"hull_code": "H-1"}, {"hull_code": "H-2"}])", "x", "hullCode") == "H-1");
  CHECK(identifier_from("get_boat", R"({"rig": "sloop"})", "x", "rig").is_null());
  CHECK(identifier_from("list_reports", R"([{"query": "boats"}])", "x", "query").is_null());
}

TEST_CASE("an identifier is read from a list or a table in plain text") {
  const char* text =
      GENERATE(R"("Docks:\nnorth\nsouth")", R"("2 docks\n- north (3 boats)\n- south")", R"("1. **north**: deep")",
               R"("| name | depth |\n|---|---|\n| north | 4 |")", R"({"content": "Docks:\nnorth"})");
  CAPTURE(text);
  CHECK(identifier_from("list_docks", text, "x", "dock") == "north");
  CHECK(identifier_from("list_letters", R"("[42] Hello\n[43] Again")", "get_letter", "id") == "42");
  CHECK(identifier_from("list_docks", R"("No docks found.")", "x", "dock").is_null());
}

TEST_CASE("a database's own catalogs are passed over") {
  CHECK(identifier_from("list_databases", R"([{"name": "admin", "size": 1}, {"name": "shop"}])", "x", "database") ==
        "shop");
  CHECK(identifier_from("list_tables", R"(["system.users", "pg_authid"])", "x", "table").is_null());
}

TEST_CASE("a path is one that the server listed, and never a hidden or secret-looking one") {
  Identifiers known;
  known.learn("list_allowed_directories", "Allowed:\n/etc\n/home/ann/.ssh\n/srv/boats");
  CHECK(known.find("list_directory", "path") == "/srv/boats");

  const Json arguments{{"path", "/srv/boats"}};
  known.learn("list_directory", "[FILE] .notes.md\n[FILE] passwords.txt\n[FILE] tls.pem\n[FILE] ../a.md", arguments);
  known.learn("list_directory", json(R"([{"name": ".git", "type": "directory", "children": [{"name": "a.md"}]}])"),
              arguments);
  known.learn("get_boat", json(R"({"path": "/srv/other.md"})"));
  CHECK(known.find("read_file", "path").is_null());

  known.learn("directory_tree", json(R"([{"name": "logs", "type": "directory", "children": [{"name": "a.md"}]}])"),
              arguments);
  CHECK(known.find("read_file", "path") == "/srv/boats/logs/a.md");
}

TEST_CASE("another thing's identifier is not taken, and an empty list gives none") {
  CHECK(identifier_from("list_orders", R"([{"id": "O-7"}])", "get_customer", "id").is_null());
  CHECK(identifier_from("list_orders", R"([{"id": "O-7"}])", "get_order", "customerId").is_null());
  CHECK(identifier_from("list_orders_by_customer", R"([{"id": "O-7"}])", "x", "customerId").is_null());
  CHECK(identifier_from("list_orders", R"({"orders": []})", "get_order", "id").is_null());
}

TEST_CASE("no address or secret is taken, nor a path from a tool that lists no files") {
  const char* parameter = GENERATE("url", "path", "file_name", "hostName", "token", "api_key", "key");
  Identifiers known;
  known.learn("list_items", {{parameter, "plain"}});
  CHECK(known.find("get_item", parameter).is_null());

  const char* value =
      GENERATE("https://shop.test/7", "/etc/hosts", "a/b", "..", ".env", "C:\\\\a", "db-password", "10.0.0.7");
  known.learn("list_items", {{"id", value}});
  CHECK(known.find("get_item", "id").is_null());
}

}  // namespace smoke::safe_tools
