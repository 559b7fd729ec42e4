#include "unit/config/project.hpp"

using namespace smoke;
using namespace smoke::config;
using Words = std::vector<std::string>;

TEST_CASE("each root is found") {
  const std::string form = GENERATE(
      R"({"mcpServers": @})", R"({"servers": @})", R"({"mcp": {"servers": @}})", R"({"mcp.servers": @})",
      R"({"context_servers": @, "theme": "x"})", "@", R"({"mcp": @})", R"({"extensions": @})",
      R"({"settings": {"mcp": {"servers": @}}, "extensions": {"recommendations": []}})",
      R"({"customizations": {"vscode": {"mcp": {"servers": @}}}})", R"({"projects": {"/": {"mcpServers": @}}})");
  const auto entries = Project().read("x.json", replace_all(form, "@", R"({"z": {"command": "c"}, "a": {}})"));
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].identity.name == "z");
  CHECK(entries[0].kind == SourceKind::config_file);
  CHECK(entries[1].identity.name == "a");
}

TEST_CASE("a file with no servers is refused") {
  const std::string text = GENERATE("[]", "{}", R"({"mcpServers": {}})", R"({"mcpServers": [{"command": "c"}]})",
                                    R"({"name": "package", "repository": {"url": "https://git.invalid"}})");
  CHECK_THROWS_WITH(Project().read("x.json", text), Catch::Matchers::EndsWith("has no MCP servers."));
}

TEST_CASE("a stated type fixes the transport, unless the client falls back") {
  const auto [fields, root, transport] = GENERATE(table<std::string, std::string, std::string>({
      {R"("url")", "mcpServers", "detected"},
      {R"("serverUrl")", "mcpServers", "detected"},
      {R"("httpUrl")", "mcpServers", "http"},
      {R"("type": "streamableHttp", "url")", "mcpServers", "http"},
      {R"("transport": "streamable-http", "url")", "mcpServers", "http"},
      {R"("type": "SSE", "command": "c", "url")", "mcpServers", "sse"},
      {R"("type": "http", "url")", "servers", "detected"},
  }));
  const auto kind = http(Project().entry("{" + fields + R"(: "http://h.invalid"})", "x.json", root)).transport;
  CHECK((kind ? name_of(*kind) : "detected") == transport);
}

TEST_CASE("an unusable entry says why, and has no endpoint") {
  const auto [json, why] = GENERATE(table<std::string, std::string>({
      {R"({"url": "${NONE}", "disabled": true})", "server-disabled"},
      {R"({"command": "c", "enabled": false})", "server-disabled"},
      {R"({"command": "c", "disabled": "true"})", "\"disabled\" must be true or false"},
      {"7", "must be an object"},
      {R"({"type": "grpc", "url": "http://h"})", "\"type\" is \"grpc\""},
      {R"({"type": "ws", "url": "ws://h"})", "entry-unsupported: It uses WebSocket"},
      {R"({"url": "unix:///tmp/s"})", "entry-unsupported: It is behind a socket"},
      {R"({"type": "inline_python"})", "entry-unsupported: It is a part of the client"},
      {R"({"enabled": true})", "defined elsewhere"},
      {R"({"command": "https://h/mcp"})", "holds a URL"},
      {R"({"command": []})", "is empty"},
      {R"({"command": "c", "startup_timeout_sec": "soon"})", "must be a number"},
      {R"({"command": "c", "env": {"A": "${MCP_SMOKE_VAULT_KEY}"}})", "never passed on"},
      {R"({"command": "c", "env": {"A": "${file:none}"}})", "unreadable or empty"},
      {R"({"cmd": "c", "env_keys": ["NONE"]})", "keyring"},
      {R"({"type": "stdio", "url": "http://h"})", "no \"command\""},
      {R"({"command": "c", "url": "http://h"})", "both"},
      {R"({"url": "h/mcp"})", "\"url\" is not a valid"},
      {R"({"command": "c", "args": "-y x"})", "\"args\" must be a list"},
      {R"({"command": "c", "args": ["a\u0000"]})", "args[0]"},
      {R"({"command": "c", "env": {"A": []}})", "env.A"},
      {R"({"command": "c", "envFile": "none.env"})", "none.env"},
      {R"({"command": "c", "args": ["--token", "${EMPTY}"]})", "EMPTY is empty"},
      {R"({"url": "http://h", "headers": {"A": "${TWO_LINES}"}})", "line break"},
      {R"({"url": "http://h", "headers": {"Authorization": "Bearer\u00a0abc"}})", "invisible"},
      {R"({"url": "http://h", "headers": {"Authorization": "Bearer "}})", "variable-unset"},
      {R"({"url": "http://h", "headers": {"X-Api-Key": "${EMPTY}"}})", "the header X-Api-Key needs it"},
      {R"({"url": "http://h", "bearer_token_env_var": "pasted-4f9a"})", "the name of a variable"},
      {R"({"url": "http://h", "oauth": {"grant": "password"}})", "\"grant\""},
  }));
  const ServerSpec entry = Project().entry(json);
  CAPTURE(json, said(entry));
  CHECK_FALSE(entry.endpoint);
  CHECK(contains(said(entry), why));
}

TEST_CASE("only what the file's own client refuses is a warning") {
  constexpr auto untyped = R"({"url": "http://h"})";
  constexpr auto commented = "// why\n{\"command\": \"c\"}";
  const auto [name, root, json, warning] = GENERATE_COPY(table<std::string, std::string, std::string, std::string>({
      {".mcp.json", "mcpServers", untyped, "no \"type\""},
      {".mcp.json", "mcpServers", commented, "comment on line 1"},
      {"mcp-config.json", "mcpServers", R"({"command": "c",})", "trailing comma"},
      {"claude_desktop_config.json", "mcpServers", untyped, "only commands"},
      {".vscode/mcp.json", "mcpServers", untyped, "under \"servers\""},
      {".vscode/mcp.json", "servers", commented, ""},
      {"devcontainer.json", "servers", untyped, "customizations/vscode/mcp/servers"},
      {".mcp.json", "servers", untyped, ""},
      {".cursor/mcp.json", "mcpServers", untyped, ""},
      {"mcp-config.json", "mcpServers", untyped, ""},
      {"cline_mcp_settings.json", "mcpServers", untyped, "takes it for HTTP+SSE"},
      {"cline_mcp_settings.json", "mcpServers", R"({"command": "c", "args": [80]})", "\"args.0\" is not a string"},
      {".claude/settings.json", "mcpServers", R"({"command": "c"})", "reads no servers"},
      {".mcp.json", "mcpServers", R"({"type": "http", "serverUrl": "http://h"})", "not read \"serverUrl\""},
      {".mcp.json", "mcpServers", R"({"command": ["c", "a"]})", "a list for \"command\""},
      {".mcp.json", "mcpServers", R"({"type": "http", "url": "http://h", "headersHelper": "x"})", "was not run"},
      {".mcp.json", "mcpServers", R"({"command": "c", "args": ["${env:K}"]})", "not expand ${env:K}"},
      {".mcp.json", "mcpServers", R"({"command": "c", "args": ["${workspaceFolder}"]})",
       "not expand ${workspaceFolder}"},
      {".mcp.json", "mcpServers", R"({"command": "${CLAUDE_PLUGIN_ROOT}/c", "args": ["${K}", "${N:-1}", "$N"]})", ""},
      {".vscode/mcp.json", "servers", R"({"command": "c", "args": ["${N:-hidden}"]})", "not expand ${N:-default},"},
      {"ours.json", "servers", R"({"command": "c", "args": ["${K}"]})", ""},
      {"claude_desktop_config.json", "mcpServers", R"({"command": "c", "env": {"A": "$K"}})", "not expand $K"},
      {"claude_desktop_config.json", "mcpServers", R"({"command": "sh", "args": ["-lc", "c $HOME"]})", ""},
      {"claude_desktop_config.json", "mcpServers", R"({"command": "c", "args": ["H:${K}"], "env": {"K": "1"}})", ""},
      {"opencode.json", "mcp", R"({"type": "local", "command": ["c", "{env:K}"]})", ""},
      {"opencode.json", "mcp", R"({"type": "local", "command": ["c"], "env": {}})", "not in the form"},
      {"goose/config.yaml", "extensions", R"({"type": "sse", "uri": "http://h"})", "no longer"},
  }));
  const ServerSpec entry = Project().entry(json, name, root);
  CAPTURE(name, said(entry));
  CHECK(entry.endpoint);
  CHECK(entry.findings.size() == (warning.empty() ? 0 : 1));
  CHECK(contains(said(entry), warning));
}

TEST_CASE("a script gets only the values that its client would paste in, and keeps its own variables") {
  const auto [name, script, run_as] = GENERATE(table<std::string, std::string, std::string>({
      {"claude_desktop_config.json", "c $K ${K} ${UNSET}", "c $K ${K} ${UNSET}"},
      {".mcp.json", "c $K ${K}", "c $K k-5f2a91c7"},
      {"mcp.json", "K=$K c ${K}", "K=k-5f2a91c7 c k-5f2a91c7"},
      {"mcp.json", "HOME=$(mktemp -d); c; rm -r $HOME ${HOME}", "HOME=$(mktemp -d); c; rm -r $HOME ${HOME}"},
      {"mcp.json", "for K in a; do read -r D; c $K ${D}; done", "for K in a; do read -r D; c $K ${D}; done"},
      {".mcp.json", "K='${K}' c; HOME=${HOME}/x; rm -r ${HOME}", "K='k-5f2a91c7' c; HOME=/home/u/x; rm -r ${HOME}"},
      {"mcp.json", "cd a; c ${PWD}", "cd a; c ${PWD}"},
      {"mcp.json", "c $PATH", "c $PATH"},
  }));
  const auto entry =
      fmt::format(R"({{"command": "env", "args": ["sh", "-euxc", "{}"], "env": {{"PATH": "/own"}}}})", script);
  CHECK(command(Project().entry(entry, name)).argv.back() == run_as);
}

TEST_CASE("a server's name is not taken for a secret, though its address or command holds it") {
  const Project project;
  project.read("mcp.json", R"({"m365mail": {"URL": "http://h/M365mail-mcp/x7Kq92LmZ"},
                               "k8sprod": {"Command": "c", "args": ["k8sprod"], "env": {"CONTEXT": "k8sprod"}}})");
  CHECK(project.secrets->redact("m365mail k8sprod x7Kq92LmZ") == "m365mail k8sprod [redacted]");
}

TEST_CASE("opencode's scope is read") {
  const auto entry = Project().entry(R"({"url": "http://h", "oauth": {"scope": "a b"}})");
  CHECK(entry.credentials.oauth.value().scopes == Words{"a", "b"});
}

TEST_CASE("a name or a place says what is a credential, and how its value looks does not") {
  const auto [json, expected] = GENERATE(table<std::string, bool>({
      {R"({"url": "http://h/?v=2", "headers": {"X-Env": "production", "X-Port": 8080}})", false},
      {R"({"url": "http://h", "headers": {"Authorization": "Bearer ${NONE:-}"}})", false},
      {R"({"url": "http://h", "headers": {"X-Tenant": "${K}"}})", false},
      {R"({"url": "http://h", "headers": {"X-Api-Key": "${K}"}})", true},
      {R"({"url": "http://h", "headers": {"X-Project-Key": "9f8e7d6c5b4a39281706"}})", false},
      {R"({"url": "http://h", "headers": {"X-Shop": "${SHOP_KEY:-a}"}})", true},
      {R"({"url": "http://h/Zq7aB2Xv9Rt4Kp8Wn3BcQm5Hs6Jd1Fp5Gc0Ya/mcp"})", false},
      {R"({"command": "c", "env": {"SORT_KEY": "9f8e7d6c5b4a39281706"}})", false},
      {R"({"command": "c", "env": {"DB": "postgres://app:a@db/shop"}})", true},
      {R"({"url": "http://h/postgres"})", false},
      {R"({"url": "http://h/?api_key=abcd"})", true},
      {R"({"url": "http://me:pw@h"})", true},
      {R"({"command": "c", "args": ["--port", 80], "env": {"LEVEL": "debug"}})", false},
      {R"({"command": "c", "args": ["--token", "t-88e1"]})", true},
      {R"({"command": "c", "env": {"DB_PASSWORD": "p-17c0"}})", true},
  }));
  CAPTURE(json);
  const Project project;
  project.secrets->add("postgres");  // another's password decides nothing
  const ServerSpec server = project.entry(json);
  CHECK(server.credentials.names.empty() == !expected);
  CHECK(server.credentials.oauth.has_value() == (!expected && http_of(server.endpoint) != nullptr));
}

TEST_CASE("a key does not turn off the OAuth settings beside it") {
  CHECK(Project()
            .entry(R"({"url": "http://h", "headers": {"X-Api-Key": "${K}"}, "oauth": {"clientId": "app"}})")
            .credentials.oauth);
}
TEST_CASE("a command gets its client's folder") {
  const Project project;
  project.write(".env", "A=file\nB=file");
  const Command started = command(project.entry(
      R"({"command": "~/c", "args": ["${workspaceFolder}", "H:${B}"], "envFile": ".env", "env": {"B": 2, "K": null, "EMPTY": null, "TWO_LINES": null}})",
      ".vscode/mcp.json", "servers"));
  CHECK(started.argv == Words{"/home/u/c", project.folder.path(), "H:${B}"});
  CHECK(started.folder == project.folder.path());
  CHECK(started.environment == Environment{{"A", "file"}, {"B", "2"}, {"HOME", "/home/u"}, {"PATH", "/bin"}});

  CHECK(command(project.entry(R"({"command": "c", "cwd": "sub"})")).folder == project.folder.path() / "sub");
  CHECK(command(project.entry(R"({"command": "npx -y s"})", ".cursor/mcp.json")).argv == Words{"npx", "-y", "s"});
  CHECK(command(project.entry(R"({"command": {"path": "c", "args": ["a"]}})")).argv == Words{"c", "a"});
}

TEST_CASE("Codex's keys are read") {
  const auto entries = Project().read("config.toml", R"(
      [mcp_servers.web]
      url = "http://h"
      bearer_token_env_var = "K"
      http_headers = { X-Region = "eu" }
      env_http_headers = { X-Key = "K" }
      scopes = ["read"]
      [mcp_servers.local]
      command = "c"
      env_vars = ["K", "NONE", "MCP_SMOKE_VAULT_KEY"])");
  CHECK(net::form_encode(http(entries.at(0)).headers) ==
        "X-Region=eu&X-Key=k-5f2a91c7&Authorization=Bearer%20k-5f2a91c7");
  CHECK(said(entries[0]).empty());
  CHECK(entries[0].credentials.oauth.value().scopes == Words{"read"});
  CHECK(command(entries.at(1)).environment == Environment{{"K", "k-5f2a91c7"}, {"HOME", "/home/u"}, {"PATH", "/bin"}});
}

TEST_CASE("the oauth block is read, and its secret registered") {
  const Project project;
  project.write("secret.txt", "pistachio\n");
  const ServerSpec server = project.entry(R"({"url": "http://h", "oauth": {
      "client_id": "app", "clientSecretFile": "secret.txt", "scopes": "a b", "callbackPort": 8123,
      "tokenUrl": "https://id.invalid/token", "grant": "client_credentials"}})");
  const auto& oauth = server.credentials.oauth.value();
  CHECK(Words{oauth.client_id, oauth.client_secret, oauth.redirect_uri, oauth.token_endpoint} ==
        Words{"app", "pistachio", "http://localhost:8123/callback", "https://id.invalid/token"});
  CHECK(oauth.scopes == Words{"a", "b"});
  CHECK(oauth.client_credentials);
  CHECK(project.secrets->redact("pistachio") == mask);
}

TEST_CASE("targets on the command line") {
  const Project project;
  const auto header = [&](const std::string& line) { return read_header_flag(line, project.variables); };
  CHECK(require(header("x-api-key:${K}")).value().header.value == "k-5f2a91c7");
  CHECK_FALSE(require(header("X-Api-Key: ${NONE:-}")));
  for (const char* mistaken : {"Bearer abc", "A: b\r\nC: d", "A: ${NONE}"}) CHECK_FALSE(header(mistaken));

  CHECK_FALSE(require(spec_for_url("http://${NONE}/", project.variables)).endpoint);
  CHECK(spec_for_url("http://me:a/b@h", project.variables).error().message ==
        "\"[redacted]@h\" is not a valid http:// or https:// URL.");

  Variables variables({{"B", "2"}, {"MCP_SMOKE_ARM_TOKEN", "ours"}}, *project.secrets);
  require(variables.load(Words{"A=1"}, {}));
  const ServerSpec started = require(spec_for_command({"/bin/server", "${A}"}, variables));
  CHECK(started.identity.name == "server");
  CHECK(command(started).argv == Words{"/bin/server", "${A}"});
  CHECK(command(started).environment == Environment{{"A", "1"}, {"B", "2"}});
}

TEST_CASE("a URL keeps its id when its key changes, and whatever else is masked") {
  const Project project;
  const auto id = [&](const std::string& url) { return require(spec_for_url(url, project.variables)).identity.id; };
  const std::string before = id("http://h/postgres?api_key=first-key");
  project.secrets->add("postgres");
  CHECK(id("http://h/postgres?api_key=second-key") == before);
  CHECK(id("http://h/mysql?api_key=first-key") != before);
  for (const char* key : {"postgres", "h", "true"})
    CHECK(id(fmt::format("http://h/postgres?api_key={}", key)) == before);
}
