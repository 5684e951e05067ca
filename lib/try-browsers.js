// For `fixwright doctor`: starts each browser that a project would use, and says how that went.
// It is a Playwright reporter for `--list`, and a program for a project without Playwright Test.
'use strict';

const { createRequire } = require('node:module');
const path = require('node:path');

/**
 * @param {string} folder where the project's packages are looked for
 * @param {Record<string, any>[]} uses the `use` of each project
 */
async function tryBrowsers(folder, uses) {
  const load = createRequire(path.join(folder, 'any.js'));
  const [playwright] = ['@playwright/test', 'playwright', 'playwright-core'].flatMap((name) => {
    try {
      return [load(name)];
    } catch {
      return [];
    }
  });
  const wanted = new Map();
  for (const use of playwright ? uses.filter((it) => !it.connectOptions) : []) {
    const type = use.browserName ?? use.defaultBrowserType ?? 'chromium';
    const options = { channel: use.channel, ...use.launchOptions, headless: true };
    wanted.set(JSON.stringify([type, options.channel, options.executablePath]), { type, options });
  }
  for (const { type, options } of wanted.values()) {
    const result = { name: options.channel ?? type, version: '', problem: '' };
    try {
      const browser = await playwright[type].launch(options);
      result.version = browser.version();
      await browser.close();
    } catch (error) {
      result.problem = String(Object(error).message).split('\n')[0];
    }
    console.log(`\nfixwright-browser ${JSON.stringify(result)}`);
  }
}

module.exports = class BrowserCheck {
  /** @type {import('@playwright/test/reporter').FullConfig | undefined} */
  #config;

  /** @param {import('@playwright/test/reporter').FullConfig} config */
  onBegin(config) {
    this.#config = config;
  }

  async onEnd() {
    const uses = this.#config?.projects.map((project) => project.use) ?? [];
    await tryBrowsers(this.#config?.rootDir ?? process.cwd(), uses);
  }
};

if (require.main === module) void tryBrowsers(process.cwd(), [{}]);
