// A repository that holds a small shop and its tests. Playwright serves the shop from the checkout.
import fs from 'node:fs';
import path from 'node:path';
import { cliProject, playwrightConfig, spec } from './cli.mjs';
import { setEnv, writeFiles } from './project.mjs';
import { deadAddress } from './server.mjs';

const SERVER = `const fs = require('node:fs');
require('node:http').createServer((request, response) => {
  const name = request.url.split('?')[0].slice(1) || 'index';
  if (request.method === 'POST') {
    fs.appendFileSync(process.env.SHOP_LOG, request.url + '\\n');
    return response.end();
  }
  const file = 'site/' + name + '.html';
  response.writeHead(fs.existsSync(file) ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
  const read = (language) => JSON.parse(fs.readFileSync('site/i18n/' + language + '.json'));
  const texts = { ...read('en'), ...(request.url.endsWith('?de') && read('de')) };
  const page = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '<h1>Not found</h1>';
  response.end(page.replace(/{{ (\\w+) }}/g, (_, key) => texts[key]));
}).listen(process.env.SHOP_PORT, '127.0.0.1');`;

const SITE = {
  'site/index.html': `<h1>{{ title }}</h1>
<a href="/orders">Past orders</a>
<p id="total">Total: 20 €</p>
<button data-testid="pay-button" onclick="send('/api/pay', '{{ paid }}')">{{ pay }}</button>
<button onclick="send('/api/cancel', '{{ cancelled }}')">{{ cancel }}</button>
<p role="status"></p>
<script>
  async function send(url, message) {
    await fetch(url, { method: 'POST' });
    document.querySelector('[role=status]').textContent = message;
  }
</script>
`,
  'site/orders.html': '<h1>Your orders</h1>\n<ul><li>Kettle</li></ul>\n',
  'site/i18n/en.json': `{
  "title": "Your cart",
  "pay": "Pay now",
  "paid": "Thank you for your order",
  "cancel": "Cancel",
  "cancelled": "Nothing was ordered"
}
`,
  'site/i18n/de.json': '{\n  "title": "Warenkorb",\n  "pay": "Bezahlen"\n}\n',
};

export const CLICK = "await page.getByRole('button', { name: 'Pay now' }).click();";
export const THANKS =
  "await expect(page.getByRole('status')).toHaveText('Thank you for your order');";
export const PAYS = `${CLICK}\n  ${THANKS}`;

/** `server` is more of Playwright's `webServer`, or null for none. */
export async function servedApp(
  t,
  tests = { pays: PAYS },
  { files, server = '', playwright } = {},
) {
  const url = await deadAddress();
  const webServer =
    server === null ? '' : `webServer: { command: 'node server.js', url: '${url}', ${server} },`;
  const project = cliProject(
    t,
    {
      'server.js': SERVER,
      'playwright.config.ts': playwrightConfig(
        url,
        `expect: { timeout: 1500 }, ${webServer}`,
        'actionTimeout: 1500,',
      ),
      'fixwright.config.json': '{ "validation": { "passes": 1 }, "fixing": { "cooldownMs": 0 } }',
      'tests/shop.spec.ts': spec(tests),
      ...SITE,
      ...files,
    },
    { playwright },
  );
  const log = path.join(project.folder, 'writes.log');
  fs.writeFileSync(log, '');
  setEnv(t, { SHOP_PORT: new URL(url).port, SHOP_LOG: log });
  let notes = 0;
  return Object.assign(project, {
    url,
    /** The writes that have reached the shop. */
    writes: () => fs.readFileSync(log, 'utf8').split('\n').filter(Boolean),
    /** Each edit is a file, a text in it and its replacement, or a file and its whole content. */
    edit(...edits) {
      for (const [file, from, to] of edits) {
        if (to !== undefined && !project.read(file).includes(from))
          throw new Error(`${file} lacks ${from}`);
        writeFiles(project.dir, {
          [file]: to === undefined ? from : project.read(file).replaceAll(from, to),
        });
      }
    },
    /** Commits and pushes the edits, and returns the commit. */
    change(subject, ...edits) {
      project.edit(...edits);
      project.git('add', '--all');
      project.git('commit', `--message=${subject}`);
      project.git('push', '--quiet', 'origin', 'HEAD');
      return project.git('rev-parse', 'HEAD').trim();
    },
    /** Commits that change the app, and break nothing. */
    goOn(count) {
      for (let i = 0; i < count; i++)
        project.change('Add a note', [`site/note-${notes++}.html`, '<p>A note</p>']);
    },
  });
}

export const EN = 'site/i18n/en.json';
export const INDEX = 'site/index.html';

/** The old commits that a command has run, from its progress. */
export const oldRuns = ({ stderr }) =>
  [...stderr.matchAll(/run \d+ \(at (\w+)\)/g)].map((it) => it[1]);
