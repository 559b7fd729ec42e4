// Exit 0 has to be earned: what the user asked for is matched, run and accounted for, or the run says why not.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECRET, failed, httpCases, passed, pinned, skipped, table } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const calledOn = (mock) => mock.received('tools/call').map(({ params }) => params.name);
const reset = { checks: [{ tool: 'reset_fixtures' }] };

/** Two servers that both call themselves "shop", and a config file that names them. */
async function twoShops(t, entry = {}) {
  const behaviour = { name: 'shop', tools: [readOnlyTool('list_items'), tool('reset_fixtures')] };
  const [staging, production] = [await serve(t, behaviour), await serve(t, behaviour)];
  const mcpServers = { shop: { url: staging.url }, 'shop-prod': { url: production.url, ...entry } };
  return { staging, production, files: { 'mcp.json': { mcpServers } } };
}

test('checks run on the server that the key names, and not on another that calls itself so', async (t) => {
  const { staging, production, files } = await twoShops(t);
  const run = await smoke(t, ['mcp.json', '--safe-tools', 's.json'], { files: { ...files, 's.json': { servers: { shop: reset } } } });
  assertExit(run, 0);
  assert.deepEqual([calledOn(staging), calledOn(production)], [['reset_fixtures'], ['list_items']]);
  assert.deepEqual(run.report.servers.map(({ expectations }) => expectations.map(({ outcome }) => outcome)), [['held'], []]);
});

table(
  'exits 2 before any request',
  {
    'a key that matches no server': [['--safe-tools', 's.json'], { 's.json': { servers: { shpo: reset } } }, /"shpo" in s\.json.*nearest is "shop"/s],
    'two files that disagree': [
      ['--safe-tools', 'a.json', '--safe-tools', 'b.json'],
      { 'a.json': { servers: { shop: { tool: 'list_items' } } }, 'b.json': { servers: { shop: { tool: 'reset_fixtures' } } } },
      /a\.json.*b\.json/s,
    ],
    'a baseline of other servers': [['--baseline', 'b.json'], { 'b.json': { mcpSmokeBaseline: 1, servers: [{ id: 'a1', name: 'shops', tools: [], usable: true }] } }, /b\.json.*shops/s],
    'a key for two origins': [['-H', `X-API-Key: ${SECRET}`], {}, /several origins.*--only/s],
    'a client secret for two origins': [['--client-id', 'app', '--client-secret', SECRET], {}, /several origins/],
  },
  async (t, [args, more, message]) => {
    const { staging, production, files } = await twoShops(t);
    const outputs = { 'o.xml': '<testsuites failures="0"/>' };
    const run = await smoke(t, ['mcp.json', ...args, '--junit', 'o.xml'], { files: { ...files, ...more, ...outputs } });
    assertExit(run, 2);
    assert.match(run.stderr, message);
    assert.match(run.files['o.xml'], /<error /);
    assert.deepEqual([staging.exchanges, production.exchanges], [[], []]);
    assert.ok(!run.everything.includes(SECRET));
  },
);

test('a header goes to the selected origin, a harmless one to all, and neither replaces a key of the entry', async (t) => {
  const { staging, production, files } = await twoShops(t, { headers: { 'X-API-Key': 'key-of-production' } });
  const key = ['-H', `X-API-Key: ${SECRET}`];
  assertExit(await smoke(t, ['mcp.json', '--only', 'shop', ...key], { files }), 0);
  assertExit(await smoke(t, ['mcp.json', '--only', 'shop-prod', ...key], { files }), 2);
  assert.equal(staging.exchanges[0].headers['x-api-key'], SECRET);
  assert.deepEqual(production.exchanges, []);
  assertExit(await smoke(t, ['mcp.json', '-H', 'X-Request-Id: nightly'], { files }), 0);
  for (const mock of [staging, production]) assert.equal(mock.received('tools/call').at(-1).headers['x-request-id'], 'nightly');
});

test('--dry-run prints the plan, and starts, sends and writes nothing', async (t) => {
  const { staging, files } = await twoShops(t, { headers: { 'X-API-Key': SECRET } });
  files['mcp.json'].mcpServers.local = { command: 'touch', args: ['started'] };
  files['s.json'] = { servers: { shop: reset } };
  const args = ['mcp.json', '--safe-tools', 's.json', '--junit', 'o.xml', '--dry-run'];
  const [plain, json] = [await smoke(t, args, { files }), await smoke(t, [...args, '--json'], { files })];
  assert.match(plain.stdout, /reset_fixtures.*X-API-Key, from its entry.*touch started/s);
  assert.equal(JSON.parse(json.stdout).servers.length, 3);
  for (const run of [plain, json]) {
    assertExit(run, 0);
    assert.deepEqual([run.files, staging.exchanges], [{}, []]);
    assert.ok(!run.everything.includes(SECRET));
  }
});

test('--dry-run fails for an entry that would fail the run', async (t) => {
  const files = { 'mcp.json': { mcpServers: { shop: { url: 'http://127.0.0.1/${NOT_SET}' } } } };
  for (const flags of [[], ['--dry-run'], ['--dry-run', '--json']]) assertExit(await smoke(t, ['mcp.json', ...flags], { files }), 1);
  const foreign = { '.vscode/mcp.json': { mcpServers: { shop: { command: 'true' } } } };
  for (const [flags, exit] of [[[], 1], [['--ignore', 'config-not-portable'], 0]]) {
    assertExit(await smoke(t, ['.vscode/mcp.json', '--dry-run', ...flags], { files: foreign }), exit);
  }
});

test('--dry-run fails, as the run does, for a pin of a disabled server', async (t) => {
  const mcpServers = { on: { type: 'http', url: (await serve(t)).url }, off: { command: 'true', disabled: true } };
  const files = { 'mcp.json': { mcpServers }, 's.json': { servers: { off: reset } } };
  for (const flags of [[], ['--dry-run']]) {
    const run = await smoke(t, ['mcp.json', '--safe-tools', 's.json', ...flags], { files });
    assertExit(run, 1);
    assert.match(run.stdout, /check-not-run/);
    assert.doesNotMatch(run.stdout, /\(yours\)/);
    assertExit(await smoke(t, ['mcp.json', '--safe-tools', 's.json', '--limit', '1', ...flags], { files }), 0);
  }
});

test('--trace shows each message and the standard error of a server, without secrets', async (t) => {
  const sandbox = new Sandbox(t);
  const server = stdioServer(sandbox, () => console.error(`using ${process.env.SHOP_API_KEY}`));
  const run = await sandbox.run(['--trace', '--', ...server], { env: { SHOP_API_KEY: SECRET } });
  for (const line of [/"method":"initialize"/, /"serverInfo"/, /using \[redacted\]/]) assert.match(run.stderr, line);
  assert.ok(!run.everything.includes(SECRET));
});

test('a run that probed no server is not green', async (t) => {
  const files = { 'mcp.json': { mcpServers: { off: { command: 'true', disabled: true } } } };
  const run = await smoke(t, ['mcp.json', '--metrics', 'o.prom'], { files });
  assertExit(run, 2);
  assert.deepEqual(run.report.findings.map(({ code }) => code), ['nothing-tested']);
  assert.doesNotMatch(run.files['o.prom'], /server="off"/);
});

const mail = JSON.stringify([{ from: 'ann@example.com', subject: 'Merger plans', readBy: { 'ann@example.com': true } }]);
const inbox = { on: { 'tools/call': () => text(mail) } };

httpCases('the account', {
  'a check that could not run fails the server, in every output': {
    server: { on: { 'tools/call': () => text('{}') } },
    ...pinned({ checks: [{ tool: 'list_items', keep: { id: '/id' } }, { tool: 'list_items', arguments: { id: '${id}' } }] }, ['--junit', 'o.xml', '--html', 'o.html', '--markdown', 'o.md']),
    is: failed('expectation-failed', 'check-not-run'),
    check({ run }) {
      assert.deepEqual(run.server.expectations.map(({ outcome }) => outcome), ['broken', 'not-run']);
      for (const output of [run.stdout, run.log, run.files['o.xml'], run.files['o.html'], run.files['o.md']]) assert.match(output, /check 2/i);
    },
  },
  'a schema does not hold for a result that is not JSON': {
    ...pinned({ checks: [{ tool: 'list_items', expect: { schema: { required: ['total'] } } }] }),
    is: failed('expectation-failed'),
  },
  'a mistyped "never" warns, and protects the tool that it probably means': {
    ...pinned({ never: ['list_itmes'] }),
    is: skipped('never-unmatched', 'no-safe-tool', 'credentials-untested'),
    calls: 0,
  },
  'no pin is suggested for a tool under "never"': {
    server: { tools: [tool('list_items')] },
    ...pinned({ never: ['list_items'] }),
    is: skipped('no-safe-tool', 'credentials-untested'),
    says: /allow it there first/,
    calls: 0,
  },
  'a "never" may name a resource, one under a template, or a prompt': {
    server: {
      on: {
        initialize: (x) => ({ ...x.envelope().result, capabilities: { tools: {}, resources: {}, prompts: {} } }),
        'resources/list': () => ({ resources: [{ uri: 'shop://readme', name: 'readme' }] }),
        'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: 'shop://orders/{id}', name: 'order' }] }),
        'prompts/list': () => ({ prompts: [{ name: 'chase' }] }),
      },
    },
    ...pinned({ never: ['shop://readme', 'shop://orders/7', 'chase', 'shop://gone'] }, ['--deep']),
    is: passed('never-unmatched'),
    says: /shop:\/\/gone/,
  },
  'a run that lists no resources passes over a URI under "never"': {
    ...pinned({ never: ['shop://readme', 'drop_*'] }),
    is: passed('never-unmatched'),
    says: /drop_/,
  },
  '--no-call names the call that it prevented': {
    args: ['--no-call'],
    is: skipped('call-not-made', 'credentials-untested'),
    says: /would call list_items/,
    calls: 0,
  },
  '--fail-on shows FAIL, and keeps the status': {
    server: { tools: [tool('delete_item')] },
    args: ['--fail-on', 'skipped'],
    is: { status: 'skipped', codes: ['no-safe-tool', 'credentials-untested', 'fail-on-matched'], exit: 1 },
    check: ({ run }) => assert.match(run.stdout, /^FAIL /m),
  },
  'files hold the shape of a result, and -v shows its text': {
    server: inbox,
    args: ['-v', '--junit', 'o.xml', '--html', 'o.html'],
    is: passed(),
    check({ run }) {
      assert.match(run.log, /\[\{from: string, subject: string.*× 1/);
      assert.match(run.stdout, /Merger plans/);
      assert.doesNotMatch(Object.values(run.files).join(), /Merger|ann@/);
    },
  },
  '--preview keeps the text': {
    server: inbox,
    args: ['--preview'],
    is: passed(),
    check: ({ run }) => assert.match(run.log, /Merger plans/),
  },
  'the data of an error is left out under --no-preview': {
    server: { on: { 'tools/call': (x) => x.fail(-32603, 'Internal error', { reason: 'pool exhausted' }) } },
    args: ['--no-preview'],
    is: failed('rpc-error'),
    check: ({ run }) => assert.doesNotMatch(run.everything, /pool exhausted/),
  },
  'a server cannot write a command for TeamCity or Jenkins': {
    server: { on: { 'tools/call': () => text("##teamcity[buildStatus status='SUCCESS'] [[ATTACHMENT|/etc/passwd]]", { isError: true }) } },
    args: ['--junit', 'o.xml'],
    is: failed('tool-error'),
    check({ run }) {
      assert.ok(!run.stdout.includes('##teamcity['));
      assert.ok(!run.files['o.xml'].includes('[[ATTACHMENT|'));
    },
  },
});

test('a database password is masked, and its host and the name of the server are not', async (t) => {
  const sandbox = new Sandbox(t);
  const [command, ...args] = stdioServer(sandbox, () => {
    console.error(`login with ${new URL(process.env.DATABASE_URL).password} failed at db.internal:5432`);
    process.exit(1);
  });
  const env = { DATABASE_URL: `postgres://app:${SECRET}@db.internal:5432/shop`, PGPASSWORD: 'postgres' };
  sandbox.write('mcp.json', { mcpServers: { postgres: { command, args, env } } });
  const run = await sandbox.run(['mcp.json']);
  assert.equal(run.server.apiName, 'postgres');
  assertVerdict(run.server, 'failed', ['process-exited', 'secret-logged'], /db\.internal:5432/);
  assert.ok(!run.everything.includes(SECRET));
});

test('a run that fails does not update the baseline', async (t) => {
  const mock = await serve(t, { on: { 'tools/call': () => text('database is down', { isError: true }) } });
  const run = await smoke(t, [mock.url, '--baseline', 'b.json', '--update-baseline']);
  assertExit(run, 1);
  assert.equal(run.files['b.json'], undefined);
});

test('call takes a method with a dot in it', async (t) => {
  const mock = await serve(t, { on: { 'com.example/stats': () => ({ users: 3 }) } });
  const run = await smoke(t, ['call', mock.url, 'com.example/stats']);
  assert.deepEqual(JSON.parse(run.stdout), { users: 3 });
});
