// Mock servers with MCP Apps, whose pages speak the bridge by hand.
import { readOnlyTool, text } from './mock.mjs';

/** A page. `show` runs with `data` when the tool's result comes, and may use `out`, `ask` and `call`. */
export const page = ({ head = '', info = 'appInfo', confirms = true, show = 'out.textContent = data.items.join()' } = {}) => `<!doctype html>
${head}<div id="out"></div><script>
  const waiting = [];
  const send = (message) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
  const ask = (method, params) => new Promise((resolve, reject) => send({ id: waiting.push({ resolve, reject }), method, params }));
  const call = (name, args = {}) => ask('tools/call', { name, arguments: args });
  addEventListener('message', ({ data: { id, method, params, result, error } }) => {
    if (!method) error ? waiting[id - 1].reject(new Error(error.message)) : waiting[id - 1].resolve(result);
    if (method === 'ui/notifications/tool-result') { const data = params.structuredContent; ${show}; }
  });
  ask('ui/initialize', { ${info}: { name: 'items', version: '1' }, appCapabilities: {}, protocolVersion: '2026-01-26' })
    .then(() => ${confirms} && send({ method: 'ui/notifications/initialized' }), () => {});
</script>`;

/** A behaviour with a tool list_NAME and an app ui://NAME for each of `pages`: its HTML, or `{ html, csp }`. */
export function withApps(pages, { tools = [], on = {} } = {}) {
  const opener = (name) => readOnlyTool(`list_${name}`, { _meta: { ui: { resourceUri: `ui://${name}` } } });
  return {
    tools: [...Object.keys(pages).map(opener), ...tools],
    on: {
      'tools/call': () => text('a, b', { structuredContent: { items: ['a', 'b'] } }),
      'resources/read'({ params: { uri } }) {
        const app = pages[uri.slice('ui://'.length)];
        return { contents: [{ uri, mimeType: 'text/html;profile=mcp-app', text: app.html ?? app, _meta: app.csp && { ui: { csp: app.csp } } }] };
      },
      ...on,
    },
  };
}
