// What a run prints and writes.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import Ajv from 'ajv/dist/2020.js';
import { SECRET, table } from '../support/cases.mjs';
import { reservedPort, serve } from '../support/http.mjs';
import { readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, binary, repository, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const CI_FILES = ['--junit', 'ci/junit.xml', '--html', 'ci/page.html', '--markdown', 'ci/summary.md'];
const toolError = (reason = 'database is down') => ({ on: { 'tools/call': () => text(reason, { isError: true }) } });
const jsonReportOf = (run) => Object.keys(run.files).find((name) => name.endsWith('.json'));

/** A config file with a server of each kind of verdict. */
async function mixedFleet(t, sandbox) {
  const [command, ...args] = stdioServer(sandbox, () => process.exit(3));
  const mcpServers = {
    healthy: { type: 'http', url: (await serve(t)).url },
    broken: { type: 'http', url: (await serve(t, toolError())).url },
    unsafe: { type: 'http', url: (await serve(t, { tools: [tool('delete_items')] })).url },
    absent: { type: 'http', url: `http://127.0.0.1:${await reservedPort(t)}/mcp` },
    unset: { type: 'http', url: 'http://127.0.0.1/${NOT_SET}' },
    crashing: { command, args },
  };
  return sandbox.write('mcp.json', { mcpServers });
}

test('real reports fit the documented schema, and hold no field that it lacks', async (t) => {
  const closed = (_, value) => (value?.properties ? { ...value, additionalProperties: false } : value);
  const schema = JSON.parse(fs.readFileSync(path.join(repository, 'docs/report.schema.json'), 'utf8'), closed);
  const validate = new Ajv({ allowUnionTypes: true, strictRequired: false }).compile(schema);
  const sandbox = new Sandbox(t);
  const fleet = await sandbox.run([await mixedFleet(t, sandbox), '--deep', '--client', 'all']);
  assert.deepEqual(fleet.report.totals, { probed: 5, passed: 1, failed: 3, errors: 1, needsConsent: 0, skipped: 1 });
  const gateway = await sandbox.run(['demo']);
  assert.ok(gateway.report.gateway);
  for (const { report } of [fleet, gateway]) assert.ok(validate(report), JSON.stringify(validate.errors));
});

test('the console keeps input order; the log and the page put problems first', async (t) => {
  const sandbox = new Sandbox(t);
  const run = await sandbox.run([await mixedFleet(t, sandbox), ...CI_FILES]);
  const captured = (output, pattern) => [...output.matchAll(pattern)].map((match) => match[1]).join(' ');
  assert.equal(captured(run.stdout, /^([A-Z_]+) {2}/gm), 'PASS FAIL SKIPPED FAIL ERROR FAIL');
  assert.equal(captured(run.log, /^== \w+ +(\w+)/gm), 'broken absent crashing unset unsafe healthy');
  assert.equal(captured(run.files['ci/page.html'], /"name"><b>(\w+)/g), 'broken absent crashing unset unsafe healthy');
  assert.match(run.log, /^ +< .*database is down/m);
  assert.ok(run.log.includes(`mcp-smoke replay ${path.basename(jsonReportOf(run))}`));
  assert.match(run.files['ci/junit.xml'], /<testsuites [^>]*failures="3" errors="1"/);
  for (const name of Object.keys(run.files)) assert.ok(name.endsWith('.gitignore') || run.stdout.includes(name), name);
});

test('runs that start together share no file, and their reports are private and ignored by git', async (t) => {
  const [sandbox, mock] = [new Sandbox(t), await serve(t)];
  await Promise.all(Array.from({ length: 8 }, () => sandbox.run([mock.url])));
  const names = fs.readdirSync(sandbox.path('reports')).filter((name) => name !== '.gitignore');
  assert.equal(names.length, 16);
  for (const name of names) assert.equal(fs.statSync(sandbox.path(`reports/${name}`)).mode & 0o777, 0o600);
  assert.equal(sandbox.read('reports/.gitignore'), '*\n');
  await sandbox.run([mock.url, '--report-dir', '.']);
  assert.equal(sandbox.read('.gitignore'), undefined);
});

test('--markdown appends, and --junit replaces', async (t) => {
  const files = { 'ci/summary.md': 'earlier\n', 'ci/junit.xml': 'earlier\n'.repeat(1000) };
  const run = await smoke(t, [(await serve(t)).url, ...CI_FILES], { files });
  assert.match(run.files['ci/summary.md'], /^earlier\n\n## mcp-smoke\n/);
  assert.match(run.files['ci/junit.xml'], /^<\?xml.*<\/testsuites>\n$/s);
});

test('in JUnit, a warning is a case that passes', async (t) => {
  const mock = await serve(t, { on: { 'tools/call': () => text('Not found') } });
  const run = await smoke(t, [mock.url, ...CI_FILES]);
  assertExit(run, 0);
  assert.match(run.files['ci/junit.xml'], /<testcase name="warning result-looks-like-error"[^>]*>\s*<system-out>/);
  assert.match(run.files['ci/junit.xml'], /<testsuites [^>]*tests="4" failures="0" errors="0" skipped="0"/);
});

test('servers that fail on one address are explained once', async (t) => {
  for (const port of [9, await reservedPort(t)]) {
    const mcpServers = Object.fromEntries(['a', 'b', 'c'].map((name) => [name, { url: `http://127.0.0.1:${port}/${name}` }]));
    const { stdout } = await smoke(t, ['servers.json'], { files: { 'servers.json': { mcpServers } } });
    assert.equal(stdout.match(/connection refused by/g).length, 1);
    assert.match(stdout, new RegExp(`^3 servers fail for one reason: a, b.* c\\. .*127.0.0.1:${port}\\.$`, 'm'));
  }
});

test('under GitHub Actions failures are annotated, and --json still prints the report alone', async (t) => {
  const [mock, env] = [await serve(t, toolError()), { GITHUB_ACTIONS: 'true' }];
  const annotation = /^::error title=[^:]+::list_items returned an error: database is down/m;
  assert.match((await smoke(t, [mock.url], { env })).stdout, annotation);
  const run = await smoke(t, [mock.url, '--json'], { env });
  assert.match(run.stderr, annotation);
  assert.deepEqual(JSON.parse(run.stdout), run.report);
});

test('colour and progress appear only on a terminal', async (t) => {
  const mock = await serve(t);
  const under = ['sh', '-c', 'script -qec "$*" /dev/null', 'sh'];
  const coloured = await smoke(t, [mock.url], { under });
  assert.ok(coloured.stdout.includes('\x1b[32mPASS') && coloured.stdout.includes('Tested 1 of 1'));
  assert.ok(!(await smoke(t, [mock.url], { under, env: { NO_COLOR: '1' } })).stdout.includes('\x1b[32m'));
  assert.ok(!(await smoke(t, [mock.url])).everything.includes('\x1b'));
});

table(
  'an output that cannot be written stops the run before any probe',
  {
    'a report folder that is a file': ['--report-dir', 'taken'],
    'a file under a file': ['--junit', 'taken/junit.xml'],
    'a folder for a file': ['--html', 'home'],
  },
  async (t, args) => {
    const mock = await serve(t);
    const run = await smoke(t, [mock.url, ...args], { files: { taken: 'a file' } });
    assertExit(run, 2);
    assert.match(run.stderr, new RegExp(`Cannot write ${args[1]}`));
    assert.deepEqual(mock.exchanges, []);
  },
);

test('an output that fails late costs no other', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t, { on: { initialize: () => fs.mkdirSync(sandbox.path('ci/junit.xml')) } });
  const run = await sandbox.run([mock.url, ...CI_FILES]);
  assertExit(run, 2);
  assert.match(run.stderr, /Cannot write ci\/junit.xml/);
  assert.ok(run.report && run.log && run.files['ci/page.html'] && run.files['ci/summary.md']);
});

test("the log's commands repeat the failure against a server that needs a key and a session", async (t) => {
  const sandbox = new Sandbox(t);
  const key = `${SECRET} '$(false)"`;
  const mock = await serve(t, {
    ...toolError(),
    tools: [readOnlyTool("list_it's_$HOME")],
    http: (x) => (x.headers['x-api-key'] === key && x.query.get('token') === SECRET) || x.respond(401),
  });
  const run = await sandbox.run([`${mock.url}?token=${SECRET}&page=[1]`, '-H', `X-API-Key: ${key}`]);
  const steps = mock.methods;
  assert.match(run.log, /# First set: TOKEN X_API_KEY\n/);

  const PATH = `${path.dirname(binary)}:${process.env.PATH}`;
  const env = { PATH, HOME: sandbox.home, X_API_KEY: key, TOKEN: SECRET };
  const [, rerun, byHand] = run.log.split(/# This server alone:|# The same steps by hand:/);
  for (const script of [rerun, byHand]) {
    mock.exchanges.length = 0;
    const { stdout } = await promisify(execFile)('sh', ['-c', `${script}\ntrue`], { cwd: sandbox.cwd, env });
    assert.match(stdout, /database is down/);
    assert.deepEqual([mock.methods, mock.sessions.size], [steps, 0]);
  }
  assert.equal(mock.exchanges[0].headers['user-agent'].split('/')[0], 'curl');
});

test('the command that repeats a server finds one with a comma in its name', async (t) => {
  const [sandbox, { url }] = [new Sandbox(t), await serve(t)];
  sandbox.write('mcp.json', { mcpServers: { 'Docs, staging': { url }, Docs: { url }, staging: { url } } });
  const { rerun } = (await sandbox.run(['mcp.json'])).report.servers[0];
  const again = await sandbox.run(rerun.slice(1));
  assert.deepEqual(again.report.servers.map((server) => server.apiName), ['Docs, staging']);
  assert.match((await sandbox.run(['call', 'mcp.json', 'ping'])).stderr, /such as --only 'Docs {2}staging'/);
});

test('a baseline accepts additions and fails on a removal, though the key in the URL has changed', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t, { tools: [readOnlyTool('list_items'), tool('delete_items')] });
  const baseline = jsonReportOf(await sandbox.run([`${mock.url}?api_key=old-${SECRET}`]));
  const again = () => sandbox.run([`${mock.url}?api_key=new-${SECRET}`, '--baseline', baseline]);
  mock.tools.push(tool('add_item'));
  assertVerdict((await again()).server, 'passed', ['baseline-extended'], /add_item/);
  mock.tools = [readOnlyTool('list_items')];
  const run = await again();
  assertVerdict(run.server, 'failed', ['baseline-broken'], /delete_items/);
  assertExit(run, 1);
});
