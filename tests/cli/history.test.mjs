// Many reports as one, and metrics.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { SECRET, table } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { text } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, repository, smoke } from '../support/smoke.mjs';

const RELEASED = path.join(repository, 'tests/released/0.1.0/report.json');
const EVERY_FILE = ['--junit', 'o.xml', '--html', 'o.html', '--markdown', 'o.md', '--metrics', 'o.prom'];
const START = Date.parse('2026-12-26T00:00:00Z'); // after the released report

/** A server's entry in a report, and a report that was made `minute` minutes after START. */
const entry = (name, status = 'passed', { id = `id-${name}`, latencyMs = 10, findings = [], endpoint } = {}) => ({
  id,
  apiName: name,
  displayName: name,
  status,
  findings,
  probe: { endpoint, steps: { initialize: { status: 'passed', latencyMs } } },
});
const saved = (minute, ...servers) => ({
  schemaVersion: 1,
  timestamp: new Date(START + minute * 60_000).toISOString(),
  servers,
});
const folderOf = (reports) => Object.fromEntries(reports.map((report, index) => [`runs/${index}.json`, report]));
const verdicts = (run) => JSON.parse(run.stdout).servers.map(({ apiName, status }) => `${apiName} ${status}`);
const figures = (page) => page.match(/[\d.]+% passed[^<]*/g) ?? [];
const strip = (page) => [...page.matchAll(/<i [^>]*>(.)<\/i>/g)].map((match) => match[1]).join('');

/** The value of each series, once promtool has accepted the text and no series stands twice. */
function metricsIn(content) {
  const checked = spawnSync('promtool', ['check', 'metrics'], { input: content, encoding: 'utf8' });
  assert.equal(checked.status, 0, `promtool: ${checked.error ?? checked.stderr}`);
  const series = [...content.matchAll(/^mcp_smoke_(.*) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]);
  assert.equal(new Map(series).size, series.length);
  return Object.fromEntries(series);
}

test('the reports of real runs join into every output, with no secret and no new report', async (t) => {
  const sandbox = new Sandbox(t);
  const good = await serve(t);
  const bad = await serve(t, { on: { 'tools/call': () => text(`down for ${SECRET}`, { isError: true }) } });
  const first = await sandbox.run([`${good.url}?api_key=${SECRET}`, '--metrics', 'run.prom']);
  const second = await sandbox.run([bad.url, '-H', `X-Key: ${SECRET}`]);
  assert.equal(metricsIn(first.files['run.prom'])[`up{server="${good.url}?api_key=[redacted]"}`], 1);

  const run = await sandbox.run(['report', 'reports', '--json', ...EVERY_FILE]);
  assertExit(run, 1);
  assert.deepEqual(JSON.parse(run.stdout).servers, [first.server, second.server]);
  assert.deepEqual(Object.keys(run.files).sort(), ['o.html', 'o.md', 'o.prom', 'o.xml']);
  assert.ok(!(first.everything + run.everything).includes(SECRET));
  assert.deepEqual(figures(run.files['o.html']), []);
  const metrics = metricsIn(run.files['o.prom']);
  assert.equal(metrics[`up{server="${bad.url}"}`], 0);
  assert.equal(metrics[`status{server="${bad.url}",status="failed"}`], 1);
  assert.equal(metrics[`status{server="${bad.url}",status="passed"}`], 0);
  const { latencyMs } = second.server.probe.steps.toolsCall;
  assert.equal(metrics[`step_duration_seconds{server="${bad.url}",step="toolsCall"}`], latencyMs / 1000);
  assert.equal(metrics.run_timestamp_seconds, Date.parse(second.report.timestamp) / 1000);

  const kept = await sandbox.run(['report', 'reports', '--report-dir', 'joined']);
  assert.deepEqual([kept.report.totals.passed, kept.report.totals.failed], [1, 1]);
  assert.match(kept.log, /tool-error/);
});

table(
  'in either order',
  {
    'the newest decides': [[saved(0, entry('a', 'failed'), entry('b')), saved(5, entry('a'))], ['a passed', 'b passed'], 0],
    'a new failure is not hidden': [[saved(0, entry('a')), saved(5, entry('a', 'error'))], ['a error'], 1],
    'at one instant the worse decides': [[saved(0, entry('a')), saved(0, entry('a', 'failed'))], ['a failed'], 1],
    'an id outlasts a name': [[saved(0, entry('a', 'failed')), saved(5, entry('b', 'passed', { id: 'id-a' }))], ['b passed'], 0],
    'a name does not join two ids': [[saved(0, entry('a', 'failed')), saved(5, entry('a', 'passed', { id: 'x' }))], ['a failed', 'a passed'], 1],
    'with no id, the name matches': [[saved(0, entry('a', 'failed', { id: '' })), saved(5, entry('a'))], ['a passed'], 0],
    'namesakes stay apart': [[saved(0, entry('a'), entry('a')), saved(5, entry('a', 'failed'), entry('a'))], ['a failed', 'a passed'], 1],
    'all wait for consent': [[saved(0, entry('a', 'needs-consent')), saved(0, entry('b', 'needs-consent'))], ['a needs-consent', 'b needs-consent'], 3],
  },
  async (t, [reports, expected, exit]) => {
    const files = folderOf(reports);
    for (const names of [Object.keys(files), Object.keys(files).reverse()]) {
      const run = await smoke(t, ['report', ...names, '--json'], { files });
      assertExit(run, exit);
      assert.deepEqual(verdicts(run), expected);
    }
  },
);

test("staging's pass does not replace production's failure", async (t) => {
  const at = (host, minute, status) => saved(minute, entry('api', status, { endpoint: `https://${host}.test/mcp` }));
  const files = folderOf([at('prod', 0, 'failed'), at('staging', 1, 'passed')]);
  const run = await smoke(t, ['report', 'runs', '--json'], { files });
  assertExit(run, 1);
  assert.deepEqual(verdicts(run), ['api failed', 'api passed']);
  assertVerdict(JSON.parse(run.stdout).servers[1], 'passed', ['failure-replaced'], /prod\.test/);
});

test('report starts with what changed, keeps the time of each result, and hands on one server', async (t) => {
  const files = folderOf([
    saved(0, entry('mail'), entry('docs'), entry('wiki')),
    saved(5, entry('mail', 'failed'), entry('docs', 'passed', { latencyMs: 4000 })),
  ]);
  assert.match((await smoke(t, ['report', 'runs'], { files })).stdout, /^[^\n]*\n?\s*mail +PASS → FAIL\n\s*docs .*10 ms/);
  const run = await smoke(t, ['report', 'runs', '--only', 'wiki', '--report-dir', 'out'], { files });
  assertExit(run, 0);
  assert.equal(run.server.testedAt, saved(0).timestamp);
  assert.doesNotMatch(run.everything, /mail/);
});

test('a run with --no-call does not clear a failed call', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t, { on: { 'tools/call': () => text('database is down', { isError: true }) } });
  await sandbox.run([mock.url]);
  await sandbox.run([mock.url, '--no-call']);
  const run = await sandbox.run(['report', 'reports', '--json']);
  assertVerdict(JSON.parse(run.stdout).servers[0], 'failed', ['tool-error', 'failure-kept']);
});

test('nor does it clear a failed check of a resource', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t, { on: { 'resources/read': () => ({ contents: [{ uri: 'shop://readme', text: 'Hello' }] }) } });
  sandbox.write('safe.json', { servers: { mock: { checks: [{ resource: 'shop://readme', expect: { text: ['Bye'] } }] } } });
  for (const flags of [[], ['--no-call']]) await sandbox.run([mock.url, '--safe-tools', 'safe.json', ...flags]);
  const run = await sandbox.run(['report', 'reports', '--json']);
  assertVerdict(JSON.parse(run.stdout).servers[0], 'failed', ['expectation-failed', 'failure-kept']);
});

test('a check of a resource does not clear a failed call', async (t) => {
  const sandbox = new Sandbox(t);
  const on = { 'tools/call': () => text('down', { isError: true }), 'resources/read': () => ({ contents: [{ uri: 'a://b', text: 'Hi' }] }) };
  const mock = await serve(t, { on });
  await sandbox.run([mock.url]);
  assertExit(await sandbox.run([mock.url, '--safe-tools', sandbox.write('s.json', { servers: { mock: { checks: [{ resource: 'a://b' }] } } })]), 0);
  assertExit(await sandbox.run(['report', 'reports']), 1);
});

test('a run that probed nothing does not fail the runs that did', async (t) => {
  const findings = [{ code: 'nothing-tested', effect: 'untested', message: 'No server was probed.' }];
  const idle = { ...saved(1, { ...entry('off', 'skipped'), probe: null }), findings };
  assertExit(await smoke(t, ['report', 'runs'], { files: folderOf([saved(0, entry('a')), idle]) }), 0);
});

test("a run's own error counts until its servers have newer results", async (t) => {
  const findings = [{ code: 'file-unwritable', effect: 'untested', message: 'Cannot write base.json.' }];
  const refused = { ...saved(0, entry('a'), entry('b')), findings };
  for (const [later, exit] of [[[], 2], [[entry('a')], 2], [[entry('a'), entry('b')], 0]]) {
    const run = await smoke(t, ['report', 'runs', '--json'], { files: folderOf([refused, saved(1, ...later)]) });
    assertExit(run, exit);
    assert.equal(JSON.parse(run.stdout).findings.length, exit / 2);
  }
});

test('a missing shard exits 2, and the outputs say so', async (t) => {
  const files = folderOf([{ ...saved(0, entry('a')), shards: [{ number: 1, of: 2 }] }]);
  const run = await smoke(t, ['report', 'runs', ...EVERY_FILE], { files });
  assertExit(run, 2);
  for (const name of ['o.xml', 'o.html', 'o.md']) assert.match(run.files[name], /Missing: 2\/2/);
});

test('a report of 0.1.0 joins a later one', async (t) => {
  assertExit(await smoke(t, ['report', RELEASED]), 1);
  const { endpoint } = JSON.parse(fs.readFileSync(RELEASED, 'utf8')).servers[1].probe;
  const billing = entry('billing', 'passed', { endpoint });
  billing.probe.toolCalled = 'list_items';
  billing.probe.steps.toolsCall = { status: 'passed', latencyMs: 1 };
  const files = { 'new.json': saved(0, billing) };
  const run = await smoke(t, ['report', 'new.json', RELEASED, '--json', ...EVERY_FILE], { files });
  assertExit(run, 0);
  assert.deepEqual(verdicts(run).slice(0, 3), ['shop passed', 'billing passed', 'assistant skipped']);
  assert.equal(strip(run.files['o.html']), '×·');
  assertExit(await smoke(t, ['report', 'new.json', RELEASED, '--fail-on', 'skipped'], { files }), 1);
});

test('history counts each run once, and times only those that were answered', async (t) => {
  const passes = Array.from({ length: 20 }, (_, i) => saved(i, entry('a', 'passed', { latencyMs: 200 - 10 * i })));
  const files = { ...folderOf([saved(20, entry('a', 'failed', { latencyMs: 45_000 })), ...passes]), 'copy.json': passes[0] };
  const run = await smoke(t, ['report', 'runs', 'runs/0.json', 'copy.json', '--html', 'o.html'], { files });
  assert.deepEqual(figures(run.files['o.html']), ['95.2% passed (20 of 21 runs) · median 100 ms · p95 190 ms']);
  assert.equal(strip(run.files['o.html']), `${'·'.repeat(20)}×`);
});

test('a long history has a short strip, which still shows one failure', async (t) => {
  const files = folderOf(Array.from({ length: 480 }, (_, i) => saved(i, entry('a', i === 15 ? 'failed' : 'passed'))));
  const run = await smoke(t, ['report', 'runs', '--html', 'o.html'], { files });
  assert.equal(strip(run.files['o.html']), `·×${'·'.repeat(46)}`);
});

test('hostile names stay text, secrets known now are masked, and namesakes get a series each', async (t) => {
  const hostile = '"} 1\nmcp_smoke_up{server="x\\<script>\x1b[2J';
  const servers = [hostile, 'a', 'a', 'a (2)', `b ${SECRET}`].map((name) => entry(name));
  const files = folderOf([saved(0, ...servers), saved(5, ...servers)]);
  const run = await smoke(t, ['report', 'runs', ...EVERY_FILE], { files, env: { SHOP_API_KEY: SECRET } });
  assertExit(run, 0);
  assert.equal(Object.keys(metricsIn(run.files['o.prom'])).filter((name) => name.startsWith('up{')).length, 5);
  assert.ok(run.files['o.prom'].includes(String.raw`{server="\"} 1 mcp_smoke_up{server=\"x\\<script>`));
  assert.ok(!run.files['o.html'].includes('<script>'));
  for (const unwanted of [SECRET, '\x1b']) assert.ok(!run.everything.includes(unwanted));
});

test('metrics replace the file whole, and any user can read them', async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write('a.json', saved(0, entry('a')));
  sandbox.write('b.json', saved(5, entry('a', 'failed')));
  await sandbox.run(['report', 'a.json', '--metrics', 'new/m']);
  const reader = fs.openSync(sandbox.path('new/m'));
  t.after(() => fs.closeSync(reader));
  const run = await sandbox.run(['report', 'b.json', '--metrics', 'new/m']);
  assert.deepEqual(Object.keys(run.files), ['new/m']);
  assert.equal(metricsIn(run.files['new/m'])['up{server="a"}'], 0);
  assert.equal(metricsIn(fs.readFileSync(reader, 'utf8'))['up{server="a"}'], 1);
  assert.equal(fs.statSync(sandbox.path('new/m')).mode & 0o777, 0o644);
  assert.equal(fs.statSync(sandbox.path('new')).mode, fs.statSync(sandbox.home).mode);
});

const damaged = (report) => [['runs', 'bad.json', ...EVERY_FILE], /bad\.json/, { 'bad.json': report }];
table(
  'report refuses',
  {
    'no operand': [[], /takes the \.json reports/],
    'a missing file': [['gone.json'], /gone\.json/],
    'a folder with no report': [['home'], /home holds no/],
    'reports with no server': [['none.json'], /no server/, { 'none.json': saved(0) }],
    'half a report': damaged('{"schemaVersion": 1, "serv'),
    'other JSON': damaged({ mcpServers: {} }),
    'a timestamp that is none': damaged({ ...saved(0, entry('a')), timestamp: '../../x' }),
    'a timestamp in the future': damaged({ ...saved(0, entry('a')), timestamp: '2999-01-01T00:00:00.000Z' }),
    'a negative latency': damaged(saved(0, entry('a', 'passed', { latencyMs: -1 }))),
    'markup for a code': damaged(saved(0, entry('a', 'failed', { findings: [{ code: '`<b>' }] }))),
    'an output that is an input': [['runs/0.json', '--metrics', './runs/0.json'], /overwrite/],
    'an output in a folder of inputs': [['runs', '--markdown', 'runs/0.json'], /overwrite/],
    "metrics over a user's file": [['runs', '--metrics', 'notes'], /overwrite notes/, { notes: '# mine' }],
    'a joined report among its inputs': [['runs', '--report-dir', 'runs/'], /one more run/],
    'a joined report below them': [['runs', '--report-dir', 'runs/joined'], /one more run/],
  },
  async (t, [args, message, files]) => {
    const run = await smoke(t, ['report', ...args], { files: { ...folderOf([saved(0, entry('a'))]), ...files } });
    assertExit(run, 2);
    assert.match(run.stderr, message);
    assert.equal(run.stdout, '');
    assert.deepEqual(Object.keys(run.files).sort(), args.includes('o.xml') ? ['o.html', 'o.md', 'o.xml'] : []);
    for (const output of Object.values(run.files)) assert.match(output, message);
  },
);
