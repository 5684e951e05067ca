// The repair of a test with five broken locators, beside the plain run in which it fails. Both have
// Playwright's default timeouts.
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/shared.mjs';
import { median } from '../median.mjs';
import { launchOptions, node, pages, repositoryWith, timed, url } from './project.mjs';

const TURNS = 3;
const NAMES = ['basket', 'address', 'delivery', 'payment', 'order'];
const SPEC = `import { test, expect } from '@playwright/test';
test('orders', async ({ page }) => {
  await page.goto('/steps');
${NAMES.map((name) => `  await page.locator('#${name}-btn').click();`).join('\n')}
  await expect(page.getByRole('status')).toHaveText('order');
});
`;

/** @param {string} ending that of each button's id */
function serveSteps(ending) {
  const send = `fetch('/api/' + name, { method: 'POST' }).then(() => (done.textContent = name))`;
  const buttons = NAMES.map(
    (name) => `<button id="${name}${ending}" name="${name}" onclick="${send}">${name}</button>`,
  );
  pages['/steps'] = `${buttons.join('')}<p role="status" id="done"></p>`;
}

export async function locators() {
  const config = { testDir: 'tests', use: { baseURL: url, launchOptions } };
  const { cwd, git } = repositoryWith([
    ['playwright.config.ts', `export default ${JSON.stringify(config)};`],
    ['tests/order.spec.ts', SPEC],
  ]);
  const fixwright = path.join(root, 'bin/fixwright.js');
  const [plain, repairs] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  for (let turn = 0; turn < TURNS; turn++) {
    serveSteps('-btn');
    await node(cwd, 0, fixwright, 'record');
    serveSteps('Button');
    plain.push(await timed(() => node(cwd, 1, 'node_modules/@playwright/test/cli.js', 'test')));
    repairs.push(await timed(() => node(cwd, 3, fixwright, 'fix')));
    git('branch', '-D', git('branch', '--list', 'fix/*').trim());
    fs.rmSync(path.join(cwd, '.fixwright'), { recursive: true });
  }
  const [floor, repair] = [plain, repairs].map(median);
  return { figures: `${repair.toFixed(2)} s beside ${floor.toFixed(2)} s`, ratio: repair / floor };
}
