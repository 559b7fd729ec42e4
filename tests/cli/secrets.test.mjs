// Secrets in forms and places that are easy to miss.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serve } from '../support/http.mjs';
import { smoke } from '../support/smoke.mjs';

const SECRET = 'f00dfeed4242c0de';
const echoing = { command: 'sh', args: ['-c', 'echo "$AUTH_HEADER" >&2'], env: { AUTH_HEADER: `Bot ${SECRET}` } };

const cases = {
  'a header for a URL that cannot be used': (url) => [`${url}/\${UNSET}`, '-H', `X-API-Key: ${SECRET}`],
  'a client secret that goes unused': (url) => [url, '-H', 'X-API-Key: other', '--client-secret', SECRET],
  'an unusual scheme': (url) => [url, '-H', `Authorization: SSWS ${SECRET}`],
  'a parameter of the scheme': (url) => [url, '-H', `Authorization: Token token="${SECRET}"`],
  'a variable named after a header': () => ['mcp.json'],
  'a key that reads like a word': (url) => [`${url}?key=correcthorse`],
  'a password of --elicit': (url) => [url, '--elicit', 'answers.json'],
  'a key too short to mask everywhere': (url) => [url, '-H', 'X-API-Key: q7z'],
};
for (const slip of [
  ['-H', 'Authorization:Bearer', SECRET],
  ['-H', 'X-Org: ${UNSET}', '-H', `X-API-Key: ${SECRET}`],
  [`Authorization: Bearer ${SECRET}`],
  ['--var', 'A=1', `API_KEY=${SECRET}`],
  [`user:${SECRET}@127.0.0.1:1/mcp`],
]) {
  test(`a usage error does not repeat the secret in ${slip.join(' ')}`, async (t) => {
    const run = await smoke(t, ['http://127.0.0.1:1/mcp', ...slip]);
    assert.equal(run.exit, 2);
    assert.ok(!run.everything.includes(SECRET));
  });
}

test('a session id that the server echoes is masked', async (t) => {
  const http = (x) => {
    if (x.method === 'initialize') x.respond(200, x.envelope(), { 'mcp-session-id': SECRET });
    else x.respond(500, `no luck with ${x.session}`);
  };
  const run = await smoke(t, [(await serve(t, { http })).url]);
  assert.match(run.stdout, /no luck with \[redacted\]/);
  assert.ok(!run.everything.includes(SECRET));
});

for (const [name, args] of Object.entries(cases)) {
  test(`no output holds ${name}`, async (t) => {
    const isGiven = args('').some((word) => word.includes(SECRET) || word === '--elicit');
    const server = await serve(t, { http: (x) => x.respond(401, isGiven ? `bad token ${SECRET}` : '') });
    const run = await smoke(t, [...args(server.url), '-v'], { files: { 'mcp.json': { mcpServers: { echoing } }, 'answers.json': { password: SECRET } } });
    assert.equal(run.exit, 1);
    assert.doesNotMatch(run.everything, new RegExp(`${SECRET}|correcthorse|q7z`));
  });
}

test("a printed command gives a config's server no credential that was meant for a URL", async (t) => {
  const [own, other] = [await serve(t), await serve(t, { http: (x) => x.respond(500) })];
  const files = { 'mcp.json': { mcpServers: { other: { url: other.url } } } };
  const flags = ['-H', 'X-Team: blue', '--client-id', 'me', '--baseline', 'tools.json', '--update-baseline'];
  const run = await smoke(t, [own.url, 'mcp.json', ...flags], { files });
  assert.match(run.log, /^ +mcp-smoke mcp.json --only other --baseline tools.json$/m);
});

test('a printed command hides a --var that no server came to use', async (t) => {
  const run = await smoke(t, [(await serve(t, { http: (x) => x.respond(500) })).url, '--var', `GH=${SECRET}`]);
  assert.match(run.log, /--var GH="\$GH"/);
  assert.ok(!run.everything.includes(SECRET));
});

test('a printed command has a variable for each secret', async (t) => {
  const run = await smoke(t, ['--', 'false', 'Zx81kQp0LmN4vB7tYw', 'Hh72jdK9sLq0PzX5cV']);
  assert.match(run.log, /false "\$MCP_SECRET" "\$MCP_SECRET_2"$/m);
});

test('an unset variable is named, however much it looks like a secret', async (t) => {
  const url = 'http://127.0.0.1:1/mcp';
  for (const flags of [['-H', 'Authorization: Bearer ${GITHUB_TOKEN}'], ['--client-id', 'ci', '--client-secret={{GITHUB_TOKEN}}']]) {
    assert.match((await smoke(t, [url, ...flags])).stderr, /The variable GITHUB_TOKEN is not set/);
  }
});
