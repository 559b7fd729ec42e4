// Sessions that the server loses, and the promise that a call which may have run is never sent again.
import assert from 'node:assert/strict';
import { IMPATIENT, SECRET, failed, first, httpCases, passed } from '../support/cases.mjs';
import { hang } from '../support/mock.mjs';

/** Forgets the first session once it has listed its tools, and then refuses it with this response. */
const forgetful = (...refusal) => ({
  http: (x) => x.session === 'session-1' && x.mock.received('tools/call').length > 0 && x.verb === 'POST' && x.respond(...refusal),
});

const handshakes =
  (count) =>
  ({ mock }) =>
    assert.equal(mock.received('initialize').length, count);

httpCases('a lost session', {
  'is started again after 404': {
    server: forgetful(404),
    is: passed('session-restarted'),
    calls: 2,
    check: handshakes(2),
  },
  'is started again after 400': {
    server: forgetful(400, 'Bad Request: No valid session ID provided'),
    is: passed('session-restarted'),
    says: /400, where 404 is required/,
    calls: 2,
  },
  'is started again after 401 with a good token': {
    server: forgetful(401, '', { 'www-authenticate': 'Bearer error="invalid_token"' }),
    args: ['-H', `Authorization: Bearer ${SECRET}`],
    is: passed('session-restarted'),
    says: /401, where 404 is required/,
    calls: 2,
  },
  'is started again in a list': {
    server: { on: { 'notifications/initialized': first(1, (x) => x.mock.sessions.clear()) } },
    is: passed('session-restarted'),
  },
  'is started again only once': {
    server: { on: { initialize: (x) => x.mock.sessions.clear() } },
    is: failed('session-lost'),
    says: /sticky sessions/,
    check: handshakes(2),
  },
});

httpCases('a server of one session at a time', {
  'is asked for only one': { is: passed(), check: handshakes(1) },
  'is named when another client holds it': {
    server: { on: { initialize: (x) => x.respond(500, 'Error: Already connected to a transport.') } },
    is: failed('single-session'),
  },
});

const once = (handler, is, args) => ({ server: { on: { 'tools/call': first(1, handler) } }, args, is, calls: 1 });

httpCases('tools/call is not repeated', {
  'when a kept-alive connection is cut': {
    ...once((x) => x.cut(), failed('connection-lost')),
    check({ mock }) {
      const [call] = mock.received('tools/call');
      const shared = mock.exchanges.some((x) => x !== call && x.request.socket === call.request.socket);
      assert.ok(shared, 'the call should have gone out on a connection used before');
    },
  },
  'when a kept-alive connection is reset': once(
    (x) => (x.request.socket.resetAndDestroy(), hang()),
    failed('connection-lost'),
  ),
  'when the reply is cut short': once(
    (x) => void x.stream().write('data: {', () => x.cut()),
    failed('connection-lost'),
  ),
  'when its handler throws, and the reply has no id': once(
    (x) => x.respond(400, { jsonrpc: '2.0', id: null, error: { code: -32603, message: 'no such table: sessions' } }),
    failed('http-error'),
  ),
  'when its stream ends early': once((x) => void x.stream().end(), failed('stream-ended')),
  'when it times out': once(hang, failed('timeout'), IMPATIENT),
  'after 502': once((x) => x.respond(502), failed('http-server-error')),
  'after 502 under --wait': once((x) => x.respond(502), failed('http-server-error'), ['--wait', '5']),
  'after an internal error': once((x) => x.fail(-32603, 'boom'), failed('rpc-error')),
  'after an internal error sent with 400': once((x) => x.fail(-32603, 'boom', undefined, 400), failed('http-error')),
});
