// A repair under each real package manager, which must leave the user's packages as they are.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { installedFiles, MANAGERS, monorepo } from './support/monorepo.mjs';
import { assertVerdict, writeFiles } from './support/project.mjs';

const { "Yarn Plug'n'Play": plugAndPlay, ...withNodeModules } = MANAGERS;

async function assertRepairsWithoutHarm(project) {
  const before = installedFiles(project);
  const { stdout, all } = await project.cli(['fix', '--json']);
  assert.deepEqual(installedFiles(project), before);
  const [summary] = JSON.parse(stdout || '[]');
  assert(summary, all);
  assertVerdict(summary, 'repaired');
  assert.match(project.git('show', `${summary.branch}:packages/pages/src/cart.ts`), /#pay-button/);
  assert.equal(project.git('diff', '--name-only', summary.branch), 'packages/pages/src/cart.ts\n');
}

for (const [name, manager] of Object.entries(withNodeModules)) {
  test(`${name}: a workspace package is repaired, and no script or hook changes the packages`, async (t) => {
    const project = await monorepo(t, manager);
    const { command } = manager;
    writeFiles(project.dir, {
      '.git/hooks/pre-commit': `#!/bin/sh\n${command} run lint && ${command} install\n`,
    });
    await assertRepairsWithoutHarm(project);
  });
}

// This server is as strict as Vite's, which refuses a file whose real place is outside the project.
const STAYS_INSIDE = `if (!require.resolve('@playwright/test').startsWith(require('path').resolve('../..')))
  throw new Error('A package is outside the project.');`;

for (const name of ['npm', 'pnpm']) {
  test(`${name}: where Vite is installed, the packages are inside the workspace, and unchanged`, async (t) => {
    const project = await monorepo(t, MANAGERS[name], STAYS_INSIDE);
    writeFiles(project.dir, {
      'apps/e2e/node_modules/vite/package.json': '{ "name": "vite", "version": "8.0.0" }',
      '.git/hooks/pre-commit': `#!/bin/sh\n${name} install\n`,
    });
    await assertRepairsWithoutHarm(project);
  });
}

test("Yarn Plug'n'Play: doctor and fix name the way round, and that works", async (t) => {
  const project = await monorepo(t, plugAndPlay);
  const wayRound = /Plug'n'Play.*`workspace\.setup`.*yarn install --immutable/;
  const doctor = await project.cli(['doctor']);
  assert.match(doctor.stdout, /Playwright Test [\d.]+, with 1 test/);
  assert.match(doctor.stdout, wayRound);
  assert.match((await project.cli(['fix'])).stdout, wayRound);
  const config = { workspace: { setup: 'yarn install --immutable' } };
  project.commit({ 'apps/e2e/fixwright.config.json': JSON.stringify(config) });
  await assertRepairsWithoutHarm(project);
});
