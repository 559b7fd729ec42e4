// A secret that is also part of a name changes what is shown, and nothing that is done.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { table } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { readOnlyTool, tool } from '../support/mock.mjs';
import { BROWSER, serveProtected } from '../support/provider.mjs';
import { Sandbox, assertExit, assertVerdict, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const asSecret = (value) => ['--var', `API_TOKEN=${value}`];

function fleet(t, mock, names) {
  const sandbox = new Sandbox(t);
  const entries = names.map((name) => [name, { type: 'http', url: `${mock.url}?as=${name}` }]);
  sandbox.write('mcp.json', { mcpServers: Object.fromEntries(entries) });
  return sandbox;
}

test('a shard holds the same servers', async (t) => {
  const mock = await serve(t);
  const names = Array.from({ length: 12 }, (_, n) => `warehouse${n}`);
  const sandbox = fleet(t, mock, names);
  const probed = () => new Set(mock.exchanges.splice(0).map((x) => x.query.get('as')));
  assertExit(await sandbox.run(['mcp.json', '--shard', '1/2']), 0);
  const plain = probed();
  const run = await sandbox.run(['mcp.json', '--shard', '1/2', ...asSecret('warehouse')]);
  assertExit(run, 0);
  assert.deepEqual(probed(), plain);
});

for (const [masked, earlier, later] of [
  ['the baseline', asSecret('warehouse'), []],
  ['the run', [], asSecret('warehouse')],
  ['both', asSecret('warehouse'), asSecret('warehouse')],
]) {
  test(`a baseline finds its server and tools, with their names masked in ${masked}`, async (t) => {
    const mock = await serve(t, { tools: [readOnlyTool('list_warehouse'), tool('delete_item')] });
    const sandbox = fleet(t, mock, ['warehouse']);
    sandbox.write('before.json', (await sandbox.run(['mcp.json', ...earlier])).report);
    const again = async () => (await sandbox.run(['mcp.json', '--baseline', 'before.json', ...later])).server;
    assertVerdict(await again(), 'passed');
    mock.tools.pop();
    assertVerdict(await again(), 'failed', ['baseline-broken'], /delete_item/);
  });
}

test("a stored token is still sent when a secret is part of the server's URL", async (t) => {
  const [{ url, mock }, sandbox] = [await serveProtected(t), new Sandbox(t)];
  const target = `${url}?shop=warehouse`;
  assertExit(await sandbox.run(['login', target], { env: { BROWSER } }), 0);
  const run = await sandbox.run([target, ...asSecret('warehouse')]);
  assertVerdict(run.server, 'passed');
  assert.match(run.server.apiName, /shop=\[redacted\]/);
  assert.match(mock.received('tools/call')[0].headers.authorization, /^Bearer /);
});

/** What `configs` shows of each entry. */
async function shown(t, ...entries) {
  const files = { 'mcp.json': { mcpServers: Object.fromEntries(entries.map((entry, n) => [`s${n}`, entry])) } };
  const { stdout } = await smoke(t, ['configs', 'mcp.json', '--json'], { files });
  return [...stdout.matchAll(/"endpoint": (".*")/g)].map((match) => JSON.parse(match[1]));
}

table(
  'a URL shows only what is harmless',
  {
    '/fc-8f3a9b2c7d1e4f60a5b6c7d8e9f0a1b2/v2/mcp': '/[redacted]/v2/mcp',
    '/private_zctpwlX7ZkIAr7oqdfLPxw': '/[redacted]',
    '/3f2b8c1e-7a4d-4e9b-a1c6-5d8e2f7b9a03/mcp': '/[redacted]/mcp',
    '/Xk39fQzLm2Rt8Vb4.json': '/[redacted]',
    '/mcp?passcode=884213&pin=7351&limit=1000': '/mcp?passcode=[redacted]&pin=[redacted]&limit=1000',
    '/mcp?config=%7B%22password%22%3A%22walrus%22%7D&v=2': '/mcp?config=[redacted]&v=2',
    '/mcp?config=eyJwYXNzd29yZCI6IndhbHJ1cyJ9&v=2': '/mcp?config=[redacted]&v=2',
    '/api/2025-06-18/sse?api-version=2024-01-01-preview': null,
    '/v1beta1/@acme/server-s3/mcp?projectId=shop&tools=list_items,get_item&since=20240101': null,
  },
  async (t, masked) => {
    const origin = 'https://db-8f3a2c.example:8443';
    assert.deepEqual(await shown(t, { url: origin + t.name }), [origin + (masked ?? t.name)]);
  },
);

test('an opaque part of a URL is no credential, so a sign-in is still offered', async (t) => {
  const { url } = await serveProtected(t);
  const { server } = await smoke(t, [`${url}?mojo=k7Qm2xVb9TzLw4Rc8HnY`]);
  assertVerdict(server, 'needs-consent', ['login-needed']);
  assert.match(server.findings[0].hint, /^Fill in what is masked.*mcp-smoke login '\S+\?mojo=\[redacted\]'/);
});

table(
  'a script hides its secret and no other word',
  {
    'API_KEY=walrus node a.js echo': 'API_KEY=[redacted] node a.js echo',
    'API_KEY="two words" node a.js echo; true': 'API_KEY="[redacted]" node a.js echo; true',
    'API_KEY="semi;colon" node a.js echo': 'API_KEY="[redacted]" node a.js echo',
    'node a.js echo -p hunter2x -pbadger7y': 'node a.js echo -p [redacted] -p[redacted]',
    'node a.js echo -p 8080:80 -p 54321 -p /srv/v2 -p python312': null,
  },
  async (t, masked) => {
    const entries = [
      { command: 'sh', args: ['-c', t.name] },
      { command: 'node', args: ['a.js', 'echo'] },
    ];
    assert.deepEqual(await shown(t, ...entries), [`sh -c '${masked ?? t.name}'`, 'node a.js echo']);
  },
);

table(
  'ids',
  {
    'differ by script': [false, '-- true a.js', '-- true b.js'],
    'differ by folder': [false, '-- true /srv/a/index.js', '-- true /srv/b/index.js'],
    'differ by a long part of a URL': [false, 'URL/Xk39fQzLm2Rt8Vb4NwYc', 'URL/Yk39fQzLm2Rt8Vb4NwYc'],
    'ignore secrets': [true, '-- true --token walrus Xk39fQzLm2', '-- true --token badger Rt8Vb4NwYc7'],
    'ignore a temporary folder': [true, '-- true /tmp/one/a.js /tmp/one', '-- true /tmp/tmp.Xk39fQ/a.js /tmp/two'],
    'ignore a short key': [true, 'URL?passcode=884213', 'URL?passcode=112233'],
    'ignore a short key in base64': [true, ...[1, 2].map((n) => `URL?c=${btoa(`{"region":"west","x":${n}}`)}`)],
  },
  async (t, [same, ...lines]) => {
    const { url } = await serve(t);
    const [first, second] = await Promise.all(lines.map((line) => smoke(t, line.replace('URL', url).split(' '))));
    assert.equal(first.server.id === second.server.id, same);
  },
);

table(
  'a missing program is taken for a whole line',
  { 'missing -y @acme/mcp-server': true, '/bin/sh ./server.sh': true, '/opt/My App/server': false },
  async (t, isLine) => {
    const { server } = await smoke(t, ['--', t.name]);
    assertVerdict(server, 'failed', ['command-not-found']);
    assert.equal(/No shell is used/.test(server.findings[0].hint), isLine);
  },
);

test('a baseline of one command outlasts a change of its arguments', async (t) => {
  const sandbox = new Sandbox(t);
  const run = (command) => sandbox.run(['--baseline', 'before.json', '--', ...command]);
  sandbox.write('before.json', (await sandbox.run(['--', ...stdioServer(sandbox)])).report);
  const next = stdioServer(sandbox, ({ readOnlyTool }) => ({ tools: [readOnlyTool('list_others')] }), 'next.mjs');
  assert.ok((await run(next)).server.findings.some(({ code }) => code === 'baseline-broken'));
});
