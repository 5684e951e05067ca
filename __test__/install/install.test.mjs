// Installs the package as users do, outside the checkout, and repairs a case with it. Each test takes
// a cold release build, so this is `npm run test:install` and not part of `npm test`.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { root } from '../../scripts/shared.mjs';
import * as kit from '../support/project.mjs';

// A new user's shell has none of the variables that `npm run` sets.
const isOurs = (name) => /^(npm_(?!config_userconfig)|INIT_CWD|NODE_TEST)/.test(name);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name)));
const run = async (cwd, command, ...args) =>
  (await promisify(execFile)(command, args, { cwd, env, maxBuffer: Infinity })).stdout;

async function installAndRepair(t, specifier, ...flags) {
  const { site, project } = await kit.renamedId(t, { files: { 'package.json': '{}' } });
  fs.rmSync(path.join(project.dir, 'node_modules'), { recursive: true });
  const { devDependencies: pinned } = JSON.parse(fs.readFileSync(path.join(root, 'package.json')));
  const tools = ['playwright-core', 'typescript'].map((name) => `${name}@${pinned[name]}`);
  await run(project.dir, 'npm', 'install', ...flags, specifier, ...tools);

  kit.writeFiles(project.dir, {
    'failure-cases/fc-1.json': JSON.stringify(kit.failureCase()),
    'repair.mts': `import { FileFailureSource, FixingLoop } from '@autowright/fixwright';
      const loop = new FixingLoop({}, new FileFailureSource('./failure-cases'));
      console.log(JSON.stringify(await loop.runOnce()));`,
  });
  await run(project.dir, 'npx', 'tsc', '--strict', '--module', 'nodenext', 'repair.mts');
  const [summary] = JSON.parse(await run(project.dir, 'node', 'repair.mjs'));
  kit.assertVerdict(summary, 'repaired');
  assert.deepEqual(site.clicks, ['pay-button', 'pay-button']);
  const id = await run(project.dir, 'node', '-p', "require('@autowright/fixwright').generateId()");
  assert.match(id, /^fc-/);
}

test('the `npm pack` tarball installs with no scripts, and repairs a case', async (t) => {
  const folder = kit.tempFolder(t);
  await run(root, 'npm', 'pack', '--pack-destination', folder);
  await installAndRepair(t, path.join(folder, fs.readdirSync(folder)[0]), '--ignore-scripts');
});

test('a git URL of the committed tree builds, installs and repairs a case', async (t) => {
  await installAndRepair(t, `git+${pathToFileURL(root)}`, '--allow-git=root');
});
