// The package as a consumer meets it: its exports and its types.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { test } from 'node:test';
import * as imported from '@autowright/fixwright';
import { root } from '../scripts/shared.mjs';
import * as kit from './support/project.mjs';

test('import and require give the same exports', () => {
  const required = createRequire(import.meta.url)('@autowright/fixwright');
  const names = ['AgentFixer', 'DEFAULT_CONFIG', 'FileFailureSource', 'FixingLoop', 'generateId'];
  assert.deepEqual(Object.keys(required), names);
  for (const name of names) assert.equal(imported[name], required[name]);
});

test("DEFAULT_CONFIG is the original's, and is a valid config", () => {
  assert.deepEqual(imported.DEFAULT_CONFIG, {
    git: { baseBranch: 'main', fixBranchPrefix: 'fix/stepwright-' },
    validation: { stepwrightPath: 'npx stepwright', timeout: 120000, retries: 2 },
    fixing: { maxAttempts: 3, maxRetriesPerAttempt: 2, cooldownMs: 1000 },
    verbosity: 'normal',
  });
  assert.equal(new imported.FixingLoop(imported.DEFAULT_CONFIG).getVerbosity(), 'normal');
});

test('generateId() gives distinct ids in the shape of the original', () => {
  const ids = new Set(Array.from({ length: 1000 }, imported.generateId));
  assert.equal(ids.size, 1000);
  for (const id of ids) assert.match(id, /^fc-\d{4}-\d\d-\d\d-[a-z0-9]+$/);
});

test('without its addon, the package says how to get one', async (t) => {
  const folder = kit.tempFolder(t);
  for (const name of ['index.js', 'lib']) {
    fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  }
  const { stderr } = await kit.runNode([path.join(folder, 'index.js')]);
  assert.match(stderr, /native addon for .* is missing.*no --ignore-scripts/);
});

test('a strict consumer compiles, and its types match the original in both directions', async (t) => {
  const folder = kit.tempFolder(t);
  fs.cpSync(path.join(root, '__test__/fixtures/consumer'), folder, { recursive: true });
  fs.copyFileSync(path.join(folder, 'usage.mts'), path.join(folder, 'usage.cts'));
  fs.mkdirSync(path.join(folder, 'node_modules/@autowright'), { recursive: true });
  fs.symlinkSync(root, path.join(folder, 'node_modules/@autowright/fixwright'));
  const tsc = path.join(root, 'node_modules/typescript/bin/tsc');
  const files = fs.readdirSync(folder).filter((name) => name.endsWith('ts'));
  for (const more of [[], ['--exactOptionalPropertyTypes']]) {
    const options = ['--strict', '--noEmit', '--module', 'nodenext', ...more];
    const result = await kit.runNode([tsc, ...options, ...files], { cwd: folder });
    assert.deepEqual(result, { code: 0, stdout: '', stderr: '' });
  }
});
