// Whether the test is what is broken. One Playwright run fails in every way, and each failure is judged.
import assert from 'node:assert/strict';
import { API_KEY, fakeAnthropic } from './support/anthropic.mjs';
import { cliProject, PAY, playwrightConfig, spec } from './support/cli.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';
import { deadAddress, serve } from './support/server.mjs';

const ROWS =
  '<table><tr><td>Bob<td><button>Edit</button><tr><td>Cy<td><button>Edit</button></table>';
const SIGN_IN =
  '<h1>Sign in</h1><form><input id="email"><input type="password"><button id="pay-button">Go</button></form>';
const NOISE = `<img src="/status/500.png"><script src="/analytics.js"></script><script>
  console.error('Deprecated API'); fetch('/analytics/collect/status/503', { method: 'POST' });</script>`;
const fetching = (path) => `<script>fetch('${path}').catch(() => {})</script>`;
const total = "await expect(page.locator('#total')).toHaveText('$12');";

/** For each title: the page, the steps, the verdict and its reason. */
const FAULTS = (dead) => ({
  'an API error with a banner': [
    `${fetching('/api/status/500?token=abc123456')}<p id="error">Sorry</p>`,
    PAY,
    'app_defect',
    /GET \/api\/status\/500 answered 500/,
  ],
  'a page that answers 503': [503, PAY, 'app_defect', /GET \/\d+ answered 503/],
  'an action that the server fails': [
    `<button id="go" onclick="fetch('/status/500', { method: 'POST' })">Go</button><p id="orderDone">`,
    "await page.click('#go'); await expect(page.locator('#order-done')).toBeAttached();",
    'app_defect',
    /POST \/status\/500 answered 500/,
  ],
  'an exception': [
    '<script>cart.render()</script>',
    PAY,
    'app_defect',
    /threw an exception: cart is not defined/,
  ],
  'a wrong value': [
    `${NOISE}<p id="total">$13</p><p id="sum">$12</p>`,
    total,
    'app_defect',
    /wrong value.*expected "\$12", received "\$13"/,
  ],
  'a wrong value beside a cookie banner': [
    '<p id="total">0</p><div role="dialog">We use cookies</div>',
    total,
    'app_defect',
    /received "0"/,
  ],
  "the page's own metrics": [
    fetching('/api/metrics/status/500'),
    PAY,
    'app_defect',
    /answered 500/,
  ],
  'a script that is gone': [
    '<script src="/status/404"></script>',
    PAY,
    'app_defect',
    /answered 404/,
  ],
  'a wrong value that was read': [
    '<p>13</p>',
    "expect(await page.textContent('p')).toBe('12');",
    'app_defect',
    /expected "12", received "13"/,
  ],
  'a missing row': [
    ROWS,
    "await page.getByRole('row').filter({ hasText: 'Ann' }).getByRole('button').click();",
    'app_defect',
    /Data is missing.*"Ann" is nowhere/,
  ],
  'an empty list': [
    '<ul></ul><p>No orders yet</p>',
    "await expect(page.getByRole('listitem')).toHaveCount(2);",
    'app_defect',
    /Data is missing.*empty list/,
  ],
  'a redirect to sign-in': [
    302,
    "await page.fill('#email-input', 'a');",
    'environment',
    /not signed in: \/\d+ was redirected to the sign-in page \/login/,
  ],
  'a redirect by the page': [
    "<script>location.replace('/login')</script>",
    PAY,
    'environment',
    /redirected to the sign-in page/,
  ],
  'an API that is down': [
    fetching(`${dead}/api/cart`),
    PAY,
    'environment',
    /could not be reached.*api\/cart/,
  ],
  'a site that is down': ['', `await page.goto('${dead}');`, 'environment', /could not be reached/],
  'a rate limit': [429, PAY, 'environment', /turned the script away.*429/],
});

const STALE = {
  'noise and a new name': [
    `${NOISE}${fetching('/api/offers/status/500')}<script>offers.show()</script>${kit.PAY_PAGE}`,
    PAY,
    'repaired',
    /./,
  ],
  'noise and a deleted button': [
    `${NOISE}<button id="cancel">Cancel</button>`,
    PAY,
    'no_safe_fix',
    /Nothing on the page is clearly the element/,
  ],
  "a word with 'row' in it": [
    '<ul id="toasts"></ul><p>Shop</p><script>chatWidget.open()</script>',
    "await page.click('#browse');",
    'no_safe_fix',
    /Nothing on the page is clearly the element/,
  ],
  'a banner': [
    `<button id="pay-btn">Pay</button><div id="cookies" style="position: fixed; inset: 0">Cookies</div>`,
    PAY,
    'no_safe_fix',
    /covered by <div id="cookies">/,
  ],
  'a click before hydration': [
    `<button id="open">Open</button><button id="x">Checkout</button>`,
    "await page.click('#open'); await page.click('#checkout-btn');",
    'no_safe_fix',
    /the click before it had no effect/,
  ],
  'a value that is still loading': ['<p id="total">Loading…</p>', total, 'no_safe_fix', /Loading/],
  'a new question': [
    '<p id="total">$5</p><dialog open>Add shipping?</dialog>',
    total,
    'no_safe_fix',
    /received "\$5"/,
  ],
  'one of two inputs with a new id': [
    '<label>First name <input id="first-name"></label><label>Last name <input id="f2"></label>',
    "await page.fill('#last-name', 'Lee');",
    'repaired',
    /./,
  ],
};

async function judge(t, scenarios, { env, playwright } = {}) {
  const entries = Object.entries(scenarios);
  const url = await serve(t, (request, response) => {
    const page = entries[request.url.slice(1)]?.[1][0];
    const status = Number(/status\/(\d+)/.exec(request.url)?.[1] ?? (Number(page) || 200));
    response.writeHead(status, {
      'content-type': 'text/html; charset=utf-8',
      ...(status === 302 && { location: '/login' }),
    });
    response.end(
      { '/login': SIGN_IN, '/analytics.js': 'missing.call()' }[request.url] ??
        `<!doctype html><body>${page}`,
    );
  });
  const files = entries.map(([title, [, steps]], index) => [
    `tests/${String(index).padStart(2, '0')}.spec.ts`,
    spec({ [title]: steps }).replace("goto('/')", `goto('/${index}')`),
  ]);
  const project = cliProject(
    t,
    {
      'playwright.config.ts': playwrightConfig(
        url,
        'expect: { timeout: 1500 },',
        'actionTimeout: 2000,',
      ),
      'fixwright.config.json': '{ "validation": { "passes": 1 }, "fixing": { "cooldownMs": 0 } }',
      ...Object.fromEntries(files),
    },
    { playwright },
  );
  const { summaries, all } = await project.fixAll([], { env });
  for (const [index, [title, [, , verdict, reason]]] of entries.entries()) {
    await t.test(title, () =>
      kit.assertVerdict(summaries[index] ?? assert.fail(all), verdict, reason),
    );
  }
  return { project, summaries };
}

test('a fault of the app or the environment costs no edit, no run and no token', async (t) => {
  const api = await fakeAnthropic(t, []);
  const env = { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url };
  const { project, summaries } = await judge(t, FAULTS(await deadAddress()), { env });
  assert.deepEqual(new Set(summaries.map((it) => `${it.attempts} ${it.runs}`)), new Set(['0 1']));
  assert.deepEqual([api.requests, project.fixBranches()], [[], []]);
});

liveTest('the same is read from the traces of Playwright 1.52', async (t) => {
  const some = Object.entries(FAULTS('')).filter(([title]) =>
    /banner|exception|value$|to sign-in/.test(title),
  );
  await judge(t, Object.fromEntries(some), { playwright: 'playwright-test-1.52' });
});

test('a stale test is not blamed on the app', async (t) => {
  const { summaries } = await judge(t, STALE);
  assert.match(summaries.at(-1).changes[0].fixedCode, /#f2/);
});

test('a fault behind a stale locator is found when the repair gets there', async (t) => {
  const { project } = await judge(t, {
    both: [
      `${kit.PAY_PAGE}<p id="total">$13</p>`,
      `${PAY}\n${total}`,
      'app_defect',
      /healer tried.*received "\$13"/,
    ],
  });
  assert.deepEqual(project.fixBranches(), []);
});

test('when 20 tests and half the suite fail for one cause, that is said once', async (t) => {
  const source = (failing, passing) => `import { test } from '@playwright/test';
    for (let i = 0; i < ${failing}; i++) test('fails ' + i, () => test.expect(1).toBe(2));
    for (let i = 0; i < ${passing}; i++) test('passes ' + i, () => {});`;
  const down = source(20, 20).replace(
    '() => test.expect(1).toBe(2)',
    "({ request }) => request.get('/' + i)",
  );
  const config = playwrightConfig(await deadAddress()).replace(
    'workers: 1',
    'workers: 2, fullyParallel: true',
  );
  const project = cliProject(t, { 'playwright.config.ts': config, 'tests/a.spec.ts': down });
  const { code, summaries, all } = await project.fixAll();
  assert.deepEqual([code, summaries.length], [1, 1], all);
  kit.assertVerdict(
    summaries[0],
    'environment',
    /^20 of 40 tests fail for one cause.*ECONNREFUSED/,
  );
});
