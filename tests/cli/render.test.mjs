// --render, in a real Chromium. A browser is slow to start, so most tests give one server many apps.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import { describe, test } from 'node:test';
import { page, withApps } from '../support/apps.mjs';
import { SECRET } from '../support/cases.mjs';
import { listen, serve } from '../support/http.mjs';
import { isolate } from '../support/isolated.mjs';
import { readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, assertExit, assertVerdict, binary, smoke, until } from '../support/smoke.mjs';

// CI has time for these once, so its second pass, under a sanitizer, leaves them out.
const isSanitized = /__[at]san_init/.test(fs.readFileSync(binary, 'latin1'));
const skip = isSanitized && !process.env.SMOKE_RENDER ? 'set SMOKE_RENDER=1 to run it under a sanitizer' : isolate();

/** Starts --render with a temporary folder of its own. */
async function start(t, behaviour, args = []) {
  const mock = await serve(t, behaviour);
  const sandbox = new Sandbox(t);
  const temporary = new Sandbox(t).home;
  const run = sandbox.start([mock.url, '--render', ...args], { env: { TMPDIR: temporary } });
  const ended = run.done.then(() => {
    assert.deepEqual(fs.readdirSync(temporary), [], 'the profile is left');
    assert.equal(spawnSync('pgrep', ['-f', temporary]).status, 1, 'the browser is left');
    assert.deepEqual(fs.readdirSync(sandbox.home), [], 'the home folder was used');
  });
  return { mock, sandbox, run, ended };
}

async function render(...given) {
  const started = await start(...given);
  await started.ended;
  return started;
}

/** A web server that counts its connections. It serves a script at /app.js. */
async function site(t) {
  const seen = { connections: 0, requests: [] };
  const server = http.createServer((request, response) => {
    seen.requests.push(request);
    response.writeHead(request.url === '/app.js' ? 200 : 404, { 'content-type': 'text/javascript' }).end('window.loaded = "yes"');
  });
  server.on('connection', () => seen.connections++);
  return Object.assign(seen, { origin: `http://127.0.0.1:${await listen(t, server)}` });
}

const about = (run, name) =>
  run.server.findings.filter(({ message }) => message.includes(`ui://${name} `)).map(({ code, effect }) => `${code} ${effect}`).sort();
const pictures = (run) => Object.keys(run.files).filter((name) => name.endsWith('.png'));
const called = (mock) => mock.received('tools/call').map(({ params }) => params.name).sort();

describe('--render', { skip, concurrency: 4 }, () => {
  test('each broken app gets its own finding', async (t) => {
    const cdn = await site(t);
    const { run } = await render(t, withApps({
      greeters: page({ info: 'clientInfo' }),
      throwers: page({ show: 'data.rows.join()' }),
      relatives: page({ head: '<script src="./main.js"></script>' }),
      losers: { html: page({ head: `<script src="${cdn.origin}/gone.js"></script>` }), csp: { resourceDomains: [cdn.origin] } },
      blanks: page({ show: 'try { eval("1") } catch {}' }),
    }));
    assertExit(run, 1);
    assert.deepEqual(about(run, 'greeters'), ['app-handshake-failed failure']);
    assert.deepEqual(about(run, 'throwers'), ['app-exception failure']);
    assert.deepEqual(about(run, 'relatives'), ['app-script-blocked failure']);
    assert.deepEqual(about(run, 'losers'), ['app-script-blocked failure']);
    assert.deepEqual(about(run, 'blanks'), ['app-blank warning', 'app-eval-blocked note']);
  });

  test('a page reaches only what it declares, with no credentials, and a picture of a secret is not kept', async (t) => {
    const [declared, other] = [await site(t), await site(t)];
    const head = `<script src="${declared.origin}/app.js"></script><link rel="preconnect" href="${other.origin}"><img src="${other.origin}/a.png">`;
    const show = `out.textContent = loaded; fetch('${other.origin}/b').catch(() => {}); open('${other.origin}/c'); ask('ui/open-link', { url: '${other.origin}/d' })`;
    const pages = { items: { html: page({ head, show }), csp: { resourceDomains: [declared.origin] } }, tellers: page({ show: `out.textContent = '${SECRET}'` }) };
    const { run, sandbox } = await render(t, withApps(pages), ['-H', `Authorization: Bearer ${SECRET}`, '--html', 'r.html']);
    assertVerdict(run.server, 'passed', ['app-request-blocked', 'app-request-blocked'], /connectDomains/);
    assert.equal(other.connections, 0);
    assert.deepEqual(declared.requests.map(({ url, headers }) => [url, headers.authorization]), [['/app.js', undefined]]);
    assert.equal(pictures(run).length, 1);
    const png = fs.readFileSync(sandbox.path(pictures(run)[0]));
    assert.equal(png.toString('latin1', 1, 4), 'PNG');
    assert.deepEqual(run.files['r.html'].match(/(?<=image\/png;base64,)[^"]*/g), [png.toString('base64')]);
  });

  test("a page's calls go through the chooser, and a refusal excuses only what follows it", async (t) => {
    const inputSchema = { type: 'object', properties: { order_id: { type: 'string' } }, required: ['order_id'] };
    const tools = [tool('delete_items'), readOnlyTool('get_order', { inputSchema }), readOnlyTool('get_notes', { _meta: { ui: { visibility: ['model'] } } })];
    const pages = {
      callers: page({
        show: `call('delete_items'); call('get_order', { order_id: '7', purge: true }); call('get_notes').catch(() => {}); call('list_callers');
          call('get_order', { order_id: '7' }).then((result) => out.textContent = result.content[0].text)`,
      }),
      throwers: page({ show: "call('delete_items').catch(() => {}); setTimeout(() => data.rows.join(), 200)" }),
    };
    const { run, mock } = await render(t, withApps(pages, { tools }), ['--no-preview']);
    assert.deepEqual(called(mock), ['get_order', 'list_callers', 'list_throwers']);
    assert.match(run.server.probe.steps.apps.result, /get_order/);
    assert.deepEqual(about(run, 'callers'), ['app-call-refused note', 'app-call-refused note', 'app-exception note', 'app-request-blocked warning']);
    assert.deepEqual(about(run, 'throwers'), ['app-call-refused note', 'app-exception failure']);
    assert.deepEqual(pictures(run), []);
  });

  test('a page that hangs fails, and the next is still rendered; --no-call holds for pages', async (t) => {
    const pages = { hangers: '<script>for (;;);</script>', items: page({ head: '<script>onload = () => call("list_items").catch(() => {})</script>' }) };
    const { run, mock } = await render(t, withApps(pages), ['--timeout', '8', '--no-call']);
    assert.deepEqual(about(run, 'hangers'), ['app-hung failure', 'app-without-result note']);
    assert.deepEqual(about(run, 'items'), ['app-blank note', 'app-call-refused note', 'app-without-result note']);
    assert.deepEqual(called(mock), []);
  });

  for (const [name, press] of Object.entries({ once: (run) => run.child.kill('SIGINT'), 'again and again': (run) => run.interruptRepeatedly() })) {
    test(`Ctrl-C ${name} leaves no browser and no profile`, async (t) => {
      const pages = { items: page({ show: "call('get_status'); setTimeout(() => { for (;;); }, 100)" }) };
      const behaviour = withApps(pages, { tools: [readOnlyTool('get_status')], on: { 'tools/call': () => text('three items') } });
      const { run, mock, ended } = await start(t, behaviour);
      await until(() => called(mock).includes('get_status'));
      press(run);
      await ended;
      assertExit(run, 130);
    });
  }
});

test('with no browser, --render exits 2 before any request', async (t) => {
  const mock = await serve(t, withApps({ items: page() }));
  for (const env of [{ CHROME_PATH: './missing' }, { PATH: '/nonexistent' }]) {
    const run = await smoke(t, [mock.url, '--render'], { env });
    assertExit(run, 2);
    assert.match(run.stderr, /CHROME_PATH/);
  }
  assert.deepEqual(mock.methods, []);
});

test('a browser that does not start is no fault of the server, and is not green', async (t) => {
  const mock = await serve(t, withApps({ items: page() }));
  const run = await smoke(t, [mock.url, '--render'], { env: { CHROME_PATH: '/bin/false' } });
  assertVerdict(run.server, 'error', ['browser-failed']);
  assertExit(run, 1);
});

test('--render with no app at all is not green', async (t) => {
  const run = await smoke(t, [(await serve(t)).url, '--render'], { env: { CHROME_PATH: '/bin/false' } });
  assert.deepEqual(run.report.findings.map(({ code }) => code), ['nothing-tested']);
  assertExit(run, 2);
});
