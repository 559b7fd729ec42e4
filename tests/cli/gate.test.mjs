// Many calls in one probe: --all, the checks of a --safe-tools file, and the guards of --deep.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import Ajv from 'ajv/dist/2020.js';
import { SECRET, failed, httpCases, passed, pinned, skipped, stdioCases, table, untested } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { hang, readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, repository, smoke, until } from '../support/smoke.mjs';

const string = { type: 'string' };
const taking = (name, properties) =>
  readOnlyTool(name, { inputSchema: { type: 'object', properties, required: Object.keys(properties) } });
const json = (value) => text(JSON.stringify(value));
const error = (said) => text(said, { isError: true });
const TOOLS = [
  taking('get_order', { orderId: string }),
  readOnlyTool('list_orders'),
  readOnlyTool('list_customers'),
  taking('get_customer', { id: string }),
  tool('delete_order'),
];
const REPLIES = {
  list_orders: () => json({ orders: [{ id: 'O-7', url: 'https://shop.test/7' }] }),
  list_customers: () => json([]),
  get_order: ({ orderId }) => (orderId === 'O-7' ? json({ total: 4200, to: { a: 1, b: 2 } }) : error('Gone.')),
};
const shop = (replies = {}, more = {}) => ({
  tools: TOOLS,
  ...more,
  on: { 'tools/call': ({ params }) => ({ ...REPLIES, ...replies })[params.name](params.arguments), ...more.on },
});
const offering = (capabilities) => (x) => ({ ...x.envelope().result, capabilities: { tools: {}, ...capabilities } });
const sent = (mock) => mock.received('tools/call').map(({ params }) => ({ name: params.name, arguments: params.arguments }));
const ALL = ['--all'];

httpCases('--all', {
  'calls each safe tool once, and says why it called no other': {
    server: shop(),
    args: [...ALL, '--junit', 'junit.xml'],
    is: passed(),
    calls: 3,
    check({ run, probe, mock }) {
      assert.deepEqual(sent(mock).at(-1), { name: 'get_order', arguments: { orderId: 'O-7' } });
      assert.deepEqual(
        probe.calls.map((call) => [call.tool, call.status]),
        sent(mock).map(({ name }) => [name, 'passed']),
      );
      assert.deepEqual(
        probe.uncalled.map((row) => row.tool),
        ['get_customer', 'delete_order'],
      );
      assert.match(run.stdout, /5 tools, 3 of 3 calls passed, 2 not called/);
      assert.match(run.log, /Not called: +get_customer: it needs "id"/);
      assert.match(run.files['junit.xml'], /<testcase name="toolsCall get_order"/);
    },
  },
  'goes on after a failure, which the released fields describe': {
    server: shop({ list_customers: () => error('undefined has no map') }),
    args: ALL,
    is: failed('tool-error'),
    calls: 3,
    check({ run, probe }) {
      assert.deepEqual([probe.toolCalled, probe.steps.toolsCall.status], ['list_customers', 'failed']);
      assert.equal(probe.calls[run.server.findings[0].call].tool, 'list_customers');
    },
  },
  'takes no address from a result': {
    server: shop({}, { tools: [readOnlyTool('list_orders'), taking('get_page', { url: string })] }),
    args: ALL,
    is: passed(),
  },
  'takes an identifier from a resource': {
    server: shop(
      {},
      {
        tools: [TOOLS[0]],
        on: {
          initialize: offering({ resources: {} }),
          'resources/list': () => ({ resources: [{ uri: 'shop://orders/O-7', name: 'latest' }] }),
          'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: 'shop://orders/{id}', name: 'o' }] }),
        },
      },
    ),
    args: ALL,
    is: passed(),
    calls: 1,
  },
  'takes one from a completion': {
    server: shop(
      {},
      {
        tools: [TOOLS[0]],
        on: {
          initialize: offering({ prompts: {}, completions: {} }),
          'prompts/list': () => ({ prompts: [{ name: 'chase', arguments: [{ name: 'orderId' }] }] }),
          'completion/complete': () => ({ completion: { values: ['O-7'] } }),
        },
      },
    ),
    args: ALL,
    is: passed(),
    calls: 1,
  },
  'is no pass if it is cut short while it looks for one': {
    server: shop({}, { tools: [readOnlyTool('list_notes'), TOOLS[0]], on: { initialize: offering({ resources: {} }), 'resources/list': hang, 'resources/templates/list': hang, 'tools/call': () => text('none') } }),
    args: [...ALL, '--deadline', '3'],
    is: untested('deadline-passed'),
  },
  'withholds what it took, wherever previews are': {
    server: shop({ get_order: () => error('TypeError: x is undefined') }),
    args: [...ALL, '--no-preview'],
    is: failed('tool-error'),
    calls: 3,
    check: ({ run }) => assert.doesNotMatch(run.everything, /O-7/),
  },
  'waits out a rate limit that its own calls have met': {
    server: {
      tools: [TOOLS[1], TOOLS[2]],
      on: { 'tools/call': (x) => (x.mock.received('tools/call').length === 2 ? x.respond(429, '', { 'retry-after': '0' }) : undefined) },
    },
    args: ALL,
    is: passed('paced'),
    calls: 3,
  },
  'stops once a call has lost its connection': {
    server: { tools: [TOOLS[1], TOOLS[2]], on: { 'tools/call': (x) => ((x.answered = true), x.request.socket.destroy()) } },
    args: ALL,
    is: failed('connection-lost'),
    calls: 1,
  },
  'stops at 50 calls': {
    server: { tools: Array.from({ length: 60 }, (_, n) => readOnlyTool(`list_items_${n}`)) },
    args: ALL,
    is: passed('call-limit-reached'),
    says: /did not call 10 safe tools/,
    calls: 50,
    check: ({ probe }) => assert.equal(probe.uncalled.filter(({ reason }) => /limit/.test(reason)).length, 10),
  },
  'does not count checks towards those 50': {
    server: { tools: Array.from({ length: 51 }, (_, n) => readOnlyTool(`list_items_${n}`)) },
    ...pinned({ checks: [{ tool: 'list_items_50' }] }, ALL),
    is: passed(),
    calls: 51,
  },
  'obeys never': { server: shop(), ...pinned({ never: ['*_ORDERS'] }, ALL), is: passed(), calls: 1 },
  'obeys skip': {
    server: shop(),
    ...pinned({ skip: 'billed' }, ALL),
    is: skipped('no-safe-tool', 'credentials-untested'),
    calls: 0,
  },
  'obeys --safety': {
    server: { tools: [readOnlyTool('list_items'), tool('list_boats')] },
    args: [...ALL, '--safety', 'annotated'],
    is: passed(),
  },
});

test('neither --all nor a check calls a tool that is turned off', async (t) => {
  const mock = await serve(t, shop());
  const files = {
    'mcp.json': { mcpServers: { shop: { url: mock.url, disabledTools: ['list_orders'] } } },
    'safe.json': { servers: { shop: { checks: [{ tool: 'list_orders' }] } } },
  };
  const run = await smoke(t, ['mcp.json', '--all', '--safe-tools', 'safe.json'], { files });
  assert.deepEqual(sent(mock), [{ name: 'list_customers', arguments: {} }]);
  assert.match(run.server.probe.uncalled.find((row) => row.tool === 'list_orders').reason, /turned off/);
});

const listing = { tool: 'list_orders', keep: { order: '/orders/0/id' } };
const getting = (expect, orderId = '${order}') => ({ tool: 'get_order', arguments: { orderId }, expect });
const checking = (...checks) => ({ server: shop(), ...pinned({ checks }), calls: checks.length });
const unmet = (says) => ({ is: failed('expectation-failed'), says });

httpCases('a check', {
  'uses what an earlier one kept, and compares whole values': {
    ...checking(listing, getting({ equals: { '/to': { b: 2, a: 1 } }, schema: { required: ['total'] }, text: ['42'] })),
    is: passed(),
  },
  'shows a value that differs': { ...checking(listing, getting({ equals: { '/total': 42 } })), ...unmet(/42, and is 4200/) },
  'names a part that is missing': { ...checking(listing, getting({ equals: { '/tax': 1 } })), ...unmet(/has no \/tax/) },
  'holds the result to a schema': { ...checking(getting({ schema: { required: ['tax'] } }, 'O-7')), ...unmet(/required/) },
  'fails on a misspelt keyword in its schema': {
    ...checking(getting({ schema: { properties: { to: { requried: ['c'] } } } }, 'O-7')),
    is: failed('check-not-run'),
    says: /unknown keyword: \/properties\/to\/requried/,
    calls: 0,
  },
  'fails on a keyword of another draft': {
    ...checking(getting({ schema: { dependencies: { total: ['tax'] }, additionalItems: false } }, 'O-7')),
    is: failed('check-not-run'),
    calls: 0,
  },
  'takes annotations in its schema': {
    ...checking(getting({ schema: { title: 'Order', 'x-team': 1, properties: { total: { $ref: '#/$defs/a' } }, $defs: { a: { default: 1 } } } }, 'O-7')),
    is: passed(),
  },
  'masks a differing value whose key names a secret': {
    ...checking(...['/password', '/access_token/0'].map((pointer) => getting({ equals: { [pointer]: null } }, 'O-7'))),
    server: shop({ get_order: () => json({ password: 'plainword', access_token: ['otherword'] }) }),
    is: failed('expectation-failed', 'expectation-failed'),
    check: ({ run }) => assert.doesNotMatch(run.everything, /plainword|otherword/),
  },
  'masks no word for being equal': {
    ...checking({ tool: 'list_orders', expect: { equals: { '/token_status': 'orders' } } }),
    server: shop({ list_orders: () => json({ token_status: 'orders' }) }),
    is: passed(),
    check: ({ run }) => assert.match(run.stdout, /list_orders/),
  },
  'may expect an error': { ...checking(getting({ error: true, text: ['Gone'] }, 'none')), is: passed() },
  'fails if none comes': { ...checking(getting({ error: true }, 'O-7')), ...unmet(/should have returned an error/) },
  'has a time limit': {
    ...checking({ tool: 'list_orders', expect: { withinMs: 1 } }),
    server: shop({ list_orders: () => sleep(30, json([])) }),
    ...unmet(/allows 1 ms/),
  },
  'is not run without the value that it needs': {
    ...checking(listing, getting({})),
    server: shop({ list_orders: () => json({ orders: [] }) }),
    is: failed('expectation-failed', 'check-not-run'),
    calls: 1,
  },
  'keeps the type of a whole argument, and expands no variable that a server names': {
    ...checking(
      { tool: 'list_orders', keep: { size: '/size', note: '/note' } },
      { tool: 'list_customers', arguments: { size: '${size}', label: '${WHO}: ${size} ${note}' } },
    ),
    server: shop({ list_orders: () => json({ size: 3, note: '${API_KEY}' }) }),
    env: { WHO: 'ci', API_KEY: SECRET },
    is: passed(),
    check: ({ mock }) => assert.deepEqual(sent(mock)[1].arguments, { size: 3, label: 'ci: 3 ${API_KEY}' }),
  },
  'shows no value with previews off': {
    ...checking(listing, getting({ equals: { '/total': 1 } })),
    ...pinned({ preview: false, checks: [listing, getting({ equals: { '/total': 1 } })] }),
    ...unmet(/withheld/),
    check: ({ run }) => assert.doesNotMatch(run.everything, /O-7|\b4200\b/),
  },
  'comes before the calls of --all, which do not repeat it': {
    server: shop(),
    ...pinned({ checks: [listing] }, ALL),
    is: passed(),
    calls: 3,
    check: ({ probe }) => assert.deepEqual([probe.calls[0].tool, probe.calls[0].source], ['list_orders', 'user']),
  },
});

httpCases("an entry's ignore", {
  'makes a note of that finding': {
    server: shop({ list_orders: () => error('Down.') }),
    ...pinned({ tool: 'list_orders', ignore: ['tool-error'] }),
    is: passed('tool-error'),
  },
});

const validate = new Ajv({ strict: false }).compile(
  JSON.parse(fs.readFileSync(path.join(repository, 'docs/safe-tools.schema.json'), 'utf8')),
);

test('the schema of the file takes every field, and the curated map', () => {
  const expect = { equals: { '/a': 1 }, schema: {}, text: ['a'], withinMs: 5, error: false };
  const entry = { never: ['a*'], ignore: ['timeout'], checks: [listing, getting(expect)] };
  assert.ok(validate({ version: 1, servers: { shop: entry } }));
  assert.ok(validate(JSON.parse(fs.readFileSync(path.join(repository, 'safe_tools/curated.json'), 'utf8'))));
});

table(
  'a mistake in the file exits 2, and names its place',
  {
    'an unknown field': { entry: { checks: [listing, getting({ equal: {} })] }, says: /checks\[1\]\.expect\.equal"/ },
    'a pointer with no slash': { entry: { checks: [{ tool: 'a', keep: { id: 'id' } }] }, says: /checks\[0\]\.keep/ },
    'no tool': { entry: { checks: [{}] }, says: /checks\[0\]" needs a "tool"/ },
    'checks beside a pin': { entry: { tool: 'a', checks: [listing] }, says: /excludes/ },
    'a value used too soon': { entry: { checks: [getting({}), listing] }, says: /checks\[0\]" uses/, subtle: true },
    'a check of a forbidden tool': { entry: { never: ['list*'], checks: [listing] }, says: /never/, subtle: true },
    'an unknown code': { entry: { ignore: ['nothing'] }, says: /"nothing"/, subtle: true },
  },
  async (t, { entry, says, subtle = false }) => {
    const mock = await serve(t);
    const { args, files } = pinned(entry);
    const run = await smoke(t, [mock.url, ...args], { files });
    assertExit(run, 2);
    assert.match(run.stderr, says);
    assert.deepEqual(mock.exchanges, []);
    assert.equal(validate(files['safe.json']), subtle);
  },
);

const refusing = (code, message) => ({
  server: { tools: TOOLS, on: { 'tools/call': (x) => x.fail(code, message) } },
  ...pinned({ checks: [getting({ error: true }, 'O-0')] }),
});

httpCases('a check that expects an error', {
  'leaves the real call of its tool to --all': {
    server: shop({ get_order: ({ orderId }) => error(orderId === 'O-7' ? 'connect ECONNREFUSED' : 'Order not found') }),
    ...pinned({ checks: [getting({ error: true }, 'none')] }, ALL),
    is: failed('tool-error'),
    calls: 4,
  },
  'is not content with a bare internal error': { ...refusing(-32603, 'Internal error'), is: failed('tool-error') },
  'is not content with a missing handler': { ...refusing(-32601, 'Method not found'), is: failed('tool-error') },
  'takes an internal error that gives a reason': { ...refusing(-32603, 'Order is already cancelled'), is: passed() },
  'is not repeated by --all if its tool needs no arguments': {
    server: shop({ list_customers: () => error('This was retired') }),
    ...pinned({ checks: [{ tool: 'list_customers', arguments: { team: 'a' }, expect: { error: true, text: ['retired'] } }] }, ALL),
    is: passed(),
    calls: 3,
  },
  'is not content with an outage': {
    server: shop({ get_order: () => error('connect ECONNREFUSED 10.0.0.7:5432') }),
    ...pinned({ checks: [getting({ error: true }, 'none')] }),
    is: failed('tool-error'),
  },
  ...Object.fromEntries(
    Object.entries({
      "ENOENT: no such file or directory, open 'O-0'": passed(),
      'Missing required argument ORDER_ID': passed(),
      'Access denied - path outside allowed directories': passed(),
      "ENOENT: no such file or directory, open 'orders.db'": failed('tool-error'),
      'Missing required parameter: TENANT_ID': failed('tool-error'),
      'The shop is not configured: expected a URL, got o-0': failed('tool-error'),
      'Failed to get O-0: relation "orders" does not exist': failed('tool-error'),
    }).map(([said, is]) => [
      `and gets: ${said}`,
      { server: shop({ get_order: () => error(said) }), ...pinned({ checks: [getting({ error: true }, 'O-0')] }), is },
    ]),
  ),
});

stdioCases('under --all, a tool that tells of the server itself', {
  'does not make up for one that answered from a fallback': {
    server: ({ readOnlyTool: safe }) => ({
      tools: [safe('list_orders'), safe('get_version')],
      on: { 'tools/call': ({ params }) => void (params.name === 'list_orders' && fs.writeSync(2, 'connect ECONNREFUSED\n')) },
    }),
    args: ALL,
    is: skipped('back-end-not-reached', 'back-end-not-reached'),
  },
});

test('a replay gives each check its own reply', async (t) => {
  const padding = 'x'.repeat(300);
  const mock = await serve(t, shop({ list_orders: () => json({ padding, orders: [{ id: 'O-7' }] }) }));
  const sandbox = new Sandbox(t);
  const checks = [listing, getting({ error: true }, 'none'), getting({ equals: { '/total': 42 } })];
  sandbox.write('safe.json', { servers: { mock: { checks } } });
  const first = await sandbox.run([mock.url, '--safe-tools', 'safe.json', '--preview']);
  const replay = sandbox.start(['replay', sandbox.write('first.json', first.report)]);
  await until(() => replay.stdout.includes('Ctrl-C'));
  const url = replay.stdout.split('\n')[0];
  const alone = await sandbox.run(['call', url, 'tools/call', '--params', JSON.stringify(sent(mock)[2])]);
  const again = await sandbox.run([url, '--safe-tools', 'safe.json', '--preview']);
  replay.child.kill();
  await replay.done;
  assert.match(alone.stdout, /4200/);
  assert.equal(first.server.findings.length, 1);
  assert.deepEqual(again.server.findings, first.server.findings);
});

test('a server that only warned has little of a long tool list recorded', async (t) => {
  const others = Array.from({ length: 100 }, (_, n) => tool(`add_${n}_items`, { description: 'Adds. '.repeat(50) }));
  const on = { 'notifications/initialized': (x) => x.respond(204) };
  const mock = await serve(t, { tools: [readOnlyTool('list_items'), ...others], on });
  const { transcript } = (await smoke(t, [mock.url])).server.probe;
  const list = transcript.exchanges.find(({ request }) => request?.includes('tools/list'));
  assert.deepEqual([JSON.parse(list.frames[0]).result.tools.length, list.cut], [1, true]);
});

const KEYED = ['--deep', '-H', `X-API-Key: ${SECRET}`];
const keyless = (x) => x.headers['x-api-key'] === undefined;
const sessionsOpened = (x) => x.mock.received('initialize').length;

httpCases('--deep', {
  'fails a server that takes one session': {
    server: { on: { initialize: (x) => (sessionsOpened(x) > 1 ? x.respond(500, 'busy') : undefined) } },
    args: ['--deep'],
    is: failed('second-session-failed'),
    says: /second session.*500/,
  },
  'fails one whose second session ends the first': {
    server: { on: { 'tools/list': (x) => (x.mock.received('tools/list').length > 2 ? x.respond(500) : undefined) } },
    args: ['--deep'],
    is: failed('second-session-failed'),
    says: /first session broke/,
  },
  'fails one that then forgets the first': {
    server: { on: { 'tools/list': (x) => (x.mock.received('tools/list').length === 3 ? x.respond(404) : undefined) } },
    args: ['--deep'],
    is: failed('second-session-failed'),
    says: /first session broke/,
  },
  'does not take a rate limit for that': {
    server: { on: { initialize: (x) => (sessionsOpened(x) > 1 ? x.respond(429, '', { 'retry-after': '0' }) : undefined) } },
    args: ['--deep'],
    is: passed('paced', 'paced'),
    says: /kept it from being tested/,
  },
  'does not blame a second session for a fault of the first': {
    server: { on: { 'tools/list': (x) => x.fail(-32603, 'No') } },
    args: ['--deep'],
    is: failed('rpc-error'),
  },
  'does not take our own limit for a refusal': {
    server: { on: { 'tools/call': (x) => (keyless(x) ? hang() : undefined) } },
    args: [...KEYED, '--deadline', '3'],
    is: untested('deadline-passed'),
    calls: 2,
  },
  'warns if the call works without its key': { args: KEYED, is: passed('credentials-not-required'), calls: 2 },
  'is content with a refusal': { server: { http: (x) => (keyless(x) ? x.respond(401) : undefined) }, args: KEYED, is: passed() },
  'is content with one from the tool': {
    server: { on: { 'tools/call': (x) => (keyless(x) ? text('Invalid API key') : undefined) } },
    args: KEYED,
    is: passed(),
    calls: 2,
  },
  'never repeats a pin that may write': {
    server: { tools: [tool('delete_order')] },
    ...pinned({ tool: 'delete_order' }, KEYED),
    is: passed(),
    calls: 1,
  },
});
