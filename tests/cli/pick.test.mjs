// mcp-smoke pick: the chooser's verdicts, offline.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { table } from '../support/cases.mjs';
import { readOnlyTool, tool } from '../support/mock.mjs';
import { assertExit, smoke } from '../support/smoke.mjs';

const tools = [tool('delete_item'), readOnlyTool('send_message'), tool('list_items')];

async function pick(t, content, ...args) {
  const run = await smoke(t, ['pick', 'tools.json', ...args], { files: { 'tools.json': content } });
  assertExit(run, 0);
  assert.deepEqual(run.files, {});
  return run.stdout;
}

table(
  'pick --json reads',
  { 'a result': { tools }, 'a bare array': tools, 'a whole reply': { jsonrpc: '2.0', id: 1, result: { tools } } },
  async (t, content) => {
    const verdicts = JSON.parse(await pick(t, content, '--json'));
    assert.deepEqual(verdicts.pick, { tool: 'list_items', arguments: {}, source: 'heuristic' });
    assert.deepEqual(
      verdicts.tools.map(({ name, callable }) => callable && name),
      [false, false, 'list_items'],
    );
    assert.match(verdicts.tools[1].reason, /send/);
  },
);

test('pick obeys --safety', async (t) => {
  assert.equal(JSON.parse(await pick(t, tools, '--json', '--safety', 'annotated')).pick, null);
});

test('pick explains every tool', async (t) => {
  const explanation = await pick(t, tools);
  for (const { name } of tools) assert.match(explanation, new RegExp(`${name}\\W+\\w`));
});

test('pick says if it was given only one page', async (t) => {
  const run = await smoke(t, ['pick', 'tools.json'], { files: { 'tools.json': { tools, nextCursor: '2' } } });
  assert.match(run.stderr, /only one page/);
});
