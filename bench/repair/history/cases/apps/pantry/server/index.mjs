// Builds the client, and serves it with the API.
import fs from 'node:fs';
import { build } from 'esbuild';
import { compileScript, parse } from 'vue/compiler-sfc';
import YAML from 'yaml';
import { json, serve } from './serve.mjs';

function setup({ onLoad }) {
  onLoad({ filter: /\.vue$/ }, ({ path }) => {
    const { descriptor } = parse(fs.readFileSync(path, 'utf8'));
    return { contents: compileScript(descriptor, { id: path, inlineTemplate: true }).content };
  });
  onLoad({ filter: /\.yml$/ }, ({ path }) => ({
    contents: JSON.stringify(YAML.parse(fs.readFileSync(path, 'utf8'))),
    loader: 'json',
  }));
}
const { outputFiles } = await build({
  entryPoints: ['src/main.js'],
  bundle: true,
  minify: true,
  format: 'esm',
  plugins: [{ name: 'vue', setup }],
  write: false,
});

const seed = () => ({
  products: [
    { id: 'sencha', name: 'Sencha', category: 'tea', price: 8 },
    { id: 'assam', name: 'Assam', category: 'tea', price: 6 },
    { id: 'arabica', name: 'Arabica', category: 'coffee', price: 12 },
    { id: 'robusta', name: 'Robusta', category: 'coffee', price: 9 },
  ],
  cart: { assam: 2, arabica: 1 },
});

serve(seed, ({ url: { pathname }, body }, data) => {
  if (pathname === '/app.js') return { type: 'text/javascript', body: outputFiles[0].text };
  if (pathname === '/api/shop') return json(data);
  if (pathname === '/api/cart') return json(Object.assign(data.cart, JSON.parse(body)));
  if (pathname.startsWith('/api/')) return json({ ok: true });
  return { body: fs.readFileSync('index.html') };
});
