// Makes a run for real, and notes all that it says, sends and leaves behind.
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { spawn } from 'node:child_process';
import channels from 'node:diagnostics_channel';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { unzipSync } from 'fflate';
import { CHANNELS } from './run.mjs';

const REQUEST_START = 'http.server.request.start';

/** Stands between the hook and the core. Returns its server, and the address for the hook. */
async function listenIn(channel, address, events) {
  const [port, token] = address.split(':');
  let count = 0;
  const server = net.createServer({ noDelay: true }, (hook) => {
    const connection = count++;
    const core = net.connect({ host: '127.0.0.1', port, noDelay: true });
    for (const [type, from, to] of [
      ['say', hook, core],
      ['hear', core, hook],
    ]) {
      createInterface({ input: from })
        .on('line', (line) => line !== token && events.push({ type, channel, connection, line }))
        .on('error', () => to.destroy());
      from.pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, address: `${server.address().port}:${token}` };
}

/** Returns the list that gets each chunk which passes through `methods` of `stream`. */
function tap(stream, ...methods) {
  const chunks = [];
  for (const name of methods) {
    const method = stream[name].bind(stream);
    stream[name] = (chunk, ...rest) => {
      if (chunk && typeof chunk !== 'function') chunks.push(Buffer.from(chunk));
      return method(chunk, ...rest);
    };
  }
  return chunks;
}

/** Notes the requests that the test's own servers get from the run. Returns a function to stop that. */
function watchServers(run, events) {
  const note = ({ request, response, socket }) => {
    const { method, url, headers } = request;
    const isOurs = headers['user-agent']?.startsWith('fixwright');
    if (isOurs || !run.ports.includes(socket.localPort)) return;
    const [sent, answered] = [tap(request, 'push'), tap(response, 'write', 'end')];
    const address = `http://127.0.0.1:${socket.localPort}${url}`;
    const toJSON = () => ({
      type: 'request',
      request: { method, address, headers, body: Buffer.concat(sent).toString() },
      answer: response.writableEnded
        ? [response.statusCode, run.digest(Buffer.concat(answered).toString())]
        : null,
    });
    events.push({ toJSON });
  };
  channels.subscribe(REQUEST_START, note);
  return () => channels.unsubscribe(REQUEST_START, note);
}

/** A zip is kept unpacked, because its files hold paths and ports. */
function contentOf(name, bytes) {
  if (name.endsWith('.zip')) {
    const entries = Object.entries(unzipSync(bytes));
    return { zip: entries.map(([entry, data]) => [entry, contentOf(entry, Buffer.from(data))]) };
  }
  return isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString('base64') };
}

function filesIn(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.statSync(path.join(folder, name)).isFile())
    .map((name) => [name, contentOf(name, fs.readFileSync(path.join(folder, name)))]);
}

/** The files that the test has named in variables, which is how it gives a run a log to write to. */
function readLogs(run) {
  const isLog = (file) =>
    /^<<folder-\d+>>/.test(run.hide(file)) &&
    !fs.statSync(file, { throwIfNoEntry: false })?.isDirectory();
  const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
  const logs = Object.keys(run.inputs().variables).filter((name) => isLog(run.env[name]));
  return new Map(logs.map((name) => [run.env[name], read(run.env[name])]));
}

/** `signal` is aborted when Fixwright ends the run. */
export async function record(run, signal) {
  const [inputs, logsBefore, events, output] = [run.inputs(), readLogs(run), [], []];
  // A recorded run stands alone: it takes no turn, and leaves no web server behind.
  const { FIXWRIGHT_TAKES_TURNS: _, FIXWRIGHT_KEPT_SERVER: __, ...env } = run.env;
  const stops = [watchServers(run, events)];
  try {
    for (const channel of CHANNELS.filter((name) => env[name])) {
      const { server, address } = await listenIn(channel, env[channel], events);
      env[channel] = address;
      stops.push(() => server.close());
    }
    const stdio = ['ignore', 'pipe', 'pipe'];
    const child = spawn(process.execPath, run.words, { cwd: run.cwd, env, stdio, signal });
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        if (output.at(-1)?.stream === stream) output.at(-1).text += text;
        else output.push({ stream, text });
      });
    }
    const [code] = await once(child, 'close');
    assert.notEqual(code, null, 'A run that ends by a signal cannot be replayed.');
    assert.deepEqual(run.inputs(), inputs, 'A run that changes the project cannot be replayed.');
    const logs = [...readLogs(run)]
      .map(([file, text]) => [file, text.slice(logsBefore.get(file).length)])
      .filter(([, added]) => added);
    const files = filesIn(run.folder);
    return { inputs, ...run.hide({ events, logs, files, ending: { output, code } }) };
  } finally {
    for (const stop of stops) stop();
  }
}
