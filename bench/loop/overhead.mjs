// A whole repair beside just its runs, started by hand and traced: one that fails and two that pass.
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/shared.mjs';
import { launchOptions, node, repositoryWith, timed, url } from './project.mjs';
import { median } from '../median.mjs';

const TURNS = 5;
/** That of Playwright's assertions. Its 30 seconds for a whole test would hide any overhead. */
const TIMEOUT = 5000;
const SPEC = `import { test } from '@playwright/test';
test('pays', async ({ page }) => {
  await page.goto('/');
  await page.locator('#pay-btn').click();
});
`;

/** @param {number} count of further files in the repository */
export async function overhead(count) {
  const config = {
    testDir: 'tests',
    projects: [{ name: 'chromium' }],
    use: { baseURL: url, actionTimeout: TIMEOUT, launchOptions },
  };
  const { cwd, git } = repositoryWith([
    ['playwright.config.ts', `export default ${JSON.stringify(config)};`],
    ['tests/pay.spec.ts', SPEC],
    ...Array.from({ length: count }, (_, n) => [
      `src/${n % 50}/${n % 2500}/${n}.ts`,
      `export const n = ${n};\n`,
    ]),
  ]);

  const test = (/** @type {number} */ code) =>
    node(cwd, code, 'node_modules/@playwright/test/cli.js', 'test', '--trace=on', '--reporter=dot');
  const write = (/** @type {string} */ text) =>
    fs.writeFileSync(path.join(cwd, 'tests/pay.spec.ts'), text);

  const [floors, repairs] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  // The first turn warms the caches, and leaves a worktree to reuse.
  for (let turn = 0; turn <= TURNS; turn++) {
    floors.push(
      await timed(async () => {
        await test(1);
        write(SPEC.replace('-btn', '-button'));
        await test(0);
        await test(0);
      }),
    );
    write(SPEC);
    fs.rmSync(path.join(cwd, 'test-results'), { recursive: true });
    repairs.push(await timed(() => node(cwd, 3, path.join(root, 'bin/fixwright.js'), 'fix')));
    git('branch', '-D', git('branch', '--list', 'fix/*').trim());
    for (const kept of ['fixes', 'baseline'])
      fs.rmSync(path.join(cwd, '.fixwright', kept), { recursive: true });
  }
  const [floor, repair] = [floors, repairs].map((it) => median(it.slice(1)));
  return { figures: `${repair.toFixed(2)} s beside ${floor.toFixed(2)} s`, ratio: repair / floor };
}
