// Lets the web servers of one Playwright run serve later ones, for src/runner/playwright/kept_server.rs.
// Playwright starts, awaits and stops them as it always does. Only their end is put off, and the process
// that has started them stays until Fixwright interrupts it.
'use strict';

const { once } = require('node:events');

/**
 * One of Playwright's own plugins, for one entry of `webServer`.
 * @typedef {object} Plugin
 * @property {(...args: unknown[]) => Promise<void>} setup
 * @property {() => Promise<void>} teardown
 * @property {{ url?: string, wait?: unknown, reuseExistingServer?: boolean }} _options
 * @property {unknown} [_killProcess] is set once it has started a process
 */

/** A later run can find a server only by its address, and would miss what its output has told. */
const canBeFound = (/** @type {Plugin} */ { _options }) => _options?.url && !_options.wait;

/** @param {Plugin[]} plugins */
function useKeptServers(plugins) {
  for (const plugin of plugins) plugin._options.reuseExistingServer = true;
}

/**
 * Returns a function for the end of the run. If every server has come up, it calls `announce` with the
 * times between which they started, and keeps them if that returns true.
 * @param {Plugin[]} plugins
 */
function keepServers(plugins) {
  /** @type {(() => Promise<void>)[]} */
  const stops = [];
  const start = { from: Date.now(), until: 0 };
  for (const plugin of plugins.every(canBeFound) ? plugins : []) {
    const setup = plugin.setup.bind(plugin);
    plugin.setup = async (...args) => {
      await setup(...args);
      start.until = Date.now();
      if (!plugin._killProcess) return;
      stops.unshift(plugin.teardown.bind(plugin));
      plugin.teardown = async () => {};
    };
  }
  return async (/** @type {(times: typeof start) => boolean} */ announce) => {
    if (stops.length > 0 && stops.length === plugins.length) {
      const interrupted = once(process, 'SIGINT');
      if (announce(start)) await interrupted;
    }
    for (const stop of stops) await stop();
  };
}

module.exports = { keepServers, useKeptServers };
