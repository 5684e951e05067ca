// A small shop, which `demo/run.mjs` changes in a commit.
const http = require('node:http');

const orders = [{ id: 1, product: { name: 'Kettle' } }];

/** @type {Record<string, () => string>} */
const pages = {
  '/': () => `<h1>Your cart</h1><p>1 × Teapot</p>
    <form action="/ordered" method="post">
      <p><label>Email <input name="email"></label></p>
      <button>Place order</button>
    </form>`,
  '/ordered': () => '<h1>Thank you</h1>',
  '/orders': () => `<h1>Your orders</h1><ul></ul><script>
    fetch('/api/orders').then(async (answer) => {
      document.querySelector('ul').innerHTML = answer.ok ? await answer.text() : 'Something went wrong.';
    });</script>`,
  '/api/orders': () => orders.map((order) => `<li>${order.product.name}</li>`).join(''),
};

const frame = '<!doctype html><style>body { font: 18px system-ui; margin: 2em }</style>';
http
  .createServer((request, response) => {
    const [path] = String(request.url).split('?');
    response.setHeader('content-type', 'text/html; charset=utf-8');
    try {
      const body = pages[path]?.();
      response.writeHead(body ? 200 : 404).end(path.startsWith('/api/') ? body : frame + body);
    } catch {
      response.writeHead(500).end();
    }
  })
  .listen(Number(process.env.SHOP_PORT), '127.0.0.1');
