// Runs the commands of the README and of the getting-started page.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { serve } from '../support/http.mjs';
import { Sandbox, binary, repository } from '../support/smoke.mjs';
import { official } from './launch.mjs';

const page = (name) => fs.readFileSync(path.join(repository, name), 'utf8');

/** Runs a line of shell in a sandbox in which npx starts the installed server, and downloads nothing. */
function shellIn(sandbox) {
  sandbox.write('bin/npx', `#!/bin/sh\nexec node '${official('server-memory')}'\n`, 0o755);
  fs.symlinkSync(binary, sandbox.path('bin/mcp-smoke'));
  const PATH = `${sandbox.path('bin')}:${path.dirname(process.execPath)}:/usr/bin:/bin`;
  return (line) => sandbox.run([], { under: ['sh', '-c', line], env: { PATH, KEY: 'made-up-4f9c2e71' } });
}

/** In a page, "..." stands for any lines, and a duration for any other. */
function patternFor(output) {
  const literal = (line) => line.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/\d[\d\\.]* m?s$/, '[\\d.]+ m?s');
  return new RegExp(`^${output.trimEnd().split('\n').map((line) => (line === '...' ? '(?:.*\n)*?' : `${literal(line)}\n`)).join('')}$`);
}

test('the getting-started page shows what its commands print', async (t) => {
  const sandbox = new Sandbox(t);
  const run = shellIn(sandbox);
  const text = page('docs/getting-started.md');
  for (const [, name, content] of text.matchAll(/ as `([\w.]+)`[^`]*```json\n([^`]*)```/g)) sandbox.write(name, content);
  const examples = [...text.matchAll(/```console\n\$ (.*)\n([^`]*)```/g)];
  assert.equal(examples.length, 5);
  for (const [, line, output] of examples) assert.match((await run(line)).stdout, patternFor(output), line);
});

test('each command in the README works', async (t) => {
  const sandbox = new Sandbox(t);
  const run = shellIn(sandbox);
  const { url } = await serve(t);
  sandbox.write('.mcp.json', { mcpServers: { shop: { type: 'http', url } } });
  const lines = page('README.md').match(/^mcp-smoke .*/gm);
  assert.ok(lines.length > 5);
  for (const line of lines) {
    const { exit, stdout, stderr } = await run(line.replace('https://example.com/mcp', url));
    assert.equal(exit, 0, `${line}\n${stdout}${stderr}`);
  }
});
