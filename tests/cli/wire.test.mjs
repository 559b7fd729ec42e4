// What a finding about the wire says, and what the probe does next. tests/differential has the breadth.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createGzip, gzipSync } from 'node:zlib';
import { IMPATIENT, SECRET, failed, first, httpCases, passed, stdioCases } from '../support/cases.mjs';
import { event, serve } from '../support/http.mjs';
import { STATELESS, readOnlyTool, text, tool } from '../support/mock.mjs';
import { assertExit, assertVerdict, smoke } from '../support/smoke.mjs';

const JSON_TYPE = { 'content-type': 'application/json' };
const beside = (more) => ({ tools: [readOnlyTool('list_items'), tool('drop_orders', more)] });
const taking = (properties) => beside({ inputSchema: { type: 'object', properties } });
const DANGLING = { type: 'object', properties: { order: { $ref: '#/$defs/Order' } } };
const promising = (outputSchema, structuredContent) => ({
  tools: [readOnlyTool('list_items', { outputSchema })],
  on: { 'tools/call': () => text('ok', { structuredContent }) },
});
const dated = promising({ type: 'object', properties: { at: { format: 'date-time' } } }, { at: '2026-03-07T09:30:00' });

httpCases('a message out of shape', {
  'is named in full, and the probe goes on': {
    server: taking([]),
    is: failed('wire-invalid'),
    says: /drop_orders: \/inputSchema\/properties is \[\], and must be an object\. .*TypeScript clients.*PHP/,
    calls: 1,
  },
  'shows every fault in one run': {
    server: {
      ...beside({ description: null }),
      on: {
        initialize: (x) => ({ ...x.envelope().result, serverInfo: { name: 'shop', version: 1 } }),
        'tools/call': () => ({ content: [{ type: 'image', data: 'data:,', mimeType: 'image/png' }] }),
      },
    },
    args: ['--preview'],
    is: failed('wire-invalid', 'wire-invalid', 'wire-invalid'),
    says: [/\/serverInfo\/version is 1/, /\/description is null/, /\/content\/0\/data is "data:,", and must be base64/],
  },
  'in every envelope is named once': {
    server: { http: (x) => void (x.id !== undefined ? x.answer({ ...x.envelope(), error: null }) : x.respond(x.method ? 202 : 405)) },
    is: failed('wire-invalid'),
    says: /\/error is null/,
  },
  'that only some clients refuse names them': {
    server: taking({ filter: true }),
    is: passed('tool-schema-unportable'),
    says: /\/inputSchema\/properties\/filter is true.*TypeScript 1\.x clients/,
  },
  'that no client minds is a note': {
    server: { on: { 'tools/call': (x) => x.notify('notifications/message', { level: 'loud', data: 1 }) } },
    is: passed('wire-tolerated'),
    says: /\/params\/level is "loud"/,
  },
  'is not quoted with previews off': {
    server: { on: { 'tools/call': () => ({ content: [{ type: 'json', json: SECRET }] }) } },
    args: ['--no-preview'],
    is: failed('wire-invalid'),
    says: /\/content\/0 is a withheld object/,
  },
});

httpCases("a tool's schema", {
  'that dangles is a warning': { server: beside({ outputSchema: DANGLING }), is: passed('tool-schema-unportable') },
  'that dangles fails if its tool is called': {
    server: promising(DANGLING, {}),
    is: failed('tool-schema-unportable', 'wire-invalid'),
    says: /\/outputSchema\/properties\/order\/\$ref is "#\/\$defs\/Order"/,
  },
  'with an argument that Claude Code refuses': {
    server: taking({ 'filter[state]': { type: 'string' } }),
    is: passed('tool-schema-unportable'),
    says: /drop_orders \(filter\[state\]\)/,
  },
  'has its formats asserted': { server: dated, is: failed('structured-content-invalid'), says: /format date-time/ },
});

test('a fault that its own client copes with is a warning', async (t) => {
  const { url } = await serve(t, taking([]));
  const statusIn = async (file) => {
    const { server } = await smoke(t, [file], { files: { [file]: { mcpServers: { shop: { type: 'http', url } } } } });
    return [server.status, server.findings.map(({ severity }) => severity)];
  };
  assert.deepEqual(await statusIn('.copilot/mcp-config.json'), ['passed', ['warning']]);
  assert.deepEqual(await statusIn('.gemini/settings.json'), ['failed', ['error']]);
});

const listing = (handler) => ({ on: { 'tools/list': handler } });

function compressing(flushes) {
  return listing((x) => {
    x.answered = true;
    const packer = createGzip();
    packer.pipe(x.response.writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' }));
    packer.write(event(x.envelope()));
    if (flushes) packer.flush();
  });
}

/** Answers tools/call's POST by `acknowledge`, and sends the reply on the GET stream. */
function replyingByGet(acknowledge) {
  let opened;
  const stream = new Promise((resolve) => (opened = resolve));
  return {
    http: (x) => void (x.verb === 'GET' && opened(x.stream())),
    on: { 'tools/call': async (x) => void (acknowledge(x), (await stream).write(event(x.envelope()))) },
  };
}

function withOneWorker() {
  let busy;
  return {
    async http(x) {
      if (x.verb === 'GET') busy = new Promise((resolve) => x.stream().on('close', resolve));
      else await busy;
    },
  };
}

httpCases('on the transport', {
  'gzip is offered, and read as it arrives': {
    server: compressing(true),
    is: passed(),
    check: ({ mock }) => assert.match(mock.exchanges[0].headers['accept-encoding'], /gzip/),
  },
  'gzip that holds back a reply is named': {
    server: compressing(false),
    args: IMPATIENT,
    is: failed('timeout'),
    says: /compressor/,
  },
  'gzip may come in several members': {
    server: listing((x) => {
      const pieces = JSON.stringify(x.envelope()).match(/.{1,40}/g);
      x.respond(200, Buffer.concat(pieces.map((part) => gzipSync(part))), { ...JSON_TYPE, 'content-encoding': 'gzip' });
    }),
    is: passed(),
  },
  'gzip that is not': {
    server: listing((x) => x.respond(200, x.envelope(), { 'content-encoding': 'gzip' })),
    is: failed('http-error'),
    says: /not compressed/,
  },
  'an unknown Content-Encoding is passed over': {
    server: listing((x) => x.respond(200, x.envelope(), { 'content-encoding': 'UTF-8' })),
    is: passed('wire-tolerated'),
  },
  'a number beyond a double is read': {
    server: listing((x) =>
      x.respond(200, JSON.stringify(x.envelope()).replace('{}', '{"1e999":{"maximum":1.8E+308}}'), JSON_TYPE),
    ),
    is: passed('wire-tolerated'),
  },
  'a call that gets 302 is not sent again': {
    server: { on: { 'tools/call': (x) => x.respond(302, '', { location: '/mcp?again' }) } },
    is: failed('redirect-refused'),
    says: /answered 302/,
    calls: 1,
  },
  'a 301 to an HTTP+SSE stream is followed': {
    server: { transport: 'sse', http: (x) => void (x.path === '/old' && x.respond(301, '', { location: '/sse' })) },
    path: '/old',
    is: passed('redirected', 'transport-deprecated'),
  },
  'a reply on the GET stream, after 202': {
    server: replyingByGet((x) => x.respond(202)),
    is: passed('reply-on-get-stream'),
  },
  'a reply on the GET stream, after an empty one': {
    server: replyingByGet((x) => x.stream().end()),
    is: passed('reply-on-get-stream'),
  },
  'a GET stream that takes the only worker': {
    server: withOneWorker(),
    args: IMPATIENT,
    is: failed('get-stream-blocks'),
    calls: 1,
  },
  'a 401 for notifications/initialized alone': {
    server: { on: { 'notifications/initialized': (x) => x.respond(401) } },
    is: failed('wire-invalid'),
    says: /notifications\/initialized must get 202.*401/,
  },
  'the session header twice': {
    server: { on: { initialize: (x) => void x.response.setHeader('mcp-session-id', ['session-1', 'session-1']) } },
    is: failed('rpc-nonconforming', 'session-lost'),
    says: /twice/,
  },
  'tools that come late are waited for': {
    server: listing(first(2, () => ({ tools: [] }))),
    args: ['--wait', '30'],
    is: passed(),
  },
});

stdioCases('on stdio', {
  'an answer to a notification': {
    server: () => ({ on: { 'notifications/initialized': (x) => x.send({ jsonrpc: '2.0', id: null, result: {} }) } }),
    is: passed('rpc-nonconforming'),
    says: /answered a notification/,
  },
  'a batch': {
    server: () => ({ on: { 'tools/list': (x) => x.answer([x.envelope()]) } }),
    is: failed('wire-invalid'),
    says: /batch/,
  },
});

test('an error that asks for a visit gives the URL', async (t) => {
  const elicitations = [{ mode: 'url', url: 'https://example.com/connect', message: 'Link your account' }];
  const mock = await serve(t, { on: { 'tools/call': (x) => x.fail(-32042, 'Visit required', { elicitations }) } });
  const { server } = await smoke(t, [mock.url]);
  assertVerdict(server, 'needs-consent', ['visit-needed'], /https:\/\/example\.com\/connect.*Link your account/);
});

const asking = (result) => ({ resultType: 'input_required', ...result });

httpCases('input_required', {
  'with only a state is polled at a pace that lets work finish': {
    server: {
      revisions: [STATELESS],
      on: {
        'tools/call': ({ params: { requestState = String(Date.now() + 200) } }) =>
          Date.now() < Number(requestState) ? asking({ requestState }) : undefined,
      },
    },
    is: passed('one-era-only'),
    calls: 2,
  },
  'with nothing to go on is not sent again': {
    server: { revisions: [STATELESS], on: { 'tools/call': () => asking() } },
    is: failed('one-era-only', 'rpc-malformed'),
    calls: 1,
  },
});

test('call checks a result against its outputSchema', async (t) => {
  const { url } = await serve(t, dated);
  const run = await smoke(t, ['call', url, 'tools/call', '--params', '{"name":"list_items"}']);
  assertExit(run, 1);
  assert.equal(JSON.parse(run.stdout).content[0].text, 'ok');
  assert.match(run.stderr, /\/structuredContent\/at/);
});

test("call names a task in Mcp-Name, and keeps the user's capabilities", async (t) => {
  const mock = await serve(t, { revisions: [STATELESS], on: { 'tasks/get': (x) => x.answer(x.envelope({})) } });
  const key = 'io.modelcontextprotocol/clientCapabilities';
  const params = { taskId: 't1', _meta: { [key]: { extensions: { 'io.modelcontextprotocol/tasks': {} } } } };
  assertExit(await smoke(t, ['call', mock.url, 'tasks/get', '--params', JSON.stringify(params)]), 0);
  const [sent] = mock.received('tasks/get');
  assert.deepEqual([sent.headers['mcp-name'], sent.params._meta[key]], ['t1', params._meta[key]]);
});

test('call takes a task for an answer where the user asked for one', async (t) => {
  const task = { taskId: 't1', status: 'working' };
  const { url } = await serve(t, { ...dated, on: { 'tools/call': () => ({ task }) } });
  const run = await smoke(t, ['call', url, 'tools/call', '--params', '{"name":"list_items","task":{}}']);
  assertExit(run, 0);
  assert.deepEqual([JSON.parse(run.stdout), run.stderr], [{ task }, '']);
});
