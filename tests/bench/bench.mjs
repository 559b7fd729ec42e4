// Prints the table of docs/performance.md, and exits 1 if a figure misses its goal. Run it with scripts/bench.
import { execFileSync, fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { isolate } from '../support/isolated.mjs';
import { curlPosts, inScratch, inTurns, inspector, mcpAssert, sdkScript, smoke, staticSmoke, write } from './contenders.mjs';

const notIsolated = isolate();
if (notIsolated) throw new Error(notIsolated);

const ROUND_TRIP_SECONDS = 0.1;
const [keyFile, certFile] = [inScratch('key.pem'), inScratch('cert.pem')];
const selfSigned = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=bench -addext subjectAltName=IP:127.0.0.1';
execFileSync('openssl', [...selfSigned.split(' '), '-keyout', keyFile, '-out', certFile], { stdio: 'pipe' });
const servers = fork(new URL('servers.mjs', import.meta.url), [keyFile, certFile]);
const [{ plain, secure, far, farHttp1, farRoundTripSeconds }] = await once(servers, 'message');

function fleet(size, { origin = plain, query = '', keyed = false } = {}) {
  const entry = (index) => ({
    type: 'http',
    url: `${origin}/${index}/mcp${query}`,
    headers: keyed ? { 'X-API-Key': randomUUID() } : {},
  });
  const mcpServers = Object.fromEntries(Array.from({ length: size }, (_, index) => [`s${index}`, entry(index)]));
  return write('fleet.json', { mcpServers });
}

const show = (cost) =>
  cost ? `${cost.seconds.toPrecision(3)} s, ${cost.cpu.toFixed(2)} s CPU, ${cost.mib.toFixed(0)} MiB` : '–';
const figure = (value, unit) => `${value.toFixed(value < 3 ? 2 : 1)} ${unit}`;
const missed = [];
function atMost(goal, value, unit) {
  if (!(value <= goal)) missed.push(`${figure(value, unit)}, and the goal is ${goal}`);
  return figure(value, unit);
}

const PEERS = { assert: 'mcp-assert', curl: 'curl', sdk: 'SDK script', inspector: 'Inspector CLI' };

function row(work, costs, ...figures) {
  const peers = Object.keys(PEERS).flatMap((peer) => (costs[peer] ? `${PEERS[peer]}: ${show(costs[peer])}` : []));
  console.log(`| ${[work, show(costs.ours), show(costs.static), peers.join('<br>'), figures.join('<br>')].join(' | ')} |`);
}

/** Work that is ten times larger should cost about ten times as much, or less. */
const growth = (large, small) => [
  atMost(12, large.cpu / Math.max(small.cpu, 0.01), '× the CPU of a run a tenth the size'),
  atMost(12, large.mib / small.mib, '× its memory'),
];

const onNode = async (query) => ({ sdk: await sdkScript(fleet(1, { query })), inspector: await inspector(`${plain}/0/mcp${query}`) });

async function singleServer(query) {
  const url = `${plain}/0/mcp${query}`;
  return { ours: await smoke([url], 1), static: await staticSmoke([url], 1), ...(await onNode(query)) };
}

async function manyServers(size, shape, sdkRuns) {
  const file = fleet(size, shape);
  return { ours: await smoke([file], size), static: await staticSmoke([file], size), sdk: await sdkScript(file, { runs: sdkRuns }) };
}

/** The quick contenders, on one server that has one tool. */
function race(rounds, url, variables, more = {}) {
  return inTurns(rounds, {
    ours: (options) => smoke([url], 1, { ...options, variables }),
    static: (options) => staticSmoke([url], 1, { ...options, variables }),
    assert: (options) => mcpAssert(url, { ...options, variables }),
    ...more,
  });
}

async function oneServer() {
  const query = '?tools=1';
  const url = `${plain}/0/mcp${query}`;
  const costs = { ...(await race(101, url, {}, { curl: (options) => curlPosts(url, options) })), ...(await onNode(query)) };
  row('One server', costs, atMost(1.2, costs.static.seconds / costs.curl.seconds, '× one curl POST, static'));
}

/** The floor is one POST by curl on a new connection, and a round trip for each of the other three requests. */
async function distantServers() {
  const variables = { SSL_CERT_FILE: certFile, CURL_CA_BUNDLE: certFile, NODE_EXTRA_CA_CERTS: certFile };
  const trips = (cost) => cost.seconds / farRoundTripSeconds;
  const both = async (size, origin) => {
    const file = fleet(size, { origin, query: '?tools=1' });
    return { ours: await smoke([file], size, { variables }), static: await staticSmoke([file], size, { variables }) };
  };
  const url = `${far}/0/mcp?tools=1`;
  const floor = Math.floor(trips(await curlPosts(url, { variables }))) + 3;
  const unit = `round trips over the floor of ${floor}`;

  async function besidePeers(work, address, mustLead) {
    const costs = { ...(await race(11, address, variables)), inspector: await inspector(address, { variables }) };
    const lead = (build) => Math.min(costs.assert.seconds, costs.inspector.seconds) - costs[build].seconds;
    const versusPeers = (build) => `${Math.abs(1000 * lead(build)).toFixed(0)} ms ${lead(build) > 0 ? 'ahead of' : 'behind'} the faster peer`;
    for (const build of mustLead) if (lead(build) <= 0) missed.push(`${work}: "${build}" is ${versusPeers(build)}`);
    row(work, costs, atMost(0.6, trips(costs.ours) - floor, unit), versusPeers('ours'), `static: ${versusPeers('static')}`);
  }
  // With one tool, all make the same requests and only start-up differs. The Debian build loads some forty shared libraries.
  await besidePeers('One HTTPS server, 200 ms away', url, ['static']);
  await besidePeers('The same with two tools; mcp-assert calls both', `${far}/0/mcp?tools=2`, ['ours', 'static']);
  const thirty = await both(30, far);
  row('30 HTTPS servers, on one origin', thirty, atMost(1.5, trips(thirty.ours) - floor, unit));

  // Four more requests: the one that gets 401, two for the metadata, and one for the token.
  const asClient = [`${far}/protected/mcp`, '--client-credentials', '--client-id', 'bench', '--client-secret', randomUUID()];
  const signedIn = { ours: await smoke(asClient, 1, { variables }), static: await staticSmoke(asClient, 1, { variables }) };
  row('One that wants OAuth client credentials', signedIn, atMost(0.6, trips(signedIn.ours) - floor - 4, `round trips over the floor of ${floor + 4}`));
  const old = await both(1, farHttp1);
  row('One that has only HTTP/1.1', old, figure(trips(old.ours) - floor, unit));
}

async function slowServers() {
  const query = `?tools=2&delay=${ROUND_TRIP_SECONDS * 1000}`;
  const overFloor = (goal, { ours }) => atMost(goal, ours.seconds / (4 * ROUND_TRIP_SECONDS), '× four round trips');
  const hundred = await manyServers(100, { query }, 3);
  row('100 servers at 100 ms', hundred, overFloor(1.6, hundred));
  const thousand = await manyServers(1000, { query }, 1);
  const curl = await curlPosts(`${plain}/[1-4000]/mcp${query}`);
  row(
    '1,000 servers at 100 ms; curl makes their 4,000 POSTs',
    { ...thousand, curl },
    atMost(1.3, thousand.ours.seconds / curl.seconds, "× curl's time"),
    atMost(80, thousand.ours.mib, 'MiB'),
    ...growth(thousand.ours, hundred.ours),
  );
}

async function gateway() {
  const file = write('gateway.json', { subscriptionId: randomUUID(), resourceGroup: 'bench', gatewayName: 'bench' });
  const variables = { MCP_SMOKE_ARM_TOKEN: randomUUID() };
  const ours = await smoke(['--gateway-config', file, '--arm-endpoint', plain], 12, { variables });
  row('12 connected gateway servers at 100 ms', { ours }, atMost(12, ours.seconds / ROUND_TRIP_SECONDS, 'round trips'));
}

async function secureServers() {
  // Reading the system's bundle for each connection is the cost that this row guards against.
  const trusted = ['/etc/ssl/certs/ca-certificates.crt', certFile].map((name) => readFileSync(name, 'utf8'));
  const file = fleet(200, { origin: secure });
  const args = [file, '--cacert', write('bundle.pem', trusted.join(''))];
  const ours = await smoke(args, 200);
  const sdk = await sdkScript(file, { runs: 1, variables: { NODE_EXTRA_CA_CERTS: certFile } });
  row('200 HTTPS servers', { ours, static: await staticSmoke(args, 200), sdk }, atMost(2, ours.cpu, 's CPU'));
}

async function manyTools() {
  const thousand = await singleServer('?tools=1000');
  row('One server, 1,000 tools', thousand);
  const tenThousand = await singleServer('?tools=10000');
  row('One server, 10,000 tools', tenThousand, ...growth(tenThousand.ours, thousand.ours));
}

async function manyKeys() {
  const thousand = await manyServers(1000, { keyed: true }, 1);
  row('1,000 servers, each with a key', thousand);
  const cramped = await smoke([fleet(1000, { keyed: true })], 1000, { runs: 1, openFiles: 256 });
  row('The same with 256 open files', { ours: cramped }, 'all pass');
  const ours = await smoke([fleet(10_000, { keyed: true })], 10_000, { runs: 1 });
  row('10,000 servers, each with a key', { ours }, ...growth(ours, thousand.ours));
}

async function wideFlags() {
  for (const flags of [['--all'], ['--client', 'all']]) {
    const of = (size) => smoke([fleet(size, { query: '?tools=10' }), ...flags, '--ignore', 'server-not-public'], size);
    const [hundred, ours] = [await of(100), await of(1000)];
    row(`1,000 servers of 10 tools, \`${flags.join(' ')}\``, { ours }, ...growth(ours, hundred));
  }
}

async function manyReports() {
  const { reports } = await smoke([fleet(30)], 30, { runs: 1 });
  const report = JSON.parse(readFileSync(join(reports, readdirSync(reports).find((name) => name.endsWith('.json')))));
  const of = (count) => {
    for (let run = 0; run < count; run++) {
      const timestamp = new Date(Date.parse(report.timestamp) - run * 300_000).toISOString();
      const tested = report.servers.map((server) => ({ ...server, testedAt: timestamp }));
      write(`history-${count}/mcp-smoke-${run}.json`, { ...report, timestamp, servers: tested });
    }
    return smoke(['report', inScratch(`history-${count}`), '--html', inScratch('history.html')], 30);
  };
  const [day, ours] = [await of(288), await of(2880)];
  row('`report`: 2,880 runs of 30 servers', { ours }, ...growth(ours, day));
}

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, shared with the servers; Node.js ${process.version}.`);
console.log('\n| Work | mcp-smoke | Static | Peers | Compared |\n|---|---|---|---|---|');
for (const rows of [distantServers, oneServer, slowServers, gateway, secureServers, manyTools, manyKeys, wideFlags, manyReports]) await rows();
servers.disconnect();
for (const line of missed) console.error(`Missed: ${line}.`);
process.exitCode = missed.length > 0 ? 1 : 0;
