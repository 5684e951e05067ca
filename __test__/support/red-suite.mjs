// A suite of several tests on one page, whose buttons get other ids.
import fs from 'node:fs';
import path from 'node:path';
import { cliProject, playwrightConfig, spec } from './cli.mjs';
import { setEnv } from './project.mjs';
import { serve } from './server.mjs';

const NAMES = ['pay', 'save', 'ship'];
const PAGE_OBJECT = `export class Shop {
  constructor(readonly page) {}
${NAMES.map((name) => `  ${name} = () => this.page.locator('#${name}-btn').click();`).join('\n')}
}
`;
const COUNTS_STARTS = `import fs from 'node:fs';
if (!process.env.TEST_WORKER_INDEX && !process.argv.includes('--list')) fs.appendFileSync(process.env.STARTS, '.');`;

/** The steps of a test that uses the button `name`, through the page object or by itself. */
export const uses = (name, isOwn = false) =>
  `${isOwn ? `await page.locator('#${name}-btn').click();` : `await new Shop(page).${name}();`}
  await expect(page.getByRole('status')).toHaveText('${name}');`;

/** `site.buttons` has the markup of each button by its name, and `site.pages` any other page. */
export async function redSuite(t, tests, { more = '', timeout = 4000 } = {}) {
  const button = (name, ending, route = name) =>
    `<button id="${name}${ending}" name="${name}" onclick="fetch('/api/${route}', { method: 'POST' }).then(() => (done.textContent = name))">${name}</button>`;
  const site = {
    buttons: Object.fromEntries(NAMES.map((it) => [it, button(it, '-btn')])),
    pages: {},
    writes: [],
    button,
  };
  site.rename = (...names) => names.forEach((it) => (site.buttons[it] = button(it, '-button')));
  const url = await serve(t, (request, response) => {
    if (request.method === 'POST') site.writes.push(request.url);
    const body = site.pages[request.url] ?? Object.values(site.buttons).join('');
    response.setHeader('content-type', 'text/html').end(`${body}<p role="status" id="done"></p>`);
  });
  const project = cliProject(t, {
    'playwright.config.ts':
      COUNTS_STARTS + playwrightConfig(url, more, `actionTimeout: ${timeout},`),
    'fixwright.config.json': '{ "fixing": { "cooldownMs": 0 } }',
    'tests/shop.ts': PAGE_OBJECT,
    'tests/shop.spec.ts': spec(tests, "import { Shop } from './shop';"),
  });
  const log = path.join(project.folder, 'starts');
  setEnv(t, { STARTS: log });
  /** How often Playwright has been started to run tests, since this was last asked. */
  const starts = () => {
    const { length } = fs.readFileSync(log);
    fs.rmSync(log);
    return length;
  };
  return { site, project, starts };
}
