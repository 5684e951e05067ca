// Finds a Chromium for the tests and the demo, or installs one.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fail, onPath, root, run } from './shared.mjs';
import { installWithApt } from './tools.mjs';

const NAMES = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
];
const USUAL_PLACES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];

/** Keeps Chromium from calling home. */
export const QUIET_ARGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
];

/** `CHROMIUM_PATH`, else a browser on PATH or in its usual place, else Playwright's own. */
function findBrowser() {
  const chosen = process.env.CHROMIUM_PATH;
  if (chosen) {
    return fs.existsSync(chosen)
      ? path.resolve(chosen)
      : fail(`CHROMIUM_PATH is ${chosen}, which does not exist. Correct it, or unset it.`);
  }
  const installed = NAMES.map(onPath).find(Boolean) ?? USUAL_PLACES.find(fs.existsSync);
  if (installed) return installed;
  const { chromium } = createRequire(import.meta.url)('playwright-core');
  return [/** @type {string} */ (chromium.executablePath())].find(fs.existsSync);
}

export function ensureBrowser() {
  const hasApt = onPath('apt-get') !== undefined;
  const installers = [
    () => installWithApt('chromium-headless-shell') || installWithApt('chromium'),
    () =>
      run(process.execPath, [
        path.join(root, 'node_modules/playwright-core/cli.js'),
        'install',
        'chromium',
      ]),
  ];
  for (const install of installers) {
    if (findBrowser()) break;
    console.error('No browser was found. Installing Chromium.');
    install();
  }
  const command = hasApt
    ? 'sudo apt-get install -y chromium'
    : 'npx playwright-core install --with-deps chromium';
  return (
    findBrowser() ??
    fail(`No browser could be installed. Set CHROMIUM_PATH to one, or run:\n\n  ${command}\n`)
  );
}
