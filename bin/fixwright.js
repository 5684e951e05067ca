#!/usr/bin/env node
'use strict';

const { constants } = require('node:os');
const { messageOf } = require('../lib/convert.js');
const { inert } = require('../lib/log-text.js');

/** @param {unknown} error */
function printError(error) {
  console.error('%s', inert(`error: ${messageOf(error)}`));
}

async function main() {
  const { Core } = require('../lib/core.js');
  const { loadConfig } = require('../lib/config-file.js');
  const core = new Core('cli', null, undefined, new (require('node:events'))());
  /** @type {number | undefined} */
  let signalled;
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    let first = 0;
    process.on(signal, () => {
      signalled = 128 + constants.signals[signal];
      first ||= Date.now();
      // npx passes a terminal's Ctrl-C on, so one key press arrives twice.
      if (Date.now() - first > 1000) process.exit(signalled);
      void core.stop();
    });
  }
  /** @type {import('../bullmq.js').BullMqFailureSource | undefined} */
  let queue;
  /** @type {import('../lib/core.js').Handlers} */
  const handlers = {
    loadConfig: async ({ path }) => {
      const config = await loadConfig(path);
      core.setCallbacks(config?.ai);
      return config;
    },
    openQueue: async ({ url, name }) => {
      queue = new (require('../bullmq.js').BullMqFailureSource)({
        connection: url,
        queue: name ?? undefined,
      });
      await queue.ready();
      Object.assign(
        handlers,
        require('../lib/source-handlers.js').sourceHandlers(queue, printError),
      );
    },
  };
  const code = await core.call('main', JSON.stringify(process.argv.slice(2)), 'none', handlers);
  await queue?.close();
  return signalled ?? code;
}

// A config file may have left a timer or a socket open.
main().then(process.exit, (error) => {
  printError(error);
  process.exit(2);
});
