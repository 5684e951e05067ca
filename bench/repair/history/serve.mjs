// The HTTP server. Each visitor gets a fresh copy of the sample records.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

/**
 * @typedef {{ status?: number, type?: string, body?: string | Buffer, location?: string }} Reply
 * @typedef {{ method: string, url: URL, body: string, language: string }} Request
 */

/**
 * @param {unknown} value
 * @returns {Reply}
 */
export const json = (value) => ({
  status: value ? 200 : 404,
  type: 'application/json',
  body: JSON.stringify(value ?? {}),
});

/**
 * @template Data
 * @param {() => Data} seed
 * @param {(request: Request, data: Data) => Reply} handle
 */
export function serve(seed, handle) {
  const { port = '3000' } = parseArgs({ options: { port: { type: 'string' } } }).values;
  /** @type {Map<string, Data>} */
  const sessions = new Map();
  const server = http.createServer(async (request, response) => {
    const { method = 'GET', url = '/', headers } = request;
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return response.destroy();
    if (process.env.ACCESS_LOG) {
      const entry = { time: Date.now(), method, url, headers, body };
      fs.appendFileSync(process.env.ACCESS_LOG, `${JSON.stringify(entry)}\n`);
    }
    const session = /session=([\w-]+)/.exec(headers.cookie ?? '')?.[1] ?? randomUUID();
    const data = sessions.get(session) ?? seed();
    sessions.set(session, data);
    const language = headers['accept-language']?.slice(0, 2) ?? 'en';
    const reply = handle({ method, url: new URL(url, 'http://127.0.0.1'), body, language }, data);
    response.writeHead(reply.status ?? (reply.location ? 303 : 200), {
      'cache-control': 'no-store',
      'content-type': `${reply.type ?? 'text/html'}; charset=utf-8`,
      'set-cookie': `session=${session}; Path=/; HttpOnly`,
      ...(reply.location && { location: reply.location }),
    });
    return response.end(reply.body);
  });
  server.listen(Number(port), '127.0.0.1');
}
