// mcp-smoke call: requests of the user's choosing.
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { SECRET, table } from '../support/cases.mjs';
import { reservedPort, serve } from '../support/http.mjs';
import { STATELESS, hang, text, tool } from '../support/mock.mjs';
import { BROWSER, serveProtected } from '../support/provider.mjs';
import { Sandbox, assertExit, smoke, until } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const ADD = ['tools/call', '--params', '{"name":"add_item","arguments":{"region":"eu"}}'];
const onCall = (handler, more) => ({ on: { 'tools/call': handler }, ...more });

table(
  'call',
  {
    'prints the result, and sends nothing else but the list that has its schema': {
      check({ run, mock }) {
        assert.deepEqual(JSON.parse(run.stdout), text('three items'));
        assert.deepEqual(mock.methods, ['initialize', 'notifications/initialized', 'tools/list', 'tools/call']);
        assert.deepEqual(mock.received('tools/call')[0].params.arguments, { region: 'eu' });
        assert.deepEqual([mock.sessions.size, run.files], [0, {}]);
      },
    },
    'works over HTTP+SSE': { server: { transport: 'sse' }, stdout: /three items/ },
    'sends any method': {
      server: { on: { 'vendor/status': () => ({ fine: true }) } },
      args: ['vendor/status'],
      stdout: /"fine": true/,
    },
    'prints a long result whole': {
      server: onCall(() => text(`${'word '.repeat(5000)}end`)),
      stdout: /(word ){5000}end/,
    },
    'mirrors headers in the stateless revision': {
      server: {
        revisions: [STATELESS],
        tools: [
          tool('add_item', {
            inputSchema: { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } },
          }),
        ],
      },
      check: ({ mock }) => assert.equal(mock.received('tools/call')[0].headers['mcp-param-region'], 'eu'),
    },
    'masks secrets in the result': {
      server: onCall((x) => text(`your key is ${x.headers['x-api-key']}.`)),
      args: [...ADD, '-H', `X-API-Key: ${SECRET}`],
      stdout: /your key is/,
    },
    'puts progress and logs on standard error': {
      server: onCall((x) => {
        x.notify('notifications/progress', {
          progressToken: x.params._meta.progressToken,
          progress: 1,
          message: 'halfway',
        });
        x.notify('notifications/message', { level: 'info', data: 'disk is slow' });
      }),
      stderr: /halfway[^]*disk is slow/,
      check: ({ run }) => assert.deepEqual(JSON.parse(run.stdout), text('three items')),
    },
    'advertises elicitation and declines by default': {
      server: onCall(async (x) => text((await x.ask('elicitation/create', { message: 'Sure?' })).result.action)),
      stdout: /decline/,
      check: ({ mock }) => assert.ok(mock.exchanges[0].params.capabilities.elicitation),
    },
    'exits 1 on isError': {
      server: onCall(() => text('out of stock', { isError: true })),
      exit: 1,
      stdout: /out of stock/,
    },
    'exits 1 on an error': { server: onCall((x) => x.fail(-32602, 'No such tool')), exit: 1, stderr: /No such tool/ },
    'is not repeated when the connection is cut': {
      server: onCall((x) => x.cut()),
      exit: 1,
      stderr: /lost its connection/,
      check: ({ mock }) => assert.equal(mock.received('tools/call').length, 1),
    },
    "does not repeat a vendor's method either": {
      server: { on: { 'vendor/charge': (x) => x.cut() } },
      args: ['vendor/charge'],
      exit: 1,
      check: ({ mock }) => assert.equal(mock.received('vendor/charge').length, 1),
    },
  },
  async (t, { server, args = ADD, exit = 0, stdout = /^/, stderr = /^/, check }) => {
    const mock = await serve(t, server);
    const run = await smoke(t, ['call', mock.url, ...args]);
    assertExit(run, exit);
    assert.match(run.stdout, stdout);
    assert.match(run.stderr, stderr);
    assert.ok(!run.everything.includes(SECRET));
    check?.({ run, mock });
  },
);

const RETRY_NOW = { 'retry-after': '0' };
table(
  'call sends a tools/call once, though it is answered with',
  {
    'a 401': (x) => x.respond(401, '', { 'www-authenticate': 'Bearer error="invalid_token"' }),
    'a 404 for its session': (x) => x.fail(-32001, 'Session not found', undefined, 404),
    'a 400 for its session': (x) => x.fail(-32000, 'No valid session ID provided', undefined, 400),
    'a 429': (x) => x.respond(429, '', RETRY_NOW),
    'a 503': (x) => x.respond(503, '', RETRY_NOW),
    'a stream that ends with no reply': (x) => void x.stream().end(),
  },
  async (t, answer) => {
    const mock = await serve(t, onCall(answer));
    assertExit(await smoke(t, ['call', mock.url, ...ADD]), 1);
    assert.equal(mock.received('tools/call').length, 1);
  },
);

test("call does not renew its token and try again after a 401 that may be the tool's own", async (t) => {
  const http = (x) => x.method === 'tools/call' && x.fail(-32000, 'The back end refused', undefined, 401);
  const [{ url, mock }, sandbox] = [await serveProtected(t, { http }), new Sandbox(t)];
  assertExit(await sandbox.run(['login', url], { env: { BROWSER } }), 0);
  assertExit(await sandbox.run(['call', url, ...ADD]), 1);
  assert.equal(mock.received('tools/call').length, 1);
});

test('call starts a command', async (t) => {
  const sandbox = new Sandbox(t);
  const run = await sandbox.run(['call', 'tools/list', '--', ...stdioServer(sandbox)]);
  assertExit(run, 0);
  assert.equal(JSON.parse(run.stdout).tools[0].name, 'list_items');
});

test('call needs --only to choose among the servers of a file', async (t) => {
  const [one, two] = [await serve(t), await serve(t)];
  const files = {
    'mcp.json': { mcpServers: { one: { type: 'http', url: one.url }, two: { type: 'http', url: two.url } } },
  };
  const undecided = await smoke(t, ['call', 'mcp.json', 'ping'], { files });
  assertExit(undecided, 2);
  assert.match(undecided.stderr, /--only/);
  assertExit(await smoke(t, ['call', 'mcp.json', 'ping', '--only', 'two'], { files }), 0);
  assert.deepEqual([one.methods.length, two.methods.at(-1)], [0, 'ping']);
});

test('call says why it could not connect', async (t) => {
  const run = await smoke(t, ['call', `http://127.0.0.1:${await reservedPort(t)}/mcp`, 'ping']);
  assertExit(run, 1);
  assert.match(run.stderr, /connection refused/);
  assert.equal(run.stdout, '');
});

test('Ctrl-C cancels a call at the server', async (t) => {
  const mock = await serve(t, onCall(hang));
  const run = new Sandbox(t).start(['call', mock.url, ...ADD]);
  const call = await until(() => mock.received('tools/call')[0]);
  run.child.kill('SIGINT');
  assertExit(await run.done, 130);
  assert.equal(mock.received('notifications/cancelled')[0].params.requestId, call.id);
});

const argumentsOf = (mock) => mock.received('tools/call').map(({ params }) => params.arguments);
const withArguments = (values) => JSON.stringify({ name: 'list_items', arguments: values });

test('call fills in variables at any depth of @FILE, and leaves a bare $NAME alone', async (t) => {
  const mock = await serve(t, onCall((x) => text(JSON.stringify(x.params.arguments))));
  const files = { 'p.json': withArguments({ a: [{ b: '{{SHELF}}/${SHELF}' }], price: '$HOME $5 $', api_key: '${K}' }) };
  const run = await smoke(t, ['call', mock.url, 'tools/call', '--params', '@p.json', '--var', 'SHELF=a"{{b}}'], { files, env: { K: SECRET } });
  assertExit(run, 0);
  assert.deepEqual(argumentsOf(mock), [{ a: [{ b: 'a"{{b}}/a"{{b}}' }], price: '$HOME $5 $', api_key: SECRET }]);
  assert.ok(!run.everything.includes(SECRET));
});

/** Runs it with that text on standard input. */
function piped(t, args, input) {
  const run = new Sandbox(t).start(args, { input: 'pipe' });
  run.child.stdin.on('error', () => {}).end(input);
  return run.done;
}

table(
  'call exits 2 and sends nothing for',
  {
    'a variable with no value': [['tools/call', '--params', withArguments({ a: '{{GONE}}' })], '', /GONE/],
    'a missing @FILE': [['ping', '--params', '@gone.json'], '', /gone\.json/],
    'initialize with params': [['initialize', '--params', '{"a": 1}'], '', /--protocol/],
    'an empty input': [['-'], '\n', /no request/],
    'a later line that is not JSON': [['-'], '{"method": "ping"}\n\n{"method"\n', /Line 3/],
    'a line with an unknown key': [['-'], '{"method": "ping", "param": {}}', /"param"/],
    '- with --params': [['-', '--params', '{}'], '{"method": "ping"}', /--params/],
    '- with --elicit ask': [['-', '--elicit', 'ask'], '{"method": "ping"}', /--elicit/],
  },
  async (t, [args, input, says]) => {
    const mock = await serve(t);
    const run = await piped(t, ['call', mock.url, ...args], input);
    assertExit(run, 2);
    assert.match(run.stderr, says);
    assert.deepEqual(mock.methods, []);
  },
);

test('call - prints a line for each request of one session, and goes on after an error', async (t) => {
  const mock = await serve(t);
  const lines = ['{"method": "initialize"}', '{"method": "no/such"}', `{"method": "tools/call", "params": ${withArguments({ a: '{{A}}' })}}`];
  const run = await piped(t, ['call', mock.url, '-', '--var', 'A=b'], lines.join('\r\n'));
  assertExit(run, 1);
  const [handshake, unknown, result, ...rest] = run.stdout.trim().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual([handshake.capabilities, unknown.error.code, result, rest], [{ tools: {} }, -32601, text('three items'), []]);
  assert.deepEqual([mock.received('initialize').length, argumentsOf(mock), mock.sessions.size], [1, [{ a: 'b' }], 0]);
});

test('call - answers a line before the next is written, and a bad line ends the session', async (t) => {
  const mock = await serve(t);
  const run = new Sandbox(t).start(['call', mock.url, '-'], { input: 'pipe' });
  run.child.stdin.write('{"method": "ping"}\n');
  await until(() => run.stdout === '{}\n');
  run.child.stdin.write('nonsense\n');
  assertExit(await run.done, 2);
  assert.equal(mock.sessions.size, 0);
});

test('call - stops once its output is closed', async (t) => {
  const mock = await serve(t);
  const run = new Sandbox(t).start(['call', mock.url, '-'], { input: 'pipe' });
  run.child.stdout.destroy();
  run.child.stdin.end('{"method": "ping"}\n'.repeat(5));
  assertExit(await run.done, 2);
  assert.equal(mock.received('ping').length, 1);
});

test('call - sends nothing after a request that got no answer', async (t) => {
  const mock = await serve(t, { on: { 'vendor/charge': (x) => x.cut() } });
  assertExit(await piped(t, ['call', mock.url, '-'], '{"method": "vendor/charge"}\n{"method": "ping"}\n'), 1);
  assert.deepEqual(mock.received('ping'), []);
});

for (const revision of ['2025-11-25', STATELESS]) {
  test(`call --dry-run sends nothing, and its curl commands work in ${revision}`, { skip: process.platform === 'win32' }, async (t) => {
    const mock = await serve(t, { revisions: [revision] });
    const args = ['call', mock.url, ...ADD, '--protocol', revision, '-H', `X-API-Key: ${SECRET}`];
    const run = await smoke(t, [...args, '--dry-run', '--json']);
    assertExit(run, 0);
    assert.deepEqual([mock.exchanges, run.files, run.everything.includes(SECRET)], [[], {}, false]);

    const { requests, curl } = JSON.parse(run.stdout);
    const { stdout } = await promisify(exec)(curl.join('\n'), { env: { PATH: process.env.PATH, X_API_KEY: SECRET } });
    assert.match(stdout, /three items/);
    assertExit(await smoke(t, args), 0);
    const [byCurl, byCall] = mock.received('tools/call');
    assert.deepEqual([byCurl.message, byCurl.headers['x-api-key'], byCall.params], [requests[0], SECRET, requests[0].params]);
  });
}

test('call --dry-run starts no command', async (t) => {
  const run = await smoke(t, ['call', 'ping', '--dry-run', '--', process.execPath, '-e', 'fs.writeFileSync("started", "")']);
  assertExit(run, 0);
  assert.deepEqual([JSON.parse(run.stdout).method, run.files], ['ping', {}]);
});

const FORM = {
  type: 'object',
  required: ['name'],
  properties: {
    name: { type: 'string' },
    size: { type: 'integer', minimum: 1, default: 3 },
    gift: { type: 'boolean' },
    colours: { type: 'array', items: { type: 'string', enum: ['red', 'blue'] } },
  },
};
table(
  '--elicit ask',
  {
    'reads each field by its type': ['17\n2\ny\nred, blue\n', { action: 'accept', content: { name: '17', size: 2, gift: true, colours: ['red', 'blue'] } }],
    'asks again after a wrong value, and takes defaults': ['\nAda\n0\nmany\n\n\n\n', { action: 'accept', content: { name: 'Ada', size: 3 } }],
    'can decline': ['Ada\n/decline\n', { action: 'decline' }],
    'cancels, and exits 2, if nobody answers': ['', { action: 'cancel' }, 2],
  },
  async (t, [input, expected, exit = 0]) => {
    let reply;
    const mock = await serve(t, onCall(async (x) => void (reply = await x.ask('elicitation/create', { message: 'Who?', requestedSchema: FORM }))));
    assertExit(await piped(t, ['call', mock.url, ...ADD, '--elicit', 'ask'], input), exit);
    assert.deepEqual(reply.result, expected);
  },
);

const NEEDS_TWO = { tools: [tool('list_items', { inputSchema: { ...FORM, required: ['name', 'size'] } })] };
table(
  'call asks for a missing argument',
  {
    'on a terminal': ['5\n', 0, [{ name: 'Ada', size: 5 }]],
    'and sends nothing after /cancel': ['/cancel\n', 2, []],
  },
  async (t, [typed, exit, sent]) => {
    if (process.platform !== 'linux') return t.skip("it needs util-linux's script");
    const mock = await serve(t, NEEDS_TWO);
    const under = ['sh', '-c', 'exec script -qec "$*" /dev/null', 'sh'];
    const run = new Sandbox(t).start(['call', mock.url, 'tools/call', '--params', `'${withArguments({ name: 'Ada' })}'`], { under, input: 'pipe' });
    await until(() => run.stdout.includes('size (integer'));
    run.child.stdin.write(typed);
    assertExit(await run.done, exit);
    assert.deepEqual(argumentsOf(mock), sent);
  },
);

test('call asks for no argument without a terminal', async (t) => {
  const mock = await serve(t, NEEDS_TWO);
  assertExit(await piped(t, ['call', mock.url, 'tools/call', '--params', withArguments({})], 'Ada\n5\n'), 0);
  assert.deepEqual(argumentsOf(mock), [{}]);
});
