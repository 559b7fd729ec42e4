// Small servers of our own on real frameworks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertProbe, callTool, ours, overHttp, overStdio } from './launch.mjs';

test('fastmcp, with the tools of the VS Code server', async (t) => {
  const probe = await assertProbe(t, await overHttp(t, '/mcp', ours('vscode')), 'passed', []);
  assert.deepEqual([probe.toolCount, probe.toolCalled, probe.toolSource], [3, 'get_workspace_info', 'curated']);
});

const transports = {
  http: (t, ...args) => overHttp(t, '/mcp', ours('stateless'), 'http', ...args),
  stdio: (t, ...args) => overStdio(ours('stateless'), 'stdio', ...args),
};

for (const [transport, start] of Object.entries(transports)) {
  test(`a 2026-07-28-only server over ${transport}`, async (t) => {
    const target = await start(t);
    const probe = await assertProbe(t, ['--deep', ...target], 'passed', ['one-era-only', ...(transport === 'http' ? ['origin-not-checked'] : [])]);
    assert.deepEqual(
      [probe.protocolVersion, probe.serverInfo, probe.toolCalled],
      ['2026-07-28', 'stateless@2.0.0', 'list_regions'],
    );
    assert.deepEqual([probe.steps.resourcesRead.result, probe.steps.promptsGet.result], ['text, 13 B', 'text, 5 B']);
    assert.equal(
      await callTool(t, target, { name: 'deploy', arguments: {} }, ['--elicit', 'defaults']),
      'deployed to canary',
    );
  });

  test(`a server of both eras over ${transport}`, async (t) => {
    const { steps } = await assertProbe(t, ['--protocol', 'all', ...(await start(t, 'both-eras'))], 'passed', []);
    assert.ok(steps.toolsCall.ok && steps.statelessToolsCall.ok);
  });
}

test('an MCP App', async (t) => {
  const { steps } = await assertProbe(t, ['--deep', ...overStdio(ours('app'))], 'passed', []);
  assert.ok(steps.apps.ok);
});

test('an MCP App of the wrong type', async (t) => {
  await assertProbe(t, ['--deep', ...overStdio(ours('app'), 'text/html')], 'failed', ['app-invalid']);
});
