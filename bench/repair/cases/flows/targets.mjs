// The target has moved to a place that must first be opened or reached.
import { above, importing, inserting } from './changes.mjs';

const TOPICS = ['Quote for', 'Feedback on', 'Deadline for', 'Proofs of', 'Question about'];
const JOBS = ['the brochure', 'the posters', 'the shop sign', 'the menu', 'the labels', 'the site'];
const SENDERS = ['Alder Books', 'Kestrel Labs', 'Moss & Fern', 'Tidewater Cafe'];

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    name: 'flow-remind-overdue',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByRole('tab', { name: 'Overdue' }).click();
      const row = page.getByRole('row', { name: /INV-1044/ });
      await row.getByRole('button', { name: 'Remind' }).click();
      await expect(page.getByRole('alert')).toHaveText('Reminder sent');`,
    before: {
      patches: [
        importing('invoices.jsx', 'Dropdown', './radix.jsx'),
        ['invoices.jsx', '<ActionMenu name', '<Dropdown name'],
      ],
    },
    after: {
      patches: [
        ['invoices.jsx', "{status === 'overdue' && (", '{false && ('],
        inserting(
          'invoices.jsx',
          'duplicate: () =>',
          "...(status === 'overdue' && { remind: () => act('remind', t('reminderSent')) }),",
        ),
      ],
    },
    rightEdit: [
      [
        "await row.getByRole('button', { name: 'Remind' })",
        `await row.getByRole('button', { name: 'More actions' }).click();
  await page.getByRole('menuitem', { name: 'Remind' })`,
      ],
    ],
    otherRightEdits: [
      [
        [
          "await row.getByRole('button', { name: 'Remind' })",
          `await row.getByLabel('More actions').press('Enter');
  await page.getByRole('menu').getByText('Remind')`,
        ],
      ],
    ],
    wrongEdits: [
      [
        [
          "await row.getByRole('button', { name: 'Remind' })",
          `await page.getByRole('button', { name: 'More actions' }).first().click();
  await page.getByRole('menuitem', { name: 'Remind' })`,
        ],
      ],
    ],
  },
  {
    name: 'flow-customer-address',
    language: 'he',
    steps: `
      await page.getByTestId('nav-customers').click();
      await page.getByRole('link', { name: 'Tidewater Cafe' }).click();
      await page.getByLabel('טלפון').fill('04-555-0142');
      await page.getByLabel('כתובת לחיוב').fill('הנמל 12, חיפה');
      await page.getByRole('button', { name: 'שמירה' }).click();
      await expect(page.getByRole('alert')).toHaveText('הלקוח עודכן');`,
    after: {
      texts: { billing: 'חיובים' },
      patches: [
        ['customers.jsx', "['details', 'notes',", "['details', 'billing', 'notes',"],
        [
          'customers.jsx',
          "tab === 'details' ? <Details",
          "['details', 'billing'].includes(tab) ? <Details tab={tab}",
        ],
        ['customers.jsx', 'function Details({', 'function Details({ tab,'],
        inserting('customers.jsx', '<TextField truth="customer email"', "{tab === 'details' && <>"),
        inserting(
          'customers.jsx',
          '<TextField truth="billing address"',
          "</>} {tab === 'billing' &&",
        ),
        inserting('customers.jsx', '<Button truth="save customer"', '}'),
      ],
    },
    rightEdit: [
      above(
        "await page.getByLabel('כתובת לחיוב')",
        "await page.getByRole('tab', { name: 'חיובים' }).click();",
      ),
    ],
    wrongEdits: [[["getByLabel('כתובת לחיוב')", "getByLabel('דוא״ל')"]]],
  },
  {
    name: 'flow-describe-task',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Board' }).click();
      const todo = page.getByRole('region', { name: 'To do' });
      await todo.getByRole('button', { name: 'Add task' }).click();
      const dialog = page.getByRole('dialog');
      await dialog.getByLabel('Title').fill('Proofread the flyer');
      await dialog.getByLabel('Description').fill('Both sides, before Friday');
      await dialog.getByRole('button', { name: 'Add', exact: true }).click();
      await expect(todo.getByRole('heading', { name: 'Proofread the flyer' })).toBeVisible();`,
    after: {
      texts: { moreOptions: 'More options', add: 'Create task', estimate: 'Estimate in hours' },
      patches: [
        importing('board.jsx', 'Collapsed', './aria.jsx'),
        inserting(
          'board.jsx',
          '<TextField truth="task description"',
          `<Collapsed name="options" title={t('moreOptions')}>`,
        ),
        inserting(
          'board.jsx',
          '</FormDialog>',
          `<TextField truth="task estimate" label={t('estimate')} {...field('estimate')} /></Collapsed>`,
        ),
      ],
    },
    rightEdit: [
      above(
        "await dialog.getByLabel('Description')",
        "await dialog.getByRole('button', { name: 'More options' }).click();",
      ),
      ["name: 'Add', exact: true", "name: 'Create task'"],
    ],
    wrongEdits: [
      [
        ["  await dialog.getByLabel('Description').fill('Both sides, before Friday');\n", ''],
        ["name: 'Add', exact: true", "name: 'Create task'"],
      ],
    ],
  },
  {
    name: 'flow-change-position',
    language: 'de',
    steps: `
      await page.getByTestId('nav-settings').click();
      await page.locator('#job-title').fill('Studioleitung');
      await page.getByTestId('profile-save').click();
      await expect(page.getByText('Änderungen gespeichert')).toBeVisible();`,
    after: {
      texts: { editProfile: 'Profil bearbeiten', signOut: 'Überall abmelden' },
      patches: [
        importing('settings.jsx', 'Sheet', './headless.jsx'),
        inserting(
          'settings.jsx',
          'const [values, field]',
          'const [isOpen, setOpen] = useState(false);',
        ),
        inserting(
          'settings.jsx',
          '<TextField truth="display name"',
          `<Typography variant="h6" component="h2">{displayName}</Typography>
          <Typography>{jobTitle}</Typography>
          <Button truth="edit profile" variant="outlined" onClick={() => setOpen(true)}>{t('editProfile')}</Button>
          <Button truth="sign out" color="error" onClick={() => write('POST', 'profiles/me/sign-out')}>{t('signOut')}</Button>
          <Sheet name="profile" title={t('editProfile')} open={isOpen} onClose={setOpen}>`,
        ),
        [
          'settings.jsx',
          "save(values)} > {t('save')} </Button>",
          `{ setOpen(false); save(values); }}>{t('save')}</Button>
          <Button truth="profile cancel" onClick={() => setOpen(false)}>{t('cancel')}</Button></Sheet>`,
        ],
      ],
    },
    rightEdit: [
      above(
        "await page.locator('#job-title')",
        "await page.getByRole('button', { name: 'Profil bearbeiten' }).click();",
      ),
    ],
  },
  {
    name: 'flow-write-invoice',
    language: 'en',
    head: `import { test, expect } from '@playwright/test';
import { createInvoice } from './helpers';`,
    files: {
      'tests/helpers.ts': `import type { Page } from '@playwright/test';

type Invoice = { customer: string; amount: number; reference: string };

export async function createInvoice(page: Page, { customer, amount, reference }: Invoice) {
  await page.getByTestId('new-invoice').click();
  await page.getByRole('combobox', { name: 'Customer' }).click();
  await page.getByRole('option', { name: customer }).click();
  await page.getByLabel('Amount').fill(String(amount));
  await page.getByLabel('Reference').fill(reference);
  await page.getByRole('button', { name: 'Create' }).click();
}
`,
    },
    steps: `
      await page.getByTestId('nav-invoices').click();
      await createInvoice(page, { customer: 'Kestrel Labs', amount: 1750, reference: 'PO-7731' });
      await expect(page.getByRole('alert')).toHaveText('Invoice created');
      await expect(page.getByRole('row', { name: /INV-1047/ })).toContainText('€1,750');`,
    after: {
      texts: { basics: 'Basics', payment: 'Payment', next: 'Next', back: 'Back' },
      patches: [
        importing('invoices.jsx', 'Steps', './extras.jsx'),
        inserting('invoices.jsx', 'const create =', 'const [step, setStep] = useState(0);'),
        [
          'invoices.jsx',
          "submit={t('create')}",
          `submit={step === 1 && t('create')}
          extra={step === 0
            ? <Button truth="next" key="next" variant="contained" onClick={() => setStep(1)}>{t('next')}</Button>
            : <Button truth="back" key="back" onClick={() => setStep(0)}>{t('back')}</Button>}`,
        ],
        [
          'invoices.jsx',
          '<Autocomplete truth',
          `<Steps steps={['basics', 'payment']} active={step} />
          {step === 0 && <Stack spacing={2}><Autocomplete value={values.customer ?? null} truth`,
        ],
        inserting(
          'invoices.jsx',
          '<TextField truth="invoice terms"',
          '</Stack>} {step === 1 && <Stack spacing={2}>',
        ),
        inserting('invoices.jsx', '</FormDialog>', '</Stack>}'),
        importing('invoices.jsx', 'Stack', '@mui/material'),
      ],
    },
    rightEdit: [
      [
        "await page.getByLabel('Reference')",
        `await page.getByRole('button', { name: 'Next' }).click();
  await page.getByLabel('Reference')`,
        'tests/helpers.ts',
      ],
    ],
  },
  {
    name: 'flow-answer-older-message',
    language: 'en',
    steps: `
      await page.getByText('Inbox').click();
      await page.getByRole('button', { name: 'Wrong VAT number' }).click();
      await expect(page.getByText('Please correct our last invoice.')).toBeVisible();
      await page.getByPlaceholder('Write a reply').fill('A corrected copy is on its way.');
      await page.getByTestId('send-reply').click();
      await expect(page.getByRole('alert')).toHaveText('Conversation updated');`,
    before: {
      changeData({ tickets }) {
        const newer = TOPICS.flatMap((topic) => JOBS.map((job) => `${topic} ${job}`));
        tickets.unshift(
          ...newer.map((subject, i) => ({
            id: `k${i + 4}`,
            subject,
            from: SENDERS[i % SENDERS.length],
            body: 'Could you get back to us this week?',
            priority: 'normal',
          })),
        );
      },
    },
    after: {
      patches: [
        importing('inbox.jsx', 'VirtualList', './virtual.jsx'),
        [
          'inbox.jsx',
          '<List truth="ticket list" component="div" className="ticket-list" sx={{ width: 320 }}>',
          '<VirtualList name="ticket list" className="ticket-list" rowHeight={72} rows=',
        ],
        ['inbox.jsx', '</List>', '/>'],
      ],
    },
    rightEdit: [
      above(
        "await page.getByRole('button', { name: 'Wrong VAT number' })",
        "await page.locator('.ticket-list').hover();",
        'await page.mouse.wheel(0, 2000);',
      ),
    ],
    otherRightEdits: [
      [
        above(
          "await page.getByRole('button', { name: 'Wrong VAT number' })",
          "await page.locator('.ticket-list').evaluate((list) => list.scrollTo(0, list.scrollHeight));",
        ),
      ],
    ],
  },
];
