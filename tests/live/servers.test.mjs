// Published servers over real back ends: green while the back end is up, never once it is gone, and no data changed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { CONTENT, PASSWORD, files, git, postgres, valkey } from './backends.mjs';
import { isolate } from '../support/isolated.mjs';
import { Sandbox, assertExit, repository } from '../support/smoke.mjs';

assert.equal(isolate(), false);

/** `entry` gives the rest of a config entry. `calls` is the fewest that must pass under --all. */
const SERVERS = {
  '@modelcontextprotocol/server-postgres': { over: postgres, calls: 1, entry: ({ url }) => ({ args: [url] }) },
  '@henkey/postgres-mcp-server': { over: postgres, calls: 1, entry: ({ url }) => ({ args: ['--connection-string', url] }) },
  '@modelcontextprotocol/server-redis': { over: valkey, calls: 1, entry: ({ url }) => ({ args: [url] }) },
  '@modelcontextprotocol/server-filesystem': { over: files, calls: 10, entry: ({ root }) => ({ args: [root] }) },
  '@cyanheads/git-mcp-server': {
    over: git,
    calls: 5,
    entry: ({ root }) => ({ cwd: root, env: { MCP_TRANSPORT_TYPE: 'stdio', GIT_BASE_DIR: root } }),
  },
};

function programOf(name) {
  const folder = path.join(repository, 'tests/live/node_modules', name);
  const { bin } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  return path.join(folder, typeof bin === 'string' ? bin : Object.values(bin)[0]);
}

for (const [name, { over, calls, entry }] of Object.entries(SERVERS)) {
  test(`${name} over ${over.name}`, async (t) => {
    const folder = new Sandbox(t).cwd;
    const backEnd = await over(t, folder);
    const sandbox = new Sandbox(t);
    const { args = [], ...rest } = entry(backEnd);
    sandbox.write('mcp.json', { mcpServers: { live: { command: process.execPath, args: [programOf(name), ...args], ...rest } } });
    async function run(...flags) {
      const done = await sandbox.run(['mcp.json', '--timeout', '10', ...flags]);
      assert.ok(!done.everything.includes(PASSWORD), 'the password is in an output');
      assert.ok(!done.everything.includes(CONTENT), 'content is in an output');
      return done;
    }
    const GATE = ['--all', '--deep', '--baseline', 'baseline.json'];
    const before = backEnd.dump();

    await t.test('passes', async () => {
      const { server, stdout } = await run();
      assert.equal(server.status, 'passed', stdout);
    });
    await t.test(`passes ${calls} or more calls under --all, and has not drifted from its own baseline`, async (t) => {
      assertExit(await run(...GATE, '--update-baseline'), 0);
      const again = await run(...GATE);
      assertExit(again, 0);
      assert.deepEqual(again.server.findings.filter(({ code }) => code.startsWith('baseline-')), []);
      const passed = again.server.probe.calls.filter(({ ok }) => ok).length;
      t.diagnostic(`${passed} calls passed, of ${again.server.probe.toolCount} tools`);
      assert.ok(passed >= calls, again.stdout);
    });
    await t.test('has the same data afterwards', () => assert.deepEqual(backEnd.dump(), before));
    await t.test('does not pass once its back end is gone', async () => {
      await backEnd.stop();
      const { server, stdout } = await run();
      assert.notEqual(server.status, 'passed', stdout);
    });
  });
}
