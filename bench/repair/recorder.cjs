// Loaded into every Node process of a suite through NODE_OPTIONS, for `--record`. It copies each of
// Fixwright's Playwright runs into FIXWRIGHT_RECORDER_DIR, before Fixwright deletes the run's folder.
'use strict';

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');

const {
  FIXWRIGHT_RECORDER_DIR: archive,
  FIXWRIGHT_RUN_DIR: run,
  FIXWRIGHT_GATE: gate,
} = process.env;

/**
 * Keeps what the hook says to the write gate, and the gate's answers.
 * @param {string} folder
 * @param {number} port
 */
function listenToGate(folder, port) {
  const connect = /** @type {(...args: any[]) => net.Socket} */ (net.connect);
  net.connect = (/** @type {any[]} */ ...args) => {
    const socket = connect(...args);
    if (args[0]?.port !== port) return socket;
    const write = socket.write.bind(socket);
    socket.write = (/** @type {string} */ line) => {
      fs.appendFileSync(path.join(folder, 'questions'), line);
      return write(line);
    };
    return socket.on('data', (data) => fs.appendFileSync(path.join(folder, 'answers'), data));
  };
}

/**
 * @param {string} folder
 * @param {string} into
 */
function copyAtExit(folder, into) {
  const changed = execFileSync('git', ['diff', '--name-only', '-z'], { encoding: 'utf8' })
    .split('\0')
    .filter(Boolean);
  const edited = Object.fromEntries(changed.map((file) => [file, fs.readFileSync(file, 'utf8')]));
  process.on('exit', () => {
    const copy = path.join(into, String(fs.readdirSync(into).length).padStart(5, '0'));
    fs.cpSync(folder, copy, { recursive: true });
    fs.writeFileSync(
      path.join(copy, 'run.json'),
      JSON.stringify({ root: process.cwd(), folder, edited }),
    );
  });
}

// A live page cannot be replayed, so no test is held while it is recorded.
if (archive) delete process.env.FIXWRIGHT_LIVE;
if (archive && run && !run.endsWith('.exploring')) {
  if (gate) listenToGate(run, Number.parseInt(gate));
  if (process.argv[2] === 'test' && !process.argv.includes('--list')) copyAtExit(run, archive);
}
