// A small shop in two releases. The second renames a field, turns a link into a button, and adds a
// newsletter form whose button has the same name as the order form's.
import { once } from 'node:events';
import http from 'node:http';

/** @param {string} title @param {string} body */
const page = (title, body) => `<!doctype html><title>${title}</title><h1>${title}</h1>${body}`;

/** @param {number} release @returns {Record<string, string>} */
const pages = (release) => ({
  '/': page(
    'Your cart',
    release === 1
      ? '<p>1 × Teapot</p><a href="/checkout">Checkout</a>'
      : `<p>1 × Teapot</p><button onclick="location = '/checkout'">Checkout</button>`,
  ),
  '/checkout': page(
    'Checkout',
    `<form id="order" action="/ordered">
       <label>Email <input name="email" id="${release === 1 ? 'email-input' : 'emailField'}"></label>
       <button>Submit</button>
     </form>
     ${release === 1 ? '' : '<form id="newsletter" action="/subscribed"><button>Submit</button></form>'}`,
  ),
  '/ordered': page('Thank you', '<p id="confirmation">Your order is on its way.</p>'),
  '/subscribed': page('Subscribed', ''),
});

export async function serveShop() {
  const shop = { release: 1, url: '', close: () => void server.close() };
  const server = http.createServer((request, response) => {
    const html = pages(shop.release)[new URL(request.url ?? '/', shop.url).pathname];
    response.writeHead(html ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(html);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  shop.url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;
  return shop;
}
