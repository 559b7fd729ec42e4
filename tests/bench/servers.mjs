// The servers that the benchmark measures against, in a process of their own: node servers.mjs KEY_FILE CERT_FILE.
// An MCP server answers at any path; its query sets the delay of each reply and the number of tools.
// Under /protected it wants a token, which its own origin gives for client credentials.
// Under /subscriptions is a connector gateway whose twelve servers are all connected.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const GATEWAY_DELAY_MS = 100;
const FAR_ROUND_TRIP_MS = 200;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const tool = (index) => ({
  name: index === 0 ? 'get_status' : `get_record_${index}`,
  description: 'Returns the current state of one part of the service.',
  inputSchema: { type: 'object', properties: { verbose: { type: 'boolean', description: 'Adds detail.' } } },
  annotations: { readOnlyHint: true },
});

function mcpResult({ method, params }, toolCount) {
  if (method === 'initialize') {
    const serverInfo = { name: 'bench', version: '1.0.0' };
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }
  if (method === 'tools/list') return { tools: times(toolCount, tool) };
  return method === 'tools/call' ? { content: [{ type: 'text', text: 'All is well.' }] } : {};
}

function armReply({ pathname, origin }) {
  const names = times(12, (index) => `a365bench${index}mcp`);
  const api = (name) => ({ name, properties: { generalInformation: { displayName: name } } });
  const connection = (name) => ({ name, properties: { connectorName: name, statuses: [{ status: 'Connected' }] } });
  const config = (name) => ({
    name,
    kind: 'ManagedMcpServer',
    properties: {
      state: 'Enabled',
      connectors: [{ name, connectionName: name }],
      mcpEndpointUrl: `${origin}/${name}/mcp?delay=${GATEWAY_DELAY_MS}`,
    },
  });
  const replies = {
    bench: () => ({ location: 'westus' }),
    managedapis: () => ({ value: [...names, ...times(1500, (index) => `other${index}`)].map(api) }),
    connections: () => ({ value: names.map(connection) }),
    mcpserverconfigs: () => ({ value: names.map(config) }),
    listapikey: () => ({ key: crypto.randomUUID() }),
  };
  return replies[pathname.split('/').at(-1).toLowerCase()]?.();
}

const oauthReply = ({ pathname, origin }) =>
  ({
    '/.well-known/oauth-protected-resource/protected/mcp': { resource: `${origin}/protected/mcp`, authorization_servers: [origin] },
    '/.well-known/oauth-authorization-server': { issuer: origin, token_endpoint: `${origin}/token` },
    '/token': { access_token: crypto.randomUUID(), token_type: 'Bearer' },
  })[pathname];

async function answer(request, response) {
  const send = (status, body) => {
    response.writeHead(status, body && { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
  };
  const url = new URL(request.url, `${request.socket.encrypted ? 'https' : 'http'}://${request.headers.host ?? request.authority}`);
  const body = await text(request).catch(() => '');
  if (url.pathname.startsWith('/subscriptions/')) {
    await sleep(GATEWAY_DELAY_MS);
    const reply = armReply(url);
    return send(reply ? 200 : 404, reply);
  }
  if (oauthReply(url)) return send(200, oauthReply(url));
  if (url.pathname.startsWith('/protected/') && !request.headers.authorization) return send(401);
  if (url.searchParams.has('delay')) await sleep(Number(url.searchParams.get('delay')));
  if (request.method !== 'POST' || !body) return send(405);
  const message = JSON.parse(body);
  if (message.id === undefined) return send(202);
  send(200, { jsonrpc: '2.0', id: message.id, result: mcpResult(message, Number(url.searchParams.get('tools') ?? 5)) });
}

async function listen(scheme, server) {
  server.keepAliveTimeout = 60_000;
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  return `${scheme}://127.0.0.1:${server.address().port}`;
}

/** Puts a server at a distance. Each direction takes half a round trip, and a new connection a whole one more. */
async function farAway(server) {
  const { port } = new URL(await listen('https', server));
  const relay = net.createServer({ pauseOnConnect: true, noDelay: true }, async (client) => {
    client.on('error', () => {});
    await sleep(FAR_ROUND_TRIP_MS);
    const origin = net.connect({ host: '127.0.0.1', port, noDelay: true }).on('error', () => {});
    for (const [from, to] of [[client, origin], [origin, client]]) {
      from.on('data', (bytes) => sleep(FAR_ROUND_TRIP_MS / 2).then(() => to.write(bytes)));
      from.on('close', () => sleep(FAR_ROUND_TRIP_MS / 2).then(() => to.destroy()));
    }
    client.resume();
  });
  return listen('https', relay);
}

const [key, cert] = process.argv.slice(2).map((file) => readFileSync(file));
// No group is preferred. Else a client whose system puts another first is told to begin again, which costs a round trip.
const tls = { key, cert, ecdhCurve: 'X25519:P-256:P-384' };
process.on('disconnect', () => process.exit());
process.send({
  plain: await listen('http', http.createServer(answer)),
  secure: await listen('https', https.createServer(tls, answer)),
  far: await farAway(http2.createSecureServer({ ...tls, allowHTTP1: true }, answer)),
  farHttp1: await farAway(https.createServer(tls, answer)),
  farRoundTripSeconds: FAR_ROUND_TRIP_MS / 1000,
});
