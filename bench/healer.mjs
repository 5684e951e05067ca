// Times the healer, from evidence to edit, on a page of 5,000 elements and on one ten times the size.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { ensureBrowser, QUIET_ARGS } from '../scripts/browser.mjs';
import { fail, root, run } from '../scripts/shared.mjs';
import { median } from './median.mjs';

const [SMALL, LARGE] = [5000, 50000];
const TARGETS = { milliseconds: 50, ratio: 15 };
const TURNS = 11;

if (!run('cargo', ['build', '--quiet', '--locked', '--release', '--example', 'measure']))
  process.exit(1);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-bench-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));

/** A word of its own for each number. @param {number} n */
const word = (n) =>
  String(n + 1000).replace(
    /\d/g,
    (digit) => ['ka', 'lo', 'mi', 'nu', 'pe', 'ra', 'si', 'to', 've', 'zu'][Number(digit)],
  );

/**
 * A table with ten elements in each row, so that the target has a look-alike for every ten.
 * @param {number} elements
 * @param {string} edit the class of each row's button
 */
function orders(elements, edit) {
  const row = (/** @type {unknown} */ _, /** @type {number} */ n) =>
    `<tr class="order"><td><a href="/orders/${n}">${word(n)}</a><td><span class="state">Open</span><td class="sum">${n}.00<td><button class="${edit}">Edit</button><button class="delete">Delete <i></i></button>`;
  return `<h1>Orders</h1><table>${Array.from({ length: elements / 10 }, row).join('')}</table>`;
}

const browser = await chromium.launch({ executablePath: ensureBrowser(), args: QUIET_ARGS });
const key = word(250);
fs.writeFileSync(
  path.join(folder, 'a.js'),
  `await page.locator('tr').filter({ hasText: '${key}' }).first().locator('.edit-btn').click();`,
);

/** @param {number} elements @param {string} edit @param {number} timeout */
async function trace(elements, edit, timeout) {
  const [page, file] = [await browser.newPage(), path.join(folder, `${elements}-${edit}.zip`)];
  await page.setContent(orders(elements, edit));
  await page.context().tracing.start({ snapshots: true });
  const clicked = page
    .locator('tr')
    .filter({ hasText: key })
    .first()
    .locator('.edit-btn')
    .click({ timeout });
  const error = await clicked.then(
    () => '',
    (thrown) => thrown.message,
  );
  await page.context().tracing.stop({ path: file });
  await page.close();
  return { file, error };
}

const questions = [];
for (const elements of [SMALL, LARGE]) {
  const [passing, failing] = [
    await trace(elements, 'edit-btn', 60000),
    await trace(elements, 'edit-button', 5000),
  ];
  const question = { root: folder, script: 'a.js', failing: failing.file, error: failing.error };
  questions.push({ ...question, passing: passing.file }, question);
}
await browser.close();

const input = questions
  .map((it) => `${JSON.stringify(it)}\n`)
  .join('')
  .repeat(TURNS);
const output = execFileSync(path.join(root, 'target/release/examples/measure'), ['heal'], {
  input,
  encoding: 'utf8',
});
/** @type {{ milliseconds: number, result: string }[]} */
const answers = output
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const other = answers.find((it) => !it.result.endsWith("locator('.edit-button')"));
if (other) fail(`The healer should have repaired the locator, but: ${other.result}`);

/** @param {number} question */
const timeOf = (question) =>
  median(answers.filter((_, i) => i % questions.length === question).map((it) => it.milliseconds));
const rows = ['with a baseline', 'without'].map((mode, i) => ({
  mode,
  small: timeOf(i),
  large: timeOf(i + 2),
}));
for (const { mode, small, large } of rows) {
  console.log(
    `${mode}: ${small.toFixed(1)} ms at ${SMALL} elements, ${large.toFixed(1)} ms at ${LARGE}, ratio ${(large / small).toFixed(1)}`,
  );
}
process.exitCode = rows.every(
  (it) => it.small <= TARGETS.milliseconds && it.large / it.small <= TARGETS.ratio,
)
  ? 0
  : 1;
