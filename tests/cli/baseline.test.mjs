// --update-baseline, and drift against the file that it writes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECRET } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { readOnlyTool } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict } from '../support/smoke.mjs';

const COMPARE = ['--baseline', 'base.json'];
const UPDATE = [...COMPARE, '--update-baseline'];
const find = (states, more) =>
  readOnlyTool('find', { inputSchema: { type: 'object', properties: { state: { type: 'string', enum: states } } }, ...more });
const savedTools = (sandbox) => JSON.parse(sandbox.read('base.json')).servers.map(({ tools }) => tools?.map(({ name }) => name));

test('drift fails, warns or is noted, until an update accepts it', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t, { tools: [find(['open', 'shut'], { description: 'Finds.' })] });
  assert.match((await sandbox.run([mock.url, ...UPDATE])).stderr, /Wrote 1 tool of 1 server to the baseline base\.json/);
  mock.tools = [find(['open', 'late'], { description: 'Finds orders.', annotations: { readOnlyHint: true, openWorldHint: true } })];
  const run = await sandbox.run([mock.url, ...COMPARE]);
  assertVerdict(run.server, 'failed', ['baseline-broken', 'baseline-changed', 'baseline-extended'], [
    /find\.state \(lost "shut"\)/, /description from "Finds\." to "Finds orders\."/, /openWorldHint from none to true/, /gained "late"/,
  ]);
  assert.equal(run.files['base.json'], undefined);
  const update = await sandbox.run([mock.url, ...UPDATE, '--fail-on', 'warning']);
  assertExit(update, 0);
  assert.match(update.stderr, /Accepted .*shut/);
  assert.doesNotMatch(JSON.stringify(update.report), /"description"/);
  assertVerdict((await sandbox.run([mock.url, ...COMPARE])).server, 'passed');
});

test('the file holds no secret, and is the same in whatever order the server answers', async (t) => {
  const sandbox = new Sandbox(t);
  const other = readOnlyTool('about', { description: `For ${SECRET}.` });
  const mock = await serve(t, { tools: [find(['a', 'b']), other] });
  const target = [mock.url, '-H', `X-API-Key: ${SECRET}`];
  assert.ok(!(await sandbox.run([...target, ...UPDATE])).everything.includes(SECRET));
  const first = sandbox.read('base.json');
  mock.tools = [other, Object.fromEntries(Object.entries(find(['b', 'a'])).reverse())];
  assertVerdict((await sandbox.run([mock.url, ...COMPARE])).server, 'passed');
  await sandbox.run([...target, ...UPDATE]);
  assert.equal(sandbox.read('base.json'), first);
});

test('an update keeps the servers that it did not list, even those of a report', async (t) => {
  const sandbox = new Sandbox(t);
  const [a, b] = [await serve(t, { tools: [find(['x'])] }), await serve(t, { tools: [readOnlyTool('about')] })];
  sandbox.write('c.json', { mcpServers: { a: { url: a.url }, b: { url: b.url } } });
  sandbox.write('base.json', (await sandbox.run(['c.json'])).report);
  await sandbox.run(['c.json', '--only', 'a', ...UPDATE]);
  assert.deepEqual(savedTools(sandbox), [['find'], undefined]);
  b.tools = [readOnlyTool('other')];
  assertVerdict((await sandbox.run(['c.json', '--only', 'b', ...COMPARE])).server, 'failed', ['baseline-broken', 'baseline-extended'], /about/);
  a.tools = [];
  assertExit(await sandbox.run(['c.json', ...UPDATE]), 1);
  assert.deepEqual(savedTools(sandbox), [['find'], ['other']]);
  assertExit(await sandbox.run([b.url, ...COMPARE]), 2);
});

test('a file that is not ours is refused before any probe, and left as it is', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t);
  assertExit(await sandbox.run([mock.url, ...COMPARE]), 2);
  assertExit(await sandbox.run([mock.url, '--update-baseline']), 2);
  const damaged = { mcpSmokeBaseline: 1, servers: [{ id: '', name: 'a', usable: true, tools: [7] }] };
  for (const content of [{ mcpServers: {} }, '{"mcpSmokeBaseline": 1, "ser', damaged, { mcpSmokeBaseline: 3, servers: [] }]) {
    sandbox.write('base.json', content);
    const run = await sandbox.run([mock.url, ...UPDATE]);
    assertExit(run, 2);
    assert.deepEqual(run.files, {});
  }
  assert.equal(mock.exchanges.length, 0);
});

test('an update for a server that has moved says that the old entry stays', async (t) => {
  const sandbox = new Sandbox(t);
  const [before, after] = [await serve(t), await serve(t)];
  await sandbox.run([before.url, ...UPDATE]);
  assert.ok((await sandbox.run([after.url, ...UPDATE])).stdout.includes(`also has ${before.url}`));
});

test('a server of the baseline that the run lacks is named, unless only some were asked for', async (t) => {
  const sandbox = new Sandbox(t);
  const entry = { type: 'http', url: (await serve(t)).url };
  sandbox.write('mcp.json', { mcpServers: { shop: entry, billing: entry } });
  await sandbox.run(['mcp.json', ...UPDATE]);
  assert.deepEqual((await sandbox.run(['mcp.json', '--only', 'shop', ...COMPARE])).report.findings, []);
  sandbox.write('mcp.json', { mcpServers: { shop: entry } });
  const { findings } = (await sandbox.run(['mcp.json', ...COMPARE])).report;
  assertVerdict({ findings }, undefined, ['entry-unused'], /billing/);
});
