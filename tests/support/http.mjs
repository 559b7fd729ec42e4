// The mock server of mock.mjs on loopback, over Streamable HTTP or legacy HTTP+SSE.
//
// A behaviour may also have:
//   transport  'http' (the default, at /mcp) or 'sse' (at /sse)
//   http       a handler that sees every HTTP request first, whatever its path; it may answer it
//   tls        options for node:https
//   http2      whether to speak HTTP/2, which needs `tls`
//   port       where to listen
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { Exchange, Mock } from './mock.mjs';

export const event = (message) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

/** Puts any node:net server on a loopback port until the test `t` ends, and returns the port. */
export async function listen(t, server, port = 0) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen({ port, host: '127.0.0.1', backlog: 1024 }), 'listening');
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A loopback port on which nothing listens. */
export async function freePort() {
  const server = http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A loopback port that refuses connections, and that no other program is given until the test `t` ends. */
export async function reservedPort(t) {
  const port = await listen(t, net.createServer());
  const holder = net.connect({ port, host: '127.0.0.1', localAddress: '127.0.0.1' }).on('error', () => {});
  await once(holder, 'connect');
  return holder.localPort;
}

function parseOrUndefined(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

class HttpExchange extends Exchange {
  constructor(mock, request, response, body) {
    super(mock, parseOrUndefined(body));
    const url = new URL(request.url, mock.origin);
    Object.assign(this, { request, response, body, verb: request.method, headers: request.headers });
    Object.assign(this, { path: url.pathname, query: url.searchParams, session: request.headers['mcp-session-id'] });
    /** The client's port, which tells its connections apart. */
    this.connection = request.socket.remotePort;
  }

  /** Answers in plain HTTP. A body that is neither text nor a Buffer is sent as JSON. */
  respond(status, body = '', headers = {}) {
    this.answered = true;
    const raw = typeof body === 'string' || Buffer.isBuffer(body);
    if (!raw) this.response.setHeader('content-type', 'application/json');
    this.response.writeHead(status, headers).end(raw ? body : JSON.stringify(body));
  }

  /** Opens an event stream for the handler to write to. */
  stream() {
    this.answered = true;
    return this.#openStream();
  }

  /** Drops the connection without a reply. */
  cut() {
    this.answered = true;
    this.request.socket.destroy();
  }

  send(message) {
    (this.legacyStream ?? this.#openStream()).write(event(message));
  }

  finish(message, status = 200) {
    if (this.legacyStream) this.send(message);
    else if (this.response.headersSent) this.response.end(event(message));
    else this.respond(status, message);
  }

  #openStream() {
    if (!this.response.headersSent)
      this.response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    return this.response;
  }
}

class HttpMock extends Mock {
  /** The ids of the live sessions. */
  sessions = new Set();
  #sessionsStarted = 0;
  #legacyStreams = [];

  async streamable(exchange) {
    const { path, verb, method, session } = exchange;
    if (path !== '/mcp') return exchange.respond(404, 'Not Found');
    if (exchange.headers.origin) return exchange.respond(403);
    if (verb === 'DELETE') return exchange.respond(this.sessions.delete(session) ? 200 : 404);
    if (verb !== 'POST') return exchange.respond(405);
    if (method === 'initialize') {
      const id = `session-${++this.#sessionsStarted}`;
      this.sessions.add(id);
      exchange.response.setHeader('mcp-session-id', id);
    } else if (!exchange.stateless && !this.sessions.has(session)) {
      return exchange.fail(-32001, 'Session not found', undefined, session ? 404 : 400);
    }
    await this.dispatch(exchange);
    if (!exchange.answered) exchange.respond(202);
  }

  async legacy(exchange) {
    const { path, verb, query } = exchange;
    if (path === '/sse' && verb === 'GET') {
      const index = this.#legacyStreams.push(exchange.stream()) - 1;
      return exchange.response.write(`event: endpoint\ndata: /messages?stream=${index}\n\n`);
    }
    if (path !== '/messages') return exchange.respond(path === '/sse' ? 405 : 404);
    exchange.legacyStream = this.#legacyStreams[query.get('stream')];
    exchange.response.writeHead(202).end();
    await this.dispatch(exchange);
  }
}

/** Serves a behaviour until the test `t` ends. The mock that it returns also has `url`, `origin` and `port`. */
export async function serve(t, behaviour = {}) {
  const mock = new HttpMock(behaviour);
  const legacy = behaviour.transport === 'sse';
  const createSecureServer = behaviour.http2 ? http2.createSecureServer : https.createServer;
  const server = behaviour.tls ? createSecureServer(behaviour.tls) : http.createServer();
  server.on('request', async (request, response) => {
    const body = await readText(request).catch(() => '');
    const exchange = new HttpExchange(mock, request, response, body);
    mock.exchanges.push(exchange);
    await behaviour.http?.(exchange);
    if (!exchange.answered) await (legacy ? mock.legacy(exchange) : mock.streamable(exchange));
  });
  mock.port = await listen(t, server, behaviour.port);
  mock.origin = `${behaviour.tls ? 'https' : 'http'}://127.0.0.1:${mock.port}`;
  mock.url = `${mock.origin}${legacy ? '/sse' : '/mcp'}`;
  return mock;
}
