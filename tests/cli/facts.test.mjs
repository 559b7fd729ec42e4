// The verdict and the cause rest on typed facts, and the probe sends what real clients send.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { failed, first, httpCases, passed, skipped, stdioCases } from '../support/cases.mjs';
import { event, serve } from '../support/http.mjs';
import { readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const throwing = (words) => ({ on: { 'tools/call': () => text(words, { isError: true }) } });

for (const [cause, words] of [
  ['outage', 'connect ECONNREFUSED 127.0.0.1:5432'],
  ['credentials', 'WRONGPASS invalid username-password pair'],
  ['crash', "KeyError: 'orderId'"],
  ['needs-setup', 'no such column: order_id'],
  [undefined, 'The moon is full'],
]) {
  test(`the report gives the cause of "${words}"`, async (t) => {
    const { server } = await smoke(t, [(await serve(t, throwing(words))).url]);
    assertVerdict(server, 'failed', ['tool-error']);
    assert.equal(server.findings[0].cause, cause);
  });
}

const compressed = (encoding, compress) => ({
  on: { 'tools/call': (x) => x.respond(200, compress(JSON.stringify(x.envelope())), { 'content-type': 'application/json', 'content-encoding': encoding }) },
});

httpCases('as real clients do', {
  'one 502 to the notification is a warning': { server: { on: { 'notifications/initialized': first(1, (x) => x.respond(502)) } }, is: passed('retried') },
  'a second one fails, and is not blamed on the code of the server': {
    server: { on: { 'notifications/initialized': (x) => x.respond(502) } },
    is: failed('http-server-error'),
  },
  'one lost connection in a list is a warning': { server: { on: { 'tools/list': first(1, (x) => x.cut()) } }, is: passed('retried') },
  'a call that got 502 is not sent again': { server: { on: { 'tools/call': first(1, (x) => x.respond(502)) } }, is: failed('http-server-error'), calls: 1 },
  'raw deflate is read': { server: compressed('deflate', zlib.deflateRawSync), is: passed() },
  'Brotli is read': { server: compressed('br', zlib.brotliCompressSync), is: passed('wire-tolerated') },
  'a GET stream that redirects to itself warns': {
    server: { http: (x) => x.verb === 'GET' && x.respond(307, '', { location: '/mcp' }) },
    is: passed('get-stream-status'),
  },
  'progress with our token is fine': {
    server: { on: { 'tools/call': (x) => x.notify('notifications/progress', { progressToken: x.params._meta.progressToken, progress: 1 }) } },
    is: passed(),
  },
  'progress with another token warns': {
    server: {
      on: {
        'tools/call': (x) => void x.stream().end(event({ jsonrpc: '2.0', method: 'notifications/progress', params: { progressToken: 'job', progress: 1 } }) + event(x.envelope())),
      },
    },
    is: passed('rpc-nonconforming'),
  },
  'one --client gives the handshake its id and capabilities, and the call its _meta': {
    server: { on: { 'tools/call': async (x) => text(JSON.stringify((await x.ask('roots/list')).result.roots)) } },
    args: ['--client', 'vscode', '--preview'],
    is: passed(),
    check({ mock, probe }) {
      const [{ id, params }] = mock.received('initialize');
      assert.deepEqual([id, Object.keys(params.capabilities).sort()], [1, ['elicitation', 'extensions', 'roots', 'sampling']]);
      assert.ok(mock.received('tools/call')[0].params._meta['vscode.requestId']);
      assert.equal(probe.steps.toolsCall.result, '[]');
    },
  },
  'an empty answer that is called an error is no failure': { server: throwing('No matching documents found.'), is: skipped('no-results') },
  'nor is a tool that wants another to be called first': {
    server: { ...throwing('No active connection.'), tools: [readOnlyTool('list_items'), tool('connect')] },
    is: skipped('setup-call-needed'),
  },
  'under --all, a tool that is not set up warns if others work': {
    server: {
      tools: [readOnlyTool('list_items'), readOnlyTool('list_tags')],
      on: { 'tools/call': (x) => (x.mock.received('tools/call').length > 1 ? text('Cloud sync is not configured', { isError: true }) : undefined) },
    },
    args: ['--all'],
    is: passed('tool-not-set-up'),
    calls: 2,
  },
  '--wait repeats our call while the server says that it is starting': {
    server: { on: { 'tools/call': first(2, (x) => x.fail(-32002, 'Still starting')) } },
    args: ['--wait', '30'],
    is: passed(),
    calls: 3,
  },
  '--deep fails a server that ends with its session': {
    server: { http: (x) => x.method === 'initialize' && x.mock.exchanges.some(({ verb }) => verb === 'DELETE') && x.respond(500) },
    args: ['--deep'],
    is: failed('ends-with-session'),
  },
  '--deep notes a loopback server that takes any Origin': {
    server: { http: (x) => void delete x.headers.origin },
    args: ['--deep'],
    is: passed('origin-not-checked'),
  },
});

const SHORT_START = ['--startup-timeout', '3'];
stdioCases('a server that never replies', {
  'is tried with another id than 0': {
    server: ({ hang }) => ({ on: { initialize: (x) => (x.id ? undefined : hang()) } }),
    args: SHORT_START,
    is: failed('startup-timeout'),
    says: /ignores id 0/,
  },
  'is tried with its input closed': {
    server: () => {
      let held = '';
      process.stdout.write = (line) => (held += line);
      process.on('exit', () => fs.writeSync(1, held));
    },
    args: SHORT_START,
    is: failed('startup-timeout'),
    says: /flush/,
  },
});

test("in Claude Desktop's file, a command starts in the root folder whatever its cwd says", async (t) => {
  const sandbox = new Sandbox(t);
  const [command] = stdioServer(sandbox);
  sandbox.write('claude_desktop_config.json', { mcpServers: { shop: { command, args: ['server.mjs'], cwd: sandbox.cwd } } });
  const run = await sandbox.run(['claude_desktop_config.json']);
  assertVerdict(run.server, 'failed', ['process-exited', 'config-not-portable', 'child-environment'], /absolute/);
});

test('the files of Vibe, Amp and Kiro are read, and so are the settings of a Gemini extension', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t);
  const [command, ...args] = stdioServer(sandbox, () => void (process.env.SHOP_PASSWORD || process.exit(1)));
  const files = [
    sandbox.write('.vibe/config.toml', `[[mcp_servers]]\nname = "vibe"\ntransport = "http"\nurl = "${mock.url}"\napi_key_env = "SHOP_PASSWORD"\n`),
    sandbox.write('.amp/settings.json', { 'amp.mcpServers': { amp: { url: mock.url } } }),
    sandbox.write('.kiro/settings/mcp.json', { mcpServers: {}, powers: { mcpServers: { kiro: { url: mock.url } } } }),
    sandbox.write('gemini-extension.json', { mcpServers: { gemini: { command, args } }, settings: [{ envVar: 'SHOP_PASSWORD' }] }),
  ];
  const run = await sandbox.run(files, { env: { SHOP_PASSWORD: 'made-up-71c0ffee' } });
  assertExit(run, 0);
  assert.equal(run.report.totals.passed, 4);
  assert.equal(mock.received('initialize').filter((x) => x.headers.authorization === 'Bearer made-up-71c0ffee').length, 1);
});
