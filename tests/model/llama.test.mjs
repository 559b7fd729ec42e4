// Both APIs against a real model server, llama.cpp. scripts/model runs it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { SECRET } from '../support/cases.mjs';
import { freePort, serve } from '../support/http.mjs';
import { isolate } from '../support/isolated.mjs';
import { readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, smoke, until } from '../support/smoke.mjs';
import { ANSWER, toyModel } from './toy-model.mjs';

assert.equal(isolate(), false);

async function startLlama(t) {
  const [sandbox, port] = [new Sandbox(t), await freePort()];
  fs.writeFileSync(sandbox.path('toy.gguf'), toyModel());
  const flags = `-m toy.gguf --host 127.0.0.1 --port ${port} --api-key ${SECRET} --jinja --temp 0 -n 500 -np 1 -t 1 --offline`;
  const server = spawn(process.env.LLAMA_SERVER, flags.split(' '), {
    cwd: sandbox.cwd,
    env: { HOME: sandbox.home },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  t.after(() => server.kill('SIGKILL'));
  let log = '';
  server.stderr.on('data', (chunk) => (log += chunk));
  const origin = `http://127.0.0.1:${port}`;
  await until(async () => {
    assert.equal(server.exitCode, null, log);
    return (await fetch(`${origin}/health`).catch(() => ({}))).ok;
  });
  return { OPENAI_BASE_URL: `${origin}/v1`, OPENAI_API_KEY: SECRET, ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: SECRET };
}

const taking = (properties) => ({ inputSchema: { type: 'object', properties, required: Object.keys(properties) } });
const ORDERS = readOnlyTool('shop.list_orders', taking({ status: { type: 'string', enum: ['open'] } }));

test('llama.cpp', async (suite) => {
  const env = await startLlama(suite);
  for (const model of ['openai/toy', 'anthropic/toy']) {
    const check = (name, body) => suite.test(`${model}: ${name}`, body);
    async function ask(t, server, args = [], more = {}) {
      const mock = await serve(t, server);
      const run = await smoke(t, ['ask', mock.url, '--model', model, '--prompt', 'Which orders are open?', '--json', ...args], {
        env: { ...env, ...more },
      });
      assert.ok(!run.everything.includes(SECRET));
      const { events, findings, ...totals } = JSON.parse(run.stdout);
      const calls = mock.received('tools/call').map(({ params }) => [params.name, params.arguments]);
      return { run, calls, totals, events, findings, kinds: events.map(({ kind }) => kind), codes: findings.map(({ code }) => code) };
    }

    await check('calls a tool, gets its result and answers', async (t) => {
      const { run, calls, kinds, events, totals } = await ask(t, { tools: [ORDERS] }, ['--expect-tool', ORDERS.name]);
      assertExit(run, 0);
      assert.deepEqual(calls, [[ORDERS.name, { status: 'open' }]]);
      assert.deepEqual([kinds, events[2].text, totals.steps], [['call', 'result', 'text'], ANSWER, 2]);
      assert.ok(totals.inputTokens > 100 && totals.outputTokens > 10);
    });

    await check('is told that a tool was not run', async (t) => {
      const { run, calls, kinds } = await ask(t, { tools: [tool('delete_orders')] });
      assertExit(run, 0);
      assert.deepEqual([calls, kinds], [[], ['call', 'not-run', 'text']]);
    });

    await check('is told of an error', async (t) => {
      const { run, kinds, codes } = await ask(t, { tools: [ORDERS], on: { 'tools/call': () => text('no', { isError: true }) } });
      assertExit(run, 1);
      assert.deepEqual([kinds, codes], [['call', 'error', 'text'], ['tool-error']]);
    });

    for (const [fault, schema] of Object.entries({ 'a dangling $ref': { $ref: '#/$defs/gone' }, 'an unknown type': { type: 'int' } })) {
      await check(`${fault} is traced to its tool`, async (t) => {
        const tools = [ORDERS, readOnlyTool('list_a'), readOnlyTool('find_bad', taking({ id: schema })), readOnlyTool('list_b')];
        const { run, findings, codes } = await ask(t, { tools });
        assertExit(run, 1);
        assert.equal(codes.at(-1), 'model-schema-refused');
        assert.match(findings.at(-1).message, /find_bad/);
      });
    }

    await check('a reply that is cut off runs nothing', async (t) => {
      const { run, calls, codes } = await ask(t, { tools: [ORDERS] }, ['--max-tokens', '24']);
      assertExit(run, 2);
      assert.deepEqual([calls, codes], [[], ['model-unusable']]);
    });

    await check('a wrong key exits 2', async (t) => {
      const { run, findings } = await ask(t, {}, [], { OPENAI_API_KEY: 'wrong-key', ANTHROPIC_API_KEY: 'wrong-key' });
      assertExit(run, 2);
      assert.match(findings[0].hint, /_API_KEY/);
    });

    await check('answers a sampling request', async (t) => {
      const messages = [{ role: 'user', content: { type: 'text', text: 'Sum it up.' } }];
      const question = { systemPrompt: 'Be brief.', maxTokens: 50, stopSequences: ['STOP'], messages };
      const mock = await serve(t, {
        on: { 'tools/call': async (x) => ({ content: [(await x.ask('sampling/createMessage', question)).result.content] }) },
      });
      const run = await smoke(t, ['call', mock.url, 'tools/call', '--params', '{"name": "list_items"}', '--model', model], { env });
      assertExit(run, 0);
      assert.deepEqual(JSON.parse(run.stdout), text(ANSWER));
    });
  }
});
