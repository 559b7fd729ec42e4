// Questions from the server, as requests on a stream and as input_required rounds.
import assert from 'node:assert/strict';
import { failed, httpCases, passed, skipped } from '../support/cases.mjs';
import { STATELESS, text } from '../support/mock.mjs';

const form = (required) => ({
  method: 'elicitation/create',
  params: {
    message: 'Which one?',
    requestedSchema: {
      type: 'object',
      properties: { size: { type: 'integer', default: 3 }, name: { type: 'string' } },
      required,
    },
  },
});
const SAMPLING = { method: 'sampling/createMessage', params: { messages: [], maxTokens: 10 } };

/** Asks during the call, `times` over, and keeps the last reply. */
const asking = ({ method, params }, times = 1) => ({
  on: {
    async 'tools/call'(x) {
      for (let n = 0; n < times; ++n) x.mock.reply = await x.ask(method, params);
    },
  },
});
const answered =
  (result) =>
  ({ mock }) =>
    assert.deepEqual(mock.reply.result, result);
const refused = ({ mock }) => assert.ok(mock.reply.error.code < 0);

httpCases('a question on a stream', {
  'is declined by default': {
    server: asking(form()),
    is: passed('question-refused'),
    check: answered({ action: 'decline' }),
  },
  'can be cancelled': {
    server: asking(form()),
    args: ['--elicit', 'cancel'],
    is: passed(),
    check: answered({ action: 'cancel' }),
  },
  'gets the defaults': {
    server: asking(form()),
    args: ['--elicit', 'defaults'],
    is: passed(),
    check: answered({ action: 'accept', content: { size: 3 } }),
  },
  'is declined if a required field has no default': {
    server: asking(form(['name'])),
    args: ['--elicit', 'defaults'],
    is: passed('question-refused'),
    says: /"name"/,
    check: answered({ action: 'decline' }),
  },
  'gets only what it asks for from a file': {
    server: asking(form(['name'])),
    args: ['--elicit', 'answers.json'],
    files: { 'answers.json': { name: 'blue', unasked: true } },
    is: passed(),
    check: answered({ action: 'accept', content: { size: 3, name: 'blue' } }),
  },
  'warns if the file lacks a required field': {
    server: asking(form(['name'])),
    args: ['--elicit', 'answers.json'],
    files: { 'answers.json': { nmae: 'blue' } },
    is: passed('question-unanswered'),
    check: answered({ action: 'decline' }),
  },
  'with a url prints it and opens nothing': {
    server: asking({
      method: 'elicitation/create',
      params: { mode: 'url', message: 'Pay', url: 'https://pay.invalid/1' },
    }),
    args: ['--elicit', 'defaults'],
    env: { BROWSER: 'touch opened' },
    is: passed(),
    check({ run }) {
      assert.match(run.stderr, /https:\/\/pay\.invalid\/1/);
      assert.ok(!('opened' in run.files));
    },
  },
  'for sampling is refused by default': { server: asking(SAMPLING), is: passed('question-refused'), check: refused },
  'for sampling gets --sampling-reply': {
    server: asking(SAMPLING),
    args: ['--sampling-reply', 'Paris'],
    is: passed(),
    check({ mock }) {
      assert.deepEqual(mock.reply.result.content, { type: 'text', text: 'Paris' });
      assert.deepEqual(Object.keys(mock.exchanges[0].params.capabilities).sort(), ['elicitation', 'sampling']);
    },
  },
  'for roots is refused': {
    server: asking({ method: 'roots/list' }),
    args: ['--elicit', 'defaults'],
    is: passed(),
    check: refused,
  },
  'may come 10 times': { server: asking(form(), 10), args: ['--elicit', 'defaults'], is: passed() },
  'may not come 11 times': {
    server: asking(form(), 11),
    args: ['--elicit', 'defaults'],
    is: failed('limit-exceeded'),
    says: /10 rounds/,
  },
});

/** Wants `rounds` rounds of answers, and counts them in requestState. */
const inRounds = (question, rounds = 1) => ({
  revisions: [STATELESS],
  on: {
    'tools/call'({ params: { requestState = '0' } }) {
      if (Number(requestState) === rounds) return text('done');
      return {
        resultType: 'input_required',
        inputRequests: { question },
        requestState: String(Number(requestState) + 1),
      };
    },
  },
});
const stateless = (...args) => ['--protocol', STATELESS, ...args];

httpCases('input_required', {
  'is answered in a new request that echoes requestState': {
    server: inRounds(form()),
    args: stateless('--elicit', 'defaults'),
    is: passed(),
    calls: 2,
    check({ mock }) {
      const [opening, answering] = mock.received('tools/call');
      assert.notEqual(answering.id, opening.id);
      assert.equal(answering.params.name, 'list_items');
      assert.deepEqual(answering.params.inputResponses, { question: { action: 'accept', content: { size: 3 } } });
    },
  },
  'is declined by default': { server: inRounds(form()), args: stateless(), is: passed('question-refused'), calls: 2 },
  'gets --sampling-reply': {
    server: inRounds(SAMPLING),
    args: stateless('--sampling-reply', 'Paris'),
    is: passed(),
    calls: 2,
  },
  'that has no answer skips the call': {
    server: inRounds(SAMPLING),
    args: stateless(),
    is: skipped('question-unanswered', 'question-refused'),
  },
  'may take 10 rounds': {
    server: inRounds(form(), 10),
    args: stateless('--elicit', 'defaults'),
    is: passed(),
    calls: 11,
  },
  'may not take 11': {
    server: inRounds(form(), 11),
    args: stateless('--elicit', 'defaults'),
    is: failed('limit-exceeded'),
    says: /10 rounds/,
    calls: 11,
  },
});
