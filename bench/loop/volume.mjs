// What many cases cost: the time to drain a folder, and the memory of a loop that keeps repairing.
import fs from 'node:fs';
import v8 from 'node:v8';
import vm from 'node:vm';
import { FileFailureSource, FixingLoop } from '../../index.js';
import { fail } from '../../scripts/shared.mjs';
import { caseFile, folderWith, launchOptions, repositoryWith, timed, url } from './project.mjs';
import { median } from '../median.mjs';

/** @param {number} count */
const casesOf = (count) => folderWith(Array.from({ length: count }, (_, n) => caseFile(n)));

/** Each case is claimed and ended. No script is run, since that would hide what the folder costs. */
export async function drain() {
  const seconds = [];
  for (const count of [1000, 1000, 1000, 10000]) {
    const folder = casesOf(count);
    const source = new FileFailureSource(folder);
    let ended = 0;
    seconds.push(
      await timed(async () => {
        for (let it; (it = await source.next()); ended++) await source.updateStatus(it.id, 'fixed');
      }),
    );
    if (ended !== count || fs.readdirSync(folder).length !== count)
      fail(`${ended} of ${count} cases were drained.`);
  }
  const [few, many] = [median(seconds.slice(0, 3)), seconds[3]];
  return { figures: `${many.toFixed(2)} s beside ${few.toFixed(2)} s`, ratio: many / few };
}

const REPAIRS = 500;

/** Each is a real repair of a script of its own, with a new session cookie in each run. */
export async function memory() {
  const script = `import { chromium } from 'playwright-core';
const browser = await chromium.launch(${JSON.stringify(launchOptions)});
const page = await browser.newPage({ extraHTTPHeaders: { cookie: 'sid=' + crypto.randomUUID() } });
await page.goto('${url}');
await page.click('#pay-btn', { timeout: 500 });
await browser.close();
`;
  const { cwd } = repositoryWith(
    Array.from({ length: REPAIRS }, (_, n) => [`scripts/${n}.mjs`, script]),
  );
  const loop = new FixingLoop(
    {
      workDir: cwd,
      verbosity: 'quiet',
      validation: { passes: 1 },
      fixing: { cooldownMs: 0, concurrency: 2 },
    },
    new FileFailureSource(casesOf(REPAIRS)),
  );
  // V8 lets garbage lie for hundreds of repairs, which would read as growth.
  v8.setFlagsFromString('--expose-gc');
  const collectGarbage = vm.runInNewContext('gc');
  /** In MiB, after each case. @type {number[]} */
  const sizes = [];
  let repaired = 0;
  await new Promise((resolve) => {
    loop.on('failure:completed', ({ verdict }) => {
      repaired += Number(verdict === 'repaired');
      collectGarbage();
      if (sizes.push(process.memoryUsage.rss() / 2 ** 20) === REPAIRS) resolve(null);
    });
    void loop.start();
  });
  await loop.stop();
  if (repaired < REPAIRS * 0.98) fail(`Only ${repaired} of ${REPAIRS} scripts were repaired.`);
  const [early, late] = [sizes.slice(75, 126), sizes.slice(-51)].map(median);
  return {
    figures: `${late.toFixed(0)} MiB beside ${early.toFixed(0)} MiB, with ${repaired} repaired`,
    ratio: late / early,
  };
}
