#include "config/dialect.hpp"

#include "schema/validate.hpp"
#include "unit/config/project.hpp"

using namespace smoke;
using namespace smoke::config;

TEST_CASE("the table of dialects is well formed") {
  std::set<std::string> unused;
  for (const auto& [name, rule] : members_at(dialect_table(), "rules")) {
    CAPTURE(name);
    unused.insert(name);
    CHECK(text_at(rule, "says").ends_with('.'));
    const Json plain{{"type", "local"}, {"command", name == "opencode-shape" ? Json{"c"} : Json("c")}};
    CHECK(schema::validate(at(rule, "schema"), plain).outcome == schema::Validity::valid);
  }
  const Texts known = split(
      "name clients source like files beside roots guess places companions belongsIn refuses rules expands inherits "
      "withholds "
      "sets starts startSeconds limits appendsPath expandsTilde splitsCommand httpFallsBack",
      ' ');
  for (const auto& name : texts_at(dialect_table(), "common", "rules")) unused.erase(name);
  for (const Json& row : list_at(dialect_table(), "dialects")) {
    CAPTURE(text_at(row, "name"));
    CHECK_FALSE(text_at(row, "source").empty());
    for (const auto& [key, value] : members_at(row)) CHECK(has(known, key));
    for (const auto& name : texts_at(row, "rules")) unused.erase(name);
  }
  CHECK(unused.empty());
}

TEST_CASE("a file's client is known by its path, or else by its shape") {
  using enum ClientKind;
  const auto [name, text, client, own] = GENERATE(table<std::string, std::string, std::string, Clients>({
      {".mcp.json", R"({"mcpServers": @})", "Claude Code or Copilot CLI", {claude_code, copilot_cli}},
      {".mcp.json", R"({"servers": @})", "VS Code", {vscode}},
      {".cursor/mcp.json", R"({"servers": @})", "Cursor", {cursor}},
      {".claude.json", R"({"mcpServers": @})", "Claude Code", {claude_code}},
      {".codex/config.toml", "mcp_servers.s.url = 'http://h'", "Codex", {codex}},
      {"copy.json", R"({"mcp": {"s": {"type": "remote", "url": "http://h"}}})", "opencode", {opencode}},
      {"copy.json", R"({"$schema": "crush.json", "mcp": {"s": {"type": "http", "url": "http://h"}}})", "Crush", {}},
      {"config.yaml", "extensions: @", "Goose", {}},
      {"config.yaml", "mcpServers: [{name: s, command: c}]", "Continue", {}},
      {"settings.json", R"({"context_servers": @})", "Zed", {}},
      {"mcp.json", R"({"mcpServers": @})", "", {}},
  }));
  const Project project;
  const Path file = project.write(name, replace_all(text, "@", R"({"s": {"command": "c"}})"));
  const Config config = require(read_config_file(file, project.variables));
  CHECK(config.client == client);
  CHECK(config.servers.at(0).own_clients == own);
}

TEST_CASE("a command inherits what its client passes on, and nothing of ours") {
  const auto [name, root, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"mcp.json", "mcpServers", "PATH"},
      {".mcp.json", "mcpServers", "CLAUDE_PROJECT_DIR DB PATH REGION SHOP_TOKEN TZ"},
      {"mcp-config.json", "mcpServers", "DB PATH REGION SHOP_TOKEN TZ"},
      {".gemini/settings.json", "mcpServers", "PATH REGION TZ"},
  }));
  Project project;
  project.variables = {{{"PATH", "/bin"},
                        {"REGION", "eu"},
                        {"SHOP_TOKEN", "t"},
                        {"TZ", "UTC"},
                        {"DB", "http://u:p@h"},
                        {"MCP_SMOKE_VAULT", "v"}},
                       *project.secrets};
  require(project.variables.load(Texts{"FOR_ANOTHER=1"}, {}));
  const Command started = command(project.entry(R"({"command": "c"})", name, root));
  CHECK(fmt::to_string(fmt::join(started.environment | std::views::keys, " ")) == expected);
}

TEST_CASE("VS Code appends an entry's PATH") {
  const auto server = Project().entry(R"({"command": "c", "env": {"PATH": "/opt"}})", "x.json", "servers");
  CHECK(command(server).environment.at("PATH") == "/bin:/opt");
}

TEST_CASE("time limits are read in each client's unit") {
  const auto [name, root, more, start, request] = GENERATE(table<std::string, std::string, std::string, int, int>({
      {"mcp.json", "mcpServers", R"("timeout": 5)", 0, 0},
      {".mcp.json", "mcpServers", R"("timeout": 5000)", 30'000, 5000},
      {".mcp.json", "mcpServers", R"("timeout": 60)", 30'000, 0},
      {".gemini/settings.json", "mcpServers", R"("timeout": 7000)", 7000, 7000},
      {"crush.json", "mcp", R"("timeout": 120)", 120'000, 0},
      {"cline_mcp_settings.json", "mcpServers", R"("timeout": 1e300)", 0, 86'400'000},
      {"config.yaml", "extensions", R"("timeout": 300)", 300'000, 300'000},
  }));
  CAPTURE(name, more);
  const EntrySettings settings = Project().entry(R"({"command": "c", )" + more + "}", name, root).settings;
  CHECK(settings.start_limit.value_or(0ms).count() == start);
  CHECK(settings.request_limit.value_or(0ms).count() == request);
}

TEST_CASE("what Codex refuses, and what Crush would run, is named") {
  const auto [text, words] = GENERATE(table<std::string, std::string>({
      {"url = 'http://h'\nenv = {A = 'b'}", "\"env\" does not go with"},
      {"command = 'c'\nhttp_headers = {A = 'b'}", "\"http_headers\" does not go with"},
      {"url = 'http://h'\nbearer_token = 'x'", "for its \"bearer_token\""},
      {"url = 'http://h'\nheaders = {A = 'b'}", "does not read \"headers\""},
      {"command = 'c'\nargs = ['${K}']", "does not expand ${K}"},
  }));
  const Project project;
  CAPTURE(text);
  CHECK(contains(said(project.read("config.toml", "[mcp_servers.s]\n" + text).at(0)), words));
  const ServerSpec crush =
      project.entry(R"j({"url": "http://h", "headers": {"A": "$(op read)"}})j", "crush.json", "mcp");
  CHECK_FALSE(crush.endpoint);
  CHECK(contains(said(crush), "in \"headers.A\" in a shell"));
}

TEST_CASE("folders and files that variables stand for") {
  const Project project;
  const Path top = project.folder.path();
  project.write("key.txt", "pistachio-9\n");
  const auto arguments = [&](const Path& name, std::string_view text) {
    return command(project.read(name, text).at(0)).argv;
  };
  CHECK(arguments(".claude-plugin/plugin.json", R"({"mcpServers": {"s": {"command": "${CLAUDE_PLUGIN_ROOT}/c"}}})") ==
        Texts{top / "c"});
  CHECK(command(project.entry(R"({"command": "c"})", ".mcp.json")).environment.at("CLAUDE_PLUGIN_ROOT") == top);
  CHECK(arguments("mcp_config.json", R"({"s": {"command": ["c", "${file:key.txt}", "{file:./key.txt}"]}})") ==
        Texts{"c", "pistachio-9", "pistachio-9"});
  CHECK(project.secrets->redact("pistachio-9") == mask);
  CHECK(arguments("a.code-workspace",
                  R"({"folders": [{"path": "app"}, {"path": ".", "name": "the top"}], "settings": {"mcp":
      {"servers": {"s": {"command": "${workspaceFolder}/c", "args": ["${workspaceFolder:the top}"]}}}}})") ==
        Texts{top / "app/c", top});
}

TEST_CASE("each project in .claude.json has its own servers and folder") {
  const Project project;
  const std::string here = project.folder.path();
  const auto servers =
      project.read("home/.claude.json", replace_all(R"({"mcpServers": {"s": {"command": "c"}}, "projects": {
      "@": {"mcpServers": {"s": {"command": "c"}, "off": {"command": "c"}}, "disabledMcpServers": ["off"]},
      "@/gone": {"mcpServers": {"s": {"command": "c"}}}}})",
                                                    "@", here));
  REQUIRE(servers.size() == 4);
  CHECK(servers[1].identity.id != servers[0].identity.id);
  CHECK(servers[1].identity.display_name == "s (" + here + ")");
  CHECK(command(servers[1]).folder == here);
  CHECK(said(servers[2]).starts_with("server-disabled"));
  CHECK(contains(said(servers[3]), "no such folder"));
}

TEST_CASE("the registry's remotes are tested, and its packages only printed") {
  const auto servers = Project().read("server.json", R"({"name": "shop", "remotes": [
      {"type": "sse", "url": "http://h/{region}", "variables": {"region": {"default": "eu"}},
       "headers": [{"name": "X-Optional"}, {"name": "X-Plan", "default": "free"}]},
      {"type": "streamable-http", "url": "http://h", "headers": [{"name": "X-Key", "isRequired": true}]}],
    "packages": [
      {"registryType": "npm", "identifier": "shop", "version": "1.2.0",
       "packageArguments": [{"type": "named", "name": "--dir", "isRequired": true}, {"type": "named", "name": "--unused"}]},
      {"registry_type": "oci", "identifier": "acme/shop:2", "version": "2",
       "environment_variables": [{"name": "KEY", "is_secret": true, "value": "pasted"}]}]})");
  REQUIRE(servers.size() == 4);
  CHECK(http(servers[0]).url.text == "http://h/eu");
  CHECK(net::form_encode(http(servers[0]).headers) == "X-Plan=free");
  CHECK(contains(said(servers[1]), R"("X-Key" is not set)"));
  CHECK((!servers[2].endpoint && !servers[3].endpoint));
  CHECK(servers[2].identity.name == "shop (npm)");
  CHECK(said(servers[2]).ends_with("mcp-smoke -- npx -y shop@1.2.0 --dir '<value>'"));
  CHECK(said(servers[3]).ends_with("env 'KEY=<value>' mcp-smoke -- docker run -i --rm -e KEY acme/shop:2"));
}

TEST_CASE("a bundle's settings come from variables and defaults") {
  const Project project;
  const Command started = command(project
                                      .read("manifest.json", R"({"name": "shop",
      "server": {"mcp_config": {"command": "c", "env": {"A": "${user_config.K}"}, "platform_overrides": {"plan9": {"command": "x"}},
        "args": ["${__dirname}/s.js", "${user_config.folders}", "${user_config.unset}", "--max=${user_config.max}"]}},
      "user_config": {"K": {"required": true, "sensitive": true}, "unset": {}, "max": {"default": 10},
        "folders": {"multiple": true, "default": ["${HOME}/a", "${DESKTOP}"]}}})")
                                      .at(0));
  CHECK(started.argv == Texts{"c", project.folder.path() / "s.js", "/home/u/a", "/home/u/Desktop", "--max=10"});
  CHECK(started.environment.at("A") == "k-5f2a91c7");
  CHECK(project.secrets->redact("k-5f2a91c7") == mask);
}
