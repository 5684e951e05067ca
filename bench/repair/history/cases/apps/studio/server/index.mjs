// Builds the client, and serves it with the API. React and MUI come prebundled.
import fs from 'node:fs';
import { build } from 'esbuild';
import { answerGraphql, answerRest } from './backend.mjs';
import { seed } from './data.mjs';
import { json, serve } from './serve.mjs';

const vendor = {
  name: 'vendor',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^(react|@mui)/ }, () => ({ path: '/assets/vendor.js', external: true })),
};
const { outputFiles } = await build({
  entryPoints: ['src/main.jsx'],
  bundle: true,
  format: 'esm',
  jsx: 'automatic',
  plugins: [vendor],
  write: false,
});
const scripts = {
  '/assets/app.js': outputFiles[0].text,
  '/assets/vendor.js': fs.readFileSync('node_modules/studio-vendor/index.js'),
};

serve(seed, ({ method, url: { pathname }, body }, data) => {
  if (pathname in scripts) return { type: 'text/javascript', body: scripts[pathname] };
  if (pathname === '/api/usage') return json({});
  if (pathname === '/graphql') return json(answerGraphql(data, JSON.parse(body)));
  if (pathname.startsWith('/api/'))
    return json(answerRest(data, method, pathname, JSON.parse(body || '{}')));
  return { body: fs.readFileSync('index.html') };
});
