// Makes a fresh clone ready for the tests and the demo: packages, a browser and a debug build.
import fs from 'node:fs';
import path from 'node:path';
import { ensureBrowser } from './browser.mjs';
import { fail, root, run } from './shared.mjs';
import { ensureTool } from './tools.mjs';

/** @param {string} file */
const modified = (file) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs;

if ((modified('node_modules/.package-lock.json') ?? 0) < (modified('package-lock.json') ?? 0)) {
  if (!run('npm', ['ci', '--ignore-scripts', '--include=dev'])) fail('`npm ci` failed.');
}
ensureBrowser();
if (process.argv.includes('--tests')) ['actionlint', 'redis-server'].forEach(ensureTool);
if (!run(process.execPath, ['scripts/build.mjs'])) process.exit(1);
