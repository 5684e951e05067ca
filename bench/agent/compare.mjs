// Runs both agents in turns against one fake API, and reports. run.mjs starts this inside a network
// namespace, with a scratch folder and the two projects in which the agents are installed.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { fail } from '../../scripts/shared.mjs';
import { installedSize, peakMemory, wallTime } from './measure.mjs';
import { PROGRAMS } from './programs.mjs';
import { median } from '../median.mjs';

// By URL, which keeps the type checker out of the untyped test support.
const { API_KEY, anthropicHandler, say, use } = await import(
  new URL('../../__test__/support/anthropic.mjs', import.meta.url).href
);

const RUNS = 9;
const [OLD, NEW] = ["'#pay-btn'", "'#pay-button'"];
const SCRIPT = `import { chromium } from 'playwright-core';

const browser = await chromium.launch();
const page = await browser.newPage();
await page.goto('http://127.0.0.1:3000/checkout');
await page.click(${OLD});
await browser.close();
`;
const FAILURE_CASE = {
  id: 'fc-1',
  status: 'pending',
  timestamp: '2026-01-01T00:00:00.000Z',
  script: { name: 'Checkout', path: 'checkout.mjs' },
  failure: {
    step: 'Pay',
    error: { message: `page.click: Timeout 3000ms exceeded.\nwaiting for locator(${OLD})` },
    artifacts: { dom: '<html><body><button id="pay-button">Pay</button></body></html>' },
  },
};

/** @param {string} file_path */
const conversation = (file_path) => [
  [use('Read', { file_path })],
  [use('Grep', { pattern: 'pay-btn', output_mode: 'content' })],
  [use('Edit', { file_path, old_string: OLD, new_string: NEW })],
  [say('The id of the button changed, and the script now uses the new one.')],
];

if (Object.keys(os.networkInterfaces()).join() !== 'lo' || process.argv.length !== 5) {
  fail('Start this with `npm run bench:agent`, which keeps the agents off the network.');
}
const [scratch, ...projects] = process.argv.slice(2);
const sides = PROGRAMS.map(({ name, source }, index) => {
  const program = path.join(projects[index], 'program.mjs');
  fs.writeFileSync(program, source);
  const [times, peaks] = /** @type {number[][]} */ ([[], []]);
  return { name, program, times, peaks, size: installedSize(projects[index]) };
});

/** @type {unknown[]} */
const replies = [];
// Lenient, since the Agent SDK sends fields that only betas of the API know.
const fake = anthropicHandler(replies, { lenient: true });
const server = http.createServer(fake.handle);
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());

/**
 * One run in a fresh folder and home. It counts only if every tool really did its work.
 * @param {(typeof sides)[number]} side
 * @param {typeof wallTime} measure
 */
async function runOnce({ name, program }, measure) {
  const [cwd, home] = ['work-', 'home-'].map((it) => fs.mkdtempSync(path.join(scratch, it)));
  const script = path.join(cwd, FAILURE_CASE.script.path);
  fs.writeFileSync(script, SCRIPT);
  replies.push(...conversation(script));
  const args = [program, `http://127.0.0.1:${port}`, API_KEY, JSON.stringify(FAILURE_CASE)];
  const figure = await measure({
    args,
    cwd,
    env: { HOME: home, TMPDIR: home, PATH: '/usr/bin:/bin' },
  });

  assert.equal(fs.readFileSync(script, 'utf8'), SCRIPT.replace(OLD, NEW), `${name} made no edit.`);
  assert.deepEqual([replies, fake.faults], [[], []], `${name} did not take exactly four turns.`);
  /** @type {{ content: any }[]} */
  const messages = fake.requests.splice(0).findLast((/** @type {any} */ it) => it.body?.messages)
    .body.messages;
  const results = messages.flatMap((it) => it.content).filter((it) => it.type === 'tool_result');
  const sawLine = (/** @type {number} */ turn) =>
    JSON.stringify(results[turn]).includes(`click(${OLD})`);
  const worked = sawLine(0) && sawLine(1) && !results.some((it) => it.is_error);
  assert.ok(worked, `A tool of ${name} failed: ${JSON.stringify(results)}`);
  return figure;
}

for (const side of sides) await runOnce(side, wallTime);
for (let run = 0; run < RUNS; run++) {
  for (const side of sides) side.times.push(await runOnce(side, wallTime));
}
// Apart from the timed runs, since sampling takes a core.
for (let run = 0; run < RUNS; run++) {
  for (const side of sides) side.peaks.push(await runOnce(side, peakMemory));
}
server.close();

const rows = [
  { name: 'Wall time', unit: 'ms', target: 5, figures: sides.map((it) => median(it.times)) },
  {
    name: 'Peak memory',
    unit: 'MiB',
    target: 3,
    figures: sides.map((it) => median(it.peaks) / 2 ** 20),
  },
  { name: 'Installed size', unit: 'MB', target: 10, figures: sides.map((it) => it.size / 1e6) },
];

const memory = (os.totalmem() / 2 ** 30).toFixed(0);
console.log(`\n${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, ${memory} GiB`);
console.log(`Linux ${os.arch()}, Node ${process.version}, median of ${RUNS} after a warm-up\n`);
console.log(
  `| | ${sides.map((it) => it.name).join(' | ')} | Ratio | Target |\n|---|---|---|---|---|`,
);
for (const { name, unit, target, figures } of rows) {
  const ratio = figures[1] / figures[0];
  if (ratio < target) process.exitCode = 1;
  const cells = figures.map((figure) => `${figure.toFixed(1)} ${unit}`).join(' | ');
  console.log(
    `| ${name} | ${cells} | ${ratio.toFixed(2)}x | ${target}x, ${ratio < target ? 'MISSED' : 'met'} |`,
  );
}
console.log();
for (const { name, times } of sides) {
  console.log(
    `${name} took ${Math.min(...times).toFixed(0)} to ${Math.max(...times).toFixed(0)} ms.`,
  );
}
