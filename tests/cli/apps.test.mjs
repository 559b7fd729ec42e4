// What --deep sees in an MCP App without a browser.
import { failed, httpCases, passed } from '../support/cases.mjs';
import { withApps } from '../support/apps.mjs';
import { readOnlyTool } from '../support/mock.mjs';

const deep = (html, csp, more) => ({ server: withApps({ items: { html, csp } }, more), args: ['--deep'] });
const SCRIPT = '<script src="https://cdn.example/lib/app.js"></script>';
const declaring = (...resourceDomains) => ({ resourceDomains });

httpCases("an app's tags", {
  'an undeclared script': { ...deep(SCRIPT), is: failed('app-script-blocked'), says: /https:\/\/cdn\.example to _meta\.ui\.csp\.resourceDomains/ },
  'a declared script': { ...deep(SCRIPT, declaring('https://cdn.example')), is: passed() },
  'a wildcard': { ...deep(SCRIPT, declaring('https://*.example')), is: passed() },
  'the wrong list': { ...deep(SCRIPT, { connectDomains: ['https://cdn.example'] }), is: failed('app-script-blocked') },
  'another port or path': { ...deep(SCRIPT, declaring('https://cdn.example:8443', 'https://cdn.example/x/')), is: failed('app-script-blocked') },
  'a relative script': { ...deep('<SCRIPT type=module crossorigin SRC=/assets/main.js></SCRIPT>'), is: failed('app-script-blocked'), says: /\/assets\/main\.js/ },
  'a relative script under a declared base': {
    ...deep('<base href="https://cdn.example/"><script src="app.js"></script>', { ...declaring('cdn.example'), baseUriDomains: ['cdn.example'] }),
    is: passed(),
  },
  'a style sheet and an image': {
    ...deep(`<link rel=stylesheet href='a.css'><img alt="a > b" src="//cdn.example/a.png">`),
    is: passed('app-request-blocked', 'app-request-blocked'),
  },
  'tags that load nothing': {
    ...deep(`<!-- ${SCRIPT} --><script>a = '<img src="a.png">'</script><img src="data:,"><a href="b.html"><script nomodule src="c.js"></script><img src='`),
    is: passed(),
  },
  'an origin with a line break': { ...deep('<p>', declaring('cdn.example\n')), is: failed('app-invalid') },
  'a policy on the tool': {
    ...deep('<p>', undefined, { tools: [readOnlyTool('get_items', { _meta: { ui: { resourceUri: 'ui://items', csp: {} } } })] }),
    is: passed('app-policy-misplaced'),
  },
  'a policy in the list of resources': {
    ...deep(SCRIPT, undefined, {
      on: {
        initialize: (x) => ({ ...x.envelope().result, capabilities: { tools: {}, resources: {} } }),
        'resources/list': () => ({ resources: [{ uri: 'ui://items', name: 'items', _meta: { ui: { csp: declaring('cdn.example') } } }] }),
        'resources/templates/list': () => ({ resourceTemplates: [] }),
      },
    }),
    is: passed(),
  },
});
