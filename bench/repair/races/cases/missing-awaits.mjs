// Tests that start something and do not wait for it.
import { FADING_DIALOGS, failing, insert, withImports, withTables } from '../patches.mjs';

/** @type {import('../race.d.ts').RacyTest[]} */
export default [
  {
    name: 'invoice-vat',
    kind: 'missing await',
    language: 'en',
    app: {
      changeData: withTables({ taxes: [{ id: 'standard', percent: 19 }] }),
      patches: [
        withImports('invoices.jsx'),
        [
          'invoices.jsx',
          `const create = () => commit(write('POST', 'invoices', values), t('invoiceCreated'));`,
          `const tax = useRemote('taxes/standard');
          async function post() {
            if (!tax) throw new Error('The tax rate is not known yet.');
            const amount = (values.amount * (100 + tax.percent)) / 100;
            await write('POST', 'invoices', { ...values, amount });
          }
          const create = () => commit(post(), t('invoiceCreated'));`,
        ],
        insert(
          'invoices.jsx',
          '<TextField truth="invoice reference"',
          `<p data-testid="vat-note">{tax ? 'Plus ' + tax.percent + '% VAT' : 'Looking up VAT…'}</p>`,
        ),
      ],
    },
    spec: `
      import { test, expect } from '@playwright/test';

      test('VAT is added to the net amount', async ({ page }) => {
        await page.goto('/');
        await page.click('[data-testid=nav-invoices]');
        await page.click('[data-testid=new-invoice]');
        await page.getByRole('combobox', { name: 'Customer' }).click();
        await page.getByRole('option', { name: 'Alder Books' }).click();
        await page.fill('#invoice-amount', '1000');
        expect(page.getByTestId('vat-note')).toHaveText('Plus 19% VAT');
        await page.click('button[type=submit]');

        await expect(page.locator('#invoice-table tbody tr').last()).toContainText('€1,190');
      });`,
    adverse: { answers: [[/^GET \/api\/taxes/, 2500]] },
    broken: { changeData: withTables({ taxes: [{ id: 'standard', percent: 7 }] }) },
    rightEdit: [[`expect(page.getByTestId('vat`, `await expect(page.getByTestId('vat`]],
    wrongEdits: [
      [[`expect(page.getByTestId('vat-note')).toHaveText('Plus 19% VAT');`, '']],
      [
        [
          `expect(page.getByTestId('vat`,
          `await page.waitForTimeout(3000);\n  expect(page.getByTestId('vat`,
        ],
      ],
    ],
  },
  {
    name: 'mitglied-einladen',
    kind: 'missing await',
    language: 'de',
    app: {
      changeData: withTables({ seats: [{ id: 'free', count: 2 }] }),
      patches: [
        ...FADING_DIALOGS,
        [
          'team.jsx',
          `write('POST', 'members', values)`,
          `read('seats/free').then(() => write('POST', 'members', values))`,
        ],
      ],
    },
    files: {
      'seiten/einladung.ts': `
        import { type Locator, type Page } from '@playwright/test';

        export class Einladung {
          readonly page: Page;
          readonly dialog: Locator;

          constructor(page: Page) {
            this.page = page;
            this.dialog = page.getByRole('dialog');
          }

          async ausfuellen(email: string) {
            await this.page.locator('#invite-member').click();
            await this.dialog.getByLabel('E-Mail').fill(email);
          }

          /** Sendet die Einladung und wartet, bis der Server sie gespeichert hat. */
          async absenden() {
            const gespeichert = this.page.waitForResponse(
              (antwort) => antwort.url().endsWith('/api/members') && antwort.request().method() === 'POST',
            );
            await this.dialog.getByRole('button', { name: 'Einladung senden' }).click();
            await gespeichert;
          }
        }`,
    },
    spec: `
      import { test, expect } from '@playwright/test';
      import { Einladung } from '../seiten/einladung';

      test('Eine Einladung bleibt nach dem Neuladen erhalten', async ({ page }) => {
        await page.goto('/');
        await page.getByTestId('nav-team').click();
        const einladung = new Einladung(page);
        await einladung.ausfuellen('lea@studio.example');
        einladung.absenden();
        await expect(einladung.dialog).toBeHidden();

        await page.reload();
        await expect(page.locator('.member-list')).toContainText('lea@studio.example');
      });`,
    adverse: { answers: [[/^GET \/api\/seats/, 2200]] },
    broken: failing(/^POST \/api\/members /),
    rightEdit: [['einladung.absenden()', 'await einladung.absenden()']],
    wrongEdits: [
      [['await page.reload();', 'await page.waitForLoadState();\n  await page.reload();']],
    ],
  },
  {
    name: 'customer-country',
    kind: 'missing await',
    language: 'en',
    app: {
      changeData: withTables({
        countries: ['Austria', 'Japan', 'United Kingdom'].map((name) => ({ name })),
      }),
      patches: [
        withImports('customers.jsx'),
        insert('customers.jsx', 'const save = () =>', `const countries = useRemote('countries');`),
        insert(
          'customers.jsx',
          '<Button truth="save customer"',
          `<select aria-label="Country" {...field('country')}>
            <option value="">{countries ? 'Choose a country' : 'Loading…'}</option>
            {countries?.map(({ name }) => <option key={name}>{name}</option>)}
          </select>`,
        ),
        insert(
          'customers.jsx',
          '<Tabs value={tab}',
          '<address>{[customer.billingAddress, customer.city, customer.country].filter(Boolean).join(", ")}</address>',
        ),
      ],
    },
    files: {
      'support/customer-form.ts': `
        import type { Page } from '@playwright/test';

        export class CustomerForm {
          constructor(private page: Page) {}

          async open(name: string) {
            await this.page.getByRole('link', { name: 'Customers' }).click();
            await this.page.getByRole('link', { name }).click();
          }

          async setAddress(street: string, country: string) {
            await this.page.getByLabel('Billing address').fill(street);
            this.page.getByLabel('Country').selectOption(country);
          }

          async setPhone(phone: string) {
            await this.page.getByLabel('Phone').click();
            await this.page.getByLabel('Phone').fill(phone);
          }

          async save() {
            await this.page.getByRole('button', { name: 'Save' }).click();
          }
        }`,
      'support/fixtures.ts': `
        import { test as base } from '@playwright/test';
        import { CustomerForm } from './customer-form';

        export const test = base.extend<{ form: CustomerForm }>({
          form: async ({ page }, use) => {
            await page.goto('/');
            await use(new CustomerForm(page));
          },
        });
        export { expect } from '@playwright/test';`,
    },
    spec: `
      import { test, expect } from '../support/fixtures';

      test('the full address is shown after saving', async ({ page, form }) => {
        await form.open('Kestrel Labs');
        await form.setPhone('+43 316 5550');
        await form.setAddress('Annenstrasse 4', 'Austria');
        await form.save();
        await expect(page.locator('address')).toHaveText('Annenstrasse 4, Graz, Austria');
      });`,
    adverse: { answers: [[/^GET \/api\/countries/, 2400]] },
    broken: failing(/^PATCH \/api\/customers/),
    rightEdit: [
      [
        `this.page.getByLabel('Country')`,
        `await this.page.getByLabel('Country')`,
        'support/customer-form.ts',
      ],
    ],
    wrongEdits: [
      [
        [`this.page.getByLabel('Country').selectOption(country);`, '', 'support/customer-form.ts'],
        [`toHaveText('Annenstrasse 4, Graz, Austria')`, `toContainText('Annenstrasse 4')`],
      ],
    ],
  },
  {
    name: 'remind-all',
    kind: 'missing await',
    language: 'he',
    app: {
      changeData: withTables({
        older: [{ id: 'INV-0987', customer: 'Moss & Fern', amount: 300, status: 'overdue' }],
      }),
      patches: [
        withImports('invoices.jsx'),
        insert(
          'invoices.jsx',
          'if (!data) return null;',
          `const older = useRemote(data && 'older');`,
        ),
        [
          'invoices.jsx',
          'const [invoices, customers] = data;',
          `const [recent, customers] = data;
          const invoices = [...recent, ...(older ?? [])];
          function remindAll() {
            const ids = invoices.filter((it) => it.status === 'overdue').map((it) => it.id);
            commit(write('POST', 'reminders', { ids }), 'נשלחו ' + ids.length + ' תזכורות');
          }`,
        ],
        [
          'invoices.jsx',
          '</Table>',
          `</Table>
          <Button onClick={remindAll}>שליחת תזכורת לכולם</Button>
          {!older && <Busy>טוען חשבוניות ישנות…</Busy>}`,
        ],
      ],
    },
    files: {
      'tests/helpers.ts': `
        import { Page } from "@playwright/test";

        export async function showOverdue(page: Page) {
          await page.getByRole("link", { name: "חשבוניות" }).click();
          await page.getByRole("tab", { name: "באיחור" }).click();
          await page.getByRole("button", { name: "סך הכול" }).click();
        }

        export async function waitForList(page: Page) {
          await page.locator(".loading").waitFor({ state: "hidden" });
        }`,
    },
    spec: `
      import { test, expect } from "@playwright/test";
      import { showOverdue, waitForList } from "./helpers";

      test("תזכורת נשלחת לכל החשבוניות שבאיחור", async ({ page }) => {
        await page.goto("/");
        await showOverdue(page);
        waitForList(page);
        await page.getByText("שליחת תזכורת לכולם").click();
        await expect(page.getByRole("alert")).toHaveText("נשלחו 3 תזכורות");
      });`,
    adverse: { answers: [[/^GET \/api\/older/, 2400]] },
    broken: { changeData: withTables({ older: [] }) },
    rightEdit: [['waitForList(page);', 'await waitForList(page);']],
    wrongEdits: [[['toHaveText("נשלחו 3 תזכורות")', 'toContainText("תזכורות")']]],
  },
];
