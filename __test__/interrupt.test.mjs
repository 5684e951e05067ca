// The interrupt that Windows gets in place of a signal, against the real test runner and no browser.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';

const require = createRequire(import.meta.url);
const quotedPath = (name) => JSON.stringify(require.resolve(name));

test('a file interrupts Playwright Test, which then saves its trace', (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-interrupt-'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const files = {
    'playwright.config.cjs': 'module.exports = { timeout: 0, outputDir: "results" };',
    'reporter.cjs': `module.exports = class {
      constructor() { require(${quotedPath('../lib/interrupt.js')}).watchForInterrupt(); }
      onTestEnd(test, { status, attachments }) { console.log(status, ...attachments.map((it) => it.name)); }
    };`,
    'a.spec.cjs': `require(${quotedPath('@playwright/test')}).test('hangs', () => {
      require('node:fs').writeFileSync(process.env.FIXWRIGHT_INTERRUPT_FILE, '');
      return new Promise(() => {});
    });`,
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  const { stdout, status } = spawnSync(
    process.execPath,
    [require.resolve('@playwright/test/cli'), 'test', '--trace=on', '--reporter=./reporter.cjs'],
    {
      cwd: folder,
      env: { ...process.env, FIXWRIGHT_INTERRUPT_FILE: path.join(folder, 'interrupt') },
      encoding: 'utf8',
      timeout: 120000,
    },
  );
  assert.match(stdout, /interrupted.* trace/);
  assert.equal(status, 130);
});
