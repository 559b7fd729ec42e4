// The tool list's checks, the choice of a call, and the verdict on its result.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertOutcome, failed, first, httpCases, passed, pinned, skipped, stdioCases } from '../support/cases.mjs';
import { serve } from '../support/http.mjs';
import { readOnlyTool, text, tool } from '../support/mock.mjs';
import { Sandbox, smoke } from '../support/smoke.mjs';
import { stdioServer } from '../support/stdio.mjs';

const object = (properties, required) => ({ type: 'object', properties, required });
const beside = (...tools) => ({ tools: [readOnlyTool('list_items'), ...tools] });
const called =
  (...names) =>
  ({ mock }) =>
    assert.deepEqual(
      mock.received('tools/call').map((x) => x.params.name),
      names,
    );
const NO_CALL = skipped('no-safe-tool', 'credentials-untested');

httpCases('a tool list', {
  'that is empty': { server: { tools: [] }, is: failed('tools-empty') },
  'that is not offered': {
    server: { on: { initialize: (x) => ({ ...x.envelope().result, capabilities: { prompts: {} } }) } },
    is: skipped('tools-not-offered'),
  },
  'with a schema of no type': {
    server: beside(tool('add_item', { inputSchema: { $schema: 'http://json-schema.org/draft-07/schema#' } })),
    is: failed('tool-schema-invalid'),
    says: [/add_item/, /zod/],
  },
  'with no schema': { server: beside({ name: 'add_item' }), is: failed('tool-schema-invalid') },
  'with no name': { server: beside({}), is: failed('wire-invalid', 'tool-schema-invalid') },
  'with an array without items': {
    server: beside(tool('tag_item', { inputSchema: object({ tags: { type: 'array' } }) })),
    is: passed('tool-schema-unportable'),
    says: /tag_item \(\/properties\/tags\)/,
  },
  'with oneOf at the root': {
    server: beside(tool('add_item', { inputSchema: { type: 'object', oneOf: [{ required: ['a'] }] } })),
    is: passed('tool-schema-unportable'),
    says: /add_item \(oneOf\)/,
  },
  'with dots in a name': {
    server: beside(tool('db.rows.add')),
    is: passed('tool-name-odd'),
    says: /db\.rows\.add\. .*Codex/,
  },
  'with a long name': { server: beside(tool('a'.repeat(65))), is: passed('tool-name-long') },
  'with a name twice': { server: beside(tool('add_item'), tool('add_item')), is: passed('tool-name-duplicate') },
  'with 1,000 faults gives one short finding': {
    server: beside(...Array.from({ length: 1000 }, (_, n) => tool(`add.item${n}`))),
    is: passed('tool-name-odd', 'tools-too-many'),
    says: /1000 tools .* and 995 more/,
  },
});

test("a name that is too long once a client adds the server's key", async (t) => {
  const { url } = await serve(t, beside(tool('t'.repeat(30))));
  const files = { 'mcp.json': { mcpServers: { ['s'.repeat(42)]: { type: 'http', url } } } };
  assertOutcome(await smoke(t, ['mcp.json'], { files }), passed('tool-name-long'), /\(77\)\. Gemini CLI/);
});

const outputSchema = object({ count: { type: 'integer' } }, ['count']);
const returning = (result, more) => ({ tools: [readOnlyTool('list_items', more)], on: { 'tools/call': () => result } });
const structured = (structuredContent, schema = outputSchema) =>
  returning(text('ok', { structuredContent }), { outputSchema: schema });

httpCases('a result', {
  'with isError': {
    server: returning(text('database is down', { isError: true })),
    is: failed('tool-error'),
    says: /is down/,
  },
  'with isError is not held to the schema': {
    server: returning(text('database is down', { isError: true }), { outputSchema }),
    is: failed('tool-error'),
  },
  'that is an error in disguise': {
    server: returning(
      text('{}', { isError: false, structuredContent: { error: 'Unauthorized', detail: 'Invalid API key' } }),
    ),
    is: failed('result-is-error'),
    says: /Invalid API key/,
  },
  'that is an error in plain text': {
    server: returning(text('Authentication failed. Check the API key.')),
    is: failed('result-is-error'),
    says: /Authentication failed/,
  },
  'that reads like an error, but is what its entry expects': {
    server: returning(text('Error: disk full')),
    ...pinned({ expect: { text: ['disk'] } }),
    is: passed('result-looks-like-error'),
  },
  'with an error beside data': {
    server: returning(text('{"items":["a"],"error":"one shard did not answer"}')),
    is: passed('result-looks-like-error'),
    says: /one shard/,
  },
  'that is only about errors': {
    server: returning(text('{"issues":[{"id":7,"title":"TypeError: fetch failed"}],"error":null}')),
    is: passed(),
  },
  'with content that is no list': { server: returning({ content: 'hello' }), is: failed('wire-invalid') },
  'that fits its schema': { server: structured({ count: 3 }), is: passed() },
  'that lacks structuredContent': { server: structured(undefined), is: failed('structured-content-missing') },
  'that breaks its schema': {
    server: structured({ count: 'three' }),
    is: failed('structured-content-invalid'),
    says: /\/structuredContent\/count is a withheld string, and must be an integer/,
  },
  'under a draft-07 schema': {
    server: structured({ count: 3 }, { $schema: 'http://json-schema.org/draft-07/schema#', ...outputSchema }),
    is: passed('tool-schema-draft-07'),
  },
  'under a schema that cannot be judged': {
    server: structured({ count: 3, more: 1 }, { ...outputSchema, unevaluatedProperties: false }),
    is: passed('schema-not-checked'),
  },
});

const PRIVATE = 'The merger closes on Friday';
const withheld = ({ run }) => assert.ok(!run.everything.includes(PRIVATE));
// The odd name draws a warning, and so a transcript.
const confiding = (result) => ({ ...beside(tool('add.item')), on: { 'tools/call': () => result } });

httpCases('content', {
  'appears only as a 200-character preview, under --preview': {
    server: confiding(text(`${'a '.repeat(100)}${PRIVATE}`)),
    args: ['--preview'],
    is: passed('tool-name-odd'),
    check({ run, probe }) {
      assert.match(probe.steps.toolsCall.result, /^(a ){99}/);
      withheld({ run });
    },
  },
  'is withheld by --no-preview': {
    server: confiding(text(PRIVATE, { structuredContent: { note: PRIVATE } })),
    args: ['--no-preview', '-v'],
    is: passed('tool-name-odd'),
    check: withheld,
  },
  "is withheld by the server's entry": {
    server: confiding(text(PRIVATE)),
    ...pinned({ preview: false }),
    is: passed('tool-name-odd'),
    check: withheld,
  },
  'is withheld even when it breaks its schema': {
    server: structured({ count: PRIVATE }),
    args: ['--no-preview'],
    is: failed('structured-content-invalid'),
    check: withheld,
  },
  'is withheld even when it reads as an error': {
    server: returning(text(`Error: ${PRIVATE}`)),
    args: ['--no-preview'],
    is: failed('result-is-error'),
    check: withheld,
  },
  'is withheld when only a part of it is an error': {
    server: returning(text(JSON.stringify({ owner: PRIVATE, bank: { connected: false, error: 'ECONNREFUSED', iban: PRIVATE } }))),
    is: failed('result-is-error'),
    says: /ECONNREFUSED/,
    check: withheld,
  },
  'of an error is shown all the same': {
    server: returning(text('quota exhausted', { isError: true })),
    args: ['--no-preview'],
    is: failed('tool-error'),
    says: /quota exhausted/,
  },
});

const unannotated = { tools: [tool('delete_item'), tool('list_items')] };
const itemTools = beside(tool('get_item', { inputSchema: object({ id: { type: 'string' } }, ['id']) }));

httpCases('the call', {
  'is never to a tool that writes, whatever it claims': {
    server: {
      tools: [tool('delete_item'), readOnlyTool('send_message'), tool('get_and_purge'), readOnlyTool('get_env')],
    },
    is: NO_CALL,
    says: /--safe-tools/,
    calls: 0,
  },
  'may be to an unannotated tool that plainly reads': {
    server: unannotated,
    is: passed(),
    check: called('list_items'),
  },
  'needs an annotation under --safety annotated': {
    server: unannotated,
    args: ['--safety', 'annotated'],
    is: NO_CALL,
    calls: 0,
  },
  'takes one under --safety annotated': { args: ['--safety', 'annotated'], is: passed() },
  'needs an entry under --safety curated': { args: ['--safety', 'curated'], is: NO_CALL, calls: 0 },
  'is not made under --no-call, even if pinned': {
    ...pinned({ tool: 'list_items' }, ['--no-call']),
    is: skipped('call-not-made', 'credentials-untested'),
    calls: 0,
  },
  'follows the built-in entry for serverInfo.name': {
    server: { name: 'vscode-mcp-server', tools: [readOnlyTool('list_items'), tool('get_workspace_info')] },
    is: passed(),
    check: ({ probe }) => assert.deepEqual([probe.toolCalled, probe.toolSource], ['get_workspace_info', 'curated']),
  },
});

const version = readOnlyTool('get_version');
const reachingOut = tool('add_item', { annotations: { openWorldHint: true } });
const sql = tool('query', { description: 'Run a SQL query', inputSchema: object({ sql: { type: 'string' } }) });
const database = (listResources) => ({
  tools: [sql],
  on: {
    initialize: (x) => ({ ...x.envelope().result, capabilities: { tools: {}, resources: {} } }),
    'resources/list': listResources,
  },
});

httpCases('the back end', {
  "is called before the server's own version": {
    server: { tools: [version, tool('list_items')] },
    is: passed(),
    check: called('list_items'),
  },
  'is said to be unreached if no other tool is safe': {
    server: { tools: [version, tool('add_item')] },
    is: passed('back-end-not-reached'),
  },
  'that is known to exist must be reached for a pass': {
    server: { tools: [version, reachingOut] },
    is: skipped('back-end-not-reached'),
    calls: 1,
  },
  'of a known database is asked to select nothing': {
    server: { name: 'example-servers/postgres', tools: [sql] },
    is: passed(),
    check: ({ mock }) => assert.deepEqual(mock.received('tools/call')[0].params.arguments, { sql: 'SELECT 1' }),
  },
  'of another fails with its list of tables': {
    server: database((x) => x.fail(-32603, 'connect ECONNREFUSED 127.0.0.1:5432')),
    is: failed('rpc-error'),
    says: /ECONNREFUSED/,
    calls: 0,
  },
  'is not proven by that list': { server: database(() => ({ resources: [] })), is: NO_CALL, calls: 0 },
});

stdioCases('the back end of a stdio server', {
  'is unreached if an outage is logged during the call': {
    server: () => ({ on: { 'tools/call': () => console.error('Using the fallback: getaddrinfo EAI_AGAIN api.test') } }),
    is: skipped('back-end-not-reached'),
    says: /EAI_AGAIN/,
  },
  'is not judged by an earlier line of the log': {
    server: () => console.error('getaddrinfo EAI_AGAIN api.test'),
    is: passed(),
  },
});

test("a back end is known by the entry's own key, and not by what the command inherits", async (t) => {
  const sandbox = new Sandbox(t);
  const [command, ...args] = stdioServer(sandbox, (mock) => ({ tools: [mock.readOnlyTool('get_version')] }));
  const mcpServers = { plain: { command, args }, keyed: { command, args, env: { API_KEY: 'made-up-key-1' } } };
  sandbox.write('.mcp.json', { mcpServers });
  const run = await sandbox.run(['.mcp.json'], { env: { OTHER_TOKEN: 'made-up-key-2' } });
  assert.deepEqual(
    run.report.servers.map((server) => server.status),
    ['passed', 'skipped'],
  );
});

httpCases('--safe-tools', {
  'pins a tool and its arguments': {
    server: itemTools,
    ...pinned({ tool: 'get_item', arguments: { id: 'A-1' }, expect: { tools: ['list_items'], text: ['three'] } }, [
      '--safety=curated',
    ]),
    is: passed(),
    check({ mock }) {
      assert.deepEqual(mock.received('tools/call')[0].params, { name: 'get_item', arguments: { id: 'A-1' }, _meta: { progressToken: 2 } });
    },
  },
  'skips a server': { ...pinned({ skip: 'every call is billed' }), is: NO_CALL, says: /is billed/, calls: 0 },
  'fails a pin that is not listed': { ...pinned({ tool: 'get_item' }), is: failed('expectation-failed'), calls: 0 },
  'fails a missing tool': {
    ...pinned({ expect: { tools: ['get_item'] } }),
    is: failed('expectation-failed'),
    says: /get_item/,
  },
  'fails missing text': { ...pinned({ expect: { text: ['four'] } }), is: failed('expectation-failed'), says: /"four"/ },
  'fails, with no other try, when pinned arguments are rejected': {
    server: { ...itemTools, on: { 'tools/call': (x) => x.fail(-32602, 'Invalid id') } },
    ...pinned({ tool: 'get_item', arguments: { id: 'A-1' } }),
    is: failed('rpc-error'),
  },
});

const searches = (handler) => ({
  tools: ['notes', 'pages', 'issues', 'articles'].map((noun) =>
    readOnlyTool(`search_${noun}`, { inputSchema: object({ query: { type: 'string' } }, ['query']) }),
  ),
  on: { 'tools/call': handler },
});
const reject = (x) => x.fail(-32602, 'Invalid params: query is too short');

httpCases('arguments that we made up', {
  'give way to the next candidate': { server: searches(first(1, reject)), is: passed(), calls: 2 },
  'are tried on three tools at most': { server: searches(reject), is: skipped('arguments-rejected'), calls: 3 },
  'may be rejected in a result': {
    server: searches(() => text('Nothing is named "test"', { isError: true })),
    is: skipped('arguments-rejected'),
    calls: 3,
  },
  'may be rejected in a result that is withheld': {
    server: searches(() => text(`Error: query is too short. ${PRIVATE}`)),
    args: ['--no-preview'],
    is: skipped('arguments-rejected'),
    calls: 3,
    check: withheld,
  },
  'are not blamed for an error that does not name them': {
    server: searches((x) => x.fail(-32602, 'Invalid params: kwargs is required')),
    is: failed('rpc-error'),
    calls: 1,
  },
  'are not blamed for a bad key': {
    server: searches(() => text('Invalid API key', { isError: true })),
    is: failed('tool-error'),
    calls: 1,
  },
});
