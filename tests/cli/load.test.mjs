// Under load the run slows down, or says that it ran out. It never blames a server for what it did itself.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import { test } from 'node:test';
import { table } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { text } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, binary, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const JSON_TYPE = { 'content-type': 'application/json' };

const fleetOf = (size, entry) => ({
  'mcp.json': { mcpServers: Object.fromEntries(Array.from({ length: size }, (_, n) => [`s${n}`, entry(n)])) },
});
const behind = (mock, size) => fleetOf(size, (n) => ({ type: 'http', url: `${mock.url}?as=${n}` }));
const codesOf = (run) => new Set(run.report.servers.flatMap(({ findings }) => findings.map(({ code }) => code)));
const callsRun = (mock) => mock.received('tools/call').filter(({ refused }) => !refused);

/** Lets `most` requests a second through, and refuses the rest. */
function limiter(most, status, headers) {
  let [second, count] = [0, 0];
  return (x) => {
    const now = Math.floor(performance.now() / 1000);
    if (now !== second) [second, count] = [now, 0];
    x.refused = ++count > most;
    if (x.refused) x.respond(status, 'Slow down', headers);
  };
}

table(
  'a rate limit on one origin fails nobody',
  {
    '429 with Retry-After': [429, { 'retry-after': '1' }],
    '429 without it': [429, {}],
  },
  async (t, refusal) => {
    const mock = await serve(t, { http: limiter(50, ...refusal) });
    const run = await smoke(t, ['mcp.json', '--fail-on', 'warning'], { files: behind(mock, 30) });
    assertExit(run, 0);
    assert.deepEqual([run.report.totals.passed, [...codesOf(run)]], [30, ['paced']]);
    assert.match(run.stdout, /slowed by a rate limit/);
    assert.equal(callsRun(mock).length, 30);
    assert.equal(mock.sessions.size, 0, 'every session is ended');
  },
);

/** Refuses each server's first handshake, which shows a limit, and then answers every call with `refuse`. */
function serveLimited(t, status, refuse) {
  const seen = new Set();
  const initialize = (x) => {
    if (seen.size < seen.add(x.query.get('as')).size) x.respond(status, '', { 'retry-after': '0' });
  };
  return serve(t, { on: { initialize, 'tools/call': refuse } });
}

table(
  'on a limited origin, a call that may have run is not sent again',
  {
    "a tool's own 429": [429, (x) => x.fail(-32000, 'Upstream is busy', undefined, 429)],
    "a proxy's bare 503": [503, (x) => x.respond(503, 'upstream reset')],
    'a 503 where the limit is a 429': [429, (x) => x.respond(503, '', { 'retry-after': '0' })],
  },
  async (t, [status, refuse]) => {
    const mock = await serveLimited(t, status, refuse);
    const run = await smoke(t, ['mcp.json'], { files: behind(mock, 4) });
    assert.deepEqual([run.report.totals.passed, mock.received('tools/call').length], [0, 4]);
  },
);

test('a pinned call that a limited origin refuses is our error, and is sent once', async (t) => {
  const mock = await serveLimited(t, 429, (x) => x.respond(429, '', { 'retry-after': '0' }));
  const files = behind(mock, 3);
  const pins = Object.keys(files['mcp.json'].mcpServers).map((name) => [name, { tool: 'list_items' }]);
  files['safe.json'] = { servers: Object.fromEntries(pins) };
  const run = await smoke(t, ['mcp.json', '--safe-tools', 'safe.json'], { files });
  for (const server of run.report.servers) assertVerdict(server, 'error', ['origin-crowded', 'paced', 'check-not-run']);
  assert.equal(mock.received('tools/call').length, 3);
});

test('a server that --limit leaves out does not crowd its origin', async (t) => {
  const mock = await serve(t, { on: { 'tools/call': (x) => x.respond(429) } });
  assertVerdict((await smoke(t, ['mcp.json', '--limit', '1'], { files: behind(mock, 2) })).server, 'failed', ['http-rate-limited']);
});

test('a server whose call alone is refused, time and again, fails', async (t) => {
  const mock = await serve(t, { on: { 'tools/call': (x) => x.query.get('as') === '0' && x.respond(429, '', { 'retry-after': '0' }) } });
  const { servers } = (await smoke(t, ['mcp.json'], { files: behind(mock, 2) })).report;
  assertVerdict(servers[0], 'failed', ['http-rate-limited', 'paced']);
  assertVerdict(servers[1], 'passed');
});

test('an origin that is down is not said to have slowed the run', async (t) => {
  const run = await smoke(t, ['mcp.json'], { files: behind(await serve(t, { http: (x) => x.respond(503) }), 3) });
  assert.match(run.stdout, /3 failed in [^,]+$/m);
});

test('a session that the rate limit keeps us from ending is noted', async (t) => {
  const mock = await serve(t, { http: (x) => x.request.method === 'DELETE' && x.respond(429, '', { 'retry-after': '60' }) });
  const run = await smoke(t, ['mcp.json'], { files: behind(mock, 2) });
  for (const server of run.report.servers) assertVerdict(server, 'passed', ['session-left-open']);
});

test('--deadline blames neither a server that is waited for nor one that had no turn', async (t) => {
  const files = behind(await serve(t, { tools: [] }), 2);
  const run = await smoke(t, ['mcp.json', '--wait', '60', '--jobs', '1', '--deadline', '1'], { files });
  for (const server of run.report.servers) assertVerdict(server, 'error', ['deadline-passed']);
  assert.match(run.report.servers[1].findings[0].hint, /had not begun/);
});

test('one server that is down fails, and is not taken for a limit', async (t) => {
  const mock = await serve(t, { http: (x) => x.query.get('as') === '0' && x.respond(503) });
  const run = await smoke(t, ['mcp.json'], { files: behind(mock, 4) });
  assert.deepEqual([run.report.totals.passed, run.report.totals.failed, [...codesOf(run)]], [3, 1, ['http-server-error']]);
  assert.equal(mock.exchanges.filter((x) => x.query.get('as') === '0' && x.method === 'initialize').length, 2);
});

test('servers that wait for a job take over the connections to their origin', async (t) => {
  const mock = await serve(t);
  assertExit(await smoke(t, ['mcp.json', '--jobs', '1'], { files: behind(mock, 20) }), 0);
  assert.ok(new Set(mock.exchanges.map(({ request }) => request.socket)).size < 20);
});

test('a reply of too many values is our limit, not a failure', async (t) => {
  const rows = `[${'{},'.repeat(4_000_000)}{}]`;
  const reply = (x) => x.respond(200, `{"jsonrpc":"2.0","id":${x.id},"result":{"content":[],"rows":${rows}}}`, JSON_TYPE);
  const mock = await serve(t, { on: { 'tools/call': reply } });
  assertVerdict((await smoke(t, [mock.url])).server, 'error', ['out-of-resources'], /4 million values/);
});

test('no more stdio servers are busy starting than there are cores', async (t) => {
  const sandbox = new Sandbox(t);
  // It spins, and notes how many others do at that moment.
  const [command, ...args] = stdioServer(sandbox, () => {
    for (const end = Date.now() + 300; Date.now() < end; ) fs.writeFileSync(`starting/${process.pid}`, '');
    fs.appendFileSync('crowds', `${fs.readdirSync('starting').length}\n`);
    fs.rmSync(`starting/${process.pid}`);
  });
  const size = os.availableParallelism() + 6;
  fs.mkdirSync(sandbox.path('starting'));
  sandbox.write('mcp.json', fleetOf(size, () => ({ command, args }))['mcp.json']);
  const run = await sandbox.run(['mcp.json']);
  assert.equal(run.report.totals.passed, size);
  // A server that the machine has starved looks idle, and may let one more in.
  assert.ok(Math.max(...run.files.crowds.trim().split('\n')) <= os.availableParallelism() + 2, run.files.crowds);
});

test('stdio servers that only wait do not hold up the rest', async (t) => {
  const sandbox = new Sandbox(t);
  // Each answers only once all have started.
  const [command, ...args] = stdioServer(sandbox, async () => {
    fs.writeFileSync(`started/${process.pid}`, '');
    while (fs.readdirSync('started').length < 8) await new Promise((resolve) => setTimeout(resolve, 300));
  });
  fs.mkdirSync(sandbox.path('started'));
  sandbox.write('mcp.json', fleetOf(8, () => ({ command, args }))['mcp.json']);
  assert.equal((await sandbox.run(['mcp.json', '--startup-timeout', '9'])).report.totals.passed, 8);
});

// Sanitizers and emulators take memory of their own, and reserve more than any limit.
const isPlain = process.platform === 'linux' && !/__[at]san_init|^#!/.test(fs.readFileSync(binary, 'latin1'));
const onlyPlain = { skip: !isPlain && 'it needs an ordinary Linux program' };

test('300 servers pass in 768 MiB of address space', onlyPlain, async (t) => {
  const files = behind(await serve(t), 300);
  const run = await smoke(t, ['mcp.json'], { files, under: ['prlimit', `--as=${768 * 2 ** 20}`] });
  assert.equal(run.report?.totals.passed, 300, run.stderr);
});

test('200 stdio servers pass under a limit of 128 threads and processes', onlyPlain, async (t) => {
  if (process.getuid() !== 0) return t.skip('the limit counts all of a user, so it needs a user of its own');
  const sandbox = new Sandbox(t);
  const answers = [
    '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}',
    '{"tools":[{"name":"list_items","inputSchema":{"type":"object"}}]}',
    JSON.stringify(text('three items')),
  ].map((result, n) => `${n === 1 ? 'read x; ' : ''}read x; echo '{"jsonrpc":"2.0","id":${n},"result":${result}}'`);
  sandbox.write('mcp.json', fleetOf(200, () => ({ command: 'sh', args: ['-c', answers.join('; ')] }))['mcp.json']);
  fs.copyFileSync(binary, sandbox.path('program'));
  fs.chmodSync(sandbox.cwd, 0o777);
  const asNobody = 'setpriv --reuid 64123 --regid 64123 --clear-groups prlimit --nproc=128 ./program mcp.json';
  const run = await sandbox.run([], { under: ['sh', '-c', `exec ${asNobody}`] });
  assert.equal(run.report?.totals.passed, 200, run.stdout + run.stderr);
});

test('50 replies of 20 MiB take under 600 MiB', onlyPlain, async (t) => {
  const large = Buffer.from(JSON.stringify(text('three items '.repeat((20 * 2 ** 20) / 12))));
  const reply = (x) => {
    x.answered = true;
    x.response.writeHead(200, JSON_TYPE).write(`{"jsonrpc":"2.0","id":${x.id},"result":`);
    x.response.write(large);
    x.response.end('}');
  };
  const files = behind(await serve(t, { on: { 'tools/call': reply } }), 50);
  const run = await smoke(t, ['mcp.json'], { files, under: ['time', '--format', '%M'] });
  assert.equal(run.report.totals.passed, 50);
  t.diagnostic(`${Math.round(run.stderr / 1024)} MiB`);
  assert.ok(run.stderr / 1024 < 600, `${run.stderr} KiB`);
});
