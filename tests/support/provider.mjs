// An MCP server behind an OAuth provider on the same origin, with single-use refresh tokens.
//
// Options, all optional:
//   issuerPath  where the issuer is; with one, only OpenID discovery after the path answers
//   paths       other paths for `authorize` and `token`, by which a provider is known
//   resource    overrides of the resource's metadata, given the origin
//   metadata    overrides of the provider's metadata, given the origin
//   tokens      overrides of each token reply
//   open        JSON-RPC methods that need no token
//   needs       the scope that each JSON-RPC method needs
//   server      options for `serve`, such as `tls`
//   http        a handler that sees every request first
import { createHash, randomBytes } from 'node:crypto';
import { serve } from './http.mjs';

/** A BROWSER whose user is signed in already. */
export const BROWSER = `curl --silent --location --output ${process.platform === 'win32' ? 'page.html' : '/dev/null'}`;

class Provider {
  /** The scopes of each live access token, and of each live refresh token. */
  access = new Map();
  refresh = new Map();
  /** Every token and code ever issued. */
  secrets = [];
  #codes = new Map();

  constructor(options) {
    this.options = { issuerPath: '', open: [], needs: {}, ...options };
    this.paths = { authorize: '/authorize', token: '/token', ...options.paths };
  }

  /** The parameters of each request to a path. */
  asked(path) {
    const requests = this.mock.exchanges.filter((exchange) => exchange.path === path);
    return requests.map(({ verb, query, body }) => Object.fromEntries(verb === 'GET' ? query : new URLSearchParams(body)));
  }

  #mint(store, value) {
    const secret = randomBytes(20).toString('hex');
    store.set(secret, value);
    this.secrets.push(secret);
    return secret;
  }

  #metadata(origin) {
    return {
      issuer: origin + this.options.issuerPath,
      authorization_endpoint: origin + this.paths.authorize,
      token_endpoint: origin + this.paths.token,
      registration_endpoint: `${origin}/register`,
      revocation_endpoint: `${origin}/revoke`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      ...this.options.metadata?.(origin),
    };
  }

  #authorize(exchange) {
    const request = Object.fromEntries(exchange.query);
    const query = new URLSearchParams({ code: this.#mint(this.#codes, request), state: request.state });
    exchange.respond(302, '', { location: `${request.redirect_uri}?${query}` });
  }

  /** The scopes that a token request earns; undefined if it earns nothing. */
  #redeem({ grant_type: grant, code, code_verifier: verifier, refresh_token: token, scope }) {
    if (grant === 'client_credentials') return scope ?? '';
    if (grant === 'refresh_token') {
      const granted = this.refresh.get(token);
      if (granted === undefined) this.refresh.clear();
      if (this.options.tokens?.refresh_token !== null) this.refresh.delete(token);
      return granted;
    }
    const request = this.#codes.get(code);
    const proven = request?.code_challenge === createHash('sha256').update(verifier).digest('base64url');
    return proven ? (request.scope ?? '') : undefined;
  }

  #token(exchange) {
    const form = Object.fromEntries(new URLSearchParams(exchange.body));
    const scope = this.#redeem(form);
    if (scope === undefined) return exchange.respond(400, { error: 'invalid_grant' });
    const reply = { access_token: this.#mint(this.access, scope), refresh_token: this.#mint(this.refresh, scope) };
    Object.assign(reply, { token_type: 'Bearer', expires_in: 3600 }, this.options.tokens);
    if (!this.options.formEncoded) return exchange.respond(200, reply);
    exchange.respond(200, `${new URLSearchParams(reply)}`, { 'content-type': 'application/x-www-form-urlencoded' });
  }

  #guard(exchange) {
    const { open, needs, challengeHeader = 'www-authenticate' } = this.options;
    if (open.includes(exchange.method)) return;
    const granted = this.access.get(exchange.headers.authorization?.replace('Bearer ', ''));
    const needed = needs[exchange.method];
    if (granted === undefined) exchange.respond(401, '', { [challengeHeader]: 'Bearer realm="mcp"' });
    else if (needed && !granted.split(' ').includes(needed)) {
      exchange.respond(403, '', { [challengeHeader]: `Bearer error="insufficient_scope", scope="${needed}"` });
    }
  }

  async handle(exchange) {
    await this.options.http?.(exchange, this);
    if (exchange.answered) return;
    const { origin, url } = exchange.mock;
    const { issuerPath, resource } = this.options;
    const discovery = issuerPath ? `${issuerPath}/.well-known/openid-configuration` : '/.well-known/oauth-authorization-server';
    const about = { resource: url, authorization_servers: [origin + issuerPath], ...resource?.(origin) };
    const routes = {
      '/.well-known/oauth-protected-resource': () => exchange.respond(200, about),
      [discovery]: () => exchange.respond(200, this.#metadata(origin)),
      '/register': () => exchange.respond(201, { ...exchange.message, client_id: 'registered' }),
      [this.paths.authorize]: () => this.#authorize(exchange),
      [this.paths.token]: () => this.#token(exchange),
      '/revoke': () => exchange.respond(200),
      '/mcp': () => this.#guard(exchange),
    };
    routes[exchange.path]?.();
  }
}

export async function serveProtected(t, options = {}) {
  const provider = new Provider(options);
  provider.mock = await serve(t, { ...options.server, http: (exchange) => provider.handle(exchange) });
  provider.url = provider.mock.url;
  return provider;
}
