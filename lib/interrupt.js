// Interrupts Playwright Test from inside its own process. Windows has no signal to send, and there
// `process.kill(pid, 'SIGINT')` ends a process before it can save its traces or stop its web server.
'use strict';

const fs = require('node:fs');

const POLL_MS = 100;

function interrupt() {
  if (!process.emit('SIGINT', 'SIGINT')) process.kill(process.pid, 'SIGINT');
}

/** On Windows, Fixwright asks for an interrupt by making a file. */
function watchForInterrupt() {
  const file = process.env.FIXWRIGHT_INTERRUPT_FILE;
  if (!file) return;
  const timer = setInterval(() => {
    if (!fs.existsSync(file)) return;
    clearInterval(timer);
    interrupt();
  }, POLL_MS).unref();
}

module.exports = { interrupt, watchForInterrupt };
