// --start: the run starts the server of its URL, and leaves nothing of it behind.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SECRET, table } from '../support/cases.mjs';
import { freePort, serve } from '../support/http.mjs';
import { Sandbox, assertExit, assertVerdict, smoke, until } from '../support/smoke.mjs';

/** Sets up a command that runs `first`, and then serves the mock with `behaviour`; both are source text. */
async function starting(t, first, behaviour = '') {
  const sandbox = new Sandbox(t);
  const port = await freePort();
  sandbox.write('server.mjs', `
    import fs from 'node:fs';
    import { serve } from '${new URL('../support/http.mjs', import.meta.url)}';
    fs.writeFileSync('pid', String(process.pid));
    ${first};
    await serve({ after() {} }, { port: ${port}, ${behaviour} });`);
  const args = (...flags) => [`http://127.0.0.1:${port}/mcp`, '--start', ...flags, '--', process.execPath, 'server.mjs'];
  const assertGone = () => assert.throws(() => process.kill(Number(sandbox.read('pid')), 0), { code: 'ESRCH' });
  return { sandbox, args, assertGone };
}

const NEVER = 'await new Promise(() => setInterval(() => {}, 1000))';

table('--start', {
  'waits for the server, tests it and stops it': { first: 'await new Promise((done) => setTimeout(done, 300))', is: 'passed' },
  'reads all that the server logs': {
    behaviour: `on: { async 'tools/call'() {
      for (const stream of [process.stdout, process.stderr]) await new Promise((done) => stream.write('A line.\\n'.repeat(50_000), done));
    } }`,
    is: 'passed',
  },
  'shows the end of its output if it exits first, but no secret': {
    first: `console.log('Loading'); throw new Error('No database at ' + process.env.DB_PASSWORD)`,
    is: 'failed', codes: ['process-exited'], says: [/status 1/, /No database at \[redacted\]/],
  },
  'fails a command that ends well without serving': { first: 'process.exit(0)', is: 'failed', codes: ['process-exited'] },
  'gives up on one that never listens': {
    first: NEVER, flags: ['--startup-timeout', '1'], is: 'failed', codes: ['startup-timeout'],
  },
  'says what it was waiting for at the deadline': {
    first: NEVER, flags: ['--deadline', '2'], is: 'error', codes: ['deadline-passed'], says: /nothing answered at/,
  },
  'tells of a crash in a call, without what it logged': {
    behaviour: `on: { 'tools/call'() { console.log('private row'); process.exit(3); } }`,
    is: 'failed', codes: ['process-exited'], says: /status 3 while/,
  },
}, async (t, { first = '', behaviour, flags = [], is, codes, says }) => {
  const { sandbox, args, assertGone } = await starting(t, first, behaviour);
  const run = await sandbox.run(args('-H', 'X-Trace: 1', ...flags), { env: { DB_PASSWORD: SECRET } });
  // A crash shows as a lost or as a refused connection, depending on the moment.
  const findings = run.server.findings.filter(({ code }) => !code.startsWith('connection-'));
  assertVerdict({ ...run.server, findings }, is, codes, says);
  assertExit(run, is === 'passed' ? 0 : 1);
  assert.doesNotMatch(run.everything, new RegExp(`${SECRET}|private row`));
  assert.deepEqual(run.server.rerun.slice(-3), args().slice(-3));
  assertGone();
});

test('--start stops the server when the run is interrupted', async (t) => {
  const { sandbox, args, assertGone } = await starting(t, NEVER);
  const run = sandbox.start(args());
  await until(() => sandbox.read('pid'));
  run.child.kill('SIGINT');
  assertVerdict((await run.done).server, 'error', ['interrupted']);
  assertGone();
});

test('--start starts nothing in a dry run, or if an older server would be tested in its place', async (t) => {
  const { sandbox, args } = await starting(t, '');
  assert.match(JSON.parse((await sandbox.run(args('--dry-run', '--json'))).stdout).servers[0].starts, /server\.mjs$/);
  const older = await serve(t);
  const run = await sandbox.run([older.url, ...args().slice(1)]);
  assertVerdict(run.server, 'error', ['port-in-use']);
  assert.deepEqual([run.exit, older.methods, sandbox.read('pid')], [1, [], undefined]);
});

test('--start needs one URL and a command', async (t) => {
  const { url } = await serve(t);
  for (const args of [[url, '--start'], ['--start', '--', 'true'], [url, url, '--start', '--', 'true']]) assertExit(await smoke(t, args), 2);
});
