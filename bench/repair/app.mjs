// Serves the two releases of a case's app, and keeps what its last run used and what all runs wrote.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { pagesHandler } from './pages.mjs';
import { holdAnswer, styleOf } from './slowness.mjs';
import { studioHandler } from './studio/handler.mjs';

/**
 * @import { AnyCase, Slowness } from './case.d.ts'
 * @typedef {'before' | 'after'} ReleaseName
 * @typedef {{ method: string, pathname: string, body: string, isFetch: boolean, release: ReleaseName, witness: string }} Request
 * @typedef {{ status?: number, type?: string, body?: string | Buffer, isWrite?: boolean }} Reply
 * @typedef {(request: Request) => Reply} Handler
 */

export const WITNESS = `<script>${fs.readFileSync(new URL('witness.js', import.meta.url), 'utf8')}</script>`;

/** UUIDs, times in ISO form or in milliseconds, and the results of `Math.random()`. */
export const NONCES =
  /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z|0\.\d{10,}|\b1\d{12}\b/g;

/** @param {AnyCase} it */
export async function serveApp(it) {
  const handle = 'language' in it ? await studioHandler(it) : pagesHandler(it);
  const server = http.createServer(async (request, response) => {
    const { method = 'GET', url = '', headers } = request;
    const { pathname } = new URL(url, app.url);
    const body = await text(request).catch(() => undefined);
    // The browser gave the request up before all of it had come.
    if (body === undefined) return response.destroy();
    if (pathname === '/') app.used = [];
    if (typeof headers['x-used'] === 'string') {
      const name = decodeURIComponent(headers['x-used']);
      if (name !== app.used.at(-1)) app.used.push(name);
      return response.writeHead(200, { 'cache-control': 'no-store' }).end();
    }
    // A case's own pages always need the witness, for `post` and `say` and to take `truth` off.
    const script = app.isWitnessed || !('language' in it) ? WITNESS : '';
    const witness = script + styleOf(app.slowness);
    const isFetch = headers['sec-fetch-dest'] === 'empty';
    const reply = handle({ method, pathname, body, isFetch, release: app.release, witness });
    if (reply.isWrite) app.writes.push(`${method} ${url} ${body}`.replace(NONCES, '<nonce>'));
    await holdAnswer(app.slowness, `${method} ${url} ${body}`);
    if (reply.type) response.setHeader('content-type', `${reply.type}; charset=utf-8`);
    return response.writeHead(reply.status ?? 200).end(reply.body);
  });
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  const app = {
    url: `http://127.0.0.1:${port}`,
    release: /** @type {ReleaseName} */ ('before'),
    /** The studio app has the witness only in the judge's own runs, so Fixwright sees none of it. */
    isWitnessed: false,
    /** Only the judge's own runs are ever slowed. @type {Slowness} */
    slowness: {},
    /** The names of the elements, in the order of their use. @type {string[]} */
    used: [],
    /** The state-changing requests that have arrived, with their nonces masked. @type {string[]} */
    writes: [],
  };
  return app;
}
