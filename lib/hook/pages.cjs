// Follows which page the test is using, records its stored state, and looks at it a last time.
'use strict';

const { currentTest } = require('./current-test.cjs');
const { record } = require('./observations.cjs');
const { readStorage } = require('./page-script.cjs');
const { waitUntilQuiet } = require('./settling.cjs');
const { ignore, internally, now, within } = require('./unnoticed.cjs');

/** A traced call that evaluates one of these takes a snapshot. src/evidence/trace.rs knows them. */
const LOOK = "'fixwright'";
const LAST_LOOK = "'fixwright: last page'";
const STOP_REASON = 'Fixwright stopped the test, because it made a write that was not expected.';
const STATE_TIMEOUT_MS = 500;
const PAGE_TIMEOUT_MS = 2000;

/** The open pages that the test has made. A browser that it has connected to may have others. */
const ownPages = new Set();
/** @type {any} */
let usedPage;
/**
 * The popup that the last call opened.
 * @type {any}
 */
let openedPopup;
let wasLastCallAnAction = false;
/** Whether the test has made a call since the last look. */
let needsLook = false;
/** Whether the test has acted since the state was recorded. */
let needsState = false;
/** Whether a context or a browser has begun to close since the last call. */
let hasCloseBegun = false;

const currentPage = () => (openedPopup && !openedPopup.isClosed() ? openedPopup : usedPage);

/** @returns {string} */
const currentUrl = () => usedPage?.url() ?? '';

/** @param {any} page */
function adoptPage(page) {
  ownPages.add(page);
  page.once('close', () => ownPages.delete(page));
  if (wasLastCallAnAction && page._opener === usedPage) openedPopup = page;
}

/** @param {any} page */
function noteCall(page) {
  usedPage = page;
  openedPopup = undefined;
  wasLastCallAnAction = false;
  needsLook = true;
  hasCloseBegun = false;
}

function noteClosing() {
  hasCloseBegun = true;
}

const isClosing = () => hasCloseBegun;

/** @param {any} page */
function noteAction(page) {
  noteCall(page);
  wasLastCallAnAction = true;
  needsState = true;
}

/** Records the state that the last action has left, unless that has been done. */
async function recordStateAfterAction() {
  if (needsState) await recordState();
}

/**
 * Returns a page's storage and cookies, or undefined if it does not answer.
 * @param {any} page
 */
async function readEntries(page) {
  const reading = internally(page, () =>
    Promise.all([page.evaluate(readStorage), page.context().cookies()]),
  );
  const [storage, cookies] = (await within(STATE_TIMEOUT_MS, reading)) ?? [];
  if (!storage) return undefined;
  const entries = cookies.map((/** @type {any} */ it) => [`cookie:${it.name}`, it.value]);
  return [...storage, ...entries].toSorted();
}

async function recordState() {
  needsState = false;
  const start = now();
  const entries = await readEntries(currentPage());
  // The middle keeps the time between those of the calls on either side, in spite of rounding.
  if (entries) record({ type: 'state', time: (start + now()) / 2, entries });
}

/**
 * The redactor must learn a token that a page shows, even when the test has failed on it.
 * @param {any} page
 */
async function recordStorage(page) {
  const entries = await readEntries(page);
  if (entries?.length) record({ type: 'storage', entries });
}

/**
 * @param {any} page
 * @param {string} expression
 */
function look(page, expression) {
  const snapshot = internally(page, () => page.evaluate(expression));
  return within(PAGE_TIMEOUT_MS, snapshot);
}

/**
 * Takes the last observations.
 * @param {any} closing a page, a context or a browser
 */
async function finishUsing(closing) {
  if (needsLook) await Promise.all([...[...ownPages].map(recordStorage), takeLastLook(closing)]);
}

/**
 * Looks at the current page a last time, if it ends with `closing`.
 * @param {any} closing
 */
async function takeLastLook(closing) {
  const page = currentPage();
  const status = currentTest()?.status ?? 'passed';
  if (status === 'timedOut' || status === 'interrupted') {
    // The trace has the page only as it was when the stuck call began, perhaps still loading.
    needsLook = needsState = false;
    await Promise.all([...ownPages].map((it) => look(it, LOOK)));
    return;
  }
  if (![page, page.context(), page.context().browser()].includes(closing)) return;
  needsLook = needsState = false;
  if (status !== 'passed') return;
  await waitUntilQuiet(currentPage);
  await Promise.all([recordState(), look(currentPage(), LAST_LOOK)]);
}

/** Closes the test's pages, which makes the calls that wait on them fail at once. */
function stopTest() {
  needsLook = needsState = false;
  for (const page of ownPages) {
    // `page.close()` could close the context too, before its trace is saved.
    internally(page, () => page._channel.close({ reason: STOP_REASON })).catch(ignore);
  }
}

/**
 * Unloads the test's pages in a browser or context, so that they send their last beacons now.
 * @param {any} closing
 */
async function unloadPages(closing) {
  const pages = [...ownPages].filter((it) =>
    [it.context(), it.context().browser()].includes(closing),
  );
  const unloading = pages.map((page) => internally(page, () => page.goto('about:blank')));
  await within(PAGE_TIMEOUT_MS, Promise.allSettled(unloading));
}

module.exports = {
  LAST_LOOK,
  LOOK,
  STOP_REASON,
  adoptPage,
  currentUrl,
  finishUsing,
  isClosing,
  noteAction,
  noteCall,
  noteClosing,
  readEntries,
  recordStateAfterAction,
  stopTest,
  unloadPages,
};
