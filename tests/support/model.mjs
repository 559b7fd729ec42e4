// A model's API on loopback that speaks OpenAI's chat completions and Anthropic's messages, and follows a script.
//
// A turn is `{ say, calls, cutOff }`, where each call is `[name, arguments]`, or a handler that answers the exchange.
import { serve } from './http.mjs';

export const MODEL_KEY = 'q4Zt8Lm1Vc7XbN2wRd6K';

const replies = {
  '/v1/chat/completions': ({ say = null, calls, cutOff }) => ({
    usage: { prompt_tokens: 10, completion_tokens: 2 },
    choices: [
      {
        finish_reason: cutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop',
        message: {
          role: 'assistant',
          content: say,
          tool_calls: calls.map(([name, input = {}], index) => ({
            id: `call_${index}`,
            type: 'function',
            function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
          })),
        },
      },
    ],
  }),
  '/v1/messages': ({ say, calls, cutOff }) => ({
    usage: { input_tokens: 10, output_tokens: 2 },
    stop_reason: cutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn',
    content: [
      ...(say ? [{ type: 'text', text: say }] : []),
      ...calls.map(([name, input = {}], index) => ({ type: 'tool_use', id: `call_${index}`, name, input })),
    ],
  }),
};

/** After its last turn it says "Done.". `turns` may also be a function of each request's body. */
export async function serveModel(t, turns = []) {
  const requests = [];
  const { origin } = await serve(t, {
    async http(x) {
      const key = x.path === '/v1/messages' ? x.headers['x-api-key'] : x.headers.authorization?.replace('Bearer ', '');
      if (key !== MODEL_KEY) return x.respond(401, { error: { message: `Incorrect API key: ${key}` } });
      requests.push(x.message);
      const turn = (Array.isArray(turns) ? turns[requests.length - 1] : await turns(x.message)) ?? { say: 'Done.' };
      return typeof turn === 'function' ? turn(x) : x.respond(200, replies[x.path]({ calls: [], ...turn }));
    },
  });
  const env = { OPENAI_BASE_URL: `${origin}/v1`, OPENAI_API_KEY: MODEL_KEY, ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: MODEL_KEY };
  return { requests, env };
}
