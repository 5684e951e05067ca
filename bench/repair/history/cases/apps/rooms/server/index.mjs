// Builds the client, and serves it with the API.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { json, serve } from './serve.mjs';

// The CommonJS build of the compiler is one file, and loads much faster.
const { compile } = createRequire(import.meta.url)('svelte/compiler');
const setup = ({ onLoad }) =>
  onLoad({ filter: /\.svelte$/ }, ({ path }) => ({
    contents: compile(fs.readFileSync(path, 'utf8'), { filename: path }).js.code,
  }));
const { outputFiles } = await build({
  entryPoints: ['src/main.js'],
  bundle: true,
  format: 'esm',
  conditions: ['production'],
  plugins: [{ name: 'svelte', setup }],
  write: false,
});

const seed = () => ({
  rooms: [
    { name: 'Atrium', seats: 12, floor: 1 },
    { name: 'Harbour', seats: 6, floor: 2 },
    { name: 'Loft', seats: 4, floor: 4 },
  ],
  bookings: [
    { id: 1, room: 'Loft', topic: 'Retro', hours: 1 },
    { id: 2, room: 'Atrium', topic: 'Town hall', hours: 2 },
  ],
});

serve(seed, ({ method, url: { pathname }, body }, data) => {
  if (pathname === '/app.js') return { type: 'text/javascript', body: outputFiles[0].text };
  if (!pathname.startsWith('/api/')) return { body: fs.readFileSync('index.html') };
  const booking = data.bookings.find(({ id }) => pathname.endsWith(`/${id}`));
  if (method === 'POST') data.bookings.push({ id: data.bookings.length + 10, ...JSON.parse(body) });
  if (method === 'PATCH') Object.assign(booking, JSON.parse(body));
  if (method === 'DELETE') data.bookings = data.bookings.filter((it) => it !== booking);
  return json(data);
});
