// A page has moved to another path.
import { importing, inserting, moving, NOT_FOUND_TEXTS } from './changes.mjs';

const SEGMENTS = `<SegmentedDate name="access ends" label={t('accessEnds')}
  onChange={(endsOn) => setValues({ ...values, endsOn })} />`;

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    name: 'flow-invite-freelancer',
    language: 'en',
    steps: `
      await page.goto('/team');
      await page.locator('#invite-member').click();
      await page.getByLabel('Email').fill('ada@freelance.example');
      await page.getByRole('spinbutton', { name: 'month' }).click();
      await page.keyboard.type('06302031');
      await page.getByRole('button', { name: 'Send invitation' }).click();
      await expect(page.getByText('ada@freelance.example')).toBeVisible();`,
    before: {
      texts: { accessEnds: 'Access ends' },
      patches: [
        importing('team.jsx', 'SegmentedDate', './aria.jsx'),
        ['team.jsx', '[values, field]', '[values, field, setValues]'],
        inserting('team.jsx', '<RadioGroup row', SEGMENTS),
      ],
    },
    after: {
      texts: NOT_FOUND_TEXTS,
      patches: [
        ...moving('team', '/workspace/members'),
        ['main.jsx', "navigate('/team')", "navigate('/workspace/members')"],
        importing('team.jsx', 'NativeField', './extras.jsx'),
        [
          'team.jsx',
          SEGMENTS,
          `<NativeField name="access ends" id="access-ends" type="date" label={t('accessEnds')}
            onChange={(event) => setValues({ ...values, endsOn: event.target.value })} />`,
        ],
      ],
    },
    rightEdit: [
      ["goto('/team')", "goto('/workspace/members')"],
      [
        "getByRole('spinbutton', { name: 'month' }).click();\n  await page.keyboard.type('06302031');",
        "getByLabel('Access ends').fill('2031-06-30');",
      ],
    ],
  },
  {
    name: 'flow-read-notes',
    language: 'en',
    head: `import { test, expect } from '@playwright/test';
import { routes } from '../support/routes';`,
    files: {
      'support/routes.ts': `export const routes = {
  invoices: '/invoices',
  customer: (id: string) => \`/customers/\${id}\`,
  settings: '/settings',
};
`,
    },
    steps: `
      await page.goto(routes.customer('c2'));
      await expect(page.getByRole('heading', { name: 'Kestrel Labs' })).toBeVisible();
      await page.getByRole('tab', { name: 'Notes' }).click();
      await expect(page.getByRole('tabpanel')).toHaveText('Needs a PO number');`,
    after: {
      texts: NOT_FOUND_TEXTS,
      patches: [
        ...moving('customers', '/clients'),
        ['customers.jsx', 'href={`/customers/${id}`}', 'href={`/clients/${id}`}'],
      ],
    },
    rightEdit: [['/customers/', '/clients/', 'support/routes.ts']],
  },
  {
    name: 'flow-send-draft',
    language: 'en',
    steps: `
      await page.goto('/invoices');
      await page.getByPlaceholder('Search invoices').fill('INV-1045');
      const row = page.getByTestId('invoice-row').filter({ hasText: 'INV-1045' });
      await row.getByText('Send').click();
      await expect(page.getByText('Invoice sent')).toBeVisible();
      await expect(row.locator('.status-chip')).toHaveText('Sent');`,
    after: { texts: NOT_FOUND_TEXTS, patches: moving('invoices', '/billing/invoices') },
    rightEdit: [["goto('/invoices')", "goto('/billing/invoices')"]],
    otherRightEdits: [[["goto('/invoices')", "getByRole('link', { name: 'Invoices' }).click()"]]],
  },
];
