// The healer, on recorded runs. The site logs what each run clicked.
import assert from 'node:assert/strict';
import { PAY_PAGE, assertVerdict, scene, script } from './support/project.mjs';
import { test } from './support/replay/test.mjs';

const shadow = (html) =>
  `<x-box></x-box><script>document.querySelector('x-box').attachShadow({ mode: 'open' }).innerHTML = '${html}'</script>`;
const TWO_FORMS = `
  <form id="search" onsubmit="return false"><input id="query"><button id="find">Submit</button></form>
  <form id="order" onsubmit="return false"><input id="card"><button id="buy">Submit</button></form>`;

const REPAIRS = {
  'a renamed class, in the row that was meant': {
    pages: `<li>Ann <a id="ann" class="edit-link">e</a><li>Bob <a id="bob" class="edit-link">e</a>`,
    steps: 'await page.locator("li").filter({ hasText: "Bob" }).locator(".edit").click();',
    edit: ['".edit"', '".edit-link"'],
    clicks: ['bob'],
  },
  'a renamed test id under a custom attribute': {
    pages: '<a id="no" data-pw="pay-later">1</a><a id="yes" data-pw="payButton">2</a>',
    steps: `(await import('playwright-core')).selectors.setTestIdAttribute('data-pw');
            await page.getByTestId(\`pay\`).click();`,
    edit: ['`pay`', '`payButton`'],
    clicks: ['yes'],
  },
  'a link that became a button': {
    pages: '<button id="no">Back</button><button id="yes">Оплатить</button>',
    steps: "await page.getByRole('link', { name: 'Оплатить', exact: true }).click();",
    edit: ["'link'", "'button'"],
    clicks: ['yes'],
  },
  'an ambiguous locator that the form being filled in settles': {
    pages: TWO_FORMS,
    steps: "await page.fill('#card', '4');\nawait page.getByText('Submit').click();",
    edit: ['page.getByText', "page.locator('#order').getByText"],
    clicks: ['buy'],
  },
  'an id that became generated, in a selector string': {
    pages: '<button id="b81934">Place order</button>',
    steps: "await page.click('#place-order');",
    edit: ["'#place-order'", `'role=button[name="Place order"]'`],
    clicks: ['b81934'],
  },
  'a locator inside a frame, with a look-alike outside': {
    pages: { '/': '<a id="payButton">Pay</a><iframe src="/pay"></iframe>', '/pay': PAY_PAGE },
    steps: "await page.frameLocator('iframe').locator('#pay-btn').click();",
    edit: ['#pay-btn', '#pay-button'],
    clicks: ['pay-button'],
  },
  'a locator on a frame that is taken by name': {
    pages: { '/': '<iframe name="pay" src="/pay"></iframe>', '/pay': PAY_PAGE },
    steps: "await page.frame('pay').click('#pay-btn');",
    edit: ['#pay-btn', '#pay-button'],
    clicks: ['pay-button'],
  },
  'a locator inside an open shadow root': {
    pages: shadow(PAY_PAGE),
    steps: "await page.locator('x-box #pay-btn').click();",
    edit: ['#pay-btn', '#pay-button'],
    clicks: ['pay-button'],
  },
  'a click that a wait for navigation runs beside': {
    pages: '<a id="next-link" href="/two">Next</a>',
    steps: "await Promise.all([page.waitForURL('**/two'), page.click('#next')]);",
    edit: ['#next', '#next-link'],
    clicks: ['next-link'],
  },
  'the failing locator, and not one whose error was caught': {
    pages: `${PAY_PAGE}<a id="acceptCookies">OK</a>`,
    steps: `await page.click('#accept-cookies', { timeout: 100 }).catch(console.log);
            await page.click('#pay-btn');`,
    edit: ['#pay-btn', '#pay-button'],
    clicks: ['pay-button'],
  },
};

for (const [name, { pages, steps, edit, clicks }] of Object.entries(REPAIRS)) {
  test(`repairs ${name}`, async (t) => {
    const { site, project } = await scene(t, pages, steps);
    const summary = await project.fix();
    assertVerdict(summary, 'repaired');
    const repaired = project.git('show', `${summary.branch}:checkout.mjs`);
    assert.equal(repaired, script(site.url, steps.replace(...edit)));
    assert.deepEqual(site.clicks, clicks);
  });
}

const DECLINES = {
  'an ambiguous locator that nothing settles': {
    pages: TWO_FORMS,
    steps: "await page.getByText('Submit').click();",
    why: /matches 2 elements, and nothing shows which/,
  },
  'one of two adjacent fields, when only the other is left': {
    pages: '<form><label>Confirm email <input id="confirm-email"></label></form>',
    steps: "await page.fill('#email', 'a');\nawait page.fill('#confirm-email', 'a');",
    why: /locator\('#email'\).*Nothing on the page is clearly/,
  },
  'a constant that an earlier page still needs': {
    pages: { '/': '<input id="pay-field">', '/two': '<input id="payField">' },
    steps: `const PAY = '#pay-field';
            await page.fill(PAY, '1');
            await page.goto(page.url() + 'two');
            await page.fill(PAY, '2');`,
    why: /checkout.mjs:7 worked earlier in the same run/,
  },
  'a disabled button': {
    pages: '<button id="pay-btn" disabled>Pay</button><button id="pay-button">Pay</button>',
    steps: "await page.click('#pay-btn');",
    why: /The locator found its element/,
  },
  'a wrong value, after a locator error that was caught': {
    pages: '<a id="acceptCookies">OK</a><p id="total">9</p>',
    steps: `await page.click('#accept-cookies', { timeout: 100 }).catch((e) => console.log(e.message));
            if ((await page.textContent('#total')) !== '10') throw new Error('Wrong total');`,
    why: /fails \(Error: Wrong total\).*not about a locator/,
  },
};

for (const [name, { pages, steps, why }] of Object.entries(DECLINES)) {
  test(`declines ${name}, without another run`, async (t) => {
    const { site, project } = await scene(t, pages, steps);
    const summary = await project.fix();
    assertVerdict(summary, 'no_safe_fix', why);
    assert.deepEqual([summary.runs, site.clicks], [1, []]);
  });
}

test('a container that suits only the first use of a shared locator is not kept', async (t) => {
  const steps = `const submit = page.getByText('Submit');
    await page.fill('#card', '4');
    await submit.click();
    await page.fill('#query', 'tea');
    await submit.press('Enter');`;
  const { project } = await scene(t, TWO_FORMS, steps);
  assertVerdict(await project.fix(), 'no_safe_fix', /is used more than once/);
});

test('a repair is not kept while the dead locator lives on where finding nothing passes', async (t) => {
  const steps = `await page.locator('.product-card').first().waitFor();
    console.log(await page.locator('ul .product-card').allTextContents());`;
  const { project } = await scene(
    t,
    '<ul><li class="productCard">A<li class="productCard">B</ul>',
    steps,
  );
  assertVerdict(
    await project.fix(),
    'no_safe_fix',
    /still calls .* on locator\('ul .product-card'\)/,
  );
});

test('an edit in a page object keeps its byte order mark and CRLF', async (t) => {
  const source =
    '\ufeffexport class Cart {\r\n  constructor(page) {\r\n    this.pay = page.locator( "#pay-btn" ); // é\r\n  }\r\n}';
  const steps = "const { Cart } = await import('./cart.mjs');\nawait new Cart(page).pay.click();";
  const { project } = await scene(t, PAY_PAGE, steps, { files: { 'cart.mjs': source } });
  const summary = await project.fix();
  assertVerdict(summary, 'repaired');
  assert.equal(
    project.git('show', `${summary.branch}:cart.mjs`),
    source.replace('-btn', '-button'),
  );
});
