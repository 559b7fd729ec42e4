// Streamable HTTP: the ordinary exchange, what each status means, redirects, retries and dead addresses.
import assert from 'node:assert/strict';
import net from 'node:net';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { IMPATIENT, SECRET, assertOutcome, failed, first, httpCases, passed } from '../support/cases.mjs';
import { listen, reservedPort, serve } from '../support/http.mjs';
import { hang } from '../support/mock.mjs';
import { Sandbox, smoke, until } from '../support/smoke.mjs';

const always = (...response) => ({ http: (x) => x.respond(...response) });
const JSON_TYPE = { 'content-type': 'application/json' };
const KEY = ['-H', `X-API-Key: ${SECRET}`];

httpCases('a healthy server', {
  'gets the four steps, with its session and revision, and a DELETE': {
    is: passed(),
    check({ run, probe, mock }) {
      assert.deepEqual(mock.methods, ['initialize', 'notifications/initialized', 'tools/list', 'tools/call']);
      const [hello, ...rest] = mock.exchanges;
      assert.equal(hello.params.protocolVersion, '2025-11-25');
      assert.deepEqual(hello.params.capabilities, {});
      for (const x of rest)
        assert.deepEqual([x.session, x.headers['mcp-protocol-version']], ['session-1', '2025-11-25']);
      assert.equal(mock.sessions.size, 0);
      assert.equal(run.server.classification, 'keyless');
      assert.deepEqual([probe.serverInfo, probe.transport, probe.toolCalled], ['mock@1.0.0', 'http', 'list_items']);
      assert.equal(probe.steps.toolsCall.result, 'text, 11 B');
    },
  },
  'gets -H on every request': {
    args: KEY,
    is: passed(),
    check({ run, mock }) {
      for (const x of mock.exchanges) assert.equal(x.headers['x-api-key'], SECRET);
      assert.equal(run.server.classification, 'connected');
    },
  },
  'may refuse the DELETE': { server: { http: (x) => x.verb === 'DELETE' && x.respond(405) }, is: passed() },
  'may leave the GET and the DELETE unanswered': { server: { http: (x) => x.verb !== 'POST' && hang() }, is: passed() },
  'may close each connection': { server: { http: (x) => x.response.setHeader('connection', 'close') }, is: passed() },
  'may close each connection without saying so': {
    server: { http: (x) => (x.request.socket.used ? x.cut() : (x.request.socket.used = true)) },
    is: passed(),
  },
  'may compress': {
    server: {
      on: {
        'tools/list': (x) =>
          x.respond(200, gzipSync(JSON.stringify(x.envelope())), { ...JSON_TYPE, 'content-encoding': 'gzip' }),
      },
    },
    is: passed(),
  },
});

httpCases('a refusal is named', {
  'wrong path': { path: '/api', is: failed('http-not-found'), says: /POST .*\/api answered 404/ },
  'wrong path on a live process': {
    path: '/api',
    server: { http: (x) => x.path === '/health' && x.respond(200, 'ok') },
    args: KEY,
    is: failed('http-not-found', 'process-up'),
  },
  'a login page': {
    server: always(200, '<!doctype html><title>Sign in</title>', { 'content-type': 'text/html' }),
    is: failed('http-not-mcp'),
    says: /HTML page titled "Sign in"/,
  },
  'another JSON API': { server: always(200, { status: 'ok' }), is: failed('rpc-malformed'), says: /not JSON-RPC/ },
  '401 that echoes the key': {
    server: { http: (x) => x.respond(401, `bad key ${x.headers['x-api-key']}`) },
    args: KEY,
    is: failed('http-unauthorized'),
    says: /401.*bad key/,
  },
  403: { server: always(403, 'Blocked by policy'), args: KEY, is: failed('http-forbidden'), says: /Blocked by policy/ },
  '401 to a $NAME that is not set': { server: always(401), args: ['-H', 'X-API-Key: $NOPE'], is: failed('http-unauthorized'), says: /X-API-Key has a \$NAME/ },
  '401 with no credentials and no way to sign in': { server: always(401), is: failed('http-unauthorized'), says: /-H/ },
  405: { server: always(405), is: failed('http-method-not-allowed') },
  406: { server: always(406), is: failed('http-not-acceptable'), says: [/text\/event-stream/, /gateway/] },
  415: { server: always(415), is: failed('http-unsupported-media') },
  418: { server: always(418), is: failed('http-error'), says: /418/ },
  421: {
    server: always(421, 'Invalid Host header'),
    is: failed('http-host-rejected'),
    says: [/Host sent was 127\.0\.0\.1:\d+/, /allow-list/],
  },
  429: { server: always(429), is: failed('http-rate-limited') },
  502: { server: always(502, 'Bad Gateway'), is: failed('http-server-error'), says: /502/ },
  '500 from a live process': {
    server: { http: (x) => x.respond(x.path === '/health' ? 200 : 500) },
    is: failed('http-server-error', 'process-up'),
  },
  'silence, with the phase': {
    server: { http: hang },
    args: IMPATIENT,
    is: failed('timeout'),
    says: /request was sent, and 0 bytes came back/,
    check: ({ mock }) => assert.deepEqual(mock.methods, ['initialize'], 'initialize must not be cancelled'),
  },
  'half a reply, with the bytes': {
    server: { on: { 'tools/list': (x) => (x.response.writeHead(200, JSON_TYPE).write('{"jsonrpc"'), hang()) } },
    args: IMPATIENT,
    is: failed('timeout'),
    says: /answered 200 and sent 10 bytes/,
  },
  'a cut connection': { server: { http: (x) => x.cut() }, is: failed('connection-lost') },
  'an empty reply': {
    server: { on: { 'tools/list': (x) => x.respond(202) } },
    is: failed('rpc-malformed'),
    says: /202/,
  },
});

httpCases('a quirk is worked around', {
  'Accept in one order only': {
    server: { http: (x) => x.verb === 'POST' && !x.headers.accept.startsWith('text/event-stream') && x.respond(406) },
    is: passed('accept-order'),
  },
  '204 for a notification': {
    server: { on: { 'notifications/initialized': (x) => x.respond(204) } },
    is: passed('notification-status'),
    says: /204.*202/,
  },
  '400 for a notification': {
    server: { on: { 'notifications/initialized': (x) => x.respond(400) } },
    is: failed('wire-invalid'),
  },
  '404 for the GET stream': {
    server: {
      http: (x) => x.verb === 'GET' && x.respond(404),
      on: { 'tools/list': (x) => until(() => x.mock.exchanges.some(({ verb }) => verb === 'GET')).then(() => {}) },
    },
    is: passed('get-stream-status'),
    says: /404.*405/,
    check: ({ mock }) => assert.equal(mock.received('initialize').length, 1),
  },
  'JSON sent as text/plain': {
    server: {
      on: { 'tools/list': (x) => x.respond(200, JSON.stringify(x.envelope()), { 'content-type': 'text/plain' }) },
    },
    is: failed('content-type-wrong'),
    says: /text\/plain/,
  },
});

const busy = (status, seconds) => (x) => x.respond(status, '', { 'retry-after': seconds });

httpCases('Retry-After', {
  'is obeyed in the handshake': { server: { on: { initialize: first(1, busy(429, 1)) } }, is: passed('retried') },
  'is obeyed in a list': { server: { on: { 'tools/list': first(2, busy(503, 0)) } }, is: passed('retried') },
  'is obeyed only a few times': { server: { http: busy(429, 0) }, is: failed('http-rate-limited', 'retried') },
  'is not waited out when long': { server: { http: busy(429, 3600) }, is: failed('http-rate-limited') },
  'does not repeat a call': {
    server: { on: { 'tools/call': busy(503, 0) } },
    is: failed('http-server-error'),
    calls: 1,
  },
});

/** /hop/N is N redirects away from the server. */
function hops(x) {
  const left = Number(x.path.match(/^\/hop\/(\d+)$/)?.[1]);
  if (left) x.respond(307, '', { location: left > 1 ? `/hop/${left - 1}` : '/mcp' });
}

httpCases('a redirect', {
  'keeps method, body and headers, and names the final URL': {
    path: '/mcp/',
    server: { http: (x) => x.path === '/mcp/' && x.respond(307, '', { location: '/mcp' }) },
    args: KEY,
    is: passed('redirected'),
    says: /redirects to http:\S+\/mcp\./,
    check: ({ mock }) => mock.exchanges.forEach((x) => assert.equal(x.headers['x-api-key'], SECRET)),
  },
  'is followed 5 times': { path: '/hop/5', server: { http: hops }, is: passed('redirected') },
  'is not followed 6 times': {
    path: '/hop/6',
    server: { http: hops },
    is: failed('limit-exceeded'),
    says: /5 redirects/,
  },
  'to a login page is not offered as the final URL': {
    server: {
      http(x) {
        if (x.path !== '/login') x.respond(302, '', { location: '/login' });
        else x.respond(x.verb === 'GET' ? 200 : 405, '<title>Sign in</title>', { 'content-type': 'text/html' });
      },
    },
    is: failed('http-not-mcp'),
    says: /\/login \(after a redirect\).*"Sign in"/,
  },
  'to another scheme is refused': {
    server: always(307, '', { location: 'app-scheme:sign-in' }),
    is: failed('redirect-refused'),
  },
});

test('credentials do not follow a redirect to another origin', async (t) => {
  const other = await serve(t, { on: { 'tools/call': (x) => x.respond(401) } });
  const front = await serve(t, always(307, '', { location: other.url }));
  const run = await smoke(t, [front.url, ...KEY]);
  assertOutcome(run, failed('redirect-refused', 'redirect-refused'), /never follow/);
  assert.ok(other.exchanges.every((x) => !('x-api-key' in x.headers)));
});

test('a session id does not follow a redirect to another origin', async (t) => {
  const other = await serve(t, { http: (x) => x.respond(200, x.envelope()) });
  const front = await serve(t, { on: { 'tools/list': (x) => x.respond(307, '', { location: other.url }) } });
  assertOutcome(await smoke(t, [front.url]), failed('redirect-refused'));
  assert.deepEqual(
    other.exchanges.map((x) => x.session),
    [undefined],
  );
});

test('a name that does not resolve', async (t) => {
  const unsendable = `${'a'.repeat(64)}.invalid`; // too long for a DNS query, so none is made
  assertOutcome(await smoke(t, [`http://${unsendable}/mcp`]), failed('dns-failed'), /a\.invalid/);
});

test('a closed port', async (t) => {
  const run = await smoke(t, [`http://127.0.0.1:${await reservedPort(t)}/mcp`]);
  assertOutcome(run, failed('connection-refused'), /--wait/);
  assert.equal(run.server.classification, null);
});

test('a port that speaks another protocol', async (t) => {
  const server = net.createServer((socket) => socket.once('data', () => socket.end('-ERR unknown command\r\n')));
  assertOutcome(
    await smoke(t, [`http://127.0.0.1:${await listen(t, server)}/mcp`]),
    failed('http-not-mcp'),
    /not HTTP/,
  );
});

test('--wait outlasts a closed port, then a proxy that has no server yet', async (t) => {
  const port = await reservedPort(t);
  const run = new Sandbox(t).start([`http://127.0.0.1:${port}/mcp`, '--wait', '50', '-v']);
  await until(() => run.stderr.split('sending initialize').length > 2);
  await serve(t, { port, http: first(1, (x) => x.respond(502)) });
  assertOutcome(await run.done, passed());
});

test('--wait gives up with the cause', async (t) => {
  const run = await smoke(t, [`http://127.0.0.1:${await reservedPort(t)}/mcp`, '--wait', '0.2']);
  assertOutcome(run, failed('connection-refused'));
});
