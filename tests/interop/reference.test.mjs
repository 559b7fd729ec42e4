// The official reference servers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertProbe, callTool, official, overHttp, overStdio } from './launch.mjs';
import { Sandbox } from '../support/smoke.mjs';

const everything = official('server-everything');
const transports = {
  http: { start: (t) => overHttp(t, '/mcp', everything, 'streamableHttp'), notes: [] },
  sse: { start: (t) => overHttp(t, '/sse', everything, 'sse'), notes: ['transport-deprecated'] },
  stdio: { start: () => overStdio(everything, 'stdio'), notes: [] },
};

for (const [transport, { start, notes }] of Object.entries(transports)) {
  test(`server-everything over ${transport}`, async (t) => {
    const target = await start(t);
    const codes = ['tool-schema-draft-07', ...notes];

    await t.test('passes every step of --deep, and calls echo rather than get-env', async (t) => {
      const probe = await assertProbe(t, ['--deep', ...target], 'passed', transport === 'stdio' ? codes : [...codes, 'origin-not-checked']);
      assert.deepEqual([probe.transport, probe.toolCalled], [transport, 'echo']);
      assert.ok(probe.toolNames.includes('get-env'));
      assert.equal(Object.values(probe.steps).filter(({ ok }) => ok).length, transport === 'stdio' ? 10 : 12);
    });

    await t.test('gets its form filled in', async (t) => {
      const files = { 'answers.json': { name: 'Tester' } };
      const said = await callTool(
        t,
        target,
        { name: 'trigger-elicitation-request', arguments: {} },
        ['--elicit', 'answers.json'],
        { files },
      );
      assert.match(said, /Name: Tester[^]*Favorite Integer: 42/);
    });

    await t.test('gets a sampling reply', async (t) => {
      const params = { name: 'trigger-sampling-request', arguments: { prompt: 'The capital of France?' } };
      assert.match(await callTool(t, target, params, ['--sampling-reply', 'Paris']), /Paris/);
    });
  });
}

test('server-filesystem', async (t) => {
  const folder = new Sandbox(t);
  const probe = await assertProbe(t, overStdio(official('server-filesystem'), folder.cwd), 'passed', [
    'tool-schema-draft-07',
  ]);
  assert.equal(probe.toolCalled, 'list_allowed_directories');
  assert.deepEqual(folder.files(), {});
});

test('server-memory', async (t) => {
  const folder = new Sandbox(t);
  const env = { MEMORY_FILE_PATH: folder.path('memory.jsonl') };
  const probe = await assertProbe(t, overStdio(official('server-memory')), 'passed', ['tool-schema-draft-07'], { env });
  assert.equal(probe.toolCalled, 'search_nodes');
  assert.deepEqual(folder.files(), {});
});

test('--all changes nothing that the filesystem and memory servers hold', async (t) => {
  const folder = new Sandbox(t);
  const entity = { type: 'entity', name: 'Ark', entityType: 'boat', observations: ['floats'] };
  const env = { MEMORY_FILE_PATH: folder.write('memory.jsonl', JSON.stringify(entity)) };
  const before = folder.files();
  for (const target of [overStdio(official('server-filesystem'), folder.cwd), overStdio(official('server-memory'))]) {
    const probe = await assertProbe(t, ['--all', ...target], 'passed', ['tool-schema-draft-07'], { env });
    assert.equal(probe.calls.length + probe.uncalled.length, probe.toolCount);
  }
  assert.deepEqual(folder.files(), before);
});
