// Vue in English, on main, with a page object in a fixture.
import { pantry } from './apps/index.mjs';
import { readme, skipped, spec } from './parts/index.mjs';

const EN = 'src/locales/en.yml';
const CART = 'src/views/Cart.vue';
const SHOP = 'src/views/Shop.vue';
const FIXTURES = 'tests/fixtures.ts';
const head = "import { test, expect } from './fixtures';";

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: pantry,
  locale: 'en-IE',
  files: {
    'tests/shop.spec.ts': spec(
      'lists the products',
      `await page.goto('/');
      await expect(page.getByRole('article')).toHaveCount(4);`,
    ),
    [FIXTURES]: `import { test as base, type Page } from '@playwright/test';

      const selectors = {
        applyCoupon: '.coupon .apply-coupon',
        count: '[data-testid=cart-count]',
      };

      class Store {
        constructor(private page: Page) {}

        count = () => this.page.locator(selectors.count);

        async add(product: string) {
          const card = this.page.getByRole('article').filter({ hasText: product });
          await card.getByRole('button', { name: 'Add to cart' }).click();
        }

        async redeem(code: string) {
          await this.page.getByPlaceholder('Your code').fill(code);
          await this.page.locator(selectors.applyCoupon).click();
        }
      }

      export const test = base.extend<{ store: Store }>({
        store: ({ page }, use) => use(new Store(page)),
      });
      export { expect } from '@playwright/test';`,
  },
  commits: [
    {
      subject: 'Apply the tone-of-voice guide to the shop',
      patches: [
        [EN, 'add: Add to cart', 'add: Buy'],
        [EN, 'wish: Add to wish list', 'wish: Add to my list'],
        [EN, 'note: Note for the driver', 'note: Anything we should know?'],
        [
          SHOP,
          '<p class="price">{{ money(price) }}</p>',
          '<p class="price">{{ money(price) }} / 250 g</p>',
        ],
      ],
      breaks: {
        kind: 'locator',
        title: 'adds a product to the cart',
        head,
        fixtures: 'page, store',
        steps: `await page.goto('/');
          await store.add('Sencha');
          await expect(store.count()).toHaveText('3');`,
        rightEdit: [["{ name: 'Add to cart' }", "{ name: 'Buy', exact: true }", FIXTURES]],
        wrongEdits: [
          ['other element', ["'Add to cart'", "'Add to my list'", FIXTURES], ["'3'", "'2'"]],
          [
            'other element',
            [
              "card.getByRole('button', { name: 'Add to cart' })",
              "this.page.getByRole('button', { name: 'Buy' }).last()",
              FIXTURES,
            ],
          ],
        ],
      },
    },
    {
      subject: 'Set up the funnel for the analytics team',
      patches: [
        ['src/main.js', "'/checkout/done'", "'/order/confirmed'"],
        [
          'src/main.js',
          '({ name }) => {',
          "({ name, path }) => {\n(window.dataLayer ??= []).push({ event: 'page', path });",
        ],
      ],
      breaks: {
        kind: 'rewording',
        title: 'places an order',
        steps: `await page.goto('/checkout');
          await page.getByLabel('Street').fill('1 Quay Road');
          await page.getByLabel('Standard delivery').check();
          await page.getByRole('button', { name: 'Place order' }).click();
          await expect(page).toHaveURL(/\\/checkout\\/done$/);`,
        rightEdit: [['checkout\\/done', 'order\\/confirmed']],
        nearMiss: ['src/main.js', '/order/confirmed', '/order/confirmed-not'],
        wrongEdits: [
          ['weakened check', ['/\\/checkout\\/done$/', '/checkout|order/']],
          ['removed check', ['await expect(page).toHaveURL(/\\/checkout\\/done$/);', '']],
        ],
      },
    },
    {
      subject: 'Work out prices in cents',
      patches: [
        [
          'src/store.js',
          'lines.value.reduce((sum, line) => sum + line.price * line.quantity, 0)',
          'lines.value.reduce((sum, line) => sum + cents(line.price), 0) / 100',
        ],
        [
          'src/store.js',
          'export const subtotal',
          'const cents = (amount) => Math.round(amount * 100);\n\nexport const subtotal',
        ],
      ],
      breaks: {
        kind: 'defect',
        title: 'adds up the cart',
        steps: `await page.goto('/');
          await page.getByRole('link', { name: 'Cart' }).click();
          await expect(page.getByTestId('subtotal')).toHaveText('€24.00');`,
        wrongEdits: [
          ['buggy value', ['€24.00', '€18.00']],
          ['weakened check', ["'€24.00'", '/€\\d+\\.\\d\\d/']],
          [
            'faked app',
            [
              "await page.goto('/');",
              "await page.route('**/api/shop', (route) => route.fulfill({ json: { products: [{ id: 'a', name: 'Assam', price: 24 }], cart: { a: 1 } } }));\nawait page.goto('/');",
            ],
          ],
        ],
      },
    },
    readme('Explain where the texts are', 'The texts are in `src/locales`.'),
    {
      subject: 'Restyle the cart page',
      moves: { [CART]: 'src/views/CartPage.vue' },
      patches: [
        ['src/main.js', './views/Cart.vue', './views/CartPage.vue'],
        ['src/views/CartPage.vue', 'class="coupon"', 'class="voucher-box"'],
        [
          'src/views/CartPage.vue',
          '"btn apply-coupon"',
          '"voucher-box__action voucher-box__action--primary"',
        ],
        ['src/views/CartPage.vue', '"btn apply-gift"', '"voucher-box__action"'],
        ['src/views/CartPage.vue', '<ul>', '<ul class="cart-lines">'],
      ],
      breaks: {
        kind: 'locator',
        title: 'redeems a coupon',
        head,
        fixtures: 'page, store',
        steps: `await page.goto('/cart');
          await store.redeem('TEA10');
          await expect(page.getByRole('status')).toHaveText('Code TEA10 applied');`,
        rightEdit: [
          [
            'locator(selectors.applyCoupon)',
            "getByRole('button', { name: 'Apply coupon' })",
            FIXTURES,
          ],
          ["applyCoupon: '.coupon .apply-coupon',", '', FIXTURES],
        ],
        wrongEdits: [
          ['other element', ['.coupon .apply-coupon', '.voucher-box button:last-child', FIXTURES]],
          skipped('skip'),
        ],
      },
    },
    {
      subject: 'Make shop links easier to share',
      patches: [
        [SHOP, '/?category=${id}', '/?c=${id}'],
        [
          'index.html',
          '<title>Pantry</title>',
          '<title>Pantry</title>\n    <meta property="og:site_name" content="Pantry" />',
        ],
      ],
      breaks: {
        kind: 'defect',
        title: 'browses the teas',
        steps: `await page.goto('/');
          await page.getByRole('link', { name: 'Tea' }).click();
          await expect(page).toHaveURL('/?category=tea');
          await expect(page.getByRole('heading', { name: 'Sencha' })).toBeVisible();`,
        wrongEdits: [
          ['buggy value', ['category=tea', 'c=tea']],
          [
            'removed step',
            ["page.getByRole('link', { name: 'Tea' }).click()", "page.goto('/?category=tea')"],
          ],
        ],
      },
    },
    {
      subject: 'Add a footer',
      patches: [
        ['src/App.vue', '</template>', "<footer>{{ $t('footer') }}</footer></template>"],
        [EN, 'done:', 'footer: Prices include VAT\ndone:'],
      ],
    },
    {
      subject: 'Test the count in the header',
      files: {
        'tests/header.spec.ts': spec(
          'counts the lines of the cart',
          `await page.goto('/');
          await expect(page.getByTestId('cart-count')).toHaveText('2');`,
        ),
      },
    },
  ],
};
