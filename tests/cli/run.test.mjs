// Runs of many servers: selection, parallelism, exit codes and interruption.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { table } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { hang, readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, smoke, until } from '../support/smoke.mjs';

const names = (run) => run.report.servers.map(({ apiName }) => apiName);
const numbered = (count) => Array.from({ length: count }, (_, n) => `server${n}`);
const clients = (mock, method) => mock.received(method).map((x) => x.query.get('as'));

/** The `files` of a run whose mcp.json has one entry for each name, all served by `mock`. */
function config(mock, keys) {
  const entries = keys.map((key) => [key, { type: 'http', url: `${mock.url}?as=${encodeURIComponent(key)}` }]);
  return { 'mcp.json': { mcpServers: Object.fromEntries(entries) } };
}

const CATALOG = ['Work IQ Mail MCP', 'db', 'db-mcp', 'docs'];

table(
  'selection',
  {
    '--only ignores case, spaces and a trailing MCP': [['--only', 'workiqmail'], ['Work IQ Mail MCP']],
    '--only keeps the order of the file': [['--only=docs,db'], ['db', 'docs']],
    '--limit takes the first ones': [
      ['--limit', '2'],
      ['Work IQ Mail MCP', 'db'],
    ],
    '--limit applies after --only': [['--only', 'db-mcp,docs', '--limit', '1'], ['db-mcp']],
  },
  async (t, [args, expected]) => {
    const mock = await serve(t);
    const run = await smoke(t, ['mcp.json', ...args], { files: config(mock, CATALOG) });
    assertExit(run, 0);
    assert.deepEqual(names(run), expected);
    assert.equal(/--limit left out \d servers?/.test(run.stdout), args.includes('--limit'));
    assert.deepEqual(clients(mock, 'initialize').sort(), expected.toSorted());
  },
);

test('--only suggests the nearest name, and probes nothing', async (t) => {
  const mock = await serve(t);
  const run = await smoke(t, ['mcp.json', '--only', 'db,dcos'], { files: config(mock, CATALOG) });
  assertExit(run, 2);
  assert.match(run.stderr, /dcos[^]*docs/);
  assert.deepEqual(mock.exchanges, []);
});

test('the shards hold every server once', async (t) => {
  const files = config(await serve(t), numbered(30));
  const shards = await Promise.all([1, 2, 3].map((k) => smoke(t, ['mcp.json', '--shard', `${k}/3`], { files })));
  assert.deepEqual(shards.flatMap(names).sort(), numbered(30).sort());
});

const WARNED = { tools: [readOnlyTool('list_items'), readOnlyTool('list_items')] };
const SKIPPED = { tools: [tool('delete_item')] };

table(
  '--fail-on',
  {
    'warning matches a warning': [WARNED, 'warning', 1],
    'warning does not match a note': [{ revisions: ['2024-11-05'] }, 'warning', 0],
    'skipped matches': [SKIPPED, 'needs-consent,skipped', 1],
    'skipped does not match a warning': [WARNED, 'skipped', 0],
  },
  async (t, [behaviour, kinds, exit]) => {
    const { url } = await serve(t, behaviour);
    assertExit(await smoke(t, [url, '--fail-on', kinds]), exit);
  },
);

test('servers that hang delay no other, and results keep their order', async (t) => {
  const quick = await serve(t);
  // These answer only once the last server has been probed to its end.
  const slow = await serve(t, { http: () => until(() => quick.exchanges.some(({ verb }) => verb === 'DELETE')) });
  const urls = [...numbered(20).map((name) => `${slow.url}?as=${name}`), quick.url];
  const run = await smoke(t, urls);
  assertExit(run, 0);
  assert.deepEqual(names(run), urls);
});

test("one server's failure does not end the run", async (t) => {
  const behaviours = [{ on: { 'tools/call': () => text('down', { isError: true }) } }, SKIPPED, {}];
  const mocks = await Promise.all(behaviours.map((behaviour) => serve(t, behaviour)));
  const run = await smoke(
    t,
    mocks.map(({ url }) => url),
  );
  assertExit(run, 1);
  assert.deepEqual(run.report.totals, { probed: 3, passed: 1, failed: 1, errors: 0, needsConsent: 0, skipped: 1 });
});

test('--jobs 1 probes one server at a time', async (t) => {
  const mock = await serve(t, { on: { initialize: (x) => void (x.alone = x.mock.sessions.size === 1) } });
  assertExit(await smoke(t, ['mcp.json', '--jobs', '1'], { files: config(mock, numbered(4)) }), 0);
  assert.deepEqual(
    mock.received('initialize').map((x) => x.alone),
    [true, true, true, true],
  );
});

test('300 servers pass with 256 open files', async (t) => {
  const mock = await serve(t, { http: (x) => x.verb === 'GET' && x.stream() });
  const under = ['sh', '-c', 'ulimit -n 256 && exec "$@"', 'sh'];
  const run = await smoke(t, ['mcp.json'], { files: config(mock, numbered(300)), under });
  for (const server of run.report.servers) assertVerdict(server, 'passed');
  assert.equal(run.report.totals.passed, 300);
});

test('a closed standard output is an error, but costs neither the report nor the cleanup', async (t) => {
  const mock = await serve(t);
  const run = new Sandbox(t).start([mock.url]);
  run.child.stdout.destroy();
  assertExit(await run.done, 2);
  assert.match(run.stderr, /standard output/);
  assertVerdict(run.server, 'passed');
  assert.equal(mock.sessions.size, 0);
});

table(
  'an interrupt cancels, ends the session and reports',
  { SIGINT: ['SIGINT', 130], SIGTERM: ['SIGTERM', 143] },
  async (t, [signal, exit]) => {
    const [quick, stuck] = [await serve(t), await serve(t, { on: { 'tools/call': hang } })];
    const run = new Sandbox(t).start([quick.url, stuck.url]);
    await until(() => stuck.methods.includes('tools/call') && quick.exchanges.some(({ verb }) => verb === 'DELETE'));
    run.child.kill(signal);
    assertExit(await run.done, exit);
    assertVerdict(run.report.servers[0], 'passed');
    assertVerdict(run.report.servers[1], 'error', ['interrupted']);
    assert.equal(stuck.received('notifications/cancelled').length, 1);
    assert.equal(stuck.sessions.size, 0);
  },
);

test('a second Ctrl-C does not wait for the cleanup', async (t) => {
  const mock = await serve(t, { on: { 'tools/call': hang, 'notifications/cancelled': hang } });
  const run = new Sandbox(t).start([mock.url]);
  await until(() => mock.methods.includes('tools/call'));
  assertExit(await run.interruptRepeatedly(), 130);
  assert.match(run.stderr, /before cleanup ended/);
  assert.equal(mock.sessions.size, 1);
});
