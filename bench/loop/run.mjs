// What the loop costs beyond its runs. Arguments name the parts to measure, by default all.
import { ensureBrowser } from '../../scripts/browser.mjs';
import { fail, isolatedEnv, run } from '../../scripts/shared.mjs';

/** @type {Record<string, { title: string, most: number, measure: () => Promise<{ figures: string, ratio: number }> }>} */
const PARTS = {
  small: {
    title: 'A repair beside its runs',
    most: 1.15,
    measure: async () => (await import('./overhead.mjs')).overhead(0),
  },
  large: {
    title: 'The same with 50,000 files',
    most: 1.15,
    measure: async () => (await import('./overhead.mjs')).overhead(50000),
  },
  locators: {
    title: 'Five broken locators beside the run that fails',
    most: 1.5,
    measure: async () => (await import('./locators.mjs')).locators(),
  },
  cause: {
    title: '30 tests with one cause beside the run that fails',
    most: 0.25,
    measure: async () => (await import('./suite.mjs')).oneCause(),
  },
  causes: {
    title: '10 tests with 10 causes beside the run that fails',
    most: 1.15,
    measure: async () => (await import('./suite.mjs')).tenCauses(),
  },
  green: {
    title: '100 passing tests beside the same run, traced',
    most: 1.15,
    measure: async () => (await import('./suite.mjs')).green(),
  },
  tests: {
    title: '1,000 passing tests beside 100',
    most: 12,
    measure: async () => (await import('./suite.mjs')).moreTests(),
  },
  failures: {
    title: '300 tests with one cause beside 30',
    most: 12,
    measure: async () => (await import('./suite.mjs')).moreFailures(),
  },
  steps: {
    title: 'Recording 1,000 steps beside 100',
    most: 12,
    measure: async () => (await import('./suite.mjs')).moreSteps(),
  },
  drain: {
    title: 'Draining 10,000 cases beside 1,000',
    most: 12,
    measure: async () => (await import('./volume.mjs')).drain(),
  },
  memory: {
    title: 'Memory at 500 repairs beside 100',
    most: 1.1,
    measure: async () => (await import('./volume.mjs')).memory(),
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!names.every((name) => name in PARTS)) fail(`The parts are: ${Object.keys(PARTS).join(', ')}.`);
if (!run(process.execPath, ['scripts/build.mjs', '--release'])) process.exit(1);
const env = { ...isolatedEnv(), CHROMIUM_PATH: ensureBrowser() };
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, env);

for (const { title, most, measure } of names.map((name) => PARTS[name])) {
  const { figures, ratio } = await measure();
  console.log(`${title}: ${figures}. Ratio ${ratio.toFixed(2)}, target at most ${most}.`);
  if (ratio > most) process.exitCode = 1;
}
