// A llama model whose weights are set here, not trained. If it has tools and has seen no result, it calls one. Otherwise
// it says ANSWER. Inside a call it closes what it can, and the server's grammar makes it write the rest.
//
// Three numbers in each token's vector do all the work:
//   AT_LINE_START, IN_LINE  say what the last token was, and so choose one of two lists of preferences
//   ANSWERS                 is set by one token that the template writes. Attention spreads it to all later positions,
//                           where it rules out a call
import { arrayOf, bool, float32, gguf, int32, string, uint32 } from './gguf.mjs';

export const ANSWER = 'That is all I know.';

const WIDTH = 32;
const [AT_LINE_START, IN_LINE, ANSWERS] = [0, 1, 2];
const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, userDefined: 4, byte: 6 };

const [START, END, TIME_TO_ANSWER] = ['<|im_start|>', '<|im_end|>', '<|answer|>'];
const OPEN_CALL = '<tool_call>\n{"name": "';
const byteToken = (code) => `<0x${Buffer.from([code]).toString('hex').toUpperCase()}>`;
const tokensOf = (text) => [...Buffer.from(text)].map(byteToken);

const vocabulary = new Map([
  ['<unk>', TOKEN_TYPE.unknown],
  ...['<s>', START, END, TIME_TO_ANSWER].map((token) => [token, TOKEN_TYPE.control]),
  ...Array.from({ length: 256 }, (_, code) => [byteToken(code), TOKEN_TYPE.byte]),
  ['▁', TOKEN_TYPE.normal],
  ...[OPEN_CALL, ANSWER].map((token) => [token, TOKEN_TYPE.userDefined]),
]);
const tokens = [...vocabulary.keys()];

const template = [
  `{% if tools %}${START}system\n{{ tools | tojson }}${END}\n{% else %}${TIME_TO_ANSWER}{% endif %}`,
  `{% for message in messages %}${START}{{ message.role }}\n`,
  `{% if message.role == "tool" %}${TIME_TO_ANSWER}{% endif %}{{ message.content or "" }}`,
  `{% for call in message.tool_calls or [] %}${OPEN_CALL}{{ call.function.name }}", `,
  `"arguments": {{ call.function.arguments | tojson }}}\n</tool_call>{% endfor %}${END}\n{% endfor %}`,
  `{% if add_generation_prompt %}${START}assistant\n{% endif %}`,
].join('');

/** Best first. A token that is not listed comes last. */
const inLine = [END, ...tokensOf('"}]<,:1{[_-/>abcdefghijklmnopqrstuvwxyz\n ')];
const atLineStart = [OPEN_CALL, ANSWER, ...inLine];
const score = (list, token) => (list.includes(token) ? list.length - list.indexOf(token) : 0);

const vector = (values = {}) => Array.from({ length: WIDTH }, (_, index) => values[index] ?? 0);
const matrix = (rows = {}) => Array.from({ length: WIDTH }, (_, index) => vector(rows[index]));
const ones = vector().fill(1);

function embedding(token) {
  if (token === TIME_TO_ANSWER) return vector({ [ANSWERS]: 1 });
  return vector({ [token === byteToken(10) ? AT_LINE_START : IN_LINE]: 1 });
}

const preferences = (token) =>
  vector({
    [AT_LINE_START]: score(atLineStart, token),
    [IN_LINE]: score(inLine, token),
    [ANSWERS]: token === OPEN_CALL ? -1e5 : 0,
  });

/** The model's file. Serve it with `--temp 0`. */
export const toyModel = () =>
  gguf(
    {
      'general.architecture': [string, 'llama'],
      'llama.block_count': [uint32, 1],
      'llama.context_length': [uint32, 32768],
      'llama.embedding_length': [uint32, WIDTH],
      'llama.feed_forward_length': [uint32, WIDTH],
      'llama.attention.head_count': [uint32, 1],
      'llama.attention.layer_norm_rms_epsilon': [float32, 1e-6],
      'tokenizer.chat_template': [string, template],
      'tokenizer.ggml.model': [string, 'llama'],
      'tokenizer.ggml.tokens': [arrayOf(string), tokens],
      'tokenizer.ggml.token_type': [arrayOf(int32), [...vocabulary.values()]],
      'tokenizer.ggml.bos_token_id': [uint32, tokens.indexOf('<s>')],
      'tokenizer.ggml.eos_token_id': [uint32, tokens.indexOf(END)],
      'tokenizer.ggml.add_space_prefix': [bool, false],
    },
    {
      'token_embd.weight': tokens.map(embedding),
      'blk.0.attn_norm.weight': ones,
      // With no queries and no keys, attention takes the mean of all positions.
      'blk.0.attn_q.weight': matrix(),
      'blk.0.attn_k.weight': matrix(),
      'blk.0.attn_v.weight': matrix({ [ANSWERS]: { [ANSWERS]: 1 } }),
      'blk.0.attn_output.weight': matrix({ [ANSWERS]: { [ANSWERS]: 1 } }),
      'blk.0.ffn_norm.weight': ones,
      'blk.0.ffn_gate.weight': matrix(),
      'blk.0.ffn_up.weight': matrix(),
      'blk.0.ffn_down.weight': matrix(),
      'output_norm.weight': ones,
      'output.weight': tokens.map(preferences),
    },
  );
