// A small shop in two releases. The second renames the order button, puts a look-alike beside it,
// and breaks the API that lists orders.
const http = require('node:http');

const isSecond = process.env.SHOP_RELEASE === '2';

const buttons = isSecond
  ? `<button id="place-order-later" formaction="/">Order later</button>
     <button id="placeOrderButton">Place order</button>`
  : '<button id="place-order-btn">Place order</button>';

/** @type {Record<string, string>} */
const pages = {
  '/': `<h1>Your cart</h1><p>1 × Teapot</p>
    <form action="/ordered"><p><label>Email <input name="email"></label></p>${buttons}</form>`,
  '/ordered': '<h1>Thank you</h1>',
  '/orders': `<h1>Your orders</h1><ul></ul><script>
    fetch('/api/orders').then(async (answer) => {
      document.querySelector('ul').innerHTML = answer.ok ? await answer.text() : 'Something went wrong.';
    });</script>`,
};

const frame = '<!doctype html><style>body { font: 18px system-ui; margin: 2em }</style>';
http
  .createServer((request, response) => {
    const [path] = String(request.url).split('?');
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (path === '/api/orders') response.writeHead(isSecond ? 500 : 200).end('<li>Kettle</li>');
    else response.writeHead(pages[path] ? 200 : 404).end(frame + (pages[path] ?? ''));
  })
  .listen(Number(process.env.SHOP_PORT), '127.0.0.1');
