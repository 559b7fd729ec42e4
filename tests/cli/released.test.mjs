// Holds this version to each release: tests/released/VERSION has its flags, its finding codes and files that it wrote.
// A release that left the vault or the gateway's files as they were has no copy of them.
// released_test.cpp opens the gateway's files.
import Ajv from 'ajv/dist/2020.js';
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { serve } from '../support/http.mjs';
import { readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, repository, smoke, until } from '../support/smoke.mjs';

const releases = path.join(repository, 'tests/released');
const getItem = tool('get_item', {
  inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
});

/** The files name fixed ports, so a mock on a free one gets their requests as a proxy. */
const through = (mock) => ['--proxy', mock.origin, '--noproxy', ''];

for (const version of fs.readdirSync(releases)) {
  const file = (name) => path.join(releases, version, name);
  const read = (name) => fs.readFileSync(file(name), 'utf8');
  const missingFrom = (text, name, pattern) =>
    read(name)
      .trim()
      .split('\n')
      .filter((word) => !pattern(word).test(text));

  describe(`release ${version}`, { concurrency: 4 }, () => {
    test('every flag is still offered', async (t) => {
      const helps = await Promise.all([[], ['call'], ['ask']].map((verb) => smoke(t, [...verb, '--help'])));
      const help = helps.map(({ stdout }) => stdout).join('');
      assert.deepEqual(missingFrom(help, 'flags.txt', (flag) => new RegExp(`^  (-\\w, )?${flag}[ ,]`, 'm')), []);
    });

    // layout.test.mjs holds that page to the codes in use.
    test('every finding code is still documented', () => {
      const page = fs.readFileSync(path.join(repository, 'docs/findings.md'), 'utf8');
      assert.deepEqual(missingFrom(page, 'codes.txt', (code) => new RegExp(`^\\| *\`${code}\``, 'm')), []);
    });

    test('its safe-tools file is obeyed, and a report still has every field', async (t) => {
      const on = {
        'resources/read': (x) => ({ contents: [{ uri: x.params.uri, text: '{"days": 30}' }] }),
        'prompts/get': () => ({ messages: [{ role: 'user', content: { type: 'text', text: 'Describe it.' } }] }),
      };
      const shop = await serve(t, { tools: [readOnlyTool('list_items'), getItem], on });
      const billing = await serve(t, { on: { 'tools/call': () => text('database is down', { isError: true }) } });
      const mcpServers = { shop: { url: shop.url }, assistant: { url: shop.url }, billing: { url: billing.url } };
      const run = await smoke(t, ['mcp.json', '--safe-tools', file('safe-tools.json')], {
        files: { 'mcp.json': { mcpServers } },
      });
      assert.deepEqual(run.report.servers.map(({ status }) => status), ['passed', 'skipped', 'failed']);
      assert.deepEqual(shop.received('tools/call').map(({ params }) => [params.name, params.arguments]), [['get_item', { id: 'A-1' }]]);
      assert.ok(!run.everything.includes('three items'));
      const validate = new Ajv({ strict: false }).compile(JSON.parse(read('report.schema.json')));
      assert.ok(validate(run.report), JSON.stringify(validate.errors));
    });

    for (const baseline of ['report.json', 'baseline.json'].filter((name) => fs.existsSync(file(name)))) {
      test(`its ${baseline} is a baseline`, async (t) => {
        const mock = await serve(t);
        const files = { 'mcp.json': { mcpServers: { shop: { url: mock.url } } } };
        const targets = ['mcp.json', 'http://127.0.0.1:8432/mcp?key=another-key-2'];
        const run = await smoke(t, [...targets, ...through(mock), '--baseline', file(baseline)], { files });
        assert.equal(run.report.servers.length, 2);
        // Format 2 also has a resource, a template, a prompt and the shape of a result, none of which the mock has.
        const more = JSON.parse(read(baseline)).mcpSmokeBaseline >= 2 ? [...Array(3).fill('baseline-broken'), 'baseline-changed', 'baseline-result-changed'] : [];
        for (const server of run.report.servers) assertVerdict(server, 'failed', ['baseline-broken', ...more], /get_item/);
      });
    }

    test('its report is replayed', async (t) => {
      const replay = new Sandbox(t).start(['replay', file('report.json')]);
      const [, url] = await until(() => replay.stdout.match(/^(http\S+)\n +FAIL +billing +toolsCall list_items/));
      assertVerdict((await smoke(t, [url])).server, 'failed', ['tool-error'], /database is down/);
      replay.child.kill('SIGINT');
      await replay.done;
    });

    for (const [vault, key] of [['vault.json'], ['vault-encrypted.json', 'a made-up passphrase']]) {
      if (!fs.existsSync(file(vault))) continue;
      test(`its ${vault} renews a token and revokes it`, async (t) => {
        const forms = [];
        const mock = await serve(t, {
          http(x) {
            if (x.path !== '/mcp') forms.push({ path: x.path, ...Object.fromEntries(new URLSearchParams(x.body)) });
            if (x.path !== '/mcp') x.respond(200, { access_token: 'renewed-token' });
            else if (x.headers.authorization !== 'Bearer renewed-token') x.respond(401);
          },
        });
        const sandbox = new Sandbox(t);
        const env = { MCP_SMOKE_VAULT: sandbox.write(vault, read(vault)), MCP_SMOKE_VAULT_KEY: key };
        const target = ['http://127.0.0.1:8431/mcp', ...through(mock)];
        assertVerdict((await sandbox.run(target, { env })).server, 'passed');
        assertExit(await sandbox.run(['logout', ...target], { env }), 0);
        const client = { client_id: 'released-client', client_secret: 'released-client-secret' };
        const token = 'released-refresh-token';
        assert.deepEqual(forms.slice(0, 2), [
          { path: '/token', grant_type: 'refresh_token', refresh_token: token, resource: target[0], ...client },
          { path: '/revoke', token, token_type_hint: 'refresh_token', ...client },
        ]);
      });
    }
  });
}
