// A real Redis on loopback that keeps its data over a restart.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { findTool } from '../../scripts/tools.mjs';
import { deadAddress } from './server.mjs';

const program = findTool('redis-server');

export const withoutRedis =
  !program && 'Install redis-server, or micromamba for the set-up to do so.';

export const freePort = async () => Number(new URL(await deadAddress()).port);

/** Resolves to the process once it takes connections, or to its log if it ends first. */
function launch(settings) {
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  let log = '';
  return new Promise((resolve) => {
    child.stdout.on('data', (data) => {
      log += data;
      if (/Ready to accept connections/i.test(log)) resolve({ child });
    });
    child.on('close', () => resolve({ log }));
  });
}

/** `client` is for looking inside. What is added to `users` is closed before the server ends. */
export async function startRedis(t, { password = '' } = {}) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-redis-'));
  const settings = { bind: '127.0.0.1', dir, save: '', appendonly: 'yes', appendfsync: 'always' };
  if (password) settings.requirepass = password;
  let server;
  const redis = {
    users: [],
    async start() {
      server = await launch(settings);
      assert(server.child, server.log);
    },
    /** The server's sockets stay open, and it reads what they were sent once it thaws. */
    freeze: () => server.child.kill('SIGSTOP'),
    thaw: () => server.child?.kill('SIGCONT'),
    /** As in a crash. */
    async kill() {
      const { child } = server;
      server = {};
      if (child?.kill('SIGKILL')) await once(child, 'close');
    },
  };
  // Another test may take the port between its choice and its use.
  do {
    settings.port = await freePort();
    server = await launch(settings);
  } while (/already in use/i.test(server.log));
  assert(server.child, server.log);

  redis.port = settings.port;
  redis.url = `redis://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${redis.port}`;
  redis.client = new Redis(redis.url, { maxRetriesPerRequest: null, retryStrategy: () => 50 });
  redis.client.on('error', () => {});
  t.after(async () => {
    redis.thaw();
    await Promise.allSettled(redis.users.map((it) => it.close()));
    redis.client.disconnect();
    await redis.kill();
    fs.rmSync(dir, { recursive: true, force: true });
  });
  return redis;
}

/**
 * A way to `redis` that can lose an answer. After `loseAnswerTo(text)`, the next request that holds
 * the text still arrives, but its connection brings nothing back from then on. With `hangUp` that
 * connection is closed when the answer comes, and otherwise it stays open. After
 * `ignoreNextConnection()`, one new connection is accepted and never answered.
 */
export async function startRelay(t, redis) {
  const sockets = new Set();
  let trap;
  let ignoresNext = false;
  const server = net.createServer((client) => {
    const upstream = net.connect(redis.port, '127.0.0.1');
    let sprung = ignoresNext ? { hangUp: false } : undefined;
    ignoresNext = false;
    client.on('data', (data) => {
      if (trap && data.includes(trap.text)) [sprung, trap] = [trap, undefined];
      upstream.write(data);
    });
    upstream.on('data', (data) => {
      if (!sprung) client.write(data);
      else if (sprung.hangUp) client.destroy();
    });
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on('error', () => {});
      socket.on('close', () => [client, upstream].forEach((it) => it.destroy()));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: `redis://127.0.0.1:${server.address().port}`,
    loseAnswerTo: (text, { hangUp = false } = {}) => (trap = { text, hangUp }),
    ignoreNextConnection: () => (ignoresNext = true),
  };
}

/** Resolves to the first truthy value of `look`, which may be async. */
export async function eventually(look, limit = 120000) {
  const deadline = Date.now() + limit;
  for (;;) {
    const value = await look();
    if (value) return value;
    assert(Date.now() < deadline, `Never true: ${look}`);
    await sleep(25);
  }
}
