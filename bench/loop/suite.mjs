// Whole suites, with Playwright's default timeouts and workers.
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/shared.mjs';
import { launchOptions, measured, pages, repositoryWith, url } from './project.mjs';

const FIXWRIGHT = path.join(root, 'bin/fixwright.js');
const PLAYWRIGHT = ['node_modules/@playwright/test/cli.js', 'test', '--reporter=dot'];
const TESTS_IN_A_FILE = 10;
const PAGE_OBJECT = `export const pay = (page) => page.locator('#b0-btn').click();\n`;
const NAMES = [
  'basket',
  'address',
  'delivery',
  'payment',
  'order',
  'coupon',
  'invoice',
  'gift',
  'review',
  'refund',
];

/** @param {number} n */
const check = (n) => `await expect(page.getByRole('status')).toHaveText('${NAMES[n]}');`;
/** @param {number} n */
const ownSteps = (n) => `await page.locator('#b${n}-btn').click();\n  ${check(n)}`;

let sites = 0;

/**
 * Returns a project, and a function that changes the id of every button on its page. Each click adds a
 * row to that page.
 * @param {string[]} tests the steps of each
 */
function suiteOf(tests) {
  const address = `/suite-${++sites}`;
  const serve = (/** @type {string} */ ending) => {
    const send = `fetch('/api/' + name, { method: 'POST' }).then(() => {
      done.textContent = name;
      log.insertAdjacentHTML('beforeend', '<li>' + name + ' ' + log.children.length + '</li>');
    })`;
    const buttons = NAMES.map(
      (name, n) => `<button id="b${n}${ending}" name="${name}" onclick="${send}">${name}</button>`,
    );
    pages[address] = `${buttons.join('')}<p role="status" id="done"></p><ol id="log"></ol>`;
  };
  serve('-btn');
  const code = tests.map(
    (steps, n) =>
      `test('test ${n}', async ({ page }) => {\n  await page.goto('${address}');\n  ${steps}\n});\n`,
  );
  const specs = Array.from({ length: Math.ceil(tests.length / TESTS_IN_A_FILE) }, (_, n) => [
    `tests/${n}.spec.ts`,
    `import { test, expect } from '@playwright/test';\nimport { pay } from './shop';\n${code.slice(n * TESTS_IN_A_FILE, (n + 1) * TESTS_IN_A_FILE).join('')}`,
  ]);
  const config = { testDir: 'tests', use: { baseURL: url, launchOptions } };
  const { cwd } = repositoryWith([
    ['playwright.config.ts', `export default ${JSON.stringify(config)};`],
    ['tests/shop.ts', PAGE_OBJECT],
    ...specs,
  ]);
  return { cwd, breakIt: () => serve('Button') };
}

/**
 * @param {{ seconds: number }} own
 * @param {{ seconds: number }} floor
 */
const beside = (own, floor) => ({
  figures: `${own.seconds.toFixed(1)} s beside ${floor.seconds.toFixed(1)} s`,
  ratio: own.seconds / floor.seconds,
});

/**
 * Measures the repair of a suite that has its baselines. Also returns a function that measures the plain run.
 * @param {string[]} tests
 * @param {string[]} flags
 */
async function redSuite(tests, ...flags) {
  const { cwd, breakIt } = suiteOf(tests);
  await measured(cwd, 0, FIXWRIGHT, 'record');
  breakIt();
  return {
    repair: await measured(cwd, 3, FIXWRIGHT, 'fix', ...flags),
    failPlainly: () => measured(cwd, 1, ...PLAYWRIGHT),
  };
}

const withOneCause = (/** @type {number} */ count) =>
  redSuite(Array(count).fill(`await pay(page);\n  ${check(0)}`));

export async function oneCause() {
  const { repair, failPlainly } = await withOneCause(30);
  return beside(repair, await failPlainly());
}

export async function tenCauses() {
  const { repair, failPlainly } = await redSuite(
    NAMES.map((_, n) => ownSteps(n)),
    '--together',
  );
  return beside(repair, await failPlainly());
}

const greenSuite = (/** @type {number} */ count) =>
  suiteOf(Array.from({ length: count }, (_, n) => ownSteps(n % NAMES.length)));

export async function green() {
  const { cwd } = greenSuite(100);
  const floor = await measured(cwd, 0, ...PLAYWRIGHT, '--trace=on');
  fs.rmSync(path.join(cwd, 'test-results'), { recursive: true });
  return beside(await measured(cwd, 0, FIXWRIGHT, 'fix'), floor);
}

/**
 * The ratio is the larger of those of Fixwright's own CPU time and of its memory.
 * @param {(size: number) => Promise<{ cpuSeconds: number, mebibytes: number }>} measure
 * @param {number} size
 */
async function atTenTimes(measure, size) {
  const [few, many] = [await measure(size), await measure(size * 10)];
  const text = (/** @type {typeof few} */ it) =>
    `${it.cpuSeconds.toFixed(1)} s of CPU and ${it.mebibytes.toFixed(0)} MiB`;
  return {
    figures: `${text(many)} beside ${text(few)}`,
    ratio: Math.max(many.cpuSeconds / few.cpuSeconds, many.mebibytes / few.mebibytes),
  };
}

export const moreTests = () =>
  atTenTimes((count) => measured(greenSuite(count).cwd, 0, FIXWRIGHT, 'fix'), 100);

export const moreFailures = () =>
  atTenTimes(async (count) => (await withOneCause(count)).repair, 30);

export function moreSteps() {
  const record = (/** @type {number} */ count) => {
    const steps = Array.from({ length: count / 2 }, (_, n) => ownSteps(n % NAMES.length));
    return measured(
      suiteOf([['test.setTimeout(0);', ...steps].join('\n  ')]).cwd,
      0,
      FIXWRIGHT,
      'record',
    );
  };
  return atTenTimes(record, 100);
}
