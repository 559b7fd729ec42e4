// Slips that would otherwise do harm or pass in silence.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECRET, table } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { Sandbox, assertExit, assertVerdict, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const refused = {
  'call with --no-call': [(url) => ['call', url, 'tools/call', '--no-call'], /--no-call does not go with call/],
  'a report named like the config file': [(url) => ['--junit', 'mcp.json', url], /overwrite mcp.json/],
  'a report named like an env file': [(url) => [url, '--env-file', 'keys', '--html', './keys'], /overwrite \S*keys/],
  'a report named like the safe tools': [
    (url) => [url, '--safe-tools', 'mcp.json', '--markdown', 'mcp.json'],
    /overwrite mcp.json/,
  ],
  'a report named .env': [(url) => [url, '--junit', '.env'], /overwrite .env/],
  "a report named like the server's script": [() => ['--junit', 'keys', '--', 'sh', 'keys'], /overwrite keys/],
  'an API key after --key': [(url) => [url, '--key', SECRET], /PEM file[^]*-H/],
  'a token after --token': [(url) => [url, '--token', SECRET], /no flag --token\. .*-H/],
  'a token joined to --token': [(url) => [url, `--token=${SECRET}`], /no flag --token\. .*-H/],
  "curl's -u": [(url) => [url, `-uuser:${SECRET}`], /no flag -u\./],
  'two reports in one file': [(url) => [url, '--junit', 'out', '--html', './out'], /overwrite/],
  'a flag in the place of a value': [(url) => [url, '--junit', '--json'], /--json is the next flag/],
  'an empty --baseline': [(url) => [url, '--baseline', ''], /--baseline is empty/],
  'an empty argument': [() => [''], /is empty[^]*variable/],
  'a folder to replay': [() => ['replay', '.'], /replay takes one file/],
  'a mistyped verb': [() => ['dmeo'], /Did you mean demo/],
};
for (const [name, [args, says]] of Object.entries(refused)) {
  test(`${name} is refused before anything is sent or written`, async (t) => {
    const server = await serve(t);
    const run = await smoke(t, args(server.url), { files: { 'mcp.json': '{}', keys: 'A=1', '.env': 'A=1' } });
    assertExit(run, 2);
    assert.ok(!run.everything.includes(SECRET));
    assert.match(run.stderr, says);
    assert.deepEqual([server.exchanges.length, run.files], [0, {}]);
  });
}

table(
  'a warning names',
  {
    'an empty --fail-on': [(url) => [url, '--fail-on', ''], /^warning: --fail-on is empty/],
    'our flag after --': [(_, stdio) => ['--', ...stdio, '--no-call'], /^warning: --no-call stands after --/],
    'no flag after -- that servers have too': [(_, stdio) => ['--', ...stdio, '--transport', 'stdio'], /^$/],
    'a flag that the verb does not use': [
      (url) => ['call', url, 'ping', '--junit', 'out'],
      /^warning: --junit has no effect on call/,
    ],
  },
  async (t, [args, says]) => {
    const sandbox = new Sandbox(t);
    const run = await sandbox.run(args((await serve(t)).url, stdioServer(sandbox)));
    assertExit(run, 0);
    assert.match(run.stderr, says);
  },
);

test('a name that stands twice in a config file is warned of', async (t) => {
  const { url } = await serve(t);
  const files = { 'mcp.json': `{"mcpServers": {"a": {"url": "${url}/wrong"}, "a": {"url": "${url}"}}}` };
  assertVerdict((await smoke(t, ['mcp.json'], { files })).server, 'passed', ['config-not-portable'], /twice/);
});

table(
  'a key that the editor does not read is named',
  {
    'in place of url': [(url) => ({ URL: url }), 'failed', 'config-not-portable', /VS Code does not read "URL"/],
    'in place of headers': [(url) => ({ url, Headers: {} }), 'passed', 'config-not-portable', /"Headers"/],
    'that nothing reads': [(url) => ({ url, header: {} }), 'passed', 'entry-partly-read', /"header" is not a known key/],
  },
  async (t, [entry, status, code, says]) => {
    const files = { '.vscode/mcp.json': { servers: { a: { type: 'http', ...entry((await serve(t)).url) } } } };
    assertVerdict((await smoke(t, ['.vscode/mcp.json'], { files })).server, status, [code], says);
  },
);

for (const block of [{ type: 'text' }, { type: 'image', data: '' }, { type: 'json' }, 'text']) {
  test(`the content block ${JSON.stringify(block)}, which SDK clients reject, fails`, async (t) => {
    const { url } = await serve(t, { on: { 'tools/call': () => ({ content: [block] }) } });
    assertVerdict((await smoke(t, [url])).server, 'failed', ['wire-invalid'], /\/content\/0/);
  });
}
