// Resources, templates, prompts and the shapes of results: under --all --deep, in baselines and in checks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECRET, assertOutcome, failed, passed, pinned, table } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { readOnlyTool, text } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, smoke } from '../support/smoke.mjs';

const ALL = ['--all', '--deep'];
const COMPARE = ['--baseline', 'base.json'];
const UPDATE = [...COMPARE, '--update-baseline'];
const ORDER = { id: 'O-7', total: 4200, buyer: { name: 'Ada Quill' } };

const json = (value) => () => text(JSON.stringify(value));
const page = (words) => ({ params: { uri } }) => ({ contents: [{ uri, text: words }] });
const saying = (words) => () => ({ messages: [{ role: 'user', content: { type: 'text', text: words } }] });
const throwing = (code, words) => (x) => x.fail(code, words);
const resources = (...uris) => () => ({ resources: uris.map((uri) => ({ uri, name: 'page' })) });
const templates = (...forms) => () => ({ resourceTemplates: forms.map((uriTemplate) => ({ uriTemplate, name: 'page' })) });
const prompts = (...all) => () => ({ prompts: all });
const needing = (name, ...names) => ({ name, arguments: names.map((one) => ({ name: one, required: true })) });
const offering = (capabilities) => (x) => ({ ...x.envelope().result, capabilities });

/** Handlers by method, tool, URI or prompt. */
const PARTS = {
  initialize: offering({ tools: {}, resources: {}, prompts: {} }),
  'resources/list': resources('shop://about', 'shop://hours', 'shop://.env'),
  'resources/templates/list': templates('shop://orders/{id}{?fields}', 'shop://pages/{url}', 'shop://orders/{id}/password'),
  'prompts/list': prompts({ name: 'greet' }, needing('explain', 'orderId')),
  list_orders: json([ORDER, { ...ORDER, note: 'Fragile' }]),
  get_order: json(ORDER),
  'shop://about': page('Founded long ago.'),
  'shop://hours': page('{"opens": 9}'),
  'shop://orders/O-7': page(JSON.stringify(ORDER)),
  greet: saying('Good morning.'),
  explain: saying('Explain it.'),
};

/** `bent` replaces parts, and may be filled in while the shop runs. */
function shop(t, bent = {}) {
  const answer = (x) => ({ ...PARTS, ...bent })[x.params.name ?? x.params.uri ?? x.method]?.(x);
  const methods = ['initialize', 'tools/call', 'resources/list', 'resources/templates/list', 'resources/read', 'prompts/list', 'prompts/get', 'completion/complete'];
  const inputSchema = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
  const tools = [readOnlyTool('list_orders'), readOnlyTool('get_order', { inputSchema })];
  const http = (x) => (x.headers.origin ? x.respond(403, '') : undefined);
  return serve(t, { tools, http, on: Object.fromEntries(methods.map((method) => [method, answer])) });
}
const read = (mock) => mock.received('resources/read').map(({ params }) => params.uri);
const numbered = Array.from({ length: 60 }, (_, n) => `shop://n${n}`);

table('--all --deep', {
  'reads all that it can fill, but no address and no secret': {
    is: passed(),
    check({ mock, run }) {
      assert.deepEqual(read(mock), ['shop://orders/O-7', 'shop://about', 'shop://hours']);
      assert.deepEqual(mock.received('prompts/get').map(({ params }) => params.arguments), [{}, { orderId: 'O-7' }]);
      assert.equal(run.server.probe.steps.resourcesRead.result, '3 of 3 reads passed, 6 listed');
    },
  },
  'names each that throws, and goes on': {
    bent: { 'shop://orders/O-7': throwing(-32603, 'no title'), 'shop://about': throwing(-32002, 'gone'), explain: throwing(-32603, 'oops') },
    is: failed('rpc-error', 'rpc-error', 'rpc-error'),
    says: [/orders\/\{id\}.*no title/, /shop:\/\/about.*gone/, /explain.*oops/],
    check: ({ run }) => assert.doesNotMatch(run.everything, /O-7|shop:\/\/hours/),
  },
  'does not blame a template for a value that we chose': { bent: { 'shop://orders/O-7': throwing(-32002, 'Not found') }, is: passed('arguments-rejected') },
  'takes and encodes a suggested value': {
    bent: {
      initialize: offering({ tools: {}, resources: {}, completions: {} }),
      'resources/templates/list': templates('shop://towns/{town}', 'shop://pages/{url}'),
      'completion/complete': () => ({ completion: { values: ['New Hope'] } }),
      'shop://towns/New%20Hope': page('A town.'),
    },
    is: passed(),
    check: ({ mock }) => assert.deepEqual(read(mock), ['shop://towns/New%20Hope', 'shop://about', 'shop://hours']),
  },
  'stops at 50': {
    bent: { 'resources/list': resources(...numbered), ...Object.fromEntries(numbered.map((uri) => [uri, page('A page.')])) },
    is: passed(),
    check: ({ mock }) => assert.deepEqual(read(mock).slice(1), numbered.slice(0, 50)),
  },
}, async (t, { bent, is, says, check }) => {
  const mock = await shop(t, bent);
  const run = await smoke(t, [mock.url, ...ALL]);
  assertOutcome(run, is, says);
  check?.({ mock, run });
});

const without = (field) => ({ ...ORDER, [field]: undefined });
table('since the baseline', {
  'nothing has changed': { is: passed() },
  'values, optional fields and new fields do not count': { bent: { list_orders: json([{ ...ORDER, total: 1.5, more: true }]) }, is: passed() },
  'a listed record is data': { bent: { 'resources/list': resources('shop://about', 'shop://hours', 'shop://.env', 'shop://orders/O-7') }, is: passed() },
  'a resource is gone, even without --deep': { bent: { 'resources/list': resources('shop://about', 'shop://.env') }, flags: [], is: failed('baseline-broken'), says: /shop:\/\/hours/ },
  'the templates are gone': { bent: { 'resources/templates/list': templates() }, is: failed('baseline-broken'), says: /3 templates/ },
  'prompts are no longer advertised': { bent: { initialize: offering({ tools: {}, resources: {} }) }, is: failed('baseline-broken'), says: /explain, greet/ },
  'a prompt needs more': { bent: { 'prompts/list': prompts(needing('greet', 'tone'), needing('explain', 'orderId')) }, is: failed('baseline-broken'), says: /greet\.tone/ },
  'a field is lost': { bent: { get_order: json(without('total')) }, is: passed('baseline-result-changed'), says: /get_order\.total \(lost/ },
  'a type has changed': { bent: { 'shop://hours': page('{"opens": "9"}') }, is: passed('baseline-result-changed'), says: /hours\.opens \(from number to string/ },
  'a list has gone empty': {
    bent: { list_orders: json([]) },
    is: passed('baseline-result-changed', 'baseline-call-lost'),
    says: [/list_orders \(now empty/, /get_order, shop:\/\/orders/],
  },
}, async (t, { bent, flags = ALL, is, says }) => {
  const [sandbox, parts] = [new Sandbox(t), {}];
  const { url } = await shop(t, parts);
  assertExit(await sandbox.run([url, ...ALL, ...UPDATE]), 0);
  Object.assign(parts, bent);
  assertOutcome(await sandbox.run([url, ...flags, ...COMPARE]), is, says);
  assertExit(await sandbox.run([url, ...flags, ...UPDATE]), 0);
  assertVerdict((await sandbox.run([url, ...flags, ...COMPARE])).server, 'passed');
});

test('a baseline holds no value, and an update that calls less keeps its shapes', async (t) => {
  const sandbox = new Sandbox(t);
  const { url } = await shop(t, {
    'resources/list': resources('shop://orders/O-7'),
    get_order: json({ ...ORDER, token: SECRET, byMail: { 'ada@quill.test': 1 }, byName: { Ada: 1, Quill: 2 } }),
  });
  await sandbox.run([url, ...ALL, ...UPDATE]);
  const saved = sandbox.read('base.json');
  assert.doesNotMatch(saved, new RegExp(`O-7|4200|Ada|quill|Fragile|morning|${SECRET}`, 'i'));
  const { mcpSmokeBaseline, servers: [{ calls }] } = JSON.parse(saved);
  assert.deepEqual([mcpSmokeBaseline, calls.list_orders.result], [2, [{ buyer: { name: 'string' }, id: 'string', total: 'number' }]]);
  assertExit(await sandbox.run([url, '--no-call', ...UPDATE]), 0);
  assert.equal(sandbox.read('base.json'), saved);
});

test('a server with no tools has a baseline too', async (t) => {
  const [sandbox, parts] = [new Sandbox(t), { initialize: offering({ prompts: {} }) }];
  const mock = await shop(t, parts);
  mock.on['tools/list'] = throwing(-32601, 'Method not found');
  assertExit(await sandbox.run([mock.url, ...UPDATE]), 0);
  assertExit(await sandbox.run([mock.url, ...COMPARE]), 0);
  parts['prompts/list'] = prompts({ name: 'greet' });
  assertOutcome(await sandbox.run([mock.url, ...COMPARE]), failed('tools-not-offered', 'baseline-broken'), /explain/);
});

table('a check', {
  'may name a resource or a prompt, with a kept value': {
    checks: [
      { tool: 'list_orders', keep: { id: '/0/id' } },
      { resource: 'shop://orders/${id}', expect: { equals: { '/total': 4200 } } },
      { prompt: 'explain', arguments: { orderId: '${id}' }, expect: { text: ['Explain'] } },
    ],
    is: passed(),
  },
  'passes a server that has no tools': {
    bent: { initialize: offering({ resources: {} }) }, checks: [{ resource: 'shop://about' }], is: passed('tools-not-offered'),
  },
  'fails on the wrong text': { checks: [{ resource: 'shop://about', expect: { text: ['absent'] } }], is: failed('expectation-failed') },
  'fails on an error': { bent: { greet: throwing(-32603, 'oops') }, checks: [{ prompt: 'greet' }], is: failed('rpc-error'), says: /greet.*oops/ },
  'may expect an error': { bent: { 'shop://none': throwing(-32002, 'Not found') }, checks: [{ resource: 'shop://none', expect: { error: true } }], is: passed() },
}, async (t, { bent, checks, is, says }) => {
  const { args, files } = pinned({ checks });
  const mock = await shop(t, bent);
  if (bent?.initialize) mock.on['tools/list'] = throwing(-32601, 'Method not found');
  const run = await smoke(t, [mock.url, ...args], { files });
  assertOutcome(run, is, says);
  assert.deepEqual(run.server.expectations.map(({ outcome }) => outcome), checks.map(() => (is.exit === 0 ? 'held' : 'broken')));
  assert.doesNotMatch(run.everything, /O-7|Founded/);
});

test('a check names exactly one thing', async (t) => {
  const mock = await shop(t);
  for (const check of [{}, { tool: 'a', prompt: 'b' }, { resource: 'a://b', arguments: {} }]) {
    const { args, files } = pinned({ checks: [check] });
    assertExit(await smoke(t, [mock.url, ...args], { files }), 2);
  }
  assert.deepEqual(mock.exchanges, []);
});
