// Real TLS and mutual TLS.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { constants } from 'node:http2';
import net from 'node:net';
import { test } from 'node:test';
import { IMPATIENT, SECRET, assertOutcome, failed, first, httpCases, passed, untested } from '../support/cases.mjs';
import { authority, issue, lockedKey } from '../support/certificates.mjs';
import { event, listen, serve } from '../support/http.mjs';
import { hang } from '../support/mock.mjs';
import { Sandbox, assertExit, smoke } from '../support/smoke.mjs';

const ca = authority('private-root');
const otherCa = authority('other-root');
const tls = issue(ca, 'server');
const client = issue(ca, 'client');
const TRUST = ['--cacert', ca.certFile];
const presenting = ({ certFile, keyFile }) => [...TRUST, '--cert', certFile, '--key', keyFile];

httpCases("a server's certificate", {
  'from a private CA names the issuer and the store': {
    server: { tls: { ...tls, cert: tls.cert + ca.cert } },
    is: failed('tls-untrusted'),
    says: [/private-root/, /system's trust store/, /--cacert/],
    check: ({ mock }) => assert.deepEqual(mock.exchanges, []),
  },
  'from a private CA that it does not send': { server: { tls }, is: failed('tls-untrusted') },
  'passes with --cacert': { server: { tls }, args: TRUST, is: passed() },
  'passes with CURL_CA_BUNDLE': { server: { tls }, env: { CURL_CA_BUNDLE: ca.certFile }, is: passed() },
  'is not checked against a CURL_CA_BUNDLE that is gone': {
    server: { tls },
    env: { CURL_CA_BUNDLE: 'gone.pem' },
    is: untested('tls-settings'),
    says: /gone\.pem is missing.*CURL_CA_BUNDLE/,
  },
  'is not needed over http, nor is that CURL_CA_BUNDLE': { env: { CURL_CA_BUNDLE: 'gone.pem' }, is: passed() },
  'passes with SSL_CERT_FILE': { server: { tls }, env: { SSL_CERT_FILE: ca.certFile }, is: passed() },
  'passes with --insecure': { server: { tls }, args: ['--insecure'], is: passed() },
  'from another issuer': {
    server: { tls },
    args: ['--cacert', otherCa.certFile],
    is: failed('tls-untrusted'),
    says: /other-root\.pem/,
  },
  'for another host': {
    server: { tls: issue(ca, 'elsewhere', { host: 'DNS:elsewhere.invalid' }) },
    args: TRUST,
    is: failed('tls-wrong-host'),
  },
  'that has expired': { server: { tls: issue(ca, 'expired', { expired: true }) }, args: TRUST, is: failed('tls-expired') },
  'is checked over HTTP+SSE too': {
    server: { tls, transport: 'sse' },
    args: ['--transport', 'sse'],
    is: failed('tls-untrusted'),
  },
});

const overHttp2 = (more) => ({ tls, http2: true, ...more });

const resetting = (code) => (x) => {
  x.answered = true;
  x.request.stream.on('error', () => {}).close(code);
};

httpCases('HTTP/2', {
  'does not repeat a call whose stream was refused, which libcurl cannot tell from a dead connection': {
    server: overHttp2({ on: { 'tools/call': first(1, resetting(constants.NGHTTP2_REFUSED_STREAM)) } }),
    args: TRUST,
    is: failed('connection-lost'),
    calls: 1,
  },
  'carries a whole probe on one connection': {
    server: overHttp2({}),
    args: TRUST,
    is: passed(),
    check: ({ mock }) => assert.equal(new Set(mock.exchanges.map((x) => x.connection)).size, 1),
  },
  'does not repeat a call whose stream fails': {
    server: overHttp2({ on: { 'tools/call': resetting(constants.NGHTTP2_INTERNAL_ERROR) } }),
    args: TRUST,
    is: failed('connection-lost'),
    calls: 1,
  },
  'does not repeat a call whose connection dies': {
    server: overHttp2({ on: { 'tools/call': (x) => void ((x.answered = true), x.request.stream.session.destroy()) } }),
    args: TRUST,
    is: failed('connection-lost'),
    calls: 1,
  },
  'carries a call beside an open GET stream': {
    server: overHttp2({
      http: (x) => x.verb === 'GET' && x.stream(),
      on: { 'tools/call': async (x) => void (await x.ask('ping')) },
    }),
    args: TRUST,
    is: passed(),
    check: ({ mock }) => assert.equal(mock.sessions.size, 0),
  },
  'carries streams that stay open': {
    server: overHttp2({ on: { 'tools/list': (x) => void x.stream().write(event(x.envelope())) } }),
    args: TRUST,
    is: passed(),
  },
  'carries HTTP+SSE': { server: overHttp2({ transport: 'sse' }), args: TRUST, is: passed('transport-deprecated') },
  'carries a cancellation': {
    server: overHttp2({ on: { 'tools/call': hang } }),
    args: [...TRUST, ...IMPATIENT],
    is: failed('timeout'),
    check: ({ mock }) => assert.equal(mock.received('notifications/cancelled').length, 1),
  },
  'does not repeat a call whose stream is reset': {
    server: overHttp2({ on: { 'tools/call': (x) => x.cut() } }),
    args: TRUST,
    is: failed('connection-lost'),
    calls: 1,
  },
});

const [AES_128, AES_256] = ['ECDHE-ECDSA-AES128-GCM-SHA256', 'ECDHE-ECDSA-AES256-GCM-SHA384'];
const oneCipher = { tls: { ...tls, maxVersion: 'TLSv1.2', ciphers: AES_128 } };

httpCases('--ciphers', {
  'that the server has': { server: oneCipher, args: [...TRUST, '--ciphers', AES_128], is: passed() },
  'that the server lacks': { server: oneCipher, args: [...TRUST, '--ciphers', AES_256], is: failed('tls-failed') },
  'that do not exist': { server: oneCipher, args: [...TRUST, '--ciphers', 'NO-SUCH'], is: untested('tls-settings') },
});

const mutual = (more) => ({ tls: { ...tls, ca: ca.cert, requestCert: true, ...more } });
const locked = { certFile: client.certFile, keyFile: lockedKey(client, SECRET) };

httpCases('a client certificate', {
  'is presented': { server: mutual(), args: presenting(client), is: passed() },
  'may have a password': {
    server: mutual(),
    args: presenting({ ...locked, certFile: `${client.certFile}:${SECRET}` }),
    is: passed(),
  },
  'whose password is missing': { server: mutual(), args: presenting(locked), is: untested('tls-settings') },
  'with the wrong key': {
    server: mutual(),
    args: presenting({ ...client, keyFile: tls.keyFile }),
    is: untested('tls-settings'),
  },
  'that is missing': { server: mutual(), args: TRUST, is: failed('tls-client-certificate'), says: /--cert/ },
  'that is missing in TLS 1.2': {
    server: mutual({ maxVersion: 'TLSv1.2' }),
    args: TRUST,
    is: failed('tls-client-certificate'),
  },
  'that is not trusted': {
    server: mutual(),
    args: presenting(issue(otherCa, 'stranger')),
    is: failed('tls-client-certificate'),
  },
  'is not blamed for a later crash': {
    server: { ...mutual(), on: { 'tools/list': (x) => x.cut() } },
    args: presenting(client),
    is: failed('connection-lost'),
  },
});

test('a client certificate does not follow a redirect to another origin', async (t) => {
  const seen = [];
  const http = (x) => seen.push('subject' in x.request.socket.getPeerCertificate());
  const other = await serve(t, { ...mutual({ rejectUnauthorized: false }), http });
  const front = await serve(t, { ...mutual(), http: (x) => x.respond(307, '', { location: other.url }) });
  assertOutcome(await smoke(t, [front.url, ...presenting(client)]), failed('redirect-refused'));
  assert.deepEqual([...new Set(seen)], [false]);
});

test('https never falls to http', async (t) => {
  const plain = await serve(t);
  const front = await serve(t, { tls, http: (x) => x.respond(307, '', { location: `${plain.url}/` }) });
  const run = await smoke(t, [front.url, ...TRUST, '-H', `X-API-Key: ${SECRET}`]);
  assertOutcome(run, failed('redirect-refused'), [/X-Forwarded-Proto/, /Use https:\S+\/mcp\//]);
  assert.deepEqual(plain.exchanges, []);
});

// It would look up this machine's name before the first connection, and that can take seconds.
test("libcurl's LDAP library is not started", { skip: process.platform === 'win32' }, async (t) => {
  const blocksItsReader = new Sandbox(t).path('ldap.conf');
  execFileSync('mkfifo', [blocksItsReader]);
  const { url } = await serve(t, { tls });
  assertOutcome(await smoke(t, [url, ...TRUST], { env: { LDAPCONF: blocksItsReader } }), passed());
});

test('https to a plain port', async (t) => {
  const { url } = await serve(t);
  assertOutcome(await smoke(t, [url.replace('http', 'https')]), failed('tls-not-spoken'));
});

test('http to a TLS port', async (t) => {
  const { url } = await serve(t, { tls });
  const run = await smoke(t, [url.replace('https', 'http')]);
  assertExit(run, 1);
  assert.match(run.stdout, /wants https:|the port and the scheme/, 'a server hangs up, or first sends an alert');
});

test('a handshake that never ends', async (t) => {
  const url = `https://127.0.0.1:${await listen(t, net.createServer())}/mcp`;
  assertOutcome(await smoke(t, [url, ...IMPATIENT]), failed('timeout'), /TLS handshake did not end/);
});
