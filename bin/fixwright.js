#!/usr/bin/env node
'use strict';

const { constants } = require('node:os');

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
  const code = await core.call('main', JSON.stringify(process.argv.slice(2)), 'none', {
    loadConfig: async ({ path }) => {
      const config = await loadConfig(path);
      core.setCallbacks(config?.ai);
      return config;
    },
  });
  return signalled ?? code;
}

// A config file may have left a timer or a socket open.
main().then(process.exit, (error) => {
  console.error(`error: ${error.message}`);
  process.exit(2);
});
