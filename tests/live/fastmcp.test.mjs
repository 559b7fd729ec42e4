// The gate of docs/ci.md, read from that page, against a FastMCP server with one regression at a time.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { isolate } from '../support/isolated.mjs';
import { Sandbox, assertExit, binary, repository } from '../support/smoke.mjs';

assert.equal(isolate(), false);
assert.ok(process.env.SMOKE_PYTHON, 'SMOKE_PYTHON must be a Python that has FastMCP. scripts/live sets it.');

const PORT = 8000;
const REGRESSIONS = {
  'argument-renamed': ['baseline-broken', /search_products\.(query|text)/],
  'auth-off': ['credentials-not-required', /without the credentials/],
  'tool-throws': ['tool-error', /get_order.*totl/],
  'list-empty': ['baseline-result-changed', /list_customers.*empty/],
  'template-throws': ['rpc-error', /store:\/\/orders\/\{order_id\}\/receipt.*totl/],
  'prompt-removed': ['baseline-broken', /weekly_summary/],
};

const page = fs.readFileSync(path.join(repository, 'docs/ci.md'), 'utf8');
const [RECORD, GATE] = /```sh\n([^]*?)```/.exec(page)[1].replaceAll('\\\n', '').match(/^mcp-smoke .*/gm);

test("an author's gate on FastMCP", async (t) => {
  const sandbox = new Sandbox(t);
  const server = `"${process.env.SMOKE_PYTHON}" "${path.join(repository, 'tests/live/store.py')}" ${PORT}`;
  const env = { URL: `http://127.0.0.1:${PORT}/mcp`, KEY: 'made-up-key-1' };
  function run(command, regression) {
    const line = command.replace('mcp-smoke', `exec "${binary}"`).replace('python server.py', `${server} ${regression}`);
    return sandbox.run([], { env, under: ['sh', '-c', line] });
  }

  assertExit(await run(RECORD, 'none'), 0);
  assert.doesNotMatch(sandbox.read('mcp-baseline.json'), /KT-100|OR-7|kettle|Ada|2400|Thirty|made-up-key/);

  await t.test('passes the healthy server, and calls its seven tools that read', async () => {
    const healthy = await run(GATE, 'none');
    assertExit(healthy, 0);
    const { calls, steps } = healthy.server.probe;
    assert.equal(calls.filter(({ ok }) => ok).length, 7);
    assert.deepEqual([steps.resourcesRead.result, steps.promptsGet.result], Array(2).fill('2 of 2 reads passed, 2 listed'));
  });

  for (const [regression, [code, says]] of Object.entries(REGRESSIONS)) {
    await t.test(`catches ${regression}`, async () => {
      const broken = await run(GATE, regression);
      assertExit(broken, 1);
      const seen = broken.server.findings.filter((one) => one.code === code);
      assert.match(seen.map(({ message }) => message).join('\n'), says, broken.stdout);
    });
  }
});
