// The archives, the npm packages and the Action, from the files that scripts/release left in dist/.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { SECRET } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { hang } from '../support/mock.mjs';
import { Sandbox, repository, until } from '../support/smoke.mjs';

const dist = path.join(repository, 'dist');
const ARCHIVE = 'mcp-smoke-linux-x64.tar.gz';

function start(sandbox, [command, ...args], env = {}) {
  const child = spawn(command, args, { cwd: sandbox.cwd, env: { PATH: process.env.PATH, HOME: sandbox.home, ...env } });
  const done = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { child, done: done.then(([[code, signal], ...output]) => ({ exit: code ?? signal, output: output.join('') })) };
}

test('the sums are right, and each archive has the notices of what its program names', () => {
  execFileSync('sha256sum', ['--check', '--strict', 'SHA256SUMS'], { cwd: dist });
  const version = execFileSync(path.join(dist, 'mcp-smoke-linux-x64/mcp-smoke'), ['--version'], { encoding: 'utf8' });
  const libraries = [...version.matchAll(/^ {2}(.+)$/gm)].map(([, library]) => library);
  assert.ok(libraries.some((library) => library.startsWith('openssl 3.')));
  const notices = execFileSync('tar', ['-xOf', ARCHIVE, 'mcp-smoke-linux-x64/NOTICES.txt'], { cwd: dist, encoding: 'utf8' });
  const licenceOf = (library) => notices.split(`==== ${library}\n`)[1]?.split('\n==== ')[0] ?? '';
  assert.deepEqual(libraries.filter((library) => licenceOf(library).length < 500), []);
});

test('the static program needs no other file, not even a device', async (t) => {
  const sandbox = new Sandbox(t);
  fs.copyFileSync(path.join(dist, 'mcp-smoke-linux-x64/mcp-smoke'), sandbox.path('mcp-smoke'));
  fs.mkdirSync(sandbox.path('tmp'));
  const { exit, output } = await start(sandbox, ['unshare', '--map-root-user', '--root=.', '/mcp-smoke', (await serve(t)).url]).done;
  assert.deepEqual([exit, /^PASS/.test(output)], [0, true], output);
});

function installFromNpm(t, pattern) {
  const sandbox = new Sandbox(t);
  const packages = fs.readdirSync(path.join(dist, 'npm')).filter((name) => pattern.test(name));
  const files = packages.map((name) => path.join(dist, 'npm', name));
  execFileSync('npm', ['install', '--offline', '--no-audit', '--cache', 'cache', '--prefix', '.', ...files], { cwd: sandbox.cwd, stdio: 'pipe' });
  return { sandbox, launcher: sandbox.path('node_modules/.bin/mcp-smoke') };
}

test("npm's launcher passes on exit codes and signals", async (t) => {
  const { sandbox, launcher } = installFromNpm(t, /^mcp-smoke-(linux-x64-)?\d/);
  const mock = await serve(t, { on: { 'tools/call': hang } });
  assert.equal((await start(sandbox, [launcher, '--version']).done).exit, 0);
  assert.equal((await start(sandbox, [launcher, '--no-such-flag']).done).exit, 2);
  for (const [signal, exit] of [['SIGINT', 130], ['SIGTERM', 143]]) {
    const calls = mock.received('tools/call').length;
    const run = start(sandbox, [launcher, mock.url]);
    await until(() => mock.received('tools/call').length > calls);
    run.child.kill(signal);
    assert.equal((await run.done).exit, exit);
    assert.equal(mock.sessions.size, 0, 'it had time to end its session');
  }
});

test("npm's launcher names the package that is missing", async (t) => {
  const { sandbox, launcher } = installFromNpm(t, /^mcp-smoke-\d/);
  const { exit, output } = await start(sandbox, [launcher]).done;
  assert.deepEqual([exit, /mcp-smoke-linux-x64 is not installed/.test(output)], [2, true]);
});

/** Runs the Action's step with the variables that a runner would give it. */
function startAction(sandbox, args, env = {}) {
  return start(sandbox, ['bash', path.join(repository, 'release/action.sh')], {
    RUNNER_OS: 'Linux',
    RUNNER_ARCH: 'X64',
    RUNNER_TEMP: sandbox.home,
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTION_PATH: repository,
    GITHUB_OUTPUT: sandbox.write('outputs', ''),
    GITHUB_STEP_SUMMARY: sandbox.write('summary', ''),
    MCP_SMOKE_ARGS: args,
    MCP_SMOKE_REPORT_DIR: 'my reports',
    MCP_SMOKE_SHA256: '',
    MCP_SMOKE_REPOSITORY: '',
    MCP_SMOKE_DOWNLOAD_URL: pathToFileURL(dist).href,
    ...env,
  });
}

test('the Action fails its step, with a summary, an annotation and a report', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t, { on: { 'tools/call': (x) => x.fail(-32603, 'Database is down') } });
  const args = `${mock.url}\n  -H 'X-API-Key: \${KEY}' -H 'X-Note: $(touch planted)'`;
  const { exit, output } = await startAction(sandbox, args, { KEY: SECRET }).done;
  assert.equal(exit, 1, output);
  assert.match(output, /^::error .*Database is down/m);
  assert.match(sandbox.read('summary'), /FAIL/);
  assert.equal(JSON.parse(sandbox.read(/^report=(.+)$/m.exec(sandbox.read('outputs'))[1])).totals.failed, 1);
  assert.deepEqual([mock.exchanges[0].headers['x-api-key'], sandbox.read('planted')], [SECRET, undefined]);
});

test('the Action keeps the backslashes of a Windows path', async (t) => {
  const mock = await serve(t);
  const { exit, output } = await startAction(new Sandbox(t), String.raw`${mock.url} -H X-Bare:C:\work\a.json -H "X-Quoted: D:\my files"`).done;
  assert.equal(exit, 0, output);
  const { headers } = mock.exchanges[0];
  assert.deepEqual([headers['x-bare'], headers['x-quoted']], ['C:\\work\\a.json', 'D:\\my files']);
});

test('the Action gives its token to the download, and to no server', async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write('bin/gh', `#!/bin/sh\necho "$GH_TOKEN $*" >>'${sandbox.path('asked')}'\ncp "${dist}/$5" .\n`, 0o755);
  const { output } = await startAction(sandbox, `-- sh -c 'env >inherited'`, {
    PATH: `${sandbox.path('bin')}:${process.env.PATH}`,
    GITHUB_SERVER_URL: 'https://git.example',
    MCP_SMOKE_REPOSITORY: 'shop/mcp-smoke',
    MCP_SMOKE_DOWNLOAD_URL: '',
    MCP_SMOKE_TOKEN: SECRET,
  }).done;
  assert.match(sandbox.read('asked'), new RegExp(`^${SECRET} release download v[\\d.]+ --pattern ${ARCHIVE} --repo git.example/shop/mcp-smoke\n`));
  assert.ok(!`${output}${sandbox.read('inherited')}`.includes(SECRET));
  assert.match(sandbox.read('inherited'), /^PATH=/m);
});

test('the Action lets a cancelled run tidy up', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t, { on: { 'tools/call': hang } });
  const run = startAction(sandbox, mock.url);
  await until(() => mock.received('tools/call').length);
  run.child.kill('SIGINT');
  assert.deepEqual([(await run.done).exit, mock.sessions.size], [143, 0]);
});

test('the Action runs no archive whose hash is wrong', async (t) => {
  const sandbox = new Sandbox(t);
  const mock = await serve(t);
  for (const name of [ARCHIVE, 'SHA256SUMS']) fs.copyFileSync(path.join(dist, name), sandbox.path(name));
  fs.appendFileSync(sandbox.path(ARCHIVE), '\0');
  for (const env of [{ MCP_SMOKE_DOWNLOAD_URL: pathToFileURL(sandbox.cwd).href }, { MCP_SMOKE_SHA256: '0'.repeat(64) }]) {
    const { exit, output } = await startAction(sandbox, mock.url, env).done;
    assert.deepEqual([exit, /It was not run/.test(output), mock.exchanges], [2, true, []]);
  }
});
