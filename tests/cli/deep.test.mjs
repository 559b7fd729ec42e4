// --deep: resources, prompts, logging and MCP Apps.
import assert from 'node:assert/strict';
import { failed, httpCases, passed } from '../support/cases.mjs';
import { readOnlyTool } from '../support/mock.mjs';

const args = ['--deep'];
// A second session beside the first, one after both have ended, and one with a foreign Origin.
const HANDSHAKE = ['initialize', 'notifications/initialized'];
const OTHER_SESSIONS = [...HANDSHAKE, 'tools/list', 'tools/list', ...HANDSHAKE, 'initialize'];
const APP_TYPE = 'text/html;profile=mcp-app';
const offering = (capabilities) => (x) => ({ ...x.envelope().result, capabilities: { tools: {}, ...capabilities } });

const complete = (on) => ({
  on: {
    initialize: offering({ resources: {}, prompts: {}, logging: {} }),
    'resources/list': () => ({
      resources: [
        { uri: 'notes://.env', name: '.env' },
        { uri: 'file:///home/u/.docker/config.json', name: 'config.json' },
        { uri: 'notes://today', name: 'today' },
      ],
    }),
    'resources/templates/list': () => ({ resourceTemplates: [] }),
    'resources/read': ({ params: { uri } }) => ({ contents: [{ uri, text: 'buy more milk' }] }),
    'prompts/list': () => ({
      prompts: [{ name: 'review', arguments: [{ name: 'code', required: true }] }, { name: 'greet' }],
    }),
    'prompts/get': () => ({ messages: [{ role: 'user', content: { type: 'text', text: 'say good morning' } }] }),
    'logging/setLevel': () => ({}),
    ...on,
  },
});

/** Its only prompt needs an argument, which we must make up. */
const failingItsPrompt = (code, message) =>
  complete({
    'prompts/list': () => ({ prompts: [{ name: 'review', arguments: [{ name: 'number', required: true }] }] }),
    'prompts/get': (x) => x.fail(code, message),
  });

httpCases('--deep', {
  'takes each step that the server advertises': {
    server: complete(),
    args,
    is: passed(),
    check({ probe, mock }) {
      const deeper = [
        'ping',
        'resources/list',
        'resources/templates/list',
        'resources/read',
        'prompts/list',
        'prompts/get',
      ];
      assert.deepEqual(mock.methods.slice(4), [...deeper, ...OTHER_SESSIONS]);
      assert.equal(Object.values(probe.steps).filter(({ ok }) => ok).length, 12);
      assert.equal(mock.received('resources/read')[0].params.uri, 'notes://today');
      assert.equal(mock.received('prompts/get')[0].params.name, 'greet');
      assert.equal(probe.steps.resourcesRead.result, 'text, 13 B');
    },
  },
  'takes no other': { args, is: passed(), check: ({ mock }) => assert.deepEqual(mock.methods.slice(4), ['ping', ...OTHER_SESSIONS]) },
  'is not the default': { server: complete(), is: passed(), check: ({ mock }) => assert.equal(mock.methods.length, 4) },
  'obeys --no-preview': {
    server: complete({ 'resources/templates/list': undefined }),
    args: [...args, '--no-preview'],
    is: passed('method-missing'),
    check: ({ run }) => assert.doesNotMatch(run.everything, /more milk|good morning/),
  },
  'warns of a missing method, and goes on': {
    server: complete({ 'resources/templates/list': undefined }),
    args,
    is: passed('method-missing'),
    says: /resources\/templates\/list/,
    check: ({ probe }) => assert.ok(probe.steps.promptsGet.ok),
  },
  'fails a listed resource that cannot be read': {
    server: complete({ 'resources/read': (x) => x.fail(-32002, 'Resource not found') }),
    args,
    is: failed('rpc-error'),
  },
  'does not fail a prompt for arguments that we made up': {
    server: failingItsPrompt(-32602, 'Not a number'),
    args,
    is: passed('arguments-rejected'),
  },
  'but does for an outage': {
    server: failingItsPrompt(-32603, 'connect ECONNREFUSED 10.0.0.7:5432'),
    args,
    is: failed('rpc-error'),
  },
});

const app = (page, _meta = { ui: { resourceUri: 'ui://chart' } }) => ({
  tools: [readOnlyTool('list_items', { _meta })],
  on: {
    'resources/read': ({ params: { uri } }) =>
      page && { contents: [{ uri, mimeType: APP_TYPE, text: '<html>', ...page }] },
  },
});
const withPolicy = (csp) => app({ _meta: { ui: { csp } } });

httpCases('an MCP App', {
  'is advertised and read': {
    server: withPolicy({ connectDomains: ['https://*.example.com'] }),
    args,
    is: passed(),
    check({ probe, mock }) {
      assert.deepEqual(mock.exchanges[0].params.capabilities.extensions['io.modelcontextprotocol/ui'], {
        mimeTypes: [APP_TYPE],
      });
      assert.ok(probe.steps.apps.ok);
    },
  },
  'that cannot be read': { server: app(undefined), args, is: failed('app-invalid'), says: /ui:\/\/chart/ },
  'of another type, under the older key': {
    server: app({ mimeType: 'text/html' }, { 'ui/resourceUri': 'ui://chart' }),
    args,
    is: failed('app-invalid'),
    says: /"text\/html"/,
  },
  'whose policy is a string': { server: withPolicy("default-src 'self'"), args, is: failed('app-invalid') },
  'whose domains are no list': {
    server: withPolicy({ connectDomains: 'example.com' }),
    args,
    is: failed('app-invalid'),
  },
});
