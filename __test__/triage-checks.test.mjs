// Triage of failures that are about no locator: API tests and snapshots. And of virtual lists.
import assert from 'node:assert/strict';
import { cliProject, playwrightConfig, spec, suiteScene } from './support/cli.mjs';
import { assertVerdict, writeFiles } from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';
import { serve } from './support/server.mjs';

const ANSWERS = {
  '/plots': [500, { error: 'locked' }],
  '/me': [401, { error: 'expired' }],
  '/price': [200, { total: 41 }],
};
const API_TESTS = [
  ["await expect(await request.get('/plots')).toBeOK();", 'app_defect', /\/plots answered 500/],
  [
    "const body = await (await request.get('/plots')).json();\nexpect(body.plots).toHaveLength(2);",
    'app_defect',
    /\/plots answered 500/,
  ],
  ["expect((await request.get('/me')).status()).toBe(200);", 'environment', /\/me answered 401/],
  [
    "expect(await (await request.get('/price')).json()).toEqual({ total: 42 });",
    'app_defect',
    /expected "total": 42, received "total": 41/,
  ],
  [
    "const it = await request.get('/me');\nexpect(it.status()).toBe(UNAUTHORIZED);\nexpect((await it.json()).error).toBe('unknown');",
    'app_defect',
    /wrong value: expected "unknown", received "expired"/,
  ],
];

for (const playwright of ['@playwright/test', 'playwright-test-1.52']) {
  test(`${playwright}: an API test is judged by the answer that it got`, async (t) => {
    const url = await serve(t, (request, response) => {
      const [status, body] = ANSWERS[request.url];
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    });
    const source = [
      "import { test, expect } from '@playwright/test';",
      'const UNAUTHORIZED = 401;',
      "test.afterEach(async ({ request }) => {\nawait request.get('/me');\n});",
      ...API_TESTS.map(
        ([steps], index) => `test('${index}', async ({ request }) => {\n${steps}\n});`,
      ),
    ];
    const files = {
      'playwright.config.ts': playwrightConfig(url),
      'tests/api.spec.ts': source.join('\n'),
    };
    const { summaries, all } = await cliProject(t, files, { playwright }).fixAll();
    assert.equal(summaries.length, API_TESTS.length, all);
    API_TESTS.forEach(([, verdict, reason], at) => assertVerdict(summaries[at], verdict, reason));
  });
}

liveTest(
  'a changed snapshot says what differs and how to accept it, and a stale locator in one is repaired',
  async (t) => {
    const page = (button) => `<main id="price-list"><h1>Prices</h1>${button}</main>`;
    const tree = '`\n- heading "Prices"\n- button "Get started"\n`';
    const tests = {
      looks: "await expect(page).toHaveScreenshot('prices.png');",
      text: "expect(await page.locator('button').innerText()).toMatchSnapshot('button.txt');",
      reads: `await expect(page.getByRole('main')).toMatchAriaSnapshot(${tree});`,
    };
    const config = 'expect: { timeout: 3000 },';
    const { site, project } = await suiteScene(t, page('<button>Get started</button>'), tests, {
      config,
    });
    assert.equal((await project.playwright(['--update-snapshots=missing'])).code, 0);
    const more = {
      unstored: "await expect(page).toHaveScreenshot('new.png');",
      stale: `await expect(page.locator('#priceList')).toMatchAriaSnapshot('- heading "Prices"');`,
    };
    writeFiles(project.dir, { 'tests/shop.spec.ts': spec({ ...tests, ...more }) });
    project.commit();
    site.pages['/'] = page('<button style="background: orange">Start now</button>');

    const { summaries, all } = await project.fixAll();
    const differences = [
      /the picture differs: \d+ pixels/,
      /expected Get started, received Start now/,
      /expected .*button "Get started", received .*button "Start now"/,
      /no stored snapshot new-linux\.png\. /,
    ];
    differences.forEach((difference, index) => {
      assertVerdict(summaries[index], 'no_safe_fix', difference);
      assert.equal(summaries[index].diagnosis, 'snapshot');
    });
    assert.match(all, /If it is right: npx playwright test --update-snapshots/);
    assert.doesNotMatch(all, /let the agent try/);
    assertVerdict(summaries[4], 'repaired');
  },
);

test('a record outside the window of a virtual list is not missing data', async (t) => {
  const list = (attributes, style) => {
    const row = (number) =>
      `<div role="row" style="${style(number)}"><span role="cell">Grower ${number}</span> <button id="open-${number}">Open</button></div>`;
    return `<div role="table" ${attributes}>${[1, 2, 3].map(row).join('')}</div>`;
  };
  const placed = (number) => `position: absolute; transform: translateY(${number * 40}px)`;
  const pages = {
    '/counted': list('aria-rowcount="200"', () => ''),
    '/placed': list('style="height: 8000px"', placed),
    '/whole': list('aria-rowcount="3" style="height: 160px"', placed),
  };
  const steps = (to) => `await page.goto('${to}');
    await page.getByRole('row', { name: 'Rhubarb Society' }).getByRole('button').click();`;
  const tests = Object.fromEntries(Object.keys(pages).map((to) => [to, steps(to)]));
  const { site, project } = await suiteScene(t, pages, tests);
  const { summaries } = await project.fixAll();
  assertVerdict(summaries[0], 'no_safe_fix', /draws only some of its records.*scrolls/);
  assertVerdict(summaries[1], 'no_safe_fix', /draws only some of its records.*scrolls/);
  assertVerdict(summaries[2], 'app_defect', /Data is missing/);
  assert.deepEqual(site.clicks, []);
});
