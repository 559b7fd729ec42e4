// --client: the verdict for each client, and the grid. scripts/clients holds the rules to the real programs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECRET, failed, httpCases, passed, table } from '../support/cases.mjs';
import { reservedPort, serve } from '../support/http.mjs';
import { STATELESS, readOnlyTool, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const beside = (...tools) => ({ tools: [readOnlyTool('list_items'), ...tools] });
const taking = (properties) => beside(tool('add_item', { inputSchema: { type: 'object', properties } }));
const outcomes = (server) =>
  Object.fromEntries(Object.entries(server.clients).map(([name, { outcome }]) => [name, outcome]));
/** The `args` and `check` of a case in which these clients must get these outcomes. */
const gives = (expected, ...args) => ({
  args: ['--client', Object.keys(expected).join(), ...args],
  check: ({ run }) => assert.deepEqual(outcomes(run.server), expected),
});
const nullAnnotations = beside(tool('add_item', { annotations: null }));
const paged = {
  on: {
    'tools/list': ({ params }) => (params.cursor ? { tools: [tool('add_item')] } : { ...beside(), nextCursor: 'next' }),
  },
};

httpCases('with --client', {
  'a healthy server works': { ...gives({ codex: 'works', vscode: 'works' }), is: passed() },
  'a rewritten name is a note': {
    server: beside(tool('items.add')),
    ...gives({ codex: 'changed', gemini: 'works' }),
    is: passed('tool-name-odd'),
    says: /items\.add\. .*Codex.* replace it/,
  },
  'a dropped tool fails': {
    server: taking({ 'filter[state]': { type: 'string' } }),
    ...gives({ 'claude-code': 'dropped', gemini: 'works' }),
    is: failed('tool-schema-unportable'),
    says: /add_item \(filter\[state\]\)\. Claude Code drops the tool/,
  },
  'unless that is ignored': {
    server: taking({ 'filter[state]': { type: 'string' } }),
    ...gives({ 'claude-code': 'dropped' }, '--ignore', 'tool-schema-unportable'),
    is: passed('tool-schema-unportable'),
  },
  'or only reported': {
    server: beside(tool('a'.repeat(70))),
    ...gives({ cursor: 'dropped' }),
    is: passed('tool-name-long'),
  },
  'a list that the TypeScript SDK refuses is lost to the clients built on it': {
    server: nullAnnotations,
    ...gives({ codex: 'works', gemini: 'unusable', opencode: 'unusable' }),
    is: failed('wire-invalid'),
  },
  'and only warns if the named clients cope': {
    server: nullAnnotations,
    ...gives({ codex: 'works', 'copilot-cli': 'works' }),
    is: passed('wire-invalid'),
  },
  'a client that drops the tool does not count as coping': {
    server: taking([]),
    ...gives({ codex: 'dropped' }),
    is: failed('wire-invalid', 'tool-schema-unportable'),
  },
  'a warning about JSON Schema fails for a client that it costs a tool': {
    server: taking({ count: { type: 'int' } }),
    ...gives({ 'claude-code': 'dropped', gemini: 'works' }),
    is: failed('tool-schema-unportable'),
  },
  'HTTP+SSE at a bare URL': {
    server: { transport: 'sse' },
    ...gives({ codex: 'unusable', 'copilot-cli': 'unusable', gemini: 'works' }),
    is: failed('transport-deprecated'),
  },
  'HTTP+SSE that is declared': {
    server: { transport: 'sse' },
    ...gives({ 'copilot-cli': 'works' }, '--transport', 'sse'),
    is: passed('transport-deprecated'),
  },
  'only the stateless revision': {
    server: { revisions: [STATELESS] },
    ...gives({ 'copilot-cli': 'works', opencode: 'unusable' }),
    is: failed('one-era-only'),
  },
  'both eras, of which we chose the stateless': {
    server: { revisions: ['2025-11-25', STATELESS] },
    ...gives({ opencode: 'works' }, '--protocol', STATELESS),
    is: passed(),
  },
  'an empty first page': {
    server: { on: { 'tools/list': ({ params }) => (params?.cursor ? undefined : { tools: [], nextCursor: '2' }) } },
    ...gives({ gemini: 'unusable' }),
    is: failed('tools-paged'),
  },
  'two pages': { server: paged, ...gives({ gemini: 'dropped', opencode: 'works' }), is: failed('tools-paged') },
});

const firewall = {
  http: (exchange) => exchange.headers['user-agent'] === 'Claude-User' && exchange.respond(403, 'Blocked'),
};
const agents = (mock) => mock.received('initialize').map(({ headers }) => headers['user-agent'].split('/')[0]);

httpCases("a client's own User-Agent", {
  'is tried once, for the clients that share it': {
    server: firewall,
    args: ['--client', 'claude-ai,claude-desktop'],
    is: passed('user-agent-refused', 'server-not-public', 'directory-rule'),
    check({ run, mock }) {
      assert.deepEqual(agents(mock), ['mcp-smoke', 'Claude-User']);
      assert.deepEqual(outcomes(run.server), { 'claude-ai': 'unusable', 'claude-desktop': 'unusable' });
    },
  },
  'leaves no session behind': {
    args: ['--client', 'claude-ai'],
    is: passed('server-not-public', 'directory-rule'),
    check: ({ mock }) => assert.deepEqual([agents(mock).length, mock.sessions.size], [2, 0]),
  },
  'is not tried for other clients': {
    server: firewall,
    args: ['--client', 'codex,cursor'],
    is: passed(),
    check: ({ mock }) => assert.deepEqual(agents(mock), ['mcp-smoke']),
  },
});

table(
  'without --client, a transport that some clients lack',
  {
    'is a note': ['.gemini/settings.json', 'note'],
    'warns if its own client is one': ['.codex/config.toml', 'warning'],
  },
  async (t, [file, severity]) => {
    const { url } = await serve(t, { transport: 'sse' });
    const content = file.endsWith('.toml') ? `[mcp_servers.shop]\nurl = "${url}"\n` : { mcpServers: { shop: { url } } };
    const { server } = await smoke(t, [file], { files: { [file]: content } });
    const [finding, ...others] = server.findings.filter(({ code }) => code === 'transport-deprecated');
    assert.deepEqual([finding.severity, others, server.clients], [severity, [], {}]);
    assert.match(finding.message, /Codex/);
  },
);

test('a client in the cloud cannot use a process', async (t) => {
  const sandbox = new Sandbox(t);
  const run = await sandbox.run(['--client', 'claude-ai,gemini', '--', ...stdioServer(sandbox)]);
  assertExit(run, 1);
  assert.deepEqual(outcomes(run.server), { 'claude-ai': 'unusable', gemini: 'works' });
  assert.equal(run.server.clients['claude-ai'].findings[0].rule.standing, 'documented');
});

test('an unknown client stops the run', async (t) => {
  const run = await smoke(t, ['http://127.0.0.1:1/mcp', '--client', 'codex,emacs']);
  assertExit(run, 2);
  assert.match(run.stderr, /--client takes all, or some of claude-code, /);
});

async function fleet(t, clients) {
  const heavy = tool(`<b>|${SECRET}`, { description: 'x'.repeat(4000) });
  const mcpServers = {
    healthy: { url: (await serve(t)).url },
    ['a-long-name'.repeat(4)]: { url: (await serve(t, beside(heavy))).url, headers: { 'X-API-Key': SECRET } },
    paged: { url: (await serve(t, paged)).url },
    absent: { url: `http://127.0.0.1:${await reservedPort(t)}/mcp` },
    unset: { url: 'http://127.0.0.1/${NOT_SET}' },
  };
  const args = ['servers.json', '--client', clients, '--html', 'page.html', '--markdown', 'summary.md'];
  return smoke(t, args, { files: { 'servers.json': { mcpServers } } });
}

test('the console, Markdown and HTML show the grid and the estimate', async (t) => {
  const run = await fleet(t, 'gemini,codex');
  assert.match(
    run.stdout,
    /^server +codex +gemini +tokens {2}heaviest tool\nhealthy +works +works +11 {2}list_items \(11\)$/m,
  );
  assert.match(run.stdout, /^paged +works +dropped .*\nabsent +unusable +unusable\nunset +unknown +unknown$/m);
  assert.match(run.files['summary.md'], /^\| paged \| works \| \*\*dropped\*\* \| 22 \|/m);
  assert.match(
    run.files['page.html'],
    /paged<\/a><\/th><td class="works".*<td class="dropped" title="[^"]*reads only the first/,
  );
  const { total, heaviest } = run.report.servers[1].probe.tokenEstimate;
  assert.deepEqual([total, heaviest.map(({ name }) => name)], [1026, ['<b>|[redacted]', 'list_items']]);
  assert.ok(!run.everything.includes(SECRET));
  assert.ok(!run.files['page.html'].includes('<b>|') && !run.files['summary.md'].includes('<b>|'));
});

test('the grid of every client fits 80 columns', async (t) => {
  const { stdout } = await fleet(t, 'all');
  const grid = stdout.slice(stdout.search(/^ +claude-code$/m), stdout.search(/^5 servers/m)).split('\n');
  assert.match(grid.join('\n'), /^paged +(\+ {2}){9}D {2}\+ +22\b/m);
  assert.deepEqual(
    grid.filter((line) => line.length > 80),
    [],
  );
});

test('an entry that its client skips is unusable there, and only there', async (t) => {
  const files = { '.mcp.json': { mcpServers: { shop: { url: (await serve(t)).url } } } };
  assertExit(await smoke(t, ['.mcp.json', '--client', 'copilot-cli'], { files }), 0);
  const run = await smoke(t, ['.mcp.json', '--client', 'claude-code,copilot-cli'], { files });
  assertExit(run, 1);
  assert.deepEqual(outcomes(run.server), { 'claude-code': 'unusable', 'copilot-cli': 'works' });
});
