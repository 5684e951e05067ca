// Does again what a recorded run did. The core and the test's servers are real, and must answer as they
// did, because the rest of the recording is true only then.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { zipSync } from 'fflate';
import { writeFiles } from '../../../scripts/shared.mjs';

function connect(address) {
  const [port, token] = address.split(':');
  const socket = net.connect({ host: '127.0.0.1', port, noDelay: true });
  socket.write(`${token}\n`);
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  return { socket, hear: async () => (await lines.next()).value };
}

async function sendAgain(run, { request: { method, address, headers, body }, answer }) {
  const { 'content-length': _, ...rest } = headers;
  const request = http.request(address, { method, headers: rest, agent: false }).end(body);
  if (!answer) {
    await once(request, 'finish');
    request.on('error', () => {}).destroy();
    return;
  }
  const [response] = await once(request, 'response');
  const now = [response.statusCode, run.digest(await text(response))];
  assert.deepEqual(now, answer, `${method} ${address} gets another answer than it did.`);
}

async function playEvents(run, events) {
  const connections = new Map();
  try {
    for (const event of events) {
      if (event.type === 'request') {
        await sendAgain(run, event);
        continue;
      }
      const name = `${event.channel} ${event.connection}`;
      if (!connections.has(name)) connections.set(name, connect(run.env[event.channel]));
      const { socket, hear } = connections.get(name);
      if (event.type === 'say') socket.write(`${event.line}\n`);
      else assert.equal(await hear(), event.line);
    }
    // The core closes its end when it has read all that was said.
    for (const { socket, hear } of connections.values()) {
      socket.end();
      while (await hear());
    }
  } finally {
    for (const { socket } of connections.values()) socket.destroy();
  }
}

function bytesOf({ zip, text, base64 }) {
  if (zip) return zipSync(withBytes(zip), { level: 0 });
  return base64 === undefined ? Buffer.from(text) : Buffer.from(base64, 'base64');
}

const withBytes = (files) =>
  Object.fromEntries(files.map(([name, content]) => [name, bytesOf(content)]));

export async function play(run, recording) {
  const { events, logs, files } = run.reveal(recording);
  await playEvents(run, events);
  for (const [file, added] of logs) fs.appendFileSync(file, added);
  writeFiles(run.folder, withBytes(files));
}
