// The programs that are compared. Each runs as a whole process in a scratch home, and must succeed to be counted.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const scratch = mkdtempSync(join(tmpdir(), 'mcp-smoke-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const inScratch = (name) => join(scratch, name);

export function write(name, content) {
  mkdirSync(dirname(inScratch(name)), { recursive: true });
  writeFileSync(inScratch(name), typeof content === 'string' ? content : JSON.stringify(content));
  return inScratch(name);
}

async function measureOnce(command, variables) {
  const env = { PATH: process.env.PATH, HOME: scratch, DO_NOT_TRACK: '1', ...variables };
  const options = { cwd: scratch, env, maxBuffer: 2 ** 28, timeout: 120_000 };
  const began = performance.now();
  const { stderr } = await promisify(execFile)('time', ['--format', '%U %S %M', ...command], options);
  const seconds = (performance.now() - began) / 1000;
  const [user, system, kib] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { seconds, cpu: user + system, mib: kib / 1024 };
}

/** The run with the median wall time. */
const median = (costs) => costs.sort((a, b) => a.seconds - b.seconds)[costs.length >> 1];

async function measure(command, { runs = 3, variables }) {
  const costs = [];
  while (costs.length < runs) costs.push(await measureOnce(command, variables));
  return median(costs);
}

/** For contenders that are milliseconds apart. They take turns, so that a slow spell of the machine hits all alike. */
export async function inTurns(rounds, contenders) {
  const costs = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) (costs[name] ??= []).push(await run({ runs: 1 }));
  }
  return Object.fromEntries(Object.entries(costs).map(([name, runs]) => [name, median(runs)]));
}

export async function smoke(args, passes, { openFiles, program = process.env.MCP_SMOKE, ...options } = {}) {
  const reports = mkdtempSync(inScratch('reports-'));
  const limit = openFiles ? ['prlimit', `--nofile=${openFiles}`] : [];
  const cost = await measure([...limit, program, '--report-dir', reports, ...args], options);
  for (const name of readdirSync(reports).filter((file) => file.endsWith('.json'))) {
    assert.equal(JSON.parse(readFileSync(join(reports, name), 'utf8')).totals.passed, passes);
  }
  return { ...cost, reports };
}

export const staticSmoke = (args, passes, options) => smoke(args, passes, { ...options, program: process.env.MCP_SMOKE_STATIC });

export function sdkScript(configFile, options = {}) {
  return measure([process.execPath, join(import.meta.dirname, 'sdk-script.mjs'), configFile], options);
}

export function inspector(url, options = {}) {
  const program = join(import.meta.dirname, 'node_modules/.bin/mcp-inspector');
  const call = ['--transport', 'http', '--method', 'tools/call', '--tool-name', 'get_status'];
  return measure([process.execPath, program, '--cli', url, ...call], options);
}

/** Its own program, without the launcher that npm puts in front. It calls every tool that reads. */
export function mcpAssert(url, options = {}) {
  const program = join(import.meta.dirname, `node_modules/@blackwell-systems/mcp-assert-linux-${process.arch}/bin/mcp-assert`);
  return measure([program, 'audit', '--transport', 'http', '--server', url], options);
}

/** A range in the URL, such as [1-4000], makes that many, 300 at a time. */
export function curlPosts(url, options = {}) {
  const parallel = url.includes('[') ? ['--parallel', '--parallel-immediate', '--parallel-max', '300'] : [];
  return measure(['curl', '--silent', '--fail', ...parallel, '--data', '{"jsonrpc":"2.0","id":1,"method":"ping"}', url], options);
}
