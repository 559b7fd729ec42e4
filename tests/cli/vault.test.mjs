// After the sign-in: refreshing, lapsing, logging out, and the vault's file.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { serve } from '../support/http.mjs';
import { BROWSER, serveProtected } from '../support/provider.mjs';
import { Sandbox, assertExit, assertVerdict, until } from '../support/smoke.mjs';

const VAULT = 'home/.local/state/mcp-smoke/vault.json';

async function signedIn(t, options, env = {}) {
  const [provider, sandbox] = [await serveProtected(t, options), new Sandbox(t)];
  assertExit(await sandbox.run(['login', provider.url], { env: { BROWSER, ...env } }), 0);
  const refreshes = () => provider.asked('/token').filter((form) => form.grant_type === 'refresh_token').length;
  return { provider, sandbox, refreshes, run: (more) => sandbox.run([provider.url], { env, ...more }) };
}

test('eight jobs spend a single-use refresh token once, and leave only the private vault', async (t) => {
  const { provider, sandbox, refreshes, run } = await signedIn(t);
  provider.access.clear();
  const runs = await Promise.all(Array.from({ length: 8 }, () => run()));
  for (const each of runs) assertExit(each, 0);
  assert.equal(refreshes(), 1);
  assert.deepEqual(fs.readdirSync(path.dirname(sandbox.path(VAULT))), ['vault.json']);
  if (process.platform !== 'win32') assert.equal(fs.statSync(sandbox.path(VAULT)).mode & 0o777, 0o600);
});

test('a token that has expired is renewed before it is sent', async (t) => {
  const { provider, refreshes, run } = await signedIn(t, { tokens: { expires_in: 0 } });
  const [before, sent] = [refreshes(), provider.mock.received('initialize').length];
  provider.options.tokens = undefined;
  provider.access.clear();
  assertVerdict((await run()).server, 'passed');
  assert.deepEqual([refreshes(), provider.mock.received('initialize').length], [before + 1, sent + 1]);
});

test('a token that expires again during the probe is renewed again', async (t) => {
  const { provider, run } = await signedIn(t, { tokens: { expires_in: 0 } });
  provider.options.http = (x) => x.path === '/token' && provider.access.clear();
  const before = provider.asked('/token').length;
  assertVerdict((await run()).server, 'passed');
  assert.equal(provider.asked('/token').length, before + 3);
});

test('a reply with no refresh token keeps the old one', async (t) => {
  const { provider, refreshes, run } = await signedIn(t);
  provider.options.tokens = { refresh_token: null };
  for (const count of [1, 2]) {
    provider.access.clear();
    assertVerdict((await run()).server, 'passed');
    assert.equal(refreshes(), count);
  }
});

test('a refused refresh fails with the login command; an outage does not blame consent; neither erases', async (t) => {
  const { provider, sandbox, run } = await signedIn(t);
  const stored = sandbox.read(VAULT);
  provider.access.clear();
  for (const status of [503, 403]) {
    provider.options.http = (x) => x.path === '/token' && x.respond(status);
    assertVerdict((await run()).server, 'failed', ['oauth-token-failed']);
  }
  provider.options.http = undefined;
  provider.refresh.clear();
  const lapsed = await run();
  assertExit(lapsed, 1);
  assertVerdict(lapsed.server, 'failed', ['login-lapsed'], /invalid_grant.*mcp-smoke login http/);
  assert.equal(sandbox.read(VAULT), stored);
});

test('the command for a lapsed sign-in repeats its scopes, and a client that the user gave', async (t) => {
  for (const client of [[], ['--client-id', 'mine']]) {
    const [provider, sandbox] = [await serveProtected(t), new Sandbox(t)];
    assertExit(await sandbox.run(['login', provider.url, ...client, '--scope', 'read'], { env: { BROWSER } }), 0);
    for (const tokens of [provider.access, provider.refresh]) tokens.clear();
    const { hint } = (await sandbox.run([provider.url])).server.findings[0];
    assert.ok(hint.endsWith(['mcp-smoke login', provider.url, ...client, '--scope read'].join(' ')), hint);
  }
});

test('a run blames a client that the provider refuses', async (t) => {
  const { provider, sandbox } = await signedIn(t);
  provider.access.clear();
  provider.options.http = (x) => x.path === '/token' && x.respond(401, { error: 'invalid_client' });
  const run = await sandbox.run([provider.url, '--client-id', JSON.parse(sandbox.read(VAULT)).grants[0].clientId]);
  assertVerdict(run.server, 'failed', ['oauth-token-failed'], /refused the client/);
});

test('a stored sign-in does not serve another client or a wider scope', async (t) => {
  const [provider, sandbox] = [await serveProtected(t), new Sandbox(t)];
  assertExit(await sandbox.run(['login', provider.url, '--scope', 'read'], { env: { BROWSER } }), 0);
  const { issuer } = JSON.parse(sandbox.read(VAULT)).grants[0];
  const same = await sandbox.run([provider.url, '--scope', 'read', '--issuer', `${issuer}/`]);
  assertExit(same, 0);
  for (const other of [['--scope', 'read write'], ['--client-id', 'other']]) {
    assertVerdict((await sandbox.run([provider.url, ...other])).server, 'needs-consent', ['login-needed'], /stored sign-in was not used/);
  }
});

test('logout ends the sign-in of an entry that has since been given a key', async (t) => {
  const { provider, sandbox } = await signedIn(t);
  sandbox.write('mcp.json', { mcpServers: { shop: { url: provider.url, headers: { 'X-API-Key': 'k-12345' } } } });
  assert.match((await sandbox.run(['logout', 'mcp.json'])).stdout, /revoked and forgotten/);
});

test('a 401 for a stale session keeps the token', async (t) => {
  const { provider, refreshes, run } = await signedIn(t);
  const challenge = { 'www-authenticate': 'Bearer error="invalid_token"' };
  provider.options.http = (x) => x.method === 'tools/call' && x.mock.received('tools/call').length === 1 && x.respond(401, '', challenge);
  assertVerdict((await run()).server, 'passed', ['session-restarted']);
  assert.equal(refreshes(), 0);
});

test('a refresh token is not spent when its successor could not be saved', async (t) => {
  const { provider, sandbox, refreshes, run } = await signedIn(t);
  const stored = sandbox.read(VAULT);
  provider.access.clear();
  const full = await sandbox.run(['call', provider.url, 'ping'], { under: ['prlimit', '--fsize=100'] });
  assertExit(full, 1);
  assert.match(full.stderr, /file-unwritable/);
  assert.deepEqual([refreshes(), sandbox.read(VAULT)], [0, stored]);
  assertVerdict((await run()).server, 'passed');
});

const slowRefreshes = {
  '--timeout, after a 401': [{ limit: '2' }, 0, []],
  '--timeout, ahead of a request': [{ limit: '2', due: true }, 0, []],
  'Ctrl-C': [{ limit: '600', signal: 'SIGINT' }, 130, ['interrupted']],
};
for (const [cause, [{ limit, due, signal }, exit, codes]] of Object.entries(slowRefreshes)) {
  test(`a refresh that has been sent is seen through and saved, past ${cause}`, async (t) => {
    const { provider, sandbox, refreshes, run } = await signedIn(t);
    if (due) sandbox.write(VAULT, sandbox.read(VAULT).replace(/"renewAt": \d+/, '"renewAt": 1'));
    provider.access.clear();
    const slow = sandbox.start([provider.url, '--timeout', limit]);
    provider.options.http = async (x) => {
      if (x.path !== '/token') return;
      if (signal) slow.child.kill(signal);
      await until(() => slow.stderr.includes('to answer a refresh'));
    };
    assertExit(await slow.done, exit);
    assert.deepEqual(slow.server.findings.map(({ code }) => code), codes);
    assertVerdict((await run()).server, 'passed');
    assert.equal(refreshes(), 1);
  });
}

test('a token goes to its own server only', async (t) => {
  const { provider, sandbox } = await signedIn(t);
  const other = await serve(t);
  provider.options.http = (x) => x.path === '/mcp' && x.respond(307, '', { location: other.url });
  await sandbox.run([provider.url, other.url, `${provider.mock.origin}/other`]);
  const elsewhere = [...other.exchanges, ...provider.mock.exchanges.filter((exchange) => exchange.path === '/other')];
  assert.ok(other.received('tools/call').length === 2 && elsewhere.every(({ headers }) => !headers.authorization));
});

test('logout revokes both tokens and forgets them', async (t) => {
  const { provider, sandbox, run } = await signedIn(t);
  assertExit(await sandbox.run(['logout', provider.url]), 0);
  assert.deepEqual(provider.asked('/revoke').map(({ token }) => token), [...provider.refresh.keys(), ...provider.access.keys()]);
  assertVerdict((await run()).server, 'needs-consent', ['login-needed']);
});

const farewells = {
  'only the access token is refused': [{ refused: 'access_token' }, true],
  'the refresh token is refused': [{ refused: 'refresh_token' }, false],
  'the only token is refused': [{ refused: 'access_token', tokens: { refresh_token: undefined } }, false],
  'there is no revocation': [{ metadata: () => ({ revocation_endpoint: undefined }) }, false],
};
for (const [name, [{ refused, ...options }, ended]] of Object.entries(farewells)) {
  test(`logout says whether the sign-in has ended: ${name}`, async (t) => {
    const http = (x) => x.path === '/revoke' && x.body.includes(`=${refused}`) && x.respond(400, { error: 'invalid_token' });
    const { provider, sandbox } = await signedIn(t, { http, ...options });
    const run = await sandbox.run(['logout', provider.url]);
    assertExit(run, 0);
    assert.deepEqual([run.stdout.includes('revoked'), run.stderr.includes('stays valid')], [ended, !ended]);
    assert.deepEqual(JSON.parse(sandbox.read(VAULT)).grants, []);
  });
}

test('an encrypted vault opens with its key alone, and is otherwise left as it is', async (t) => {
  const env = { MCP_SMOKE_VAULT_KEY: 'the right passphrase' };
  const { provider, sandbox, run } = await signedIn(t, {}, env);
  provider.access.clear();
  assertVerdict((await run()).server, 'passed');
  const sealed = sandbox.read(VAULT);
  for (const secret of [...provider.secrets, provider.url]) assert.ok(!sealed.includes(secret));

  const altered = sealed.replace(/"data": "(.)/, (_, first) => `"data": "${first === 'A' ? 'B' : 'A'}`);
  for (const [content, variables, says] of [
    [sealed, { MCP_SMOKE_VAULT_KEY: 'another passphrase' }, /does not open/],
    [sealed, {}, /Set MCP_SMOKE_VAULT_KEY/],
    [altered, env, /damaged/],
    [sealed.slice(0, 90), env, /damaged/],
    ['{"version": 2}', env, /newer/],
  ]) {
    sandbox.write(VAULT, content);
    const refused = await sandbox.run(['login', provider.url], { env: { BROWSER, ...variables } });
    assertExit(refused, 2);
    assert.match(refused.stderr, says);
    assert.equal(sandbox.read(VAULT), content);
  }
});

test('with HOME unset, login writes nothing and spends no consent', async (t) => {
  const provider = await serveProtected(t);
  const run = await new Sandbox(t).run(['login', provider.url], { env: { BROWSER, HOME: undefined } });
  assertExit(run, 2);
  assert.match(run.stderr, /vault-unusable.*HOME/);
  assert.deepEqual([run.files, provider.secrets], [{}, []]);
});

test('a vault that does not open stops only the servers that want a token', async (t) => {
  const { provider, sandbox } = await signedIn(t, {}, { MCP_SMOKE_VAULT_KEY: 'the right passphrase' });
  const keyless = await serve(t);
  assertExit(await sandbox.run([keyless.url]), 0);
  const both = await sandbox.run([keyless.url, provider.url]);
  assertExit(both, 2);
  assertVerdict(both.report.servers[0], 'passed');
  assertVerdict(both.report.servers[1], 'error', ['vault-unusable'], /MCP_SMOKE_VAULT_KEY/);
  assert.ok(!(VAULT in both.files));
});

test('a vault of format 1 opens', async (t) => {
  const [provider, sandbox] = [await serveProtected(t), new Sandbox(t)];
  provider.refresh.set('stored-refresh-token', '');
  const tokens = { accessToken: 'stored-access-token', refreshToken: 'stored-refresh-token', renewAt: 1 };
  const client = { tokenEndpoint: `${provider.mock.origin}/token`, clientId: 'old', clientAuth: 'none' };
  sandbox.write(VAULT, { version: 1, grants: [{ server: provider.url, resource: provider.url, ...client, ...tokens }] });
  assertVerdict((await sandbox.run([provider.url])).server, 'passed');
});
