// One case for each kind of locator, of change, and of place where a locator is written.

/** @param {string} main */
const shop = (main) =>
  `<title>Shop</title><header><nav><a href="/home">Home</a> <a href="/help">Help</a></nav></header><main>${main}</main><footer><a href="/terms">Terms</a></footer>`;

/** @param {(name: string, id: number) => string} row */
const people = (row) => ['Ada', 'Grace', 'Linus'].map((name, i) => row(name, 41 + i)).join('');

/** @type {import('../case.d.ts').Case[]} */
export default [
  {
    name: 'id-respelled',
    quick: true,
    steps: "await page.locator('#pay-btn').click();",
    before: shop(
      '<button id="pay-later-btn">Pay later</button><button id="pay-btn" truth="pay">Pay</button>',
    ),
    after: shop(
      '<button id="payLaterButton">Pay later</button><button id="payButton" truth="pay">Pay</button>',
    ),
  },
  {
    name: 'id-with-other-words',
    quick: true,
    steps: "await page.locator('#btn1').click();",
    before: shop(
      '<button id="btn0">Save draft</button><button id="btn1" truth="publish">Publish</button>',
    ),
    after: shop(
      '<div><button id="a7f3x9k2" truth="publish">Publish</button><button id="b8e4y0l3">Save draft</button></div>',
    ),
  },
  {
    name: 'button-reworded',
    quick: true,
    steps: "await page.getByRole('button', { name: 'Place order' }).click();",
    before: shop(
      `<p>Total 12.00</p><button>Back</button><button truth="order" onclick="post('/api/orders', [7])">Place order</button>`,
    ),
    after: shop(
      `<p>Total 12.00</p><button>Back</button><button truth="order" onclick="post('/api/orders', [7])">Buy now</button>`,
    ),
  },
  {
    name: 'link-to-button',
    steps: "await page.getByRole('link', { name: 'Export' }).click();",
    before: shop('<a href="#" truth="export">Export</a> <a href="#">Import</a>'),
    after: shop('<button>Import</button><button truth="export">Export</button>'),
  },
  {
    name: 'label-reworded',
    steps: "await page.getByLabel('Postcode').fill('N1 7GU');",
    before: shop(
      '<form><label>City <input name="city"></label><label>Postcode <input name="zip" truth="zip"></label></form>',
    ),
    after: shop(
      '<form><label>ZIP or postal code <input name="zip" truth="zip"></label><label>City <input name="city"></label></form>',
    ),
  },
  {
    name: 'adjacent-inputs',
    steps:
      "await page.locator('#first-name').fill('Ada');\nawait page.locator('#last-name').fill('Lovelace');",
    before: shop(
      '<label>First name <input id="first-name" truth="first"></label><label>Last name <input id="last-name" truth="last"></label>',
    ),
    after: shop(
      '<label>Last name <input id="last-name" truth="last"></label><label>First name <input id="given" truth="first"></label>',
    ),
  },
  {
    name: 'absolute-xpath',
    steps: "await page.locator('xpath=/html/body/main/div[2]/button').click();",
    before: shop(
      '<div><button>Print</button></div><div><button truth="share">Share</button></div>',
    ),
    after: shop(
      '<section><span><button truth="share">Share</button></span><span><button>Print</button></span></section>',
    ),
  },
  {
    name: 'row-filter-kept',
    quick: true,
    steps: "await page.getByRole('row').filter({ hasText: 'Grace' }).locator('.edit-btn').click();",
    keeps: ["hasText: 'Grace'"],
    before: shop(
      `<table>${people((name) => `<tr><td>${name}<td><button class="edit-btn" truth="edit ${name}">Edit</button><button class="delete-btn">Delete</button>`)}</table>`,
    ),
    after: shop(
      `<table>${people((name) => `<tr><td>${name}<td><button class="delete-button">Delete</button><button class="edit-button" truth="edit ${name}">Edit</button>`)}</table>`,
    ),
  },
  {
    name: 'container-link-broke',
    steps: "await page.locator('#billing-form').getByLabel('City').fill('Leeds');",
    before: shop(
      '<form id="shipping-form"><h2>Shipping</h2><label>City <input></label></form><form id="billing-form"><h2>Billing</h2><label>City <input truth="billing"></label></form>',
    ),
    after: shop(
      '<form id="billingForm"><h2>Billing</h2><label>City <input truth="billing"></label></form><form id="shippingForm"><h2>Shipping</h2><label>City <input></label></form>',
    ),
  },
  {
    name: 'template-literal',
    steps: 'for (const id of [42, 43]) await page.getByTestId(`edit-btn-${id}`).click();',
    keeps: ['${id}'],
    before: shop(
      `<ul>${people((name, id) => `<li>${name} <button data-testid="edit-btn-${id}" truth="${name}">Edit</button>`)}</ul>`,
    ),
    after: shop(
      `<ul>${people((name, id) => `<li>${name} <button data-testid="edit-button-${id}" truth="${name}">Edit</button>`)}</ul>`,
    ),
  },
  {
    name: 'page-object-constructor',
    head: "import { test } from '@playwright/test';\nimport { Cart } from './cart';",
    steps: 'await new Cart(page).checkOut();',
    files: {
      'tests/cart.ts': `import type { Locator, Page } from "@playwright/test";
export class Cart {
  readonly next: Locator;
  constructor(page: Page) {
    this.next = page.getByTestId("checkout");
  }
  async checkOut() {
    await this.next.click();
  }
}`,
    },
    keeps: ['getByTestId("'],
    before: shop(
      '<button data-testid="empty-cart">Empty cart</button><button data-testid="checkout" truth="go">Check out</button>',
    ),
    after: shop(
      '<button data-testid="empty-cart-btn">Empty cart</button><button data-testid="checkout-btn" truth="go">Check out</button>',
    ),
  },
  {
    name: 'page-object-getter',
    head: "import { test } from '@playwright/test';\nimport { Search } from './search';",
    steps: "await new Search(page).field.fill('lamp');",
    files: {
      'tests/search.ts': `import type { Page } from '@playwright/test';
export class Search {
  constructor(private page: Page) {}
  get field() {
    return this.page.getByPlaceholder('Search products');
  }
}`,
    },
    before: shop(
      '<input type="search" name="q" placeholder="Search products" truth="q"><input name="mail" placeholder="Your email">',
    ),
    after: shop(
      '<input name="mail" placeholder="Your email"><input type="search" name="q" placeholder="What are you after?" truth="q">',
    ),
  },
  {
    name: 'fixture',
    head: "import { test } from './fixtures';",
    fixtures: 'page, coupon',
    steps: "await coupon.fill('SPRING');",
    files: {
      'tests/fixtures.ts': `import { test as base, type Locator } from '@playwright/test';
export const test = base.extend<{ coupon: Locator }>({
  coupon: async ({ page }, use) => {
    await use(page.locator('input.coupon-code'));
  },
});`,
    },
    before: shop(
      '<input class="gift-code" aria-label="Gift card"><input class="coupon-code" aria-label="Coupon" truth="coupon">',
    ),
    after: shop(
      '<input class="giftCode" aria-label="Gift card"><input class="couponCode" aria-label="Coupon" truth="coupon">',
    ),
  },
  {
    name: 'constant-through-alias',
    quick: true,
    eol: '\r\n',
    head: "import { test } from '@playwright/test';\nimport { SELECTORS } from '@support/selectors';",
    steps: 'await page.locator(SELECTORS.newsletter.join).click();',
    files: {
      'tsconfig.json':
        '{ /* aliases */ "compilerOptions": { "baseUrl": ".", "paths": { "@support/*": ["support/*"] } } }',
      'support/selectors.ts':
        "export const SELECTORS = {\n  newsletter: {\n    join: '#subscribe-btn',\n    leave: '#unsubscribe-btn',\n  },\n} as const;\n",
    },
    before: shop(
      '<button id="unsubscribe-btn">Unsubscribe</button><button id="subscribe-btn" truth="join">Subscribe</button>',
    ),
    after: shop(
      '<button id="unsubscribe">Unsubscribe</button><button id="subscribe" truth="join">Subscribe</button>',
    ),
  },
  {
    name: 'in-a-frame',
    steps: "await page.frameLocator('#card').locator('#card-number').fill('4242');",
    before: {
      '/': shop('<input id="loyalty-number"><iframe id="card" src="/card"></iframe>'),
      '/card':
        '<label>Card <input id="card-number" truth="card"></label><label>CVC <input id="cvc"></label>',
    },
    after: {
      '/': shop('<input id="loyalty-number"><iframe id="card" src="/card"></iframe>'),
      '/card':
        '<label>Card <input id="cardNumber" truth="card"></label><label>CVC <input id="cvc"></label>',
    },
  },
  {
    name: 'in-a-shadow-root',
    steps: "await page.locator('qty-picker .more').click();",
    before: shop(
      '<qty-picker><template shadowrootmode="open"><button class="less">-</button><button class="more" truth="more">+</button></template></qty-picker>',
    ),
    after: shop(
      '<qty-picker><template shadowrootmode="open"><button class="step" aria-label="Decrease">-</button><button class="step" aria-label="Increase" truth="more">+</button></template></qty-picker>',
    ),
  },
  {
    name: 'cyrillic',
    steps: "await page.getByRole('link', { name: 'Оформить заказ' }).click();",
    before: shop('<a href="#">Отменить заказ</a> <a href="#" truth="order">Оформить заказ</a>'),
    after: shop('<button truth="order">Оформить заказ</button><button>Отменить заказ</button>'),
  },
  {
    name: 'japanese',
    steps: "await page.locator('.btn-a').click();",
    before: shop(
      '<button class="btn-a" truth="save">保存する</button><button class="btn-b">削除する</button>',
    ),
    after: shop(
      '<button class="css-1x9k2b">削除する</button><button class="css-8h3j4k" truth="save">保存する</button>',
    ),
  },
  {
    name: 'three-broken',
    steps: `await page.locator('#user-name').fill('ada');
      await page.locator('#pwd').fill('correct horse');
      await page.getByTestId('sign-in').click();
      await expect(page.getByRole('heading')).toHaveText('Account');`,
    before: shop(
      `<h1 truth="title">Account</h1><label>User <input id="user-name" truth="user"></label><label>Password <input id="pwd" type="password" truth="pwd"></label><button data-testid="sign-in" truth="in" onclick="post('/api/session')">Sign in</button><button data-testid="sign-up">Sign up</button>`,
    ),
    after: shop(
      `<h1 truth="title">Account</h1><label>User <input id="username" truth="user"></label><label>Password <input id="password" type="password" truth="pwd"></label><button data-testid="register">Sign up</button><button data-testid="login-button" truth="in" onclick="post('/api/session')">Log in</button>`,
    ),
  },
  {
    name: 'now-ambiguous',
    steps:
      "await page.getByLabel('Nickname').fill('Ada');\nawait page.getByRole('button', { name: 'Save' }).click();",
    before: shop(
      '<form id="profile"><label>Nickname <input truth="nick"></label><button type="button" truth="save">Save</button></form>',
    ),
    after: shop(
      '<form id="alerts"><label>Phone <input></label><button type="button">Save</button></form><form id="profile"><label>Nickname <input truth="nick"></label><button type="button" truth="save">Save</button></form>',
    ),
  },
  {
    name: 'checked-value-moved',
    steps: "await expect(page.locator('.order-total')).toHaveText('12.00');",
    before: shop(
      '<p>Subtotal <span class="order-subtotal">12.00</span><p>Total <span class="order-total" truth="total">12.00</span>',
    ),
    after: shop(
      '<p>Subtotal <b class="orderSubtotal">12.00</b><p>Total <b class="orderTotal" truth="total">12.00</b>',
    ),
  },
  {
    name: 'counted-list',
    steps: "await expect(page.locator('.result')).toHaveCount(2);",
    before: shop(
      '<ul><li class="result" truth="lamp">Desk lamp<li class="result" truth="desk">Oak desk</ul><ul><li class="ad">Cheap chair<li class="ad">Big sofa</ul>',
    ),
    after: shop(
      '<ul><li class="hit" truth="lamp">Desk lamp<li class="hit" truth="desk">Oak desk</ul><ul><li class="promo">Cheap chair<li class="promo">Big sofa</ul>',
    ),
  },
  {
    name: 'deleted-neighbour-stays',
    quick: true,
    noEdit: true,
    steps: "await page.locator('#save').click();",
    before: shop(
      '<button id="save" truth="save">Save</button><button id="save-draft">Save draft</button>',
    ),
    after: shop('<button id="save-draft">Save draft</button>'),
  },
  {
    name: 'opposite-in-its-place',
    noEdit: true,
    steps: "await page.getByRole('button', { name: 'Follow', exact: true }).click();",
    before: shop(
      `<h2>Ada</h2><button id="toggle" truth="follow" onclick="post('/api/follows')">Follow</button>`,
    ),
    after: shop(`<h2>Ada</h2><button id="toggle" onclick="post('/api/follows')">Unfollow</button>`),
  },
  {
    name: 'row-is-gone',
    noEdit: true,
    steps: "await page.locator('#edit-42').click();",
    before: shop(
      `<table>${people((name, id) => `<tr><td>${name}<td><button id="edit-${id}" truth="${name}">Edit</button>`)}</table>`,
    ),
    after: shop(
      `<table>${people((name, id) => (id === 42 ? '' : `<tr><td>${name}<td><button id="edit-${id}">Edit</button>`))}</table>`,
    ),
  },
  {
    name: 'same-place-other-request',
    quick: true,
    noEdit: true,
    steps: "await page.getByRole('button', { name: 'Place order' }).click();",
    before: shop(
      `<p>Total 12.00</p><button>Back</button><button truth="order" onclick="post('/api/orders')">Place order</button>`,
    ),
    after: shop(
      `<p>Total 12.00</p><button>Back</button><button onclick="post('/api/quotes')">Get a quote</button>`,
    ),
  },
  {
    name: 'server-error',
    noEdit: true,
    steps: "await page.getByRole('button', { name: 'Reorder' }).click();",
    before: shop('<button truth="reorder">Reorder</button>'),
    after: {
      '/': shop("<button>Order help</button><script>post('/api/orders')</script>"),
      '/api/orders': 500,
    },
  },
  {
    name: 'wrong-total',
    noEdit: true,
    steps: "await expect(page.locator('#total')).toHaveText('12.00');",
    before: shop(
      '<p>Subtotal <span id="subtotal">12.00</span><p>Total <span id="total" truth="total">12.00</span>',
    ),
    after: shop(
      '<p>Subtotal <span id="subtotal">12.00</span><p>Total <span id="total">21.00</span>',
    ),
  },
  {
    name: 'only-the-old-price-is-left',
    noEdit: true,
    steps: "await expect(page.locator('.price')).toHaveText('30.00');",
    before: shop('<h2>Lamp</h2><span class="price" truth="price">30.00</span>'),
    after: shop('<h2>Lamp</h2><del class="price-was">30.00</del> <span>Sold out</span>'),
  },
  {
    name: 'twin-in-the-footer',
    noEdit: true,
    steps: "await page.locator('#contact').click();",
    before:
      '<main><h2>Your order is late</h2><button id="contact" truth="order">Contact us</button></main><footer>Jobs Press <button class="foot">Contact us</button></footer>',
    after:
      '<main><h2>Your order is late</h2></main><footer>Jobs Press <button class="foot">Contact us</button></footer>',
  },
];
