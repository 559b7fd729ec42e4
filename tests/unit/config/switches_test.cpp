#include "base/patterns.hpp"
#include "base/regex.hpp"
#include "support/generators.hpp"
#include "unit/config/project.hpp"

using namespace smoke;
using namespace smoke::config;

namespace {

std::string tools_left_on(const ServerSpec& server) {
  if (!server.endpoint) return "no server";
  Texts on{"list", "get.one"};
  std::erase_if(on, [&](const std::string& tool) { return server.turned_off(tool).has_value(); });
  return join(on, " ");
}

}  // namespace

TEST_CASE("each client's spelling in an entry turns tools off") {
  const auto [setting, left_on] = GENERATE(table<std::string, std::string>({
      {R"("disabled_tools": ["list"])", "get.one"},
      {R"("disabledTools": ["get.one"], "disabled_tools": ["list"])", ""},
      {R"("excludeTools": "list, other")", "get.one"},
      {R"("enabled_tools": ["list"], "disabled_tools": ["list"])", ""},
      {R"("enabled_tools": [])", ""},
      {R"j("includeTools": ["list(limit)"])j", "list"},
      {R"("tools": ["*"])", "list get.one"},
      {R"("tools": ["LIST", "get_one"])", ""},
      {R"("tools": {"exclude": ["get*"]})", "list"},
      {R"("tools": {"include": ["list"]})", "list"},
      {R"("available_tools": [])", "list get.one"},
      {R"("available_tools": ["list"])", "list"},
  }));
  CAPTURE(setting);
  CHECK(tools_left_on(Project().entry(R"({"command": "c", )" + setting + "}")) == left_on);
}

TEST_CASE("each client's spelling elsewhere in the file turns tools or the server off") {
  const auto [setting, left_on] = GENERATE(table<std::string, std::string>({
      {R"("tools": {"my_shop_*": false, "my_shop_list": true})", "list"},
      {R"("tools": {"my_shop_get_one": false, "bash": false})", "list"},
      {R"("tools": {"my_shopping_*": false})", "list get.one"},
      {R"("permission": {"*": "deny", "my_shop_l?st": "ask"})", "list"},
      {R"("permission": "deny")", ""},
      {R"("tools": {"exclude": ["mcp_my_shop_list"]})", "get.one"},
      {R"("excludeTools": ["list"])", "get.one"},
      {R"j("permissions": {"deny": ["mcp__my_shop__list", "Bash(*)"]})j", "get.one"},
      {R"("permissions": {"deny": ["mcp__my_shop"]})", ""},
      {R"j("permissions": {"deny": ["Mcp(my shop:get*)"]})j", "list"},
      {R"("agent": {"profiles": {"p": {"context_servers": {"my shop": {"tools": {"list": false}}}}}})", "get.one"},
      {R"("agent": {"tool_permissions": {"tools": {"mcp:my shop:list": {"default": "deny"}}}})", "get.one"},
      {R"("mcp": {"excluded": ["my shop"]})", "no server"},
      {R"("mcp": {"allowed": ["other"]})", "no server"},
      {R"("mcp": {"allowed": []})", "list get.one"},
      {R"("excludeMCPServers": ["my shop"])", "no server"},
      {R"("allowMCPServers": ["other"])", "no server"},
      {R"("allowMCPServers": [])", "list get.one"},
  }));
  CAPTURE(setting);
  const auto servers = Project().read("x.json", R"({"mcpServers": {"my shop": {"command": "c"}}, )" + setting + "}");
  CHECK(tools_left_on(servers.at(0)) == left_on);
}

TEST_CASE("the client's other files turn tools or the server off") {
  const auto [name, root, companion, text,
              left_on] = GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
      {".mcp.json", "mcpServers", ".claude/settings.local.json", R"({"permissions": {"deny": ["mcp__s__list"]}})",
       "get.one"},
      {".mcp.json", "mcpServers", "home/.claude/settings.json", R"({"disabledMcpjsonServers": ["s"]})", "no server"},
      {".mcp.json", "mcpServers", ".claude/settings.json", R"({"permissions": )", ""},
      {".mcp.json", "mcpServers", ".claude/settings.json", "", "list get.one"},
      {"mcp-config.json", "mcpServers", "home/.copilot/settings.json", R"({"disabledMcpServers": ["s"]})", "no server"},
      {".gemini/settings.json", "mcpServers", "home/.gemini/mcp-server-enablement.json", R"({"s": {"enabled": false}})",
       "no server"},
      {".gemini/settings.json", "mcpServers", "home/.gemini/settings.json",
       R"({"mcpServers": {"s": {"excludeTools": ["list"]}}})", "get.one"},
      {"goose/config.yaml", "extensions", "goose/permission.yaml", "user: {never_allow: [s__list]}", "get.one"},
      {".continue/config.yaml", "mcpServers", "home/.continue/permissions.yaml", "exclude: [list]", "get.one"},
  }));
  CAPTURE(companion, text);
  Project project;
  project.variables = Variables({{"HOME", project.folder.path() / "home"}}, *project.secrets);
  project.write(companion, text);
  CHECK(tools_left_on(project.entry(R"({"command": "c"})", name, root)) == left_on);
}

TEST_CASE("patterns agree with regular expressions") {
  check_property("on short texts", [] {
    const std::string text = text_of({"a", "b"}, 0, 6);
    const std::string pattern = text_of({"a", "b", "*", "?"}, 0, 5);
    const Regex same("^" + replace_all(replace_all(pattern, "?", "."), "*", ".*") + "$");
    RC_ASSERT(fits_pattern(text, pattern) == same.matches(text));
  });
}
