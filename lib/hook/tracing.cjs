// Records a trace of every Playwright context that a script opens, with no change to the script.
//
// A failing script rarely closes its browser: it throws, calls process.exit() or is timed out. So a
// local browser writes a live trace straight into the run's folder, and nothing is left to save at
// the end. Tracing is best effort throughout: it must never change how the script ends.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { threadId } = require('node:worker_threads');
const { beforeClose, takeLastObservations } = require('./closing.cjs');
const { ignore } = require('./unnoticed.cjs');

/** Call ids are unique only within one copy of Playwright, so each copy gets its own folder. */
let copies = 0;
let archives = 0;
/** @type {WeakSet<object>} */
const seen = new WeakSet();
/** @type {WeakMap<object, () => Promise<void>>} */
const saveBeforeClose = new WeakMap();

/**
 * Replaces `target[name]` with `around`, which receives the original.
 * @param {any} target
 * @param {string} name
 * @param {(original: (...args: any[]) => Promise<any>, ...args: any[]) => Promise<any>} around
 */
function wrap(target, name, around) {
  const original = target[name];
  if (typeof original !== 'function') return;
  target[name] = (/** @type {any[]} */ ...args) => around(original.bind(target), ...args);
}

/**
 * Playwright appends to a live trace asynchronously, so an exit right after a failed call would
 * lose that very call. Its writes below `root`, and no others, are made synchronous.
 * @param {string} root
 */
function writeThrough(root) {
  const writers = { appendFile: fs.appendFileSync, writeFile: fs.writeFileSync };
  for (const [name, writeSync] of Object.entries(writers)) {
    wrap(fs.promises, name, async (write, file, data, options) => {
      if (typeof file !== 'string' || !file.startsWith(root)) return write(file, data, options);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      writeSync(file, data, options);
    });
  }
}

/**
 * @param {any} context
 * @param {string} folder
 * @param {boolean} live whether the browser writes into `folder` by itself
 */
async function traceContext(context, folder, live) {
  if (seen.has(context)) return;
  seen.add(context);
  const { tracing } = context;
  try {
    const screenshots = Boolean(process.env.FIXWRIGHT_TRACE_PICTURES);
    await tracing.start({ snapshots: true, screenshots, live, _live: live });
  } catch {
    return;
  }
  const startChunk = tracing.startChunk.bind(tracing);
  const stopChunk = tracing.stopChunk.bind(tracing);
  const archive = () => path.join(folder, `${++archives}.zip`);

  // A context has one recorder, so a script that traces itself is served from ours.
  /** @param {{ path?: string }} [options] */
  const stop = async (options) => {
    if (!options?.path) return;
    await stopChunk({ path: options.path });
    if (!live) await fs.promises.copyFile(options.path, archive()).catch(ignore);
    // Under the old name, the new chunk's call sites would replace those so far.
    await startChunk({ name: `resumed-${++archives}` });
  };
  const start = async () => ({ dispose: stop, [Symbol.asyncDispose]: stop });
  Object.assign(tracing, { start, startChunk: start, stop, stopChunk: stop });

  if (live) return;
  const save = async () => {
    if (!saveBeforeClose.delete(context)) return;
    await takeLastObservations(context).catch(ignore);
    await stopChunk({ path: archive() }).catch(ignore);
  };
  saveBeforeClose.set(context, save);
  wrap(context, 'close', async (close, ...args) => {
    await save();
    return close(...args);
  });
}

/**
 * @param {any} browser
 * @param {string} folder
 * @param {boolean} live
 */
async function traceBrowser(browser, folder, live) {
  for (const context of browser.contexts()) await traceContext(context, folder, live);
  wrap(browser, 'newContext', async (newContext, ...args) => {
    const context = await newContext(...args);
    await traceContext(context, folder, live);
    return context;
  });
  wrap(browser, 'close', async (close, ...args) => {
    for (const context of browser.contexts()) await saveBeforeClose.get(context)?.();
    // Closing a connected browser only drops the connection, so no message announces it.
    if (!live) await beforeClose(browser).catch(ignore);
    return close(...args);
  });
  return browser;
}

/**
 * @param {any} playwright
 * @param {string} root
 */
function tracePlaywright(playwright, root) {
  if (seen.has(playwright.chromium)) return;
  seen.add(playwright.chromium);
  if (copies === 0) writeThrough(root);
  const tracesDir = path.join(root, `${process.pid}-${threadId}-${++copies}`);
  fs.mkdirSync(tracesDir, { recursive: true });

  for (const type of [playwright.chromium, playwright.firefox, playwright.webkit].filter(Boolean)) {
    wrap(type, 'launch', async (launch, options) =>
      traceBrowser(await launch({ ...options, tracesDir }), tracesDir, true),
    );
    wrap(type, 'launchPersistentContext', async (launch, profile, options) => {
      const context = await launch(profile, { ...options, tracesDir });
      await traceContext(context, tracesDir, true);
      return context;
    });
    for (const name of ['connect', 'connectOverCDP']) {
      wrap(type, name, async (connect, ...args) =>
        traceBrowser(await connect(...args), tracesDir, false),
      );
    }
  }
}

module.exports = { tracePlaywright };
