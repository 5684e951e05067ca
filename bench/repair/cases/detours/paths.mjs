// Pages that have moved to another path.
import { moves, NOT_FOUND } from './shared.mjs';

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    // The release also renames the button.
    name: 'detour-chase-payment',
    language: 'en',
    steps: `
      await page.goto('/invoices');
      await page.getByRole('tab', { name: 'Overdue' }).click();
      const row = page.getByRole('row', { name: 'INV-1044' });
      await row.getByRole('button', { name: 'Remind', exact: true }).click();
      await expect(page.getByRole('alert')).toHaveText('Reminder sent');`,
    after: {
      texts: { ...NOT_FOUND, remind: 'Send reminder' },
      patches: moves('invoices', '/billing/invoices'),
    },
    rightEdit: [
      ["goto('/invoices')", "goto('/billing/invoices')"],
      ["name: 'Remind',", "name: 'Send reminder',"],
    ],
    otherRightEdits: [
      [
        ["goto('/invoices')", "getByRole('link', { name: 'Invoices' }).click()"],
        ["name: 'Remind',", "name: 'Send reminder',"],
      ],
    ],
  },
  {
    name: 'detour-customer-notes',
    language: 'he',
    head: `import { test, expect } from '@playwright/test';
import { CustomerPage } from '../pages/customer';`,
    files: {
      'pages/customer.ts': `import type { Page } from '@playwright/test';

export class CustomerPage {
  constructor(private page: Page) {}

  async goto(id: string) {
    await this.page.goto(\`/customers/\${id}\`);
  }

  async showTab(name: string) {
    await this.page.getByRole('tab', { name }).click();
  }
}
`,
    },
    steps: `
      const customer = new CustomerPage(page);
      await customer.goto('c2');
      await customer.showTab('הערות');
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('Kestrel Labs');
      await expect(page.getByRole('tabpanel')).toHaveText('Needs a PO number');`,
    after: {
      texts: { notFound: 'הדף לא נמצא', notFoundText: 'אין דף בכתובת הזאת.' },
      patches: [
        ...moves('customers', '/clients'),
        ['customers.jsx', 'href={`/customers/${id}`}', 'href={`/clients/${id}`}'],
      ],
    },
    rightEdit: [['/customers/', '/clients/', 'pages/customer.ts']],
  },
  {
    name: 'detour-dark-theme',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: '設定' }).click();
      await page.waitForURL('**/settings', { timeout: 3000 });
      await page.getByRole('tab', { name: '外観' }).click();
      await page.getByRole('combobox', { name: 'テーマ' }).click();
      await page.getByRole('option', { name: 'ダーク' }).click();
      await expect(page.getByTestId('preview')).toHaveAttribute('data-theme', 'dark');`,
    after: {
      texts: {
        notFound: 'ページが見つかりません',
        notFoundText: 'このアドレスにはページがありません。',
      },
      patches: [
        ...moves('settings', '/account/preferences'),
        ['main.jsx', "navigate('/settings')", "navigate('/account/preferences')"],
      ],
    },
    rightEdit: [["'**/settings'", "'**/account/preferences'"]],
  },
];
