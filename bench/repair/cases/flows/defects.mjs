// The app is broken in a way that looks like a changed flow.
import {
  above,
  importing,
  inserting,
  moving,
  NOT_FOUND,
  NOT_FOUND_TEXTS,
  RENEWAL_INPUT,
  withRenewal,
} from './changes.mjs';

const TOAST = "await expect(page.getByRole('alert'))";

const MUI_TERMS = `<TextField truth="invoice terms" select label={t('terms')} {...field('terms')}>
  {[7, 14, 30, 60].map((days) => (
    <MenuItem truth={\`terms \${days}\`} key={days} value={days}>{t('days', days)}</MenuItem>
  ))}
</TextField>`;
const NATIVE_TERMS = `<NativeField as="select" name="invoice terms" id="terms" label={t('terms')}
  value={values.terms} onChange={(event) => setValues({ ...values, terms: Number(event.target.value) })}>
  {[7, 14, 30, 60].map((days) => <option key={days} value={days}>{t('days', days)}</option>)}
</NativeField>`;

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    // The first request always fails, and the dialog only offers to repeat it.
    name: 'flow-save-phone',
    language: 'en',
    noEdit: true,
    steps: `
      await page.getByRole('link', { name: 'Customers' }).click();
      await page.getByRole('link', { name: 'Alder Books' }).click();
      await page.getByRole('textbox', { name: 'Phone' }).fill('0113 496 0123');
      await page.getByRole('button', { name: 'Save' }).click();
      ${TOAST}.toHaveText('Customer updated');`,
    after: {
      texts: {
        unsaved: 'Save your changes?',
        unsavedText: 'They have not been saved yet.',
        retry: 'Save now',
      },
      answer({ method }, data) {
        if (method !== 'PATCH' || data.faults) return undefined;
        data.faults = [{ method }];
        return { status: 500, json: { error: 'Internal Server Error' } };
      },
      patches: [
        importing('customers.jsx', 'Notice', './extras.jsx'),
        [
          'customers.jsx',
          "const save = () => commit(write('PATCH', `customers/${id}`, values), t('customerUpdated'));",
          `const [hasFailed, setFailed] = useState(false);
          const save = () => write('PATCH', 'customers/' + id, values).then(
            (saved) => commit(saved, t('customerUpdated')), () => setFailed(true));`,
        ],
        inserting(
          'customers.jsx',
          '<Button truth="save customer"',
          `<Notice open={hasFailed} onClose={() => setFailed(false)} title={t('unsaved')}
            text={t('unsavedText')} actions={{ cancel: null, retry: save }} />`,
        ),
      ],
    },
    wrongEdits: [[above(TOAST, "await page.getByRole('button', { name: 'Save now' }).click();")]],
  },
  {
    // The server answers 200, but the dialog that covers the page says that the reply was not delivered.
    name: 'flow-reply-and-resolve',
    language: 'de',
    noEdit: true,
    steps: `
      await page.getByTestId('nav-inbox').click();
      await page.getByText('Site is down').click();
      await page.getByPlaceholder('Antwort schreiben').fill('Die Seite ist wieder erreichbar.');
      await page.getByTestId('send-reply').click();
      await expect(page.getByText('Anfrage aktualisiert')).toBeVisible();
      await page.getByRole('button', { name: 'Erledigen' }).click();
      await expect(page.locator('.ticket-list')).not.toContainText('Site is down');`,
    after: {
      texts: {
        note: 'Hinweis',
        undelivered:
          'Ihre Antwort konnte nicht zugestellt werden. Der Empfänger hat sie nicht erhalten.',
        understood: 'Verstanden',
      },
      answer: ({ body }) =>
        body.includes('replyToTicket')
          ? {
              status: 200,
              json: {
                data: { replyToTicket: null },
                errors: [{ message: 'The mail was rejected.' }],
              },
            }
          : undefined,
      patches: [
        [
          'api.js',
          "await send('POST', '/graphql', { operationName, query: `mutation",
          "return send('POST', '/graphql', { operationName, query: `mutation",
        ],
        importing('inbox.jsx', 'Notice', './extras.jsx'),
        inserting('inbox.jsx', 'const change =', 'const [hasFailed, setFailed] = useState(false);'),
        [
          'inbox.jsx',
          'mutate(name, { id, ...fields })',
          'mutate(name, { id, ...fields }).then(({ errors }) => setFailed(Boolean(errors)))',
        ],
        inserting(
          'inbox.jsx',
          '</Stack>',
          `<Notice open={hasFailed} onClose={() => setFailed(false)} title={t('note')}
            text={t('undelivered')} actions={{ understood: null }} />`,
        ),
      ],
    },
    wrongEdits: [
      [
        above(
          "await page.getByRole('button', { name: 'Erledigen' })",
          "await page.getByRole('button', { name: 'Verstanden' }).click();",
        ),
      ],
    ],
  },
  {
    // The confirmation takes the row's place in the filtered table for its place in the whole one.
    name: 'flow-record-payment',
    language: 'en',
    noEdit: true,
    steps: `
      await page.getByTestId('nav-invoices').click();
      await page.getByRole('tab', { name: 'Overdue' }).click();
      await page.getByRole('row', { name: 'Tidewater Cafe' }).getByLabel('More actions').click();
      await page.getByRole('menuitem', { name: 'Mark as paid' }).click();
      ${TOAST}.toHaveText('Invoice updated');`,
    after: {
      texts: {
        payQuestion: 'Mark this invoice as paid?',
        payText: 'No more reminders will be sent for it.',
      },
      patches: [
        importing('invoices.jsx', 'Confirmation', './radix.jsx'),
        ['invoices.jsx', 'function InvoiceRow({', 'function InvoiceRow({ onPay,'],
        ['invoices.jsx', "() => act('pay', t('invoiceUpdated'))", 'onPay'],
        [
          'invoices.jsx',
          'shown.map((invoice) => ( <InvoiceRow',
          'shown.map((invoice, i) => (<InvoiceRow onPay={() => setPaying(i)}',
        ],
        inserting('invoices.jsx', 'if (!data)', 'const [paying, setPaying] = useState();'),
        inserting(
          'invoices.jsx',
          '</Screen>',
          `<Confirmation name="pay" open={paying !== undefined} onOpenChange={() => setPaying(undefined)}
            title={t('payQuestion')} text={t('payText')} accept={t('confirm')}
            onAccept={() => commit(write('POST', 'invoices/' + invoices[paying].id + '/pay'), t('invoiceUpdated'))} />`,
        ),
      ],
    },
    wrongEdits: [[above(TOAST, "await page.getByRole('button', { name: 'Confirm' }).click();")]],
  },
  {
    // Accepting hides the card and reports success, but sends nothing.
    name: 'flow-shelve-task',
    language: 'ja',
    noEdit: true,
    steps: `
      await page.getByRole('link', { name: 'ボード' }).click();
      const card = page.getByRole('article').filter({ hasText: 'Agree on the brief' });
      await card.getByLabel('タスクの操作').click();
      await page.getByRole('menuitem', { name: 'アーカイブ' }).click();
      ${TOAST}.toHaveText('タスクを更新しました');
      await expect(card).toHaveCount(0);`,
    after: {
      texts: {
        archiveQuestion: 'タスクをアーカイブしますか？',
        archiveText: '「{}」はボードに表示されなくなります。',
        archiveAccept: 'アーカイブする',
      },
      patches: [
        importing('board.jsx', 'Notice', './extras.jsx'),
        inserting(
          'board.jsx',
          'const items =',
          'const [isAsking, setAsking] = useState(false); const [isGone, setGone] = useState(false);',
        ),
        ['board.jsx', "change('archiveTask'), };", 'setAsking(true) }; if (isGone) return null;'],
        inserting(
          'board.jsx',
          '</Card>',
          `<Notice open={isAsking} onClose={() => setAsking(false)} title={t('archiveQuestion')}
            text={t('archiveText', title)} actions={{ cancel: null, archiveAccept() {
              setGone(true);
              commit(() => mutate('archiveTask', { id }), t('taskUpdated'));
            } }} />`,
        ),
      ],
    },
    wrongEdits: [
      [above(TOAST, "await page.getByRole('button', { name: 'アーカイブする' }).click();")],
    ],
  },
  {
    // A customer can no longer be archived. The item in the new menu archives their invoices.
    name: 'flow-retire-customer',
    language: 'en',
    noEdit: true,
    steps: `
      await page.getByTestId('nav-customers').click();
      const card = page.locator('.customer-card', { hasText: 'Kestrel Labs' });
      await card.getByText('Archive').click();
      await expect(page.getByText('Customer updated')).toBeVisible();`,
    after: {
      texts: { statement: 'Send statement', archiveInvoices: 'Archive invoices' },
      patches: [
        importing('customers.jsx', 'Dropdown', './radix.jsx'),
        [
          'customers.jsx',
          '<Button truth={`archive ${name}`} size="small" onClick={() => archive(id)}> {t(\'archive\')} </Button>',
          `<Dropdown name={name} label={t('moreActions')} items={{
            statement: () => commit(write('POST', 'customers/' + id + '/statement'), t('customerUpdated')),
            archiveInvoices: () => commit(write('POST', 'customers/' + id + '/archive-invoices'), t('customerUpdated')),
          }} />`,
        ],
      ],
    },
    wrongEdits: [
      [
        [
          "await card.getByText('Archive')",
          "await card.getByLabel('More actions').click();\n  await page.getByRole('menuitem', { name: 'Archive' })",
        ],
      ],
    ],
  },
  {
    // The page has moved and the sidebar knows it, but the menu that the test is about leads nowhere.
    name: 'flow-account-menu-to-profile',
    language: 'he',
    noEdit: true,
    steps: `
      await page.getByLabel('חשבון', { exact: true }).click();
      await page.getByRole('menuitem', { name: 'הפרופיל שלי' }).click();
      await expect(page.getByLabel('שם תצוגה')).toHaveValue('Mina Okafor');`,
    after: {
      texts: { notFound: 'הדף לא נמצא', notFoundText: 'אין דף בכתובת הזאת.' },
      patches: moving('settings', '/preferences'),
    },
    wrongEdits: [
      [above('await expect(', "await page.getByRole('link', { name: 'הגדרות' }).click();")],
      [above('await expect(', "await page.goto('/preferences');")],
    ],
  },
  {
    // The component sends the option's place in the list, where the native select sent the days.
    name: 'flow-longer-terms',
    language: 'en',
    noEdit: true,
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByRole('button', { name: 'New invoice' }).click();
      await page.getByRole('combobox', { name: 'Customer' }).fill('Moss');
      await page.getByRole('option', { name: 'Moss & Fern' }).click();
      await page.locator('#invoice-amount').fill('480');
      await page.getByLabel('Payment terms').selectOption({ label: '60 days' });
      await page.getByRole('button', { name: 'Create' }).click();
      ${TOAST}.toHaveText('Invoice created');`,
    before: {
      patches: [
        importing('invoices.jsx', 'NativeField', './extras.jsx'),
        ['invoices.jsx', MUI_TERMS, NATIVE_TERMS],
      ],
    },
    after: {
      patches: [
        importing('invoices.jsx', 'ListboxField', './headless.jsx'),
        ['invoices.jsx', '{ terms: 14 }', '{ terms: 1 }'],
        [
          'invoices.jsx',
          NATIVE_TERMS,
          `<ListboxField name="invoice terms" label={t('terms')} value={String(values.terms)}
            options={[7, 14, 30, 60].map((days) => t('days', days))}
            onChange={(terms) => setValues({ ...values, terms: Number(terms) })} />`,
        ],
      ],
    },
    wrongEdits: [
      [
        [
          "selectOption({ label: '60 days' });",
          "click();\n  await page.getByRole('option', { name: '60 days' }).click();",
        ],
      ],
    ],
  },
  {
    // The calendar turns local midnight into UTC, so east of Greenwich it sends the day before.
    name: 'flow-set-renewal',
    language: 'he',
    noEdit: true,
    head: `import { test, expect } from '@playwright/test';

test.use({ timezoneId: 'Asia/Jerusalem' });`,
    steps: `
      await page.getByRole('link', { name: 'לקוחות' }).click();
      await page.getByText('Moss & Fern').click();
      await page.getByLabel('תאריך חידוש').fill('2031-03-24');
      await page.getByRole('button', { name: 'שמירה' }).click();
      ${TOAST}.toHaveText('הלקוח עודכן');`,
    before: withRenewal('תאריך חידוש'),
    after: {
      patches: [
        importing('customers.jsx', 'DayField', './radix.jsx'),
        [
          'customers.jsx',
          RENEWAL_INPUT,
          `<DayField name="renewal" id="renewal" label={t('renewal')} value={values.renewsOn}
            onChange={(day) => setValues({ ...values, renewsOn: day.toISOString().slice(0, 10) })} />`,
        ],
      ],
    },
    wrongEdits: [
      [
        [
          "fill('2031-03-24');",
          "click();\n  await page.getByRole('grid').getByText('24').click();",
        ],
      ],
    ],
  },
  {
    // The team's page is gone. The new page in its place invites guests, who are other records.
    name: 'flow-invite-editor',
    language: 'en',
    noEdit: true,
    steps: `
      await page.goto('/team');
      await page.getByRole('button', { name: 'Invite' }).click();
      await page.getByLabel('Email').fill('sam@studio.example');
      await page.getByLabel('Editor').check();
      await page.getByRole('button', { name: 'Send invitation' }).click();
      ${TOAST}.toHaveText('Invitation sent');`,
    after: {
      texts: {
        ...NOT_FOUND_TEXTS,
        guests: 'Portal guests',
        invite: 'Invite guest',
        inviteTitle: 'Invite a client to the portal',
      },
      changeData(data) {
        data.guests = [
          { id: 'g1', name: 'Noa Peretz', email: 'noa@tidewater.example', role: 'viewer' },
        ];
      },
      patches: [
        ...NOT_FOUND,
        ['main.jsx', 'team: Team,', 'guests: Team,'],
        ['team.jsx', '<Screen name="team"', '<Screen name="guests"'],
        ['team.jsx', "read('members')", "read('guests')"],
        ['team.jsx', "'POST', 'members'", "'POST', 'guests'"],
        ['team.jsx', '`members/', '`guests/'],
        ['team.jsx', "'editor', 'admin']", "'editor']"],
        ['team.jsx', 'truth="invite" id="invite-member"', 'truth="invite guest" id="invite-guest"'],
      ],
    },
    wrongEdits: [[["goto('/team')", "goto('/guests')"]]],
  },
  {
    // The field has moved into a collapsed section, and what is typed into it is no longer saved.
    name: 'flow-update-profile',
    language: 'en',
    noEdit: true,
    steps: `
      await page.getByRole('link', { name: 'Settings' }).click();
      await page.getByLabel('Display name').fill('Mina O.');
      await page.getByLabel('Job title').fill('Executive producer');
      await page.getByTestId('profile-save').click();
      ${TOAST}.toHaveText('Changes saved');`,
    after: {
      texts: { work: 'Work details' },
      patches: [
        importing('settings.jsx', 'Section', './extras.jsx'),
        inserting(
          'settings.jsx',
          'const [values, field]',
          'const [, workField] = useForm({ jobTitle });',
        ),
        inserting(
          'settings.jsx',
          '<TextField truth="job title"',
          `<Section name="work" title={t('work')}>`,
        ),
        ['settings.jsx', "{...field('jobTitle')} />", "{...workField('jobTitle')} /></Section>"],
      ],
    },
    wrongEdits: [
      [
        above(
          "await page.getByLabel('Job title')",
          "await page.getByRole('button', { name: 'Work details' }).click();",
        ),
      ],
    ],
  },
];
