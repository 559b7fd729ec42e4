// Signing in: discovery, registration, the redirect, scopes, and the grants for CI.
import assert from 'node:assert/strict';
import { X509Certificate, constants, generateKeyPairSync, verify } from 'node:crypto';
import https from 'node:https';
import { test } from 'node:test';
import { authority, issue } from '../support/certificates.mjs';
import { freePort, listen, serve } from '../support/http.mjs';
import { hang } from '../support/mock.mjs';
import { BROWSER, serveProtected } from '../support/provider.mjs';
import { Sandbox, assertExit, assertVerdict, smoke, until } from '../support/smoke.mjs';

const AS_CI_CLIENT = ['--client-credentials', '--client-id', 'ci', '--client-secret', 'quite-a-secret'];
const login = (sandbox, ...args) => sandbox.run(['login', ...args], { env: { BROWSER } });

/** Sends the browser back from /authorize with these parameters instead of a good code. */
const redirectWith = (parameters) => (exchange) => {
  if (exchange.path !== '/authorize') return;
  const query = new URLSearchParams({ state: exchange.query.get('state'), ...parameters });
  exchange.respond(302, '', { location: `${exchange.query.get('redirect_uri')}?${query}` });
};

test('a plain run begins no sign-in, and prints the command that does', async (t) => {
  const provider = await serveProtected(t);
  const run = await smoke(t, [provider.url, '--client-id', 'mine'], { env: { BROWSER } });
  assertExit(run, 3);
  assertVerdict(run.server, 'needs-consent', ['login-needed']);
  assert.ok(run.stdout.includes(`mcp-smoke login ${provider.url} --client-id mine`));
  assert.deepEqual([...provider.asked('/register'), ...provider.asked('/authorize')], []);
});

test('a refused key of the user’s own fails, and is not taken for missing consent', async (t) => {
  const provider = await serveProtected(t);
  const run = await smoke(t, [provider.url, '-H', 'Authorization: Bearer not-a-good-token']);
  assertVerdict(run.server, 'failed', ['http-unauthorized']);
});

test('an entry that turns OAuth off fails, as it does in its client', async (t) => {
  const mcp = { shop: { type: 'remote', url: (await serveProtected(t)).url, oauth: false } };
  assertVerdict((await smoke(t, ['opencode.json'], { files: { 'opencode.json': { mcp } } })).server, 'failed', ['http-unauthorized']);
});

test('logout says that it passed over a disabled entry', async (t) => {
  const files = { 'mcp.json': { mcpServers: { shop: { url: 'http://127.0.0.1:1/mcp', disabled: true } } } };
  assert.match((await smoke(t, ['logout', 'mcp.json'], { files })).stdout, /shop was not logged out of/);
});

test('a header that is no credential leaves OAuth on', async (t) => {
  const provider = await serveProtected(t);
  const headers = ['X-Toolsets: repos,issues,pull_requests', 'X-Tenant-Id: 0b1c2d3e-0000-4000-8000-123456789abc'];
  const run = await smoke(t, [provider.url, ...headers.flatMap((header) => ['-H', header])]);
  assertVerdict(run.server, 'needs-consent', ['login-needed']);
});

test('OAuth settings win over a header that looks like a key', async (t) => {
  const provider = await serveProtected(t);
  const [oauth, headers] = [{ grant: 'client_credentials', clientId: 'ci', clientSecret: 'quite-a-secret' }, { 'X-Workspace': 'ws_12345678' }];
  const flags = [...AS_CI_CLIENT, '-H', 'X-Workspace: ws_12345678'];
  const files = { 'mcp.json': { mcpServers: { shop: { type: 'http', url: provider.url, headers, oauth } } } };
  for (const args of [[provider.url, ...flags], ['mcp.json']]) assertVerdict((await smoke(t, args, { files })).server, 'passed');
  assert.deepEqual(provider.mock.exchanges.filter((x) => x.method === 'tools/call').map((x) => x.headers['x-workspace']), ['ws_12345678', 'ws_12345678']);
});

for (const [where, scope, about] of [
  ['the challenge', ', scope="call"', {}],
  ['the metadata', '', { scopes_supported: ['call'] }],
]) {
  test(`the printed command carries what only the challenge to a call led to: scopes in ${where}`, async (t) => {
    const http = (x) => {
      const { origin, url } = x.mock;
      const challenge = { 'www-authenticate': `Bearer resource_metadata="${origin}/about"${scope}` };
      if (x.path === '/about') x.respond(200, { resource: url, authorization_servers: [`${origin}/tenant`], ...about });
      if (x.path.includes('protected-resource')) x.respond(404);
      if (x.method === 'tools/call' && !x.headers.authorization) x.respond(401, '', challenge);
    };
    const open = ['initialize', 'notifications/initialized', 'tools/list'];
    const provider = await serveProtected(t, { http, open, issuerPath: '/tenant', needs: { 'tools/call': 'call' } });
    const sandbox = new Sandbox(t);
    const follow = async () => {
      const [, command] = (await sandbox.run([provider.url])).stdout.match(/mcp-smoke login (.*)/);
      assertExit(await login(sandbox, ...command.split(' ')), 0);
      assertVerdict((await sandbox.run([provider.url])).server, 'passed');
    };
    await follow();
    provider.access.clear();
    provider.refresh.clear();
    await follow();
  });
}

test('Ctrl-C ends a token request that stalls, and the report is written', async (t) => {
  const provider = await serveProtected(t, { http: (x) => x.path === '/token' && hang() });
  const flags = [...AS_CI_CLIENT, '--timeout', '600'];
  const run = new Sandbox(t).start([provider.url, ...flags]);
  await until(() => provider.asked('/token').length);
  run.child.kill('SIGINT');
  assertExit(await run.done, 130);
  assertVerdict(run.server, 'error', ['interrupted']);
});

const signsIn = {
  'an ordinary provider': [{}],
  'an issuer with a path': [{ issuerPath: '/realms/dev' }, /realms\/dev\/.well-known\/openid-configuration/],
  'a token only for the call': [{ open: ['initialize', 'notifications/initialized', 'tools/list'] }],
  'a form-encoded token reply': [{ formEncoded: true }],
  'a renamed challenge': [{ challengeHeader: 'x-amzn-remapped-www-authenticate' }, /oauth-challenge-renamed/],
  'the origin as the resource': [{ resource: (origin) => ({ resource: `${origin}/` }) }, /oauth-resource-inexact/],
  'no word of PKCE': [{ metadata: () => ({ code_challenge_methods_supported: undefined }) }, /oauth-pkce-unadvertised/],
  'no refresh token': [{ tokens: { refresh_token: undefined } }, /oauth-no-refresh-token/],
  'no resource metadata': [{ http: (x) => x.path.includes('protected-resource') && x.respond(404) }],
  'no metadata at all': [{ http: (x) => x.path.includes('.well-known') && x.respond(404) }],
};
for (const [name, [options, says = /Exchanging/]] of Object.entries(signsIn)) {
  test(`login, then headless: ${name}`, async (t) => {
    const [provider, sandbox] = [await serveProtected(t, options), new Sandbox(t)];
    const signIn = await login(sandbox, provider.url, '-v');
    assertExit(signIn, 0);
    assert.match(signIn.stderr, says);
    const run = await sandbox.run([provider.url, '-v']);
    assertVerdict(run.server, 'passed');
    assert.equal(run.server.classification, 'connected');
    for (const secret of provider.secrets) assert.ok(!(signIn.stdout + signIn.stderr + run.everything).includes(secret));
  });
}

const refuses = {
  'a refused registration': [
    { http: (x) => x.path === '/register' && x.respond(400, { error: 'invalid_request', error_description: 'Ask us.' }) },
    /oauth-registration-failed.*Ask us[^]*--client-id/,
  ],
  'another resource': [{ resource: () => ({ resource: 'https://other.invalid/mcp' }) }, /other\.invalid.*which is not/],
  'an endpoint in the clear': [{ metadata: () => ({ token_endpoint: 'http://other.invalid/token' }) }, /is not https/],
  'a link that is no web page': [{ metadata: () => ({ authorization_endpoint: 'file:///etc/passwd' }) }, /is not https/],
  'PKCE without S256': [{ metadata: () => ({ code_challenge_methods_supported: ['plain'] }) }, /S256/],
  'an issuer that publishes nothing': [
    { resource: (origin) => ({ authorization_servers: [`${origin}/gone`] }) },
    /oauth-authorization-server\/gone \(404\).*gone\/.well-known\/openid-configuration \(404\)/,
  ],
  'an issuer that is down': [{ http: (x) => x.path.includes('oauth-authorization-server') && x.respond(502) }, /is down.*502/],
  'a proxy that is down for all metadata': [{ http: (x) => x.path.includes('.well-known') && x.respond(503) }, /is down.*503/],
  'a registration that is down': [{ http: (x) => x.path === '/register' && x.respond(502) }, /502[^]*may be down/],
  'a multi-tenant issuer': [
    { issuerPath: '/organizations/v2.0', metadata: (origin) => ({ issuer: `${origin}/{tenantid}/v2.0` }) },
    /organizations.*tenantid[^]*--issuer/,
  ],
  'another state': [{ http: redirectWith({ code: 'stolen-code', state: 'forged' }) }, /another state/],
  'another iss': [{ http: redirectWith({ code: 'mixed-up-code', iss: 'https://other.invalid' }) }, /other\.invalid/],
  'a missing iss': [{ metadata: () => ({ authorization_response_iss_parameter_supported: true }) }, /issuer should be/],
  'a resource that Entra refuses': [
    { http: redirectWith({ error: 'invalid_request', error_description: 'AADSTS9010010: no match' }) },
    /AADSTS9010010.*resource http[^]*--resource none/,
  ],
};
for (const [name, [options, says]] of Object.entries(refuses)) {
  test(`login stops before the token request: ${name}`, async (t) => {
    const provider = await serveProtected(t, options);
    const run = await login(new Sandbox(t), provider.url);
    assertExit(run, 1);
    assert.match(run.stderr, says);
    assert.deepEqual(provider.asked('/token'), []);
  });
}

test('the resource is sent as published, or left out on request', async (t) => {
  const [provider, sandbox] = [await serveProtected(t), new Sandbox(t)];
  await login(sandbox, provider.url);
  await login(sandbox, provider.url, '--resource', 'none');
  provider.access.clear();
  assertVerdict((await sandbox.run([provider.url])).server, 'passed');
  const resources = (path) => provider.asked(path).map(({ resource }) => resource);
  assert.deepEqual(resources('/authorize'), [provider.url, undefined]);
  assert.deepEqual(resources('/token'), [provider.url, undefined, undefined]);
});

const ENTRA = { authorize: '/tenant/oauth2/v2.0/authorize', token: '/tenant/oauth2/v2.0/token' };
const OKTA = { authorize: '/oauth2/default/v1/authorize', token: '/oauth2/default/v1/token' };
const OIDC = ['openid', 'offline_access'];
const offline = {
  'a provider that does not advertise offline_access': [{ advertised: ['read'] }, { scope: 'read' }],
  'one that does': [{ advertised: ['offline_access'] }, { scope: 'read offline_access', prompt: 'consent' }],
  'default scopes are not given up on a chance': [{ advertised: ['offline_access'], scopes: [] }, {}],
  'OpenID Connect with no other scope': [{ advertised: OIDC, scopes: [] }, { scope: 'offline_access', prompt: 'consent' }],
  'Okta with no other scope': [{ advertised: OIDC, scopes: [], paths: OKTA }, {}],
  Entra: [{ advertised: OIDC, scopes: ['openid'], paths: ENTRA }, { scope: 'openid offline_access' }],
  Google: [{ paths: { authorize: '/o/oauth2/v2/auth' } }, { scope: 'read', access_type: 'offline', prompt: 'consent' }],
};
for (const [name, [{ advertised, scopes = ['read'], paths }, expected]] of Object.entries(offline)) {
  test(`asking for a refresh token: ${name}`, async (t) => {
    const options = { paths, resource: () => ({ scopes_supported: scopes }), metadata: () => ({ scopes_supported: advertised }) };
    const provider = await serveProtected(t, options);
    assertExit(await login(new Sandbox(t), provider.url), 0);
    const asked = Object.entries(provider.asked(provider.paths.authorize)[0]);
    assert.deepEqual(Object.fromEntries(asked.filter(([key]) => /^(scope|prompt|access_type)$/.test(key))), expected);
  });
}

test('a prompt in the given authorization endpoint stands', async (t) => {
  const provider = await serveProtected(t);
  const endpoint = `${provider.mock.origin}/authorize?prompt=login`;
  await login(new Sandbox(t), provider.url, '--scope', 'offline_access', '--authorization-endpoint', endpoint);
  assert.deepEqual(provider.mock.exchanges.find(({ path }) => path === '/authorize').query.getAll('prompt'), ['login']);
});

for (const refusal of [{ error: 'invalid_scope' }, { error: 'not_allowed', error_description: 'Offline tokens not allowed' }]) {
  test(`login does without an offline_access that is refused: ${refusal.error}`, async (t) => {
    const http = (x) => x.query.get('scope')?.includes('offline_access') && redirectWith(refusal)(x);
    const provider = await serveProtected(t, { http, metadata: () => ({ scopes_supported: OIDC }) });
    assertExit(await login(new Sandbox(t), provider.url, '--scope', 'read'), 0);
    assert.deepEqual(provider.asked('/authorize').map(({ scope }) => scope), ['read offline_access', 'read']);
  });
}

const outlooks = {
  'for good': [{}, /Runs now need no browser\.$/m],
  'as long as its token': [{ tokens: { refresh_token: undefined } }, /lasts for 1 hour, and then needs/, /refresh_token grant/],
  'for an unstated time': [{ tokens: { refresh_token: undefined, expires_in: undefined } }, /lasts until the provider ends/],
  'with advice for the provider': [{ paths: OKTA, tokens: { refresh_token: undefined } }, /1 hour/, /Okta app's grant types/],
  'as long as its refresh token': [{ tokens: { refresh_expires_in: 1800 } }, /if none renews it within 30 minutes/],
  'with no limit, as Keycloak says it': [{ tokens: { refresh_expires_in: 0 } }, /no browser\.$/m],
};
for (const [name, [options, says, advises = /Exchanging/]] of Object.entries(outlooks)) {
  test(`login says how long it lasts: ${name}`, async (t) => {
    const run = await login(new Sandbox(t), (await serveProtected(t, options)).url);
    assertExit(run, 0);
    assert.match(run.stdout, says);
    assert.match(run.stderr, advises);
  });
}

const wayOf = ({ headers, body }) =>
  [headers.authorization && 'header', ...['client_id', 'client_secret'].filter((name) => new URLSearchParams(body).has(name))].filter(Boolean).join(' ');
for (const way of ['header', 'client_id client_secret', 'header client_id']) {
  test(`a provider that takes a secret only as “${way}” is found out once`, async (t) => {
    const http = (x) => x.path === '/token' && wayOf(x) !== way && x.respond(401, { error: 'invalid_client' });
    const [provider, sandbox] = [await serveProtected(t, { http }), new Sandbox(t)];
    assertExit(await login(sandbox, provider.url, '--client-id', 'mine', '--client-secret', 'quite-a-secret'), 0);
    const before = provider.asked('/token').length;
    provider.access.clear();
    assertVerdict((await sandbox.run([provider.url])).server, 'passed');
    assert.equal(provider.asked('/token').length, before + 1);
  });
}

test('a new token that the server refuses gets the provider’s likely cause', async (t) => {
  const http = (x, { access }) => x.path === '/mcp' && access.clear();
  const provider = await serveProtected(t, { http, paths: { token: '/realms/dev/protocol/openid-connect/token' } });
  const run = await login(new Sandbox(t), provider.url);
  assertExit(run, 1);
  assert.match(run.stderr, /Audience mapper/);
});

test('Copilot CLI’s keys name the client, the scopes, the redirect and the grant', async (t) => {
  const [provider, sandbox, redirectPort] = [await serveProtected(t), new Sandbox(t), await freePort()];
  const use = (more) => sandbox.write('mcp.json', { mcpServers: { iq: { type: 'http', url: provider.url, oauthClientId: 'iq', oauthScopes: ['a', 'b'], ...more } } });
  for (const more of [{ auth: { redirectPort } }, {}]) assertExit(await login(sandbox, use(more), '--only', 'iq'), 0);
  const [fixed, free] = provider.asked('/authorize');
  assert.deepEqual([fixed.client_id, fixed.scope, fixed.redirect_uri], ['iq', 'a b', `http://127.0.0.1:${redirectPort}/`]);
  assert.match(free.redirect_uri, /^http:\/\/127.0.0.1:\d+\/$/);
  assertVerdict((await sandbox.run([use({ oauthGrantType: 'client_credentials' }), '--client-secret', 'quite-a-secret'])).server, 'passed');
  assert.equal(provider.asked('/token').at(-1).grant_type, 'client_credentials');
});

for (const plain of ['resource', 'authorization_servers', 'issuer', 'token_endpoint']) {
  test(`behind TLS, an http ${plain} is laid to the proxy`, async (t) => {
    const ca = authority(`ca-${plain}`);
    const server = https.createServer(issue(ca, plain), ({ url, headers: { host } }, response) => {
      const at = (field) => `${field === plain ? 'http' : 'https'}://${host}`;
      const about = { resource: `${at('resource')}/mcp`, authorization_servers: [at('authorization_servers')] };
      const metadata = { ...about, issuer: at('issuer'), token_endpoint: `http://someone@${host}/token` };
      response.writeHead(url === '/mcp' ? 401 : 200, { 'www-authenticate': 'Bearer' }).end(JSON.stringify(metadata));
    });
    const run = await smoke(t, [`https://127.0.0.1:${await listen(t, server)}/mcp`, '--cacert', ca.certFile]);
    assertVerdict(run.server, 'failed', ['oauth-discovery-failed'], /X-Forwarded-Proto/);
  });
}

test('login steps up for the list; a call that needs more names the scopes', async (t) => {
  const [provider, sandbox] = [await serveProtected(t, { needs: { 'tools/list': 'list', 'tools/call': 'call' } }), new Sandbox(t)];
  assertExit(await login(sandbox, provider.url), 0);
  assertVerdict((await sandbox.run([provider.url])).server, 'failed', ['scope-insufficient'], /--scope 'list call'/);
  assertVerdict((await sandbox.run([provider.url, '--open-consent'], { env: { BROWSER } })).server, 'passed');
  assert.deepEqual(provider.asked('/authorize').map(({ scope }) => scope), [undefined, 'list', 'list call']);
});

test('login fails if the step-up that it needs is denied', async (t) => {
  const http = (x) => x.query.get('scope') === 'list' && redirectWith({ error: 'access_denied' })(x);
  const run = await login(new Sandbox(t), (await serveProtected(t, { http, needs: { 'tools/list': 'list' } })).url);
  assertExit(run, 1);
  assert.match(run.stderr, /access_denied/);
});

test('step-up ends when the provider never grants the scope', async (t) => {
  const refusal = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="admin"' };
  const provider = await serveProtected(t, { http: (x) => x.method === 'tools/list' && x.respond(403, '', refusal) });
  const run = await login(new Sandbox(t), provider.url);
  assertExit(run, 1);
  assert.match(run.stderr, /scope-insufficient/);
  assert.equal(provider.asked('/authorize').length, 2);
});

test('a config entry’s oauth block names the client, and login skips servers that need none', async (t) => {
  const [provider, open, sandbox] = [await serveProtected(t), await serve(t), new Sandbox(t)];
  const redirectUri = `http://localhost:${await freePort()}/done`;
  const oauth = { clientId: 'fixed', clientSecret: '${SECRET}', redirectUri };
  sandbox.write('mcp.json', { mcpServers: { open: { url: open.url }, locked: { url: provider.url, oauth } } });
  assertExit(await login(sandbox, 'mcp.json', '--var', 'SECRET=a b+c'), 0);
  assert.equal(provider.asked('/authorize')[0].redirect_uri, redirectUri);
  const { authorization } = provider.mock.exchanges.find(({ path }) => path === '/token').headers;
  assert.equal(authorization, `Basic ${btoa('fixed:a%20b%2Bc')}`);
  assert.deepEqual(provider.asked('/register'), []);
});

test('a redirect can be pasted', async (t) => {
  const provider = await serveProtected(t);
  const run = new Sandbox(t).start(['login', provider.url], { input: 'pipe' });
  const [link] = await until(() => run.stdout.match(/^http\S+(?=\r?\n)/m));
  run.child.stdin.write(`${(await fetch(link, { redirect: 'manual' })).headers.get('location')}\n`);
  assertExit(await run.done, 0);
  assert.equal(provider.asked('/token').length, 1);
});

test('a terminal takes a long redirect, and gets its line editing back', async (t) => {
  const provider = await serveProtected(t);
  const inTerminal = ['sh', '-c', `exec script -qec "$0 $* && stty -a" /dev/null`];
  const run = new Sandbox(t).start(['login', provider.url, '--timeout', '20'], { input: 'pipe', under: inTerminal });
  const [link] = await until(() => run.stdout.match(/^http\S+(?=\r?\n)/m));
  const redirect = (await fetch(link, { redirect: 'manual' })).headers.get('location');
  run.child.stdin.write(`${redirect.replace('?', `?session_state=${'x'.repeat(5000)}&`)}\r`);
  assertExit(await run.done, 0);
  assert.match(run.stdout, / icanon /);
});

test('login ends at its time limit, naming the redirect', async (t) => {
  const [provider, sandbox] = [await serveProtected(t), new Sandbox(t)];
  const late = await sandbox.run(['login', provider.url, '--timeout', '1']);
  assertExit(late, 1);
  assert.match(late.stderr, /No redirect came to http:\/\/127.0.0.1:\d+\/callback[^]*--redirect-uri/);
});

test('login ends on Ctrl-C', async (t) => {
  const waiting = new Sandbox(t).start(['login', (await serveProtected(t)).url]);
  await until(() => waiting.stderr.includes('Waiting'));
  waiting.child.kill('SIGINT');
  assertExit(await waiting.done, 130);
});

const connectionsOf = (exchanges) => new Set(exchanges.map((x) => x.connection));

test('over HTTP/2, client credentials need only the connection that got the 401', async (t) => {
  const ca = authority('one-connection');
  const provider = await serveProtected(t, { server: { tls: issue(ca, 'provider'), http2: true } });
  assertVerdict((await smoke(t, [provider.url, ...AS_CI_CLIENT, '--cacert', ca.certFile])).server, 'passed');
  const { exchanges } = provider.mock;
  assert.equal(connectionsOf(exchanges).size, 1);
  assert.deepEqual(exchanges.filter((x) => x.method === 'initialize').map((x) => x.message.id), [0, 0]);
});

test('over HTTP/1.1, the connection that got the 401 is not used again, and the provider needs one', async (t) => {
  const provider = await serveProtected(t);
  assertVerdict((await smoke(t, [provider.url, ...AS_CI_CLIENT])).server, 'passed');
  const [refused, ...later] = provider.mock.exchanges;
  assert.ok(!connectionsOf(later).has(refused.connection));
  assert.equal(connectionsOf(later.filter((x) => x.path !== '/mcp')).size, 1);
});

test('the connection to a provider elsewhere is closed before the token is used', async (t) => {
  const [ca, provider] = [authority('two-origins'), await serveProtected(t)];
  const http = async (x) => {
    if (x.path.startsWith('/.well-known/')) x.respond(200, { resource: x.mock.url, authorization_servers: [provider.mock.origin] });
    else if (!x.headers.authorization) x.respond(401, '', { 'www-authenticate': 'Bearer' });
    else await until(() => provider.mock.exchanges.every(({ request }) => request.socket.destroyed));
  };
  const { url } = await serve(t, { tls: issue(ca, 'resource'), http2: true, http });
  assertVerdict((await smoke(t, [url, ...AS_CI_CLIENT, '--cacert', ca.certFile])).server, 'passed');
});

test('client credentials work behind a proxy that closes each connection without saying so', async (t) => {
  const provider = await serveProtected(t, { http: (x) => (x.request.socket.used ? x.cut() : (x.request.socket.used = true)) });
  assertVerdict((await smoke(t, [provider.url, ...AS_CI_CLIENT])).server, 'passed');
});

test('login with client credentials says that it stores nothing', async (t) => {
  const run = await login(new Sandbox(t), (await serveProtected(t)).url, ...AS_CI_CLIENT);
  assertExit(run, 0);
  assert.match(run.stdout, /Nothing is stored/);
});

test('client credentials with a secret from a file store nothing and leak nothing', async (t) => {
  const provider = await serveProtected(t, { metadata: () => ({ token_endpoint_auth_methods_supported: ['client_secret_post'] }) });
  const args = [provider.url, '--client-credentials', '--client-id', 'ci', '--client-secret', '@secret', '-v'];
  const run = await smoke(t, args, { files: { secret: 'quite-a-secret\n' } });
  assertVerdict(run.server, 'passed');
  assert.equal(provider.asked('/token')[0].client_secret, 'quite-a-secret');
  for (const secret of ['quite-a-secret', ...provider.secrets]) assert.ok(!run.everything.includes(secret));
});

for (const [alg, type, shape] of [
  ['ES256', 'ec', { namedCurve: 'P-256' }],
  ['RS256', 'rsa', { modulusLength: 2048 }],
]) {
  test(`client credentials with private_key_jwt: ${alg}`, async (t) => {
    const [provider, { privateKey, publicKey }] = [await serveProtected(t), generateKeyPairSync(type, shape)];
    const files = { 'key.pem': privateKey.export({ type: 'pkcs8', format: 'pem' }) };
    const run = await smoke(t, [provider.url, '--client-credentials', '--client-id', 'ci', '--client-key', 'key.pem'], { files });
    assertVerdict(run.server, 'passed');
    const parts = provider.asked('/token')[0].client_assertion.split('.');
    const [header, claims, signature] = parts.map((part) => Buffer.from(part, 'base64url'));
    assert.ok(verify('sha256', Buffer.from(`${parts[0]}.${parts[1]}`), { key: publicKey, dsaEncoding: 'ieee-p1363' }, signature));
    const { iss, sub, aud } = JSON.parse(claims);
    assert.deepEqual([JSON.parse(header).alg, iss, sub, aud], [alg, 'ci', 'ci', provider.mock.origin]);
  });
}

for (const [name, paths, alg, padding] of [
  ['Entra', ENTRA, 'PS256', constants.RSA_PKCS1_PSS_PADDING],
  ['Okta', OKTA, 'RS256', constants.RSA_PKCS1_PADDING],
]) {
  test(`private_key_jwt names the key, its certificate and the token endpoint: ${name}`, async (t) => {
    const [provider, sandbox] = [await serveProtected(t, { paths }), new Sandbox(t)];
    const own = authority(`own-${name}`, ['rsa:2048']);
    sandbox.write('chain.pem', authority(name).cert + own.key + own.cert);
    const flags = ['--client-credentials', '--client-id', 'ci', '--client-key', 'chain.pem', '--client-key-id', 'key-2'];
    assertVerdict((await sandbox.run([provider.url, ...flags])).server, 'passed');

    const parts = provider.asked(paths.token)[0].client_assertion.split('.');
    const [header, claims, signature] = parts.map((part) => Buffer.from(part, 'base64url'));
    const { publicKey: key, fingerprint256 } = new X509Certificate(own.cert);
    const thumbprint = Buffer.from(fingerprint256.replaceAll(':', ''), 'hex').toString('base64url');
    assert.deepEqual(JSON.parse(header), { alg, typ: 'JWT', kid: 'key-2', 'x5t#S256': thumbprint });
    assert.equal(JSON.parse(claims).aud, provider.mock.origin + paths.token);
    assert.ok(verify('sha256', Buffer.from(`${parts[0]}.${parts[1]}`), { key, padding, saltLength: 32 }, signature));
  });
}
