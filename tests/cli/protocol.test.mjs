// JSON-RPC, pages and limits.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { failed, httpCases, passed } from '../support/cases.mjs';
import { hang, readOnlyTool, text } from '../support/mock.mjs';

const JSON_TYPE = { 'content-type': 'application/json' };
const listing = (handler, more) => ({ on: { 'tools/list': handler }, ...more });
const bent = (change) => listing((x) => x.answer({ ...x.envelope(), ...change(x) }));
const toolCount =
  (count) =>
  ({ probe }) =>
    assert.equal(probe.toolCount, count);

httpCases('a JSON-RPC reply', {
  'that is not JSON': {
    server: listing((x) => x.respond(200, '{"jsonrpc": oops', JSON_TYPE)),
    is: failed('rpc-malformed'),
  },
  'with no result': {
    server: bent(() => ({ result: undefined })),
    is: failed('rpc-malformed'),
    says: /neither a result/,
  },
  'with no tools array': { server: listing(() => ({ tools: {} })), is: failed('rpc-malformed'), says: /"tools" array/ },
  'with another id': { server: bent(() => ({ id: 987 })), is: failed('rpc-wrong-id'), says: /id 1 .* id 987/ },
  'with the id as a string': { server: bent((x) => ({ id: String(x.id) })), is: passed('rpc-id-type'), says: /"1"/ },
  'with no version': { server: bent(() => ({ jsonrpc: undefined })), is: failed('wire-invalid') },
  'with half a surrogate pair': {
    server: { on: { 'tools/call': () => text('whole \u{1f600}, \\ud83d, cut \ud83d') } },
    args: ['--preview'],
    is: passed('rpc-nonconforming'),
    check: ({ probe }) => assert.match(probe.steps.toolsCall.result, /^whole \u{1f600}, \\ud83d, cut \ufffd$/u),
  },
  'in Latin-1': {
    server: {
      on: {
        'tools/call': (x) => x.respond(200, Buffer.from(JSON.stringify(x.envelope(text('café'))), 'latin1'), JSON_TYPE),
      },
    },
    is: passed('rpc-nonconforming'),
  },
  'in a batch': { server: listing((x) => x.answer([x.envelope()])), is: passed('rpc-nonconforming'), says: /Python/ },
  'that is an error': {
    server: listing((x) => x.fail(-32603, 'no database')),
    is: failed('rpc-error'),
    says: /no database/,
  },
  'that is an error with a null id': {
    server: listing((x) => x.answer({ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'Parse error' } })),
    is: failed('rpc-error'),
    says: /-32700.*id is null/,
  },
  'that is our own request': {
    server: { http: (x) => x.respond(200, x.message) },
    is: failed('rpc-malformed'),
    says: /echo/,
  },
  'wrapped by a gateway': {
    server: listing((x) => x.respond(200, { '$content-type': 'application/json', $content: 'e30=' })),
    is: failed('content-wrapped'),
  },
});

/** Each page lists one tool; `next` gives the cursor that follows a cursor. */
const paged = (next) =>
  listing(({ params: { cursor } }) => ({
    tools: [readOnlyTool(`list_items_${cursor ?? 'first'}`)],
    nextCursor: next(cursor),
  }));
const pages = (count) => paged((cursor = '1') => (Number(cursor) < count ? String(Number(cursor) + 1) : undefined));

httpCases('pages', {
  'are all read': { server: pages(3), is: passed('tools-paged'), check: toolCount(3) },
  'that end with a null cursor': { server: paged(() => null), is: failed('wire-invalid'), check: toolCount(1) },
  'may follow an empty cursor': {
    server: paged((cursor) => (cursor === '' ? undefined : '')),
    is: passed('tools-paged'),
    check: toolCount(2),
  },
  'that end with an empty cursor are counted once': {
    server: listing(() => ({ tools: [readOnlyTool('list_items')], nextCursor: '' })),
    is: passed('cursor-repeats'),
    check: toolCount(1),
  },
  'that go round': { server: paged((cursor) => (cursor === 'a' ? 'b' : 'a')), is: failed('cursor-loop') },
  'with a number for a cursor': { server: paged(() => 2), is: failed('wire-invalid'), says: /nextCursor/ },
  'whose cursor is refused': {
    server: listing((x) => (x.params.cursor ? x.fail(-32602, 'Invalid cursor') : { tools: [], nextCursor: 'a' })),
    is: failed('rpc-error'),
    says: /Invalid cursor/,
  },
});

const MEBIBYTE = 'x'.repeat(2 ** 20);
function pourInto(response, opening) {
  response.write(opening);
  new Readable({
    read() {
      this.push(MEBIBYTE);
    },
  }).pipe(response);
  return hang();
}

/** A reply in which the deepest value is `depth` levels down. */
const nested = (depth) =>
  listing((x) => {
    const deep = '['.repeat(depth - 2) + ']'.repeat(depth - 2);
    x.respond(200, JSON.stringify(x.envelope()).replace('"result":{', `"result":{"deep":${deep},`), JSON_TYPE);
  });
const tooLarge = (server, ...notes) => ({ server, is: failed('limit-exceeded', ...notes), says: /32 MiB/ });

httpCases('a limit', {
  'allows 1,000 pages': { server: pages(1000), is: passed('tools-paged', 'tools-too-many'), check: toolCount(1000) },
  'stops endless pages': { server: pages(Infinity), is: failed('limit-exceeded'), says: /1,000 pages/ },
  'allows 128 levels': { server: nested(128), is: passed() },
  'stops 129 levels': { server: nested(129), is: failed('limit-exceeded'), says: /128/ },
  'stops 100,000 levels': { server: nested(100_000), is: failed('limit-exceeded') },
  'allows 31 MiB': { server: listing((x) => ({ tools: x.mock.tools, padding: MEBIBYTE.repeat(31) })), is: passed() },
  'stops an endless body': tooLarge(listing((x) => pourInto(x.response.writeHead(200, JSON_TYPE), '{"a":"'))),
  'stops an endless event': tooLarge(listing((x) => pourInto(x.stream(), 'data: '))),
  'stops an endless event over HTTP+SSE': tooLarge(
    listing((x) => pourInto(x.legacyStream, 'data: '), { transport: 'sse' }),
    'transport-deprecated',
  ),
  'counts bytes after decompression': tooLarge(
    listing((x) =>
      x.respond(200, gzipSync(MEBIBYTE.repeat(33), { level: 1 }), { ...JSON_TYPE, 'content-encoding': 'gzip' }),
    ),
  ),
});
