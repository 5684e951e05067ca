// Serves the two releases of a case's app, and keeps what its last run used.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { root, run, fail } from '../../scripts/shared.mjs';

/** @import { Case } from './case.d.ts' */

const WITNESS = fs.readFileSync(new URL('witness.js', import.meta.url), 'utf8');
/** @type {Record<string, string>} */
const TYPES = {
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/**
 * Returns the package's folder.
 * @param {string} specifier
 */
function installed(specifier) {
  const project = path.join(root, 'target/bench/software', specifier.replaceAll('/', '+'));
  const flags = [
    '--ignore-scripts',
    '--legacy-peer-deps',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  if (!fs.existsSync(path.join(project, 'package-lock.json'))) {
    fs.mkdirSync(project, { recursive: true });
    fs.writeFileSync(path.join(project, 'package.json'), '{ "private": true }\n');
    if (!run('npm', ['install', '--prefix', project, ...flags, specifier]))
      fail(`${specifier} could not be installed.`);
  }
  return path.join(project, 'node_modules', specifier.slice(0, specifier.lastIndexOf('@')));
}

/** @param {Case} it */
export async function serveApp(it) {
  const packages = new Map(
    Object.entries(it.packages ?? {}).map(([alias, specifier]) => [alias, installed(specifier)]),
  );
  const server = http.createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? '', app.url);
    const [, alias, file] = /^\/npm\/([^/]+)\/(.+)/.exec(pathname) ?? [];
    const asset = file && path.join(packages.get(alias) ?? root, file);
    if (asset && packages.has(alias) && fs.existsSync(asset)) {
      response.writeHead(200, {
        'content-type': `${TYPES[path.extname(asset)] ?? 'application/octet-stream'}; charset=utf-8`,
      });
      return response.end(fs.readFileSync(asset));
    }
    if (pathname === '/') app.used = [];
    if (pathname === '/beacon') {
      const name = JSON.parse(await text(request));
      if (name !== app.used.at(-1)) app.used.push(name);
    }
    const pages = it[app.release];
    const page = (typeof pages === 'string' ? { '/': pages } : pages)[pathname];
    if (typeof page !== 'string') return response.writeHead(page ?? 200).end();
    if (request.headers['sec-fetch-dest'] === 'empty') return response.end(page);
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' });
    return response.end(`<!doctype html><script>${WITNESS}</script>${page}`);
  });
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  const app = {
    url: `http://127.0.0.1:${port}`,
    release: /** @type {'before' | 'after'} */ ('before'),
    /** The names of the elements, in the order of their use. @type {string[]} */
    used: [],
  };
  return app;
}
