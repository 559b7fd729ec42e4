// mcp-smoke warns of OAuth metadata exactly when both official TypeScript clients refuse to begin a sign-in with it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { auth as authOfVersion2 } from '@modelcontextprotocol/client';
import { auth as authOfVersion1 } from '@modelcontextprotocol/sdk/client/auth.js';
import { table } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { smoke } from '../support/smoke.mjs';

const OAUTH = '/.well-known/oauth-authorization-server';
const OPENID = '/.well-known/openid-configuration';
const openId = { jwks_uri: 'https://id.test/keys', subject_types_supported: ['public'], id_token_signing_alg_values_supported: ['RS256'] };

function guarded(where, change) {
  return (x) => {
    const { origin, url } = x.mock;
    if (x.path === '/mcp') return x.respond(401, '', { 'www-authenticate': 'Bearer' });
    if (x.path.includes('protected-resource')) return x.respond(200, { resource: url, authorization_servers: [origin] });
    if (x.path !== where) return x.respond(404);
    const endpoints = { issuer: origin, authorization_endpoint: `${origin}/authorize`, token_endpoint: `${origin}/token` };
    x.respond(200, { ...endpoints, response_types_supported: ['code'], code_challenge_methods_supported: ['S256'], ...change });
  };
}

async function opensBrowser(auth, serverUrl) {
  const provider = {
    redirectUrl: 'http://127.0.0.1/callback',
    clientMetadata: { redirect_uris: ['http://127.0.0.1/callback'] },
    clientInformation: () => ({ client_id: 'app' }),
    tokens() {},
    saveCodeVerifier() {},
    redirectToAuthorization() {},
  };
  return (await auth(provider, { serverUrl }).catch(() => 'refused')) === 'REDIRECT';
}

test('a protected resource that does not name itself stops the clients, and is warned of', async (t) => {
  const provider = await serve(t, { http: guarded(OAUTH, {}) });
  const http = (x) => {
    if (x.path === '/mcp') return x.respond(401, '', { 'www-authenticate': 'Bearer' });
    return x.path.includes('protected-resource') ? x.respond(200, { authorization_servers: [provider.origin] }) : x.respond(500);
  };
  const { url } = await serve(t, { http });
  for (const auth of [authOfVersion1, authOfVersion2]) assert.equal(await opensBrowser(auth, url), false);
  const { server } = await smoke(t, [url]);
  assert.match(server.findings.find(({ code }) => code === 'oauth-metadata-invalid').message, /lacks "resource"/);
});

table(
  'OAuth metadata',
  {
    'that is healthy': [OAUTH, {}, true],
    'without PKCE': [OAUTH, { code_challenge_methods_supported: undefined }, true],
    'with an unknown null': [OAUTH, { logo: null }, true],
    'of OpenID': [OPENID, openId, true],
    'of OpenID without its keys': [OPENID, { ...openId, jwks_uri: undefined }, false],
    'without response types': [OAUTH, { response_types_supported: undefined }, false],
    'without the code flow': [OAUTH, { response_types_supported: ['token'] }, false],
    'without S256': [OAUTH, { code_challenge_methods_supported: ['plain'] }, false],
    'with a null endpoint': [OAUTH, { registration_endpoint: null }, false],
    'with an empty endpoint': [OAUTH, { revocation_endpoint: '' }, false],
    'with its scopes as text': [OAUTH, { scopes_supported: 'read write' }, false],
  },
  async (t, [where, change, works]) => {
    const mock = await serve(t, { http: guarded(where, change) });
    for (const auth of [authOfVersion1, authOfVersion2]) assert.equal(await opensBrowser(auth, mock.url), works);
    mock.exchanges.length = 0;
    const { server } = await smoke(t, [mock.url]);
    assert.equal(server.status, 'needs-consent');
    assert.deepEqual(server.findings.filter(({ severity }) => severity !== 'note').map(({ code }) => code), works ? [] : ['oauth-metadata-invalid']);
    assert.deepEqual(mock.exchanges.filter(({ path, verb }) => path !== '/mcp' && verb !== 'GET'), []);
  },
);
