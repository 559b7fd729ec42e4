// Servers that are child processes. Each set-up function runs in the child: see support/stdio.mjs.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { IMPATIENT, SECRET, assertOutcome, failed, passed, stdioCases, table } from '../support/cases.mjs';
import { Sandbox, assertExit, assertVerdict, smoke, until } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

stdioCases('a stdio server', {
  'that is healthy': { env: { PWD: '/' }, is: passed(), check: ({ probe }) => assert.equal(probe.transport, 'stdio') },
  'that takes long to start is not held to --timeout': {
    server: () => new Promise((resolve) => setTimeout(resolve, 5200)),
    args: IMPATIENT,
    is: passed('slow-startup'),
    says: /npx/,
  },
  'that is stateless and starts late': {
    server: ({ STATELESS }) => new Promise((resolve) => setTimeout(resolve, 500, { revisions: [STATELESS] })),
    is: passed('one-era-only'),
    check: ({ probe }) => assert.equal(probe.protocolVersion, '2026-07-28'),
  },
  'that exits on server/discover, under --protocol all': {
    server: () => ({ on: { 'server/discover': () => process.exit(1) } }),
    args: ['--protocol', 'all'],
    is: passed('one-era-only'),
  },
  'that pings during a call': {
    server: () => ({ on: { 'tools/call': async (x) => void (await x.ask('ping')) } }),
    is: passed(),
  },
  'that repeats an old reply during a slow call': {
    server: () => ({
      on: {
        'tools/call'(x) {
          x.send(x.mock.received('tools/list')[0].envelope());
          return new Promise((resolve) => setTimeout(resolve, 2500));
        },
      },
    }),
    is: passed('rpc-nonconforming'),
  },
  'that floods stderr': { server: () => void process.stderr.write('log line\n'.repeat(500_000)), is: passed() },
  'that prints a banner': {
    server: () => console.log('[dotenv] loaded 3'),
    is: passed('stdout-noise'),
    says: /\[dotenv\].*stderr/,
  },
  'that logs JSON on stdout': { server: () => console.log('{"level":30,"msg":"up"}'), is: passed('stdout-noise') },
  'that draws progress with no newline': {
    server: () => void process.stdout.write('Loading... '),
    is: failed('wire-invalid'),
  },
  'that crashes at once': {
    server: () => {
      console.error('DATABASE_URL is not set');
      process.exit(3);
    },
    is: failed('process-exited'),
    says: /status 3.*DATABASE_URL is not set/,
  },
  'that throws': {
    server: () => {
      throw new Error('no config file');
    },
    is: failed('process-exited'),
    says: /no config file/,
  },
  'that is killed during the call': {
    server: () => ({ on: { 'tools/call': () => process.kill(process.pid, 'SIGKILL') } }),
    is: failed('process-exited'),
    says: /signal 9/,
  },
  'that waits for Content-Length framing': {
    server: ({ hang }) => (process.stdin.resume(), hang()),
    args: ['--startup-timeout', '1'],
    is: failed('startup-timeout'),
    says: [/alive, and wrote 0 bytes/, /Content-Length/],
  },
  'that writes Content-Length framing': {
    server: () => void process.stdout.write('Content-Length: 2\r\n\r\n{}'),
    is: failed('stdio-framing'),
  },
  'that hangs is told to cancel': {
    server: ({ hang }) => ({
      on: { 'tools/call': hang, 'notifications/cancelled': () => fs.writeFileSync('cancelled', '') },
    }),
    args: IMPATIENT,
    is: failed('timeout'),
    check: ({ run }) => assert.ok('cancelled' in run.files),
  },
  'that writes an endless line': {
    server: ({ hang }) => ({ on: { 'tools/list': () => (process.stdout.write('{'.repeat(33 * 2 ** 20)), hang()) } }),
    is: failed('limit-exceeded'),
    says: /32 MiB/,
  },
  'that logs its credential': {
    server: () => console.error(process.argv.join(' ')),
    serverArgs: ['--header', `Authorization: Bearer ${SECRET}`],
    is: passed('secret-logged'),
  },
  'inherits the environment, which is noted by name': {
    server: () => ({ name: process.env.SERVICE_API_KEY ? 'with-key' : 'without' }),
    env: { SERVICE_API_KEY: SECRET },
    is: passed('child-environment'),
    says: /SERVICE_API_KEY/,
    check: ({ probe }) => assert.equal(probe.serverInfo, 'with-key@1.0.0'),
  },
  'gets its arguments with no shell between': {
    server: () => fs.writeFileSync('arguments', JSON.stringify(process.argv.slice(2))),
    serverArgs: ['two words', '$HOME', '', '--json', '--'],
    is: passed(),
    check: ({ run }) => assert.deepEqual(JSON.parse(run.files.arguments), ['two words', '$HOME', '', '--json', '--']),
  },
});

test('a command that is not on the PATH', async (t) => {
  assertOutcome(await smoke(t, ['--', 'no-such-server']), failed('command-not-found'), [
    /no-such-server.*not on the PATH \(.+\)/,
    /absolute path/,
  ]);
});

test('a file that is not executable', async (t) => {
  assertOutcome(await smoke(t, ['--', './server'], { files: { server: '' } }), failed('command-not-started'));
});

test('a command that only echoes', async (t) => {
  assertOutcome(await smoke(t, ['--', 'cat']), failed('rpc-malformed'), /echo/);
});

function isAlive(pid) {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' });
  assert.ifError(error);
  return /^\s*[^Z\s]/.test(stdout);
}

/** Starts a child that ignores SIGTERM, in a session of its own if asked, and writes down both process ids. */
async function leavesAChild({ hang }) {
  const [detached, hangs] = ['setsid', 'hang'].map((word) => process.argv.includes(word));
  const child = spawn('sh', ['-c', 'trap "" TERM; echo; exec sleep 60'], {
    detached,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await new Promise((resolve) => child.stdout.once('data', resolve));
  return {
    on: {
      'tools/call'() {
        fs.writeFileSync('pids', `${process.pid} ${child.pid}`);
        return hangs ? hang() : undefined;
      },
    },
  };
}

table(
  'no descendant is left',
  {
    'after a pass': { mode: [], status: 'passed', codes: ['force-killed'], exit: 0 },
    'in a session of its own': { mode: ['setsid'], status: 'passed', codes: [], exit: 0 },
    'after SIGINT': {
      mode: ['hang'],
      signal: 'SIGINT',
      status: 'error',
      codes: ['interrupted', 'force-killed'],
      exit: 130,
    },
    'in a session of its own, after SIGTERM': {
      mode: ['hang', 'setsid'],
      signal: 'SIGTERM',
      status: 'error',
      codes: ['interrupted'],
      exit: 143,
    },
  },
  async (t, { mode, signal, status, codes, exit }) => {
    const sandbox = new Sandbox(t);
    const run = sandbox.start(['--', ...stdioServer(sandbox, leavesAChild), ...mode]);
    const pids = (await until(() => sandbox.read('pids'))).split(' ');
    if (signal) run.child.kill(signal);
    await run.done;
    assertExit(run, exit);
    assertVerdict(run.server, status, codes);
    assert.deepEqual(pids.filter(isAlive), []);
  },
);

table('a server that ignores the end of its input does not outlive', { SIGQUIT: [], SIGKILL: [] }, async (t) => {
  const sandbox = new Sandbox(t);
  const run = sandbox.start(['--', 'sh', '-c', 'trap "" TERM; sleep 100 & read request; echo $$ $! > pids; wait']);
  const pids = (await until(() => sandbox.read('pids'))).trim().split(' ');
  t.after(() => pids.filter(isAlive).forEach((pid) => process.kill(pid, 'SIGKILL')));
  run.child.kill(t.name);
  await until(() => !pids.some(isAlive));
  await run.done;
});

table(
  'child-environment, for a server in a config file,',
  {
    'names a variable that it asks for and only this shell has': ['SHOP_URL', ['child-environment']],
    'is absent if this shell lacks the variable too': ['OTHER_URL', []],
  },
  async (t, [wanted, notes]) => {
    const shop = { command: 'sh', args: ['-c', `echo ${wanted} is not set >&2; exit 1`] };
    const files = { 'claude_desktop_config.json': { mcpServers: { shop } } };
    const run = await smoke(t, Object.keys(files), { files, env: { SHOP_URL: 'here', SERVICE_API_KEY: SECRET } });
    assertOutcome(run, failed('process-exited', ...notes));
    assert.ok(!run.everything.includes('SERVICE_API_KEY'));
  },
);

test('no descendant is left after a second Ctrl-C', async (t) => {
  const sandbox = new Sandbox(t);
  const run = sandbox.start(['--', ...stdioServer(sandbox, leavesAChild), 'hang', 'setsid']);
  const pids = (await until(() => sandbox.read('pids'))).split(' ');
  assertExit(await run.interruptRepeatedly(), 130);
  assert.deepEqual(pids.filter(isAlive), []);
});

stdioCases('a log on stdout is only noise', {
  'though it quotes the reply that follows it': {
    server: () => ({ on: { initialize: (x) => void console.log('Sending:', JSON.stringify(x.envelope())) } }),
    is: passed('stdout-noise'),
  },
  'though it has an id and a result': {
    server: () => ({ on: { initialize: () => void console.log('{"level":30,"id":1,"result":"ok"}') } }),
    is: passed('stdout-noise'),
  },
});

test('a child of the shell that became this program is left alone', { skip: process.platform === 'win32' }, async (t) => {
  const sandbox = new Sandbox(t);
  const under = ['sh', '-c', 'sleep 60 >/dev/null 2>&1 & echo $! > pid; exec "$@"', 'sh'];
  const pid = (await sandbox.run(['--', ...stdioServer(sandbox)], { under })).files.pid.trim();
  assert.ok(isAlive(pid));
  process.kill(Number(pid));
});
