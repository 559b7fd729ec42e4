// Config files, variables and -H, from the command line to the wire.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { serve } from '../support/http.mjs';
import { Sandbox, assertExit, assertVerdict, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const KEY = 'k-3d9f61b07c2e';
const one = (entry, root = 'mcpServers') => ({ [root]: { api: entry } });
const bearer = (token) => ({ Authorization: `Bearer ${token}` });

/** A server that wants the key, and echoes it for the report to mask. */
const guarded = (t) =>
  serve(t, {
    name: `for ${KEY}`,
    http: (exchange) => exchange.headers.authorization !== `Bearer ${KEY}` && exchange.respond(401),
  });

const dialects = {
  '.mcp.json': (url) => one({ type: 'http', url: `\${URL:-${url}}`, headers: bearer('${K}') }),
  'plugin/.mcp.json': (url) => ({ api: { type: 'http', url, headers: bearer(KEY) } }),
  '.cursor/mcp.json': (url) => one({ url, headers: bearer('${env:K}') }),
  '.gemini/settings.json': (url) => one({ httpUrl: url, headers: bearer('$K') }),
  '.vscode/mcp.json': (url) =>
    `\uFEFF{\r\n// ours\r\n"servers": {"api": ${JSON.stringify({ url, headers: bearer('${input:K}') })},},\r\n}`,
  '.vscode/settings.json': (url) => ({ mcp: one({ type: 'http', url, headers: bearer('{{K}}') }, 'servers') }),
  'mcp_config.json': (url) => one({ serverUrl: url, headers: bearer(KEY) }),
  'cline_mcp_settings.json': (url) => one({ type: 'streamableHttp', url, headers: bearer(KEY), disabled: false }),
  'zed/settings.json': (url) => one({ url, headers: bearer(KEY) }, 'context_servers'),
  'opencode.json': (url) => one({ type: 'remote', url, headers: bearer('{env:K}') }, 'mcp'),
  'crush.json': (url) => one({ type: 'http', url, headers: bearer('$K') }, 'mcp'),
  'app.code-workspace': (url) => ({ settings: { mcp: one({ url, headers: bearer('${env:K}') }, 'servers') } }),
  'goose/config.yaml': (url) =>
    `extensions:\n  todo: {type: platform}\n  api:\n    type: streamable_http\n    uri: ${url}\n` +
    `    envs: {OWN: ${KEY}}\n    headers:\n      Authorization: Bearer \${OWN}\n`,
  '.continue/config.yaml': (url) =>
    `mcpServers:\n  - name: api\n    url: ${url}\n    requestOptions:\n      headers:\n` +
    '        Authorization: Bearer ${{ secrets.K }}\n',
  'server.json': (url) => ({
    name: 'api',
    remotes: [{ type: 'streamable-http', url, headers: [{ name: 'Authorization', value: 'Bearer {K}' }] }],
  }),
  'config.toml': (url) => `[mcp_servers.api]\nurl = "${url}"\nbearer_token_env_var = "K"\n`,
};

for (const [file, content] of Object.entries(dialects)) {
  test(`${file} passes with no warning and no leak`, async (t) => {
    const { url } = await guarded(t);
    const run = await smoke(t, [file], { files: { [file]: content(url) }, env: { K: KEY } });
    assertVerdict(run.server, 'passed');
    assert.equal(run.server.apiName, 'api');
    assert.ok(!run.everything.includes(KEY));
  });
}

test('what the client would refuse fails the server', async (t) => {
  const { url } = await serve(t);
  const run = await smoke(t, ['.mcp.json'], { files: { '.mcp.json': `\n// ours\n${JSON.stringify(one({ url }))}` } });
  assertVerdict(run.server, 'failed', ['config-not-portable', 'config-not-portable'], [/line 2/, /"type"/]);
});

test('a bad entry stops only itself, before anything is sent', async (t) => {
  const [untouched, healthy] = [await serve(t), await serve(t)];
  const { url } = untouched;
  const mcpServers = {
    unset: { url, headers: bearer('${NOT_SET}') },
    empty: { url, headers: bearer('${EMPTY}') },
    split: { url, headers: { 'X-Note': 'a\r\nX-Admin: yes' } },
    misspelt: { comand: 'node', args: [] },
    off: { url, disabled: true },
    good: { url: healthy.url },
  };
  const run = await smoke(t, ['mcp.json'], { files: { 'mcp.json': { mcpServers } }, env: { EMPTY: '' } });
  const [unset, empty, split, misspelt, off, good] = run.report.servers;
  assertVerdict(unset, 'error', ['variable-unset'], /NOT_SET.*Authorization/);
  assertVerdict(empty, 'error', ['variable-unset'], /EMPTY is empty/);
  assertVerdict(split, 'error', ['entry-invalid'], /X-Note/);
  assertVerdict(misspelt, 'error', ['entry-invalid'], /"command"\. It has only: comand, args/);
  assertVerdict(off, 'skipped', ['server-disabled']);
  assertVerdict(good, 'passed');
  assert.equal(untouched.exchanges.length, 0);
  assertExit(run, 1);
});

for (const [file, content, says] of [
  ['mcp.json', `{\n"mcpServers": {"a": {"env": {"K": "${KEY}\n`, /mcp\.json:2:\d+:/],
  ['config.toml', `[mcp_servers.a]\nkey = ${KEY}\n`, /config\.toml:2:\d+:/],
  ['config.yaml', `a: 1\nb: "${KEY}\\q"\n`, /config\.yaml:2:\d+: unknown escape character\.\n/],
  ['tabs.yaml', 'a:\n\tb: 1\n\tc: 2\n', /spaces, not tabs/],
  ['old-mac.toml', '[mcp_servers.a]\rcommand = "a"\r', /carriage return alone/],
  ['fenced.json', '```json\n{}\n```\n', /Remove the ``` lines/],
  ['pasted.toml', 'a =\u00a01\n', /no-break spaces/],
  ['windows.json', String.raw`{"mcpServers": {"a": {"command": "C:\Users\a.exe"}}}`, /each backslash of a Windows path twice/],
  ['gateway.json', { subscriptionId: KEY, resourceGroup: 'a', gatewayName: 'a' }, /mcp-smoke --gateway-config gateway\.json/],
  ['crushrc', `mcp add --header ${KEY}\n`, /not in a format that mcp-smoke reads\.\n {2}It reads JSON/],
  ['shop.mcpb', KEY, /archive.*\n {2}Unzip it/],
  ['case.json', { mcpservers: { a: { command: 'a' } } }, /Rename its "mcpservers" to "mcpServers"/],
  ['empty.json', { mcpServers: {} }, /empty\.json has no MCP servers.\n {2}Its "mcpServers" is empty/],
]) {
  test(`an unusable ${file} exits 2 and is not quoted`, async (t) => {
    const run = await smoke(t, [file], { files: { [file]: content } });
    assertExit(run, 2);
    assert.match(run.stderr, says);
    assert.ok(!run.everything.includes(KEY));
  });
}

test('files and URLs mix, and the same name in two files is two servers', async (t) => {
  const { url } = await serve(t);
  const run = await smoke(t, ['a.json', url, 'b.json'], { files: { 'a.json': one({ url }), 'b.json': one({ url }) } });
  assert.deepEqual(
    run.report.servers.map(({ apiName, status }) => `${apiName} ${status}`),
    ['api passed', `${url} passed`, 'api passed'],
  );
});

test('--var beats --env-file, which beats the environment, in URLs, headers and pinned arguments', async (t) => {
  const server = await serve(t);
  const files = {
    'staging.env': `BASE=${server.origin}\nA=file\nB=file\n`,
    'pins.json': { version: 1, servers: { mock: { tool: 'list_items', arguments: { stage: '{{B}}' } } } },
  };
  const flags = ['-H', 'X-From: ${A} ${B} ${C}', '--var', 'A=flag', '--env-file', 'staging.env'];
  const env = { A: 'shell', B: 'shell', C: 'shell' };
  const run = await smoke(t, ['${BASE}/mcp', ...flags, '--safe-tools', 'pins.json'], { files, env });
  assertVerdict(run.server, 'passed');
  const [call] = server.received('tools/call');
  assert.equal(call.headers['x-from'], 'flag file shell');
  assert.deepEqual(call.params.arguments, { stage: 'file' });
});

test('a command is not started without a line of its --env-file', async (t) => {
  const run = await smoke(t, ['--env-file', 'x.env', '--', 'touch', 'started'], { files: { 'x.env': 'DB=staging-${DB_HOST}\n' } });
  assertExit(run, 2);
  assert.match(run.stderr, /DB_HOST is not set; DB in x\.env/);
  assert.deepEqual(run.files, {});
  const overridden = await smoke(t, ['--env-file', 'x.env', '--dry-run', '--', 'true'], { files: { 'x.env': 'DB=${DB_HOST}\nDB=local\n' } });
  assertExit(overridden, 0);
});

test('a stated type is held to, except where the client falls back', async (t) => {
  const entry = { type: 'http', url: (await serve(t, { transport: 'sse' })).url };
  const files = { '.mcp.json': one(entry), '.vscode/mcp.json': one(entry, 'servers') };
  const [claude, vsCode] = (await smoke(t, Object.keys(files), { files })).report.servers;
  assertVerdict(claude, 'failed', ['wrong-transport']);
  assertVerdict(vsCode, 'passed', ['transport-deprecated']);
});

test("a command gets its client's environment or, after --, all of it; ours stay with us", async (t) => {
  const sandbox = new Sandbox(t);
  const [command, ...args] = stdioServer(sandbox, () => {
    fs.writeFileSync('seen.json', JSON.stringify(process.env));
  });
  sandbox.write('app/.env', 'FROM_FILE=1\n');
  sandbox.write('app/.vscode/mcp.json', one({ command, args, envFile: '.env', env: { OWN: '${V}' } }, 'servers'));
  const options = { env: { SHELL_ONLY: '1', MCP_SMOKE_VAULT_KEY: KEY } };

  assertExit(await sandbox.run(['app/.vscode/mcp.json', '--var', 'V=2'], options), 0);
  const configured = JSON.parse(sandbox.read('app/seen.json'));
  const names = Object.keys(configured).filter((name) => !name.endsWith('SAN_OPTIONS'));
  assert.deepEqual(names.sort(), ['BROWSER', 'FROM_FILE', 'HOME', 'OWN', 'PATH', 'SHELL_ONLY']);
  assert.equal(configured.OWN, '2');

  assertExit(await sandbox.run(['--var', 'V=2', '--', command, ...args], options), 0);
  const { SHELL_ONLY, V, MCP_SMOKE_VAULT_KEY } = JSON.parse(sandbox.read('seen.json'));
  assert.deepEqual([SHELL_ONLY, V, MCP_SMOKE_VAULT_KEY], ['1', '2', undefined]);
});

const twoTools = ['list_items', 'list_tags'].map((name) => ({
  name,
  description: 'Lists them.',
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
}));
const called = (server) => server.received('tools/call').map(({ params }) => params.name);

test('a tool that is turned off is passed over, though it is listed and expected', async (t) => {
  const server = await serve(t, { tools: twoTools });
  const files = {
    'mcp.json': one({ url: server.url, disabledTools: ['list_items'] }),
    'pins.json': { version: 1, servers: { api: { expect: { tools: ['list_items'] } } } },
  };
  const run = await smoke(t, ['mcp.json', '--safe-tools', 'pins.json'], { files });
  assertVerdict(run.server, 'passed', ['tool-turned-off'], /"disabled_tools" in .*mcp\.json: list_items/);
  assert.deepEqual(called(server), ['list_tags']);
});

test('a tool that is turned off is called by no pin, and not by call', async (t) => {
  const server = await serve(t, { tools: twoTools });
  const files = {
    'mcp.json': one({ url: server.url, tools: ['list_tags'] }),
    'pins.json': { version: 1, servers: { api: { tool: 'list_items' } } },
  };
  const pinned = await smoke(t, ['mcp.json', '--safe-tools', 'pins.json'], { files });
  assertVerdict(pinned.server, 'failed', ['check-not-run', 'tool-turned-off', 'no-safe-tool', 'credentials-untested'], /turned off by "tools"/);
  const byHand = await smoke(t, ['call', 'mcp.json', 'tools/call', '--params', '{"name": "list_items"}'], { files });
  assertExit(byHand, 2);
  assert.match(byHand.stderr, /list_items was not called/);
  assert.deepEqual(called(server), []);
});

test('a crash dump shows nothing that was inherited', async (t) => {
  const crash = { command: process.execPath, args: ['-e', 'console.error(process.env); process.exit(1)'] };
  const env = { ODDLY_NAMED: 'pistachio', BUILD: KEY };
  const run = await smoke(t, ['.mcp.json'], { files: { '.mcp.json': one(crash) }, env });
  assert.match(run.everything, /ODDLY_NAMED/);
  for (const value of Object.values(env)) assert.ok(!run.everything.includes(value), value);
});

test("an entry's time limits hold, unless a flag overrules them", async (t) => {
  const { url } = await serve(t, { on: { 'tools/call': () => new Promise(() => {}) } });
  const mute = `command = "sleep"\nargs = ["60"]\nstartup_timeout_ms = 200`;
  const files = { 'config.toml': `[mcp_servers.a]\n${mute}\n[mcp_servers.b]\nurl = "${url}"\ntool_timeout_sec = 0.3\n` };
  const [stdio, http] = (await smoke(t, ['config.toml'], { files })).report.servers;
  assert.match(JSON.stringify(stdio.findings), /timed out after 200 ms.*200 ms for starting is the entry's/);
  assertVerdict(http, 'failed', ['client-time-limit', 'timeout'], /300 ms for a request is the entry's/);
  const overruled = await smoke(t, ['config.toml', '--only', 'a', '--startup-timeout', '0.1'], { files });
  assert.match(JSON.stringify(overruled.server.findings), /^(?!.*client-time-limit).*timed out after 100 ms/);
});

test('a ~ that nothing expands is named only if the server fails', async (t) => {
  const sandbox = new Sandbox(t);
  const [command, script] = stdioServer(sandbox, () => {}, 'home/shop.mjs');
  sandbox.write('.mcp.json', { mcpServers: { a: { command, args: ['~/shop.mjs'] }, b: { command, args: [script, '~/x'] } } });
  const [broken, healthy] = (await sandbox.run(['.mcp.json'])).report.servers;
  assert.equal(broken.status, 'failed');
  assert.match(JSON.stringify(broken.findings), /~\/shop\.mjs is not expanded/);
  assertVerdict(healthy, 'passed');
});

test('a file in UTF-16 is refused with the cause and the cure', async (t) => {
  const sandbox = new Sandbox(t);
  const { url } = await serve(t);
  fs.writeFileSync(sandbox.path('x.json'), `\uFEFF${JSON.stringify(one({ url }))}`, 'utf16le');
  for (const args of [['x.json'], [url, '--baseline', 'x.json']]) {
    const run = await sandbox.run(args);
    assertExit(run, 2);
    assert.match(run.stderr, /x\.json is not UTF-8[^]*PowerShell's > writes UTF-16[^]*Set-Content/);
  }
});

test('configs lists the usual places, masks secrets, and starts and contacts nothing', async (t) => {
  const server = await serve(t);
  const files = {
    '.mcp.json': one({ command: 'touch', args: ['started', '--token', KEY] }),
    '.vscode/settings.json': { 'editor.tabSize': 2 },
    '.cursor/mcp.json': '{',
    'home/.codex/config.toml': `[mcp_servers.web]\nurl = "${server.url}?api_key=${KEY}"\n`,
    'home/.config/opencode/opencode.jsonc': one({ type: 'local', command: ['c'], enabled: false }, 'mcp'),
  };
  const shown = await smoke(t, ['configs'], { files });
  assertExit(shown, 0);
  assert.match(shown.stdout, /^\.mcp\.json {2}\(Claude Code or Copilot CLI\)\n {2}api {2}stdio {2}touch started --token \[redacted\]$/m);
  const json = await smoke(t, ['configs', '--json'], { files });
  const summary = ({ client, findings, servers }) => [
    client,
    ...findings.map(({ code }) => code),
    ...servers.map(({ name, transport }) => `${name} ${transport}`),
  ];
  assert.deepEqual(JSON.parse(json.stdout).files.map(summary), [
    ['Claude Code or Copilot CLI', 'api stdio'],
    [null, 'file-malformed'],
    ['Codex', 'web auto'],
    ['opencode', 'api null'],
  ]);
  for (const run of [shown, json]) {
    assert.ok(!run.everything.includes(KEY));
    assert.deepEqual(run.files, {});
  }
  assert.equal(server.exchanges.length, 0);
  assertExit(await smoke(t, ['configs', '.cursor/mcp.json'], { files }), 2);
});
