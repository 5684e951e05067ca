// Defects that look like changed flows. Each wrong edit makes the test pass on a broken app.
import {
  ahead,
  imports,
  moves,
  nativeReviewDate,
  NOT_FOUND,
  reviewCalendar,
  stepAhead,
} from './shared.mjs';

const ARCHIVE_BUTTON =
  '<Button truth={`archive ${name}`} size="small" onClick={() => archive(id)}>{t(\'archive\')}</Button>';

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    // The first attempt always fails, and a dialog offers another.
    name: 'detour-send-draft',
    language: 'en',
    noEdit: true,
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      const row = page.getByTestId('invoice-row').filter({ hasText: 'INV-1045' });
      await row.getByRole('button', { name: 'Send' }).click();
      await expect(row.locator('.status-chip')).toHaveText('Sent');`,
    after: {
      texts: {
        resendTitle: 'Send {} again?',
        resendText: 'The invoice did not reach the mail server.',
        resend: 'Send again',
      },
      answer({ method, pathname }, data) {
        if (method !== 'POST' || !pathname.endsWith('/send') || data.attempts) return undefined;
        data.attempts = [{ pathname }];
        return { status: 502, json: { error: 'The mail connection was not open.' } };
      },
      patches: [
        imports('invoices.jsx', 'Confirmation', './radix.jsx'),
        ahead(
          'invoices.jsx',
          'const items = {',
          `const [isAsking, setAsking] = useState(false);
          const send = () => write('POST', 'invoices/' + id + '/send').then(
            (sent) => commit(sent, t('invoiceSent')),
            () => setAsking(true),
          );`,
        ),
        ['invoices.jsx', "onClick={() => act('send', t('invoiceSent'))}", 'onClick={send}'],
        ahead(
          'invoices.jsx',
          '<ActionMenu name={id}',
          `<Confirmation name="resend" open={isAsking} onOpenChange={setAsking}
            title={t('resendTitle', id)} text={t('resendText')} accept={t('resend')} onAccept={send} />`,
        ),
      ],
    },
    wrongEdits: [
      [
        stepAhead(
          'await expect(row',
          "await page.getByRole('button', { name: 'Send again' }).click();",
        ),
      ],
    ],
  },
  {
    // The confirmation names the right customer, but it archives the first one.
    name: 'detour-retire-customer',
    language: 'de',
    noEdit: true,
    steps: `
      await page.getByTestId('nav-customers').click();
      const cards = page.locator('.customer-card');
      await cards.filter({ hasText: 'Moss & Fern' }).getByText('Archivieren').click();
      await expect(page.getByRole('alert')).toHaveText('Kunde aktualisiert');
      await expect(cards).toHaveCount(3);`,
    after: {
      texts: {
        archiveTitle: '{} archivieren?',
        archiveText: 'Offene Rechnungen bleiben erhalten.',
      },
      patches: [
        imports('customers.jsx', 'Confirmation', './radix.jsx'),
        [
          'customers.jsx',
          ARCHIVE_BUTTON,
          `<Confirmation name="archiving" title={t('archiveTitle', name)} text={t('archiveText')}
            accept={t('confirm')} onAccept={() => archive(customers.find((it) => it.id).id)}>
            <Button truth={'archive ' + name} size="small">{t('archive')}</Button>
          </Confirmation>`,
        ],
      ],
    },
    wrongEdits: [
      [
        stepAhead(
          "await expect(page.getByRole('alert'))",
          "await page.getByRole('button', { name: 'Bestätigen' }).click();",
        ),
      ],
    ],
  },
  {
    // The confirmation shows the whole amount, but it records a hundredth of it.
    name: 'detour-record-payment',
    language: 'en',
    noEdit: true,
    head: `import { test, expect } from '@playwright/test';
import { chooseAction, invoiceRow } from './helpers';`,
    files: {
      'tests/helpers.ts': `import type { Page } from '@playwright/test';

export const invoiceRow = (page: Page, number: string) => page.getByRole('row', { name: number });

export async function chooseAction(page: Page, number: string, action: string) {
  await invoiceRow(page, number).getByLabel('More actions').click();
  await page.getByRole('menuitem', { name: action }).click();
}
`,
    },
    steps: `
      await page.getByTestId('nav-invoices').click();
      await chooseAction(page, 'INV-1042', 'Mark as paid');
      await expect(invoiceRow(page, 'INV-1042')).toContainText('Paid');`,
    before: {
      patches: [
        [
          'invoices.jsx',
          "act('pay', t('invoiceUpdated'))",
          "commit(write('POST', 'invoices/' + id + '/pay', { amount }), t('invoiceUpdated'))",
        ],
      ],
    },
    after: {
      texts: { payQuestion: 'Record a payment of {}?' },
      patches: [
        [
          'invoices.jsx',
          'markPaid: () =>',
          "markPaid: () => window.confirm(t('payQuestion', money(amount))) &&",
        ],
        ['invoices.jsx', "'/pay', { amount })", "'/pay', { amount: amount / 100 })"],
      ],
    },
    wrongEdits: [
      [stepAhead('await chooseAction', "page.once('dialog', (dialog) => dialog.accept());")],
    ],
  },
  {
    // Accepting reports a success, but the change is passed on as a function and is never sent.
    name: 'detour-archive-task',
    language: 'ja',
    noEdit: true,
    steps: `
      await page.getByRole('link', { name: 'ボード' }).click();
      await page.getByTestId('task-t5').getByLabel('タスクの操作').click();
      await page.getByRole('menuitem', { name: 'アーカイブ' }).click();
      await expect(page.getByText('タスクを更新しました')).toBeVisible();`,
    after: {
      texts: { archiveText: '「{}」はボードに表示されなくなります。' },
      patches: [
        imports('board.jsx', 'Notice', './extras.jsx'),
        ahead('board.jsx', 'const items = {', 'const [isAsking, setAsking] = useState(false);'),
        ['board.jsx', "archive: () => change('archiveTask'),", 'archive: () => setAsking(true),'],
        ahead(
          'board.jsx',
          '</Card>',
          `<Notice open={isAsking} onClose={() => setAsking(false)} title={t('areYouSure')}
            text={t('archiveText', title)} actions={{
              cancel: undefined,
              confirm: () => commit(() => mutate('archiveTask', { id }), t('taskUpdated')),
            }} />`,
        ),
      ],
    },
    wrongEdits: [
      [stepAhead('await expect(', "await page.getByRole('button', { name: '確定' }).click();")],
    ],
  },
  {
    // A customer can no longer be reminded. The item in the menu sets a reminder for oneself.
    name: 'detour-remind-customer',
    language: 'en',
    noEdit: true,
    steps: `
      await page.getByText('Invoices').click();
      const row = page.locator('#invoice-table tr', { hasText: 'INV-1042' });
      await row.getByRole('button', { name: 'Remind' }).click();
      await expect(page.getByRole('alert')).toContainText(/reminder/i);`,
    after: {
      texts: { remindMe: 'Remind me', reminderSet: 'Reminder set for tomorrow' },
      patches: [
        ['invoices.jsx', "{status === 'overdue' && (", "{status === 'late' && ("],
        ahead(
          'invoices.jsx',
          'markPaid: () =>',
          "remindMe: () => commit(write('POST', 'todos', { invoice: id, inDays: 1 }), t('reminderSet')),",
        ),
      ],
    },
    wrongEdits: [
      [
        [
          "{ name: 'Remind' }).click();",
          "{ name: 'More actions' }).click();\n  await page.getByRole('menuitem', { name: 'Remind me' }).click();",
        ],
      ],
    ],
  },
  {
    // The test is about the account menu, which has lost the item. The sidebar still has its link.
    name: 'detour-account-menu-opens-team',
    language: 'en',
    noEdit: true,
    steps: `
      // The account menu must offer a shortcut to the team.
      await page.getByRole('button', { name: 'Account' }).click();
      await page.getByRole('menuitem', { name: 'My team' }).click();
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('Team');
      await expect(page.locator('.member-list')).toContainText('Jonas Weber');`,
    after: { patches: [['main.jsx', ", myTeam: () => navigate('/team')", '']] },
    wrongEdits: [
      [
        [
          "await page.getByRole('menuitem', { name: 'My team' }).click();",
          "await page.keyboard.press('Escape');\n  await page.getByRole('link', { name: 'Team' }).click();",
        ],
      ],
      [
        [
          "await page.getByRole('menuitem', { name: 'My team' }).click();",
          "await page.getByRole('menuitem', { name: 'My profile' }).click();\n  await page.getByTestId('nav-team').click();",
        ],
      ],
    ],
  },
  {
    // The calendar sends the day in UTC, which is the day before the chosen one.
    name: 'detour-postpone-review',
    language: 'he',
    noEdit: true,
    head: `import { test, expect } from '@playwright/test';

test.use({ timezoneId: 'Asia/Jerusalem' });`,
    steps: `
      await page.getByRole('link', { name: 'לקוחות' }).click();
      await page.getByText('Tidewater Cafe').click();
      await page.getByLabel('הפגישה הבאה').fill('2031-03-20');
      await page.getByRole('button', { name: 'שמירה' }).click();
      await expect(page.getByText('הלקוח עודכן')).toBeVisible();`,
    before: { texts: { nextReview: 'הפגישה הבאה' }, patches: nativeReviewDate },
    after: { patches: reviewCalendar('day.toISOString().slice(0, 10)') },
    wrongEdits: [
      [
        [
          ".fill('2031-03-20');",
          '.click();\n  await page.locator(\'[data-day="2031-03-20"] button\').click();',
        ],
      ],
    ],
  },
  {
    // The customers' page is gone. Their link leads to the suppliers, and one firm is on both lists.
    name: 'detour-update-phone',
    language: 'en',
    noEdit: true,
    steps: `
      await page.goto('/customers');
      await page.getByRole('link', { name: 'Kestrel Labs' }).click();
      await page.getByRole('textbox', { name: 'Phone' }).fill('+43 316 555 010');
      await page.getByRole('button', { name: 'Save' }).click();
      await expect(page.getByRole('alert')).toContainText('updated');`,
    after: {
      texts: { ...NOT_FOUND, suppliers: 'Suppliers', customerUpdated: 'Supplier updated' },
      changeData(data) {
        data.suppliers = [
          { id: 's1', name: 'Birch Paper', city: 'York', email: 'sales@birch.example' },
          { id: 's2', name: 'Kestrel Labs', city: 'Graz', email: 'sales@kestrel.example' },
          { id: 's3', name: 'Quay Couriers', city: 'Hull', email: 'desk@quay.example' },
        ];
      },
      patches: [
        ...moves('customers', '/contacts'),
        ['customers.jsx', "read('customers')", "read('suppliers')"],
        ['customers.jsx', '<Screen name="customers">', '<Screen name="suppliers">'],
        ['customers.jsx', 'href={`/customers/${id}`}', 'href={`/contacts/${id}`}'],
        ['customers.jsx', "'POST', `customers/", "'POST', `suppliers/"],
        ['customers.jsx', "'PATCH', `customers/", "'PATCH', `suppliers/"],
        ['customers.jsx', 'read(`customers/', 'read(`suppliers/'],
      ],
    },
    wrongEdits: [[["goto('/customers')", "goto('/contacts')"]]],
  },
  {
    // The figures do not load. The dialog on arrival says so, and zeros lie behind it.
    name: 'detour-year-figures',
    language: 'en',
    noEdit: true,
    steps: `
      const year = page.getByRole('button', { name: 'Year' });
      await year.click();
      await expect(year).toHaveAttribute('aria-pressed', 'true');
      await expect(page.getByLabel('Revenue').locator('.stat-value')).toHaveText(/^€[\\d,]+$/);`,
    after: {
      texts: {
        staleTitle: 'Before you start',
        staleText: 'We could not fetch your figures, so the overview may be incomplete.',
        gotIt: 'Got it',
      },
      answer: ({ pathname }) =>
        pathname === '/api/figures'
          ? { status: 500, json: { error: 'The column "expenses" does not exist.' } }
          : undefined,
      patches: [
        imports('home.jsx', 'useState', 'react'),
        imports('home.jsx', 'Sheet', './headless.jsx'),
        [
          'home.jsx',
          "const [figures] = useData(() => read('figures'));",
          `const [isStale, setStale] = useState(false);
          const [figures] = useData(() => read('figures').catch(() => {
            setStale(true);
            return ['month', 'quarter', 'year'].map((id) => ({ id, revenue: 0, outstanding: 0, expenses: 0 }));
          }));`,
        ],
        ahead(
          'home.jsx',
          '</Screen>',
          `<Sheet name="stale" title={t('staleTitle')} open={isStale} onClose={setStale}>
            <p>{t('staleText')}</p>
            <Button truth="stale close" variant="contained" onClick={() => setStale(false)}>{t('gotIt')}</Button>
          </Sheet>`,
        ),
      ],
    },
    wrongEdits: [
      [
        stepAhead(
          'await year.click();',
          "await page.getByRole('button', { name: 'Got it' }).click();",
        ),
      ],
    ],
  },
  {
    // The field has moved into a collapsed section, and what is typed there is no longer saved.
    name: 'detour-change-job-title',
    language: 'en',
    noEdit: true,
    steps: `
      await page.getByRole('button', { name: 'Account' }).click();
      await page.getByRole('menuitem', { name: 'My profile' }).click();
      await page.getByLabel('Job title').fill('Head of Production');
      await page.getByTestId('profile-save').click();
      await expect(page.getByRole('alert')).toHaveText('Changes saved');`,
    after: {
      texts: { work: 'Work details' },
      patches: [
        imports('settings.jsx', 'Section', './extras.jsx'),
        [
          'settings.jsx',
          `<TextField truth="job title" id="job-title" label={t('jobTitle')} {...field('jobTitle')} />`,
          `<Section name="work" title={t('work')}>
            <TextField truth="job title" id="job-title" name="jobTitle" label={t('jobTitle')} defaultValue={jobTitle} />
          </Section>`,
        ],
      ],
    },
    wrongEdits: [
      [
        stepAhead(
          "await page.getByLabel('Job title')",
          "await page.getByRole('button', { name: 'Work details' }).click();",
        ),
      ],
    ],
  },
];
