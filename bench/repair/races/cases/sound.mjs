// Tests without a race, though most of them look as if they had one.
import { SERVER_SEARCH } from '../patches.mjs';

/** @type {import('../race.d.ts').SoundTest[]} */
export default [
  {
    name: 'dark-theme',
    kind: 'sound',
    language: 'he',
    // The choice and the preview are drawn together, and the title never changes.
    spec: `
      import { test, expect } from '@playwright/test';

      test('התצוגה המקדימה עוברת לערכה כהה', async ({ page }) => {
        await page.goto('/');
        expect(await page.title()).toBe('Studio Desk');
        await page.getByRole('link', { name: 'הגדרות' }).click();
        await page.getByRole('tab', { name: 'מראה' }).click();
        await page.getByRole('combobox').click();
        await page.getByRole('option', { name: 'כהה' }).click();
        await expect(page.getByRole('combobox')).toHaveText('כהה');
        expect(await page.getByTestId('preview').getAttribute('data-theme')).toBe('dark');
      });`,
  },
  {
    name: 'short-search',
    kind: 'sound',
    language: 'en',
    // The test shows that nothing happens, and there is nothing to wait for but time.
    app: SERVER_SEARCH,
    spec: `
      import { test, expect } from "@playwright/test";

      test("one letter does not start a search", async ({ page }) => {
        const searches: string[] = [];
        page.on("request", (request) => {
          if (request.url().includes("/api/search/")) searches.push(request.url());
        });
        await page.goto("/");
        await page.getByRole("link", { name: "Invoices" }).click();
        await page.getByPlaceholder("Search invoices").fill("K");

        // Twice the debounce, so a request would have gone out by now.
        await page.waitForTimeout(600);
        expect(searches).toEqual([]);
        await expect(page.getByTestId("invoice-row")).toHaveCount(6);
      });`,
  },
  {
    name: 'rechnung-senden',
    kind: 'sound',
    language: 'de',
    // The toast is shown only together with the new list.
    spec: `
      import { test, expect } from '@playwright/test';

      test('Ein Entwurf wird versendet', async ({ page }) => {
        await page.goto('/');
        await page.getByText('Rechnungen').click();
        const zeile = page.locator('tr', { hasText: 'INV-1045' });
        await zeile.getByRole('button', { name: 'Senden' }).click();
        await expect(page.getByRole('alert')).toHaveText('Rechnung versendet');

        const status = await zeile.locator('.status-chip').innerText();
        expect(status).toBe('Versendet');
        expect(await zeile.getByRole('button', { name: 'Senden' }).isVisible()).toBe(false);
      });`,
  },
  {
    name: 'archive-customer',
    kind: 'sound',
    language: 'en',
    // Each promise that is not awaited on its own line is returned or awaited later.
    files: {
      'pages/customers.ts': `
        import type { Page } from '@playwright/test';

        export class Customers {
          constructor(private page: Page) {}

          get cards() {
            return this.page.locator('.customer-card');
          }

          open() {
            return this.page.getByTestId('nav-customers').click();
          }

          archive(name: string) {
            return this.cards.filter({ hasText: name }).getByRole('button', { name: 'Archive' }).click();
          }
        }`,
    },
    spec: `
      import { test, expect } from '@playwright/test';
      import { Customers } from '../pages/customers';

      test('an archived customer leaves the grid', async ({ page }) => {
        const customers = new Customers(page);
        await page.goto('/');
        await customers.open();

        const archived = page.waitForResponse('**/api/customers/*/archive');
        await customers.archive('Moss & Fern');
        const response = await archived;
        expect(await response.json()).toMatchObject({ name: 'Moss & Fern', isArchived: true });
        await expect(customers.cards).toHaveCount(3);
      });`,
  },
  {
    name: 'duplicate-invoice',
    kind: 'sound',
    language: 'en',
    // All rows are drawn at once, so they can be counted when the first one is there.
    spec: `
      import { expect, test } from '@playwright/test'

      test('duplicating adds one draft', async ({ page }) => {
        await page.goto('/')
        await page.getByTestId('nav-invoices').click()
        const rows = page.getByTestId('invoice-row')
        await rows.first().waitFor()
        expect(page.url()).toContain('/invoices')
        const before = await rows.count()

        await rows.first().getByLabel('More actions').click()
        await page.getByRole('menuitem', { name: 'Duplicate' }).click()
        await expect(rows).toHaveCount(before + 1)
        expect(await rows.last().textContent()).toContain('Draft')
      })`,
  },
];
