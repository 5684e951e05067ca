import { once } from 'node:events';
import http from 'node:http';

/** The ports that were handed out, in order. */
export const usedPorts = [];

/** Serves on loopback until the test ends. Resolves to the address. */
export async function serve(t, handler) {
  const server = http.createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  usedPorts.push(server.address().port);
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** An address on loopback at which nothing listens. */
export async function deadAddress() {
  const server = http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  usedPorts.push(port);
  await new Promise((resolve) => server.close(resolve));
  return `http://127.0.0.1:${port}`;
}

/**
 * A site of `pages`, each HTML or a function of its visit's number. It logs the id of every element
 * that is really clicked, so that a wrong repair shows even when the script is green.
 */
export async function serveSite(t, pages) {
  const site = { pages, clicks: [], visits: {} };
  const logger = `<script>addEventListener('click', (event) => {
    const request = new XMLHttpRequest();
    request.open('GET', '/clicked?' + event.composedPath()[0].id, false);
    request.send();
  }, true)</script>`;
  site.url = await serve(t, (request, response) => {
    const { pathname, search } = new URL(request.url, site.url);
    if (pathname === '/clicked') site.clicks.push(decodeURIComponent(search.slice(1)));
    site.visits[pathname] = (site.visits[pathname] ?? 0) + 1;
    const page = site.pages[pathname] ?? '';
    const answer = typeof page === 'function' ? page(site.visits[pathname]) : page;
    if (typeof answer === 'number') return response.writeHead(answer).end();
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' });
    return response.end(`<!doctype html>${logger}${answer}`);
  });
  return site;
}
