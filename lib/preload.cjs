// Loaded into a script through NODE_OPTIONS. It records a trace of every Playwright context that the
// script opens, with no change to the script.
//
// A failing script rarely closes its browser: it throws, calls process.exit() or is timed out. So a
// local browser writes a live trace straight into FIXWRIGHT_TRACE_DIR, and nothing is left to save
// at the end. Tracing is best effort throughout: it must never change how the script ends.
//
// Playwright Test records its own trace. There, this only adds a last snapshot of each page.
'use strict';

const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { threadId } = require('node:worker_threads');

const PLAYWRIGHT_ENTRY = /[\\/]playwright[^\\/]*[\\/]index\.js$/;
const ignore = () => {};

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
    if (saveBeforeClose.delete(context)) await stopChunk({ path: archive() }).catch(ignore);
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
    return close(...args);
  });
  return browser;
}

/**
 * @param {any} playwright
 * @param {string} root
 */
function tracePlaywright(playwright, root) {
  if (typeof playwright?.chromium?.launch !== 'function' || seen.has(playwright.chromium)) return;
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

/**
 * When a test times out, its trace has the page only as it was when the stuck call began, perhaps
 * still loading. Any call makes the trace take a snapshot, so one is made before a context closes.
 * @param {any} playwright
 */
function lookBeforeClosing(playwright) {
  if (typeof playwright?.chromium?.launch !== 'function' || seen.has(playwright.chromium)) return;
  seen.add(playwright.chromium);
  /** @param {any} context */
  const watch = (context) => {
    wrap(context, 'close', async (close, options) => {
      if (/timeout|interrupt/i.test(options?.reason ?? '')) {
        const looks = context.pages().map((/** @type {any} */ it) => it.evaluate("'fixwright'"));
        await Promise.race([Promise.allSettled(looks), sleep(2000, null, { ref: false })]);
      }
      return close(options);
    });
    return context;
  };
  for (const type of [playwright.chromium, playwright.firefox, playwright.webkit].filter(Boolean)) {
    for (const name of ['launch', 'connect']) {
      wrap(type, name, async (open, ...args) => {
        const browser = await open(...args);
        wrap(browser, 'newContext', async (make, ...args) => watch(await make(...args)));
        return browser;
      });
    }
  }
}

/**
 * A signal or a crash ends Fixwright with no chance to end its runs, and a script must not go on
 * clicking unwatched. Playwright ends its browsers when the process exits.
 * @param {number} owner
 */
function exitWith(owner) {
  const check = () => {
    try {
      process.kill(owner, 0);
    } catch (error) {
      if (Object(error).code === 'ESRCH') process.exit(1);
    }
  };
  setInterval(check, 250).unref();
}

const root = process.env.FIXWRIGHT_TRACE_DIR;
if (root || process.env.FIXWRIGHT_RUN_DIR) {
  if (process.env.FIXWRIGHT_OWNER_PID) exitWith(Number(process.env.FIXWRIGHT_OWNER_PID));
  // Older releases of Playwright write the call sites of a live trace only when this is set.
  if (root) process.env.PW_LIVE_TRACE_STACKS = '1';
  // Playwright's ES module entry imports its CommonJS one, so both kinds of script come by here.
  const prototype = /** @type {any} */ (Module.prototype);
  const load = prototype.load;
  prototype.load = function (/** @type {string} */ file) {
    const result = load.call(this, file);
    if (PLAYWRIGHT_ENTRY.test(file)) {
      try {
        if (root) tracePlaywright(this.exports, root);
        else lookBeforeClosing(this.exports);
      } catch {
        // The script runs untraced.
      }
    }
    return result;
  };
}
