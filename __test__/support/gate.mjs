// A stand-in for the write gate, and a site that logs each write that reaches it.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';

const TOKEN = 'token-of-the-test';

async function listen(t, server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** `decide` gets each write and returns the answer. If it returns nothing, the gate hangs up. */
export async function serveGate(t, decide) {
  const messages = [];
  const server = net.createServer((socket) => {
    const lines = createInterface({ input: socket }).on('error', () => {});
    lines.once('line', (token) => {
      if (token !== TOKEN) socket.destroy();
      lines.on('line', (line) => {
        const message = JSON.parse(line);
        messages.push(message);
        if (message.type !== 'write') return;
        const answer = decide(message.write);
        if (answer) socket.write(`"${answer}"\n`);
        else socket.destroy();
      });
    });
  });
  return { address: `${await listen(t, server)}:${TOKEN}`, messages };
}

/** Calls `onFrame` with the payload of each short data frame that a client sends. */
function acceptSocket(request, socket, onFrame) {
  const key = `${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  socket.write(
    'HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n' +
      `Sec-WebSocket-Accept: ${createHash('sha1').update(key).digest('base64')}\r\n\r\n`,
  );
  let rest = Buffer.alloc(0);
  socket.on('data', (data) => {
    rest = Buffer.concat([rest, data]);
    while (rest.length >= 6 && rest.length >= 6 + (rest[1] & 127)) {
      const end = 6 + (rest[1] & 127);
      const payload = rest.subarray(6, end).map((byte, at) => byte ^ rest[2 + (at % 4)]);
      const isControl = rest[0] & 8;
      if (isControl) socket.end();
      else if (payload.length > 0) onFrame(payload);
      rest = rest.subarray(end);
    }
  });
}

/** Serves `files` by path. `arrived` lists the writes that it has received. */
export async function serveLoggingSite(t, files) {
  const arrived = [];
  const server = http.createServer(async (request, response) => {
    const { method, url } = request;
    const body = await buffer(request).catch(() => Buffer.alloc(0));
    if (method !== 'GET') arrived.push({ method, url, body });
    response.setHeader('content-type', url.endsWith('.js') ? 'text/javascript' : 'text/html');
    response.end(files[url] ?? 'done');
  });
  server.on('upgrade', (request, socket) =>
    acceptSocket(request, socket, (body) => arrived.push({ method: 'WS', url: request.url, body })),
  );
  return { url: `http://127.0.0.1:${await listen(t, server)}`, arrived };
}
