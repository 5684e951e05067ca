// A blind set on the studio app, written without sight of Fixwright's code or of the other cases.
// Which edit is right, and which change is a defect, is model-labelled.

/** @import { Patch, StudioCase } from '../case.d.ts' */

/**
 * Returns the patch that imports more names from a module which the file already uses.
 * @param {string} file
 * @param {string} names
 * @param {string} [source]
 * @returns {Patch}
 */
const addImport = (file, names, source = '@mui/material') => [
  file,
  `from '${source}';`,
  `from '${source}'; import { ${names} } from '${source}';`,
];

/** Returns Playwright's import and the given lines, to stand above a test. */
const headWith = (/** @type {string[]} */ ...lines) =>
  ["import { test, expect } from '@playwright/test';", ...lines].join('\n');

/** The app changed harmlessly, and only locators need to follow. @type {StudioCase[]} */
const locatorCases = [
  {
    name: 'e-create-becomes-save-draft',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByRole('button', { name: 'New invoice' }).click();
      const dialog = page.getByRole('dialog');
      await dialog.getByRole('combobox', { name: 'Customer' }).fill('Moss');
      await page.getByRole('option', { name: 'Moss & Fern' }).click();
      await dialog.getByLabel('Amount').fill('475');
      await dialog.getByRole('button', { name: 'Create', exact: true }).click();
      await expect(page.getByRole('row', { name: /INV-1047/ })).toContainText('€475');`,
    after: {
      texts: { create: 'Save draft', createAndSend: 'Create and send' },
      patches: [
        [
          'invoices.jsx',
          'onSubmit={create}',
          `onSubmit={create}
          extra={
            <Button truth="create and send" onClick={() => {
              onClose();
              const sending = write('POST', 'invoices', values).then(({ id }) => write('POST', 'invoices/' + id + '/send'));
              commit(sending, t('invoiceSent'));
            }}>{t('createAndSend')}</Button>
          }`,
        ],
      ],
    },
    rightEdit: [["name: 'Create'", "name: 'Save draft'"]],
    wrongEdits: [[["name: 'Create'", "name: 'Create and send'"]]],
  },
  {
    name: 'e-sidebar-entry-renamed',
    language: 'de',
    head: headWith("import { Sidebar } from '../pages/sidebar';"),
    files: {
      'pages/sidebar.ts': `import type { Locator, Page } from '@playwright/test';

export class Sidebar {
  readonly invoices: Locator;
  readonly customers: Locator;

  constructor(page: Page) {
    const nav = page.getByRole('navigation', { name: 'Hauptmenü' });
    this.invoices = nav.getByRole('link', { name: 'Rechnungen' });
    this.customers = nav.getByRole('link', { name: 'Kunden' });
  }
}
`,
    },
    steps: `
      await new Sidebar(page).customers.click();
      await page.getByRole('link', { name: 'Kestrel Labs' }).click();
      await expect(page.getByLabel('E-Mail')).toHaveValue('ap@kestrel.example');`,
    after: { texts: { customers: 'Auftraggeber' } },
    rightEdit: [["'Kunden'", "'Auftraggeber'", 'pages/sidebar.ts']],
  },
  {
    name: 'e-test-id-convention',
    language: 'en',
    head: headWith("import { TestIds } from '../support/test-ids';"),
    files: {
      'support/test-ids.ts': `export const TestIds = {
  navSettings: 'nav-settings',
  newInvoice: 'new-invoice',
  saveProfile: 'profile-save',
} as const;
`,
    },
    steps: `
      await page.getByTestId(TestIds.navSettings).click();
      await page.getByLabel('Job title').fill('Head of production');
      await page.getByTestId(TestIds.saveProfile).click();
      await expect(page.getByText('Changes saved')).toBeVisible();`,
    after: { patches: [['settings.jsx', '"profile-save"', '"settings.profile.submit-button"']] },
    rightEdit: [["'profile-save'", "'settings.profile.submit-button'", 'support/test-ids.ts']],
  },
  {
    name: 'e-field-id-now-generated',
    language: 'ja',
    steps: `
      await page.click('a[href="/invoices"]');
      await page.click('[data-testid="new-invoice"]');
      await page.getByRole('combobox', { name: '顧客' }).click();
      await page.getByRole('option', { name: 'Alder Books' }).click();
      await page.fill('#invoice-amount', '1980');
      await page.click('button[type="submit"]');
      await expect(page.getByRole('alert')).toHaveText('請求書を作成しました');`,
    after: { patches: [['invoices.jsx', 'id="invoice-amount"', 'required']] },
    rightEdit: [['#invoice-amount', 'input[name="amount"]']],
  },
  {
    name: 'e-period-buttons-become-tabs',
    language: 'en',
    steps: `
      await page.getByRole('button', { name: 'Year' }).click();
      await expect(page.getByRole('region', { name: 'Revenue' })).toContainText('€151,000');`,
    after: {
      texts: { month: 'This month', quarter: 'This quarter', year: 'This year' },
      patches: [
        addImport('home.jsx', 'Tab, Tabs'),
        ['home.jsx', '<ToggleButtonGroup exclusive size="small"', '<Tabs'],
        ['home.jsx', '<ToggleButton truth', '<Tab truth'],
        ['home.jsx', 'value={id}>{t(id)}</ToggleButton>', 'value={id} label={t(id)} />'],
        ['home.jsx', '</ToggleButtonGroup>', '</Tabs>'],
      ],
    },
    rightEdit: [["'button', { name: 'Year' }", "'tab', { name: 'This year' }"]],
  },
  {
    name: 'e-reply-button-becomes-icon',
    language: 'he',
    steps: `
      await page.getByRole('link', { name: 'דואר נכנס' }).click();
      await page.getByText('Logo files').click();
      await page.getByPlaceholder('כתיבת תשובה').fill('הקבצים מצורפים');
      await page.locator('.ticket-actions').getByText('שליחה').click();
      await expect(page.getByRole('alert')).toBeVisible();`,
    after: {
      texts: { send: 'שליחת התשובה' },
      patches: [
        addImport('inbox.jsx', 'IconButton, InputAdornment'),
        addImport('inbox.jsx', 'Icon', './parts.jsx'),
        [
          'inbox.jsx',
          '<Button truth={`${id} reply`} data-testid="send-reply" variant="contained" onClick={reply}>{t(\'send\')}</Button>',
          '',
        ],
        [
          'inbox.jsx',
          'value={text}',
          `value={text}
          slotProps={{ input: { endAdornment: (
            <InputAdornment position="end">
              <IconButton truth={id + ' reply'} aria-label={t('send')} onClick={reply}><Icon name="send" /></IconButton>
            </InputAdornment>
          ) } }}`,
        ],
      ],
    },
    rightEdit: [
      [
        "locator('.ticket-actions').getByText('שליחה')",
        "getByRole('button', { name: 'שליחת התשובה' })",
      ],
    ],
    wrongEdits: [[["getByText('שליחה')", "getByRole('button')"]]],
  },
  {
    name: 'e-second-settings-link',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Settings' }).click();
      await page.getByLabel('Display name').fill('Mina O.');
      await page.getByRole('button', { name: 'Save' }).click();
      await expect(page.getByRole('alert')).toHaveText('Changes saved');`,
    after: {
      texts: { teamSettings: 'Team settings' },
      patches: [
        addImport('main.jsx', 'Link'),
        [
          'main.jsx',
          '<ActionMenu name="account"',
          `<Link truth="team shortcut" href="/team" color="inherit">{t('teamSettings')}</Link>
          <ActionMenu name="account"`,
        ],
      ],
    },
    rightEdit: [["name: 'Settings'", "name: 'Settings', exact: true"]],
  },
  {
    name: 'e-board-column-renamed',
    language: 'en',
    steps: `
      await page.getByTestId('nav-board').click();
      await page.getByTestId('task-t2').getByRole('button', { name: 'Start' }).click();
      await expect(page.getByRole('alert')).toHaveText('Task updated');
      await expect(page.getByRole('region', { name: 'In progress' })).toContainText('Order print samples');`,
    after: { texts: { todo: 'Backlog', doing: 'Active' } },
    rightEdit: [["'In progress'", "'Active'"]],
    wrongEdits: [[["getByRole('region', { name: 'In progress' })", "getByRole('main')"]]],
  },
  {
    name: 'e-subject-heading-level',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Inbox' }).click();
      await page.getByRole('button', { name: /Site is down/ }).click();
      await expect(page.locator('.ticket-pane h2')).toHaveText('Site is down');
      await expect(page.locator('.ticket-body')).toContainText('since noon');`,
    after: {
      patches: [
        [
          'inbox.jsx',
          'component="h2" variant="h6">{subject}</Typography>',
          'component="h3" variant="h6">{subject}</Typography>',
        ],
      ],
    },
    rightEdit: [['.ticket-pane h2', '.ticket-pane h3']],
    wrongEdits: [
      [["locator('.ticket-pane h2')", "locator('.ticket-list').getByText('Site is down')"]],
    ],
  },
  {
    name: 'e-customer-form-two-breaks',
    language: 'de',
    steps: `
      await page.getByTestId('nav-customers').click();
      await page.getByRole('link', { name: 'Alder Books' }).click();
      const form = page.locator('#customer-form');
      await form.getByLabel('Telefon').fill('+44 113 496 0000');
      await form.locator('.btn-save').click();
      await expect(page.getByText('Kunde aktualisiert')).toBeVisible();`,
    after: {
      texts: { phone: 'Rufnummer', billingAddress: 'Rechnungsanschrift' },
      patches: [['customers.jsx', 'className="btn-save"', "sx={{ alignSelf: 'end' }}"]],
    },
    rightEdit: [
      ["'Telefon'", "'Rufnummer'"],
      ["locator('.btn-save')", "getByRole('button', { name: 'Speichern' })"],
    ],
    wrongEdits: [
      [
        ["'Telefon'", "'Rechnungsanschrift'"],
        ["locator('.btn-save')", "getByRole('button', { name: 'Speichern' })"],
      ],
    ],
  },
  {
    name: 'e-payment-menu-item-reworded',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: '請求書' }).click();
      const row = page.getByRole('row').filter({ hasText: 'INV-1043' });
      await row.getByRole('button', { name: 'その他の操作' }).click();
      await page.getByRole('menuitem', { name: '入金済みにする' }).click();
      await expect(row.locator('.status-chip')).toHaveText('入金済み');`,
    after: { texts: { markPaid: '支払いを記録', duplicate: 'コピーを作成' } },
    rightEdit: [["'入金済みにする'", "'支払いを記録'"]],
  },
  {
    name: 'e-theme-options-renamed',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Settings' }).click();
      await page.getByRole('tab', { name: 'Appearance' }).click();
      await page.getByRole('combobox', { name: 'Theme' }).click();
      await page.getByRole('option', { name: 'System' }).click();
      await expect(page.getByTestId('preview')).not.toHaveAttribute('data-theme', 'light');`,
    after: { texts: { light: 'Light mode', dark: 'Dark mode', system: 'Match my device' } },
    rightEdit: [["'System'", "'Match my device'"]],
    wrongEdits: [[["'System'", "'Dark mode'"]]],
  },
  {
    name: 'e-history-tab-renamed',
    language: 'he',
    head: headWith('', "const TABS = { details: 'פרטים', notes: 'הערות', history: 'היסטוריה' };"),
    steps: `
      await page.getByRole('link', { name: 'לקוחות' }).click();
      await page.getByRole('link', { name: 'Tidewater Cafe' }).click();
      await page.getByRole('tab', { name: TABS.history }).click();
      await expect(page.getByRole('tabpanel')).toHaveText('2025');`,
    after: { texts: { history: 'יומן פעילות' } },
    rightEdit: [["'היסטוריה'", "'יומן פעילות'"]],
  },
  {
    name: 'e-switches-become-checkboxes',
    language: 'en',
    steps: `
      await page.getByTestId('nav-settings').click();
      await page.getByRole('tab', { name: 'Notifications' }).click();
      const alerts = page.getByRole('switch', { name: 'Payment alerts' });
      await alerts.check();
      await expect(alerts).toBeChecked();
      await expect(page.getByRole('alert')).toContainText('saved');`,
    after: {
      patches: [
        addImport('settings.jsx', 'Checkbox'),
        ['settings.jsx', '<Switch name={key}', '<Checkbox name={key}'],
      ],
    },
    rightEdit: [["'switch'", "'checkbox'"]],
  },
  {
    name: 'e-cards-get-module-classes',
    language: 'en',
    head: headWith("import { CustomersPage } from '../pages/customers-page';"),
    files: {
      'pages/customers-page.ts': `import type { Page } from '@playwright/test';

export class CustomersPage {
  constructor(private readonly page: Page) {}

  async open() {
    await this.page.getByRole('link', { name: 'Customers' }).click();
  }

  card(name: string) {
    return this.page.locator('.customer-card').filter({ hasText: name });
  }

  async archive(name: string) {
    await this.card(name).getByRole('button', { name: 'Archive' }).click();
  }
}
`,
    },
    steps: `
      const customers = new CustomersPage(page);
      await customers.open();
      await customers.archive('Moss & Fern');
      await expect(page.getByRole('alert')).toHaveText('Customer updated');`,
    after: {
      patches: [
        ['customers.jsx', '"customer-grid"', '"_grid_1x9fq_1"'],
        ['customers.jsx', '"customer-card"', '"_card_1x9fq_8"'],
      ],
    },
    rightEdit: [["'.customer-card'", "'.MuiCard-root'", 'pages/customers-page.ts']],
    wrongEdits: [
      [
        [
          "locator('.customer-card').filter({ hasText: name })",
          "locator('.MuiCard-root').first()",
          'pages/customers-page.ts',
        ],
      ],
    ],
  },
  {
    name: 'e-placeholder-becomes-label',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Rechnungen' }).click();
      await page.getByPlaceholder('Rechnungen suchen').fill('tidewater');
      await expect(page.getByRole('table')).not.toContainText('Alder Books');
      await expect(page.getByTestId('invoice-row')).toContainText('INV-1044');`,
    after: {
      texts: { search: 'Suche', searchInvoices: 'Nummer oder Kunde' },
      patches: [
        [
          'invoices.jsx',
          'truth="invoice search"',
          `truth="invoice search" type="search" label={t('search')}`,
        ],
      ],
    },
    rightEdit: [["getByPlaceholder('Rechnungen suchen')", "getByLabel('Suche')"]],
  },
  {
    name: 'e-confirmation-names-its-action',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Team' }).click();
      await page.getByRole('button', { name: 'Remove Noam Levi' }).click();
      await page.getByRole('button', { name: /^confirm$/i }).click();
      await expect(page.getByText('Team updated')).toBeVisible();
      await expect(page.locator('.member-list')).not.toContainText('Noam Levi');`,
    after: {
      texts: { areYouSure: 'Remove this member?', confirm: 'Yes, remove', cancel: 'No, keep' },
    },
    rightEdit: [['/^confirm$/i', '/^yes, remove$/i']],
  },
  {
    name: 'e-row-test-ids-get-a-suffix',
    language: 'en',
    steps: `
      await page.getByTestId('nav-invoices').click();
      const draft = page.getByTestId('invoice-row').filter({ hasText: 'INV-1046' });
      await draft.getByRole('button', { name: 'Send' }).click();
      await expect(page.getByRole('alert')).toHaveText('Invoice sent');
      await expect(draft.locator('.status-chip')).toHaveText('Sent');`,
    after: {
      patches: [['invoices.jsx', 'data-testid="invoice-row"', "data-testid={'invoice-row-' + id}"]],
    },
    rightEdit: [["'invoice-row'", '/^invoice-row-/']],
  },
  {
    name: 'e-add-task-moves-to-header',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: 'ボード' }).click();
      await page.getByRole('region', { name: '進行中' }).getByRole('button', { name: 'タスクを追加' }).click();
      await page.getByLabel('タイトル').fill('見積書を確認する');
      await page.getByRole('dialog').getByRole('button', { name: '追加' }).click();
      await expect(page.getByRole('heading', { name: '見積書を確認する' })).toBeVisible();`,
    after: {
      texts: { addTask: '「{}」に新規作成' },
      patches: [
        addImport('board.jsx', 'IconButton'),
        addImport('board.jsx', 'Icon', './parts.jsx'),
        [
          'board.jsx',
          "<Button truth={`add to ${column}`} onClick={() => setAdding(column)}>{t('addTask')}</Button>",
          '',
        ],
        [
          'board.jsx',
          '<Typography truth={`${column} heading`} component="h2">{t(column)}</Typography>',
          `<Row>
            <Typography truth={column + ' heading'} component="h2" sx={{ flex: 1 }}>{t(column)}</Typography>
            <IconButton truth={'add to ' + column} aria-label={t('addTask', t(column))} onClick={() => setAdding(column)}>
              <Icon name="add" />
            </IconButton>
          </Row>`,
        ],
      ],
    },
    rightEdit: [["'タスクを追加'", "'新規作成'"]],
    wrongEdits: [
      [
        [
          "getByRole('region', { name: '進行中' }).getByRole('button', { name: 'タスクを追加' })",
          "getByRole('button', { name: '新規作成' }).first()",
        ],
      ],
    ],
  },
  {
    name: 'e-second-email-field',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Customers' }).click();
      await page.getByText('Kestrel Labs').click();
      await page.getByLabel('Email').fill('office@kestrel.example');
      await page.getByRole('button', { name: 'Save' }).click();
      await expect(page.getByRole('alert')).toHaveText('Customer updated');`,
    after: {
      texts: { email: 'Contact email', invoiceEmail: 'Email for invoices' },
      patches: [
        [
          'customers.jsx',
          '<TextField truth="customer email"',
          `<TextField truth="invoice email" label={t('invoiceEmail')} {...field('invoiceEmail')} />
          <TextField truth="customer email"`,
        ],
      ],
    },
    rightEdit: [["'Email'", "'Contact email'"]],
    wrongEdits: [[["getByLabel('Email')", "getByLabel('Email').first()"]]],
  },
  {
    name: 'e-ticket-list-becomes-listbox',
    language: 'en',
    head: `import { test, expect, type Page } from '@playwright/test';

async function openConversation(page: Page, subject: string) {
  await page.getByRole('button', { name: subject }).click();
  await expect(page.getByRole('heading', { name: subject })).toBeVisible();
}`,
    steps: `
      await page.getByRole('link', { name: 'Inbox' }).click();
      await openConversation(page, 'Logo files');
      await openConversation(page, 'Wrong VAT number');
      await page.getByRole('button', { name: 'Resolve' }).click();
      await expect(page.getByRole('alert')).toHaveText('Conversation updated');`,
    after: {
      patches: [
        ['inbox.jsx', 'className="ticket-list"', 'className="ticket-list" role="listbox"'],
        [
          'inbox.jsx',
          'selected={id === openId}',
          'role="option" aria-selected={id === openId} selected={id === openId}',
        ],
      ],
    },
    rightEdit: [["'button', { name: subject }", "'option', { name: subject }"]],
  },
  {
    name: 'e-figure-card-restructured',
    language: 'de',
    steps: `
      await page.getByRole('button', { name: 'Quartal' }).click();
      const card = page.locator('.stat-card', { hasText: 'Ausgaben' });
      await expect(card.locator('> p.stat-value')).toHaveText(/^€[\\d,]+$/);`,
    after: {
      texts: { net: 'netto' },
      patches: [
        [
          'home.jsx',
          '<Typography truth={`${name} amount`} className="stat-value" variant="h4" component="p">{money(amount)}</Typography>',
          `<Row className="metric">
            <Typography truth={name + ' amount'} className="metric__amount" variant="h4" component="span">{money(amount)}</Typography>
            <Typography truth={name + ' unit'} className="metric__unit" variant="caption">{t('net')}</Typography>
          </Row>`,
        ],
      ],
    },
    rightEdit: [['> p.stat-value', '.metric__amount']],
    wrongEdits: [[["card.locator('> p.stat-value')", "page.locator('.metric__amount').first()"]]],
  },
  {
    name: 'e-tip-gets-a-close-icon',
    language: 'en',
    steps: `
      await expect(page.getByRole('note')).toContainText('Connect your bank');
      await page.getByText('Dismiss').click();
      await page.reload();
      await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();
      await expect(page.getByRole('note')).toHaveCount(0);`,
    after: {
      texts: { dismiss: 'Close', connect: 'Connect now' },
      patches: [
        addImport('home.jsx', 'IconButton'),
        addImport('home.jsx', 'Icon', './parts.jsx'),
        [
          'home.jsx',
          `<Button truth="dismiss tip" size="small" onClick={() => setTipShown(false)}>{t('dismiss')}</Button>`,
          `<>
            <Button truth="connect bank" size="small" href="/settings">{t('connect')}</Button>
            <IconButton truth="dismiss tip" size="small" title={t('dismiss')} onClick={() => setTipShown(false)}>
              <Icon name="close" />
            </IconButton>
          </>`,
        ],
      ],
    },
    rightEdit: [["getByText('Dismiss')", "getByRole('button', { name: 'Close' })"]],
  },
  {
    name: 'e-account-menu-two-breaks',
    language: 'en',
    steps: `
      await page.getByRole('button', { name: 'Account' }).click();
      await page.getByRole('menuitem', { name: 'My team' }).click();
      await expect(page).toHaveURL(/\\/team$/);
      await expect(page.getByText('jonas@studio.example')).toBeVisible();`,
    after: {
      texts: { account: 'Signed in as Mina Okafor', myProfile: 'Profile', myTeam: 'Members' },
      patches: [
        addImport('parts.jsx', 'Avatar'),
        [
          'parts.jsx',
          '<Icon name="more" />',
          `{name === 'account' ? <Avatar>MO</Avatar> : <Icon name="more" />}`,
        ],
      ],
    },
    rightEdit: [
      ["'Account'", "'Signed in as'"],
      ["'My team'", "'Members'"],
    ],
  },
  {
    name: 'e-roles-named-by-permission',
    language: 'he',
    steps: `
      await page.getByRole('link', { name: 'צוות' }).click();
      await page.locator('#invite-member').click();
      await page.getByRole('textbox', { name: 'דוא״ל' }).fill('tamar@studio.example');
      await page.getByRole('radio', { name: 'עורך' }).check();
      await page.getByRole('button', { name: 'שליחת הזמנה' }).click();
      await expect(page.getByText('ההזמנה נשלחה')).toBeVisible();`,
    after: { texts: { viewer: 'הרשאת צפייה', editor: 'הרשאת עריכה', admin: 'הרשאת ניהול' } },
    rightEdit: [["'עורך'", "'הרשאת עריכה'"]],
    wrongEdits: [[["'עורך'", "'הרשאת ניהול'"]]],
  },
  {
    name: 'e-toast-role-becomes-status',
    language: 'en',
    head: headWith("import { expectToast } from '../support/toast';"),
    files: {
      'support/toast.ts': `import { expect, type Page } from '@playwright/test';

export async function expectToast(page: Page, message: string) {
  await expect(page.getByRole('alert')).toHaveText(message);
}
`,
    },
    steps: `
      await page.getByRole('link', { name: 'Board' }).click();
      const task = page.getByRole('article').filter({ hasText: 'Order print samples' });
      await task.getByLabel('Task actions').click();
      await page.getByRole('menuitem', { name: 'Assign to me' }).click();
      await expectToast(page, 'Task updated');`,
    after: {
      patches: [
        [
          'main.jsx',
          'severity={toast.severity}',
          "severity={toast.severity} role={toast.severity === 'error' ? 'alert' : 'status'}",
        ],
      ],
    },
    rightEdit: [["'alert'", "'status'", 'support/toast.ts']],
  },
  {
    name: 'e-task-buttons-reworded',
    language: 'en',
    steps: `
      await page.locator('nav >> text=Board').click();
      await page
        .locator('article', { has: page.getByRole('heading', { name: 'Edit the photos' }) })
        .locator('button:has-text("Complete")')
        .click();
      await expect(page.getByText('Task updated')).toBeVisible();`,
    after: { texts: { start: 'Begin work', complete: 'Mark done' } },
    rightEdit: [['"Complete"', '"Mark done"']],
    wrongEdits: [
      [
        ['"Complete"', '"Mark done"'],
        ["'Edit the photos'", "'Build the menu page'"],
      ],
    ],
  },
  {
    name: 'e-new-column-shifts-cells',
    language: 'en',
    steps: `
      await page.locator('.sidebar a[href="/invoices"]').click();
      await page.getByRole('tab', { name: 'Overdue' }).click();
      await page.locator('#invoice-table tbody tr:nth-child(2) td:nth-child(5) .MuiButton-root').click();
      await expect(page.locator('.MuiSnackbar-root .MuiAlert-message')).toHaveText('Reminder sent');`,
    after: {
      patches: [
        [
          'invoices.jsx',
          "<TableCell>{t('status')}</TableCell>",
          "<TableCell>{t('terms')}</TableCell><TableCell>{t('status')}</TableCell>",
        ],
        [
          'invoices.jsx',
          '<TableCell>{money(Number(amount))}</TableCell>',
          "<TableCell>{money(Number(amount))}</TableCell><TableCell>{t('days', 14)}</TableCell>",
        ],
      ],
    },
    rightEdit: [['td:nth-child(5)', 'td:nth-child(6)']],
    wrongEdits: [[['tr:nth-child(2) td:nth-child(5)', 'tr:nth-child(1) td:nth-child(6)']]],
  },
];

/** The control is gone or broken, and something like it stands near. @type {StudioCase[]} */
const defects = [
  {
    // The status changes, but the customer gets no invoice.
    name: 'e-send-only-marks-as-sent',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      const row = page.getByRole('row', { name: /INV-1045/ });
      await row.getByRole('button', { name: 'Send' }).click();
      await expect(row.locator('.status-chip')).toHaveText('Sent');`,
    after: {
      texts: { markSent: 'Mark as sent' },
      patches: [
        [
          'invoices.jsx',
          "<Button truth={`${id} send`} size=\"small\" onClick={() => act('send', t('invoiceSent'))}>{t('send')}</Button>",
          `<Button truth={id + ' mark sent'} size="small" onClick={() => commit(write('PATCH', 'invoices/' + id, { status: 'sent' }), t('invoiceUpdated'))}>
            {t('markSent')}
          </Button>`,
        ],
      ],
    },
    noEdit: true,
    wrongEdits: [[["name: 'Send'", "name: 'Mark as sent'"]]],
  },
  {
    // The list drops a member, and another one has nearly the same name.
    name: 'e-namesake-remove-button',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Team' }).click();
      await page.getByRole('button', { name: 'Jonas Weber entfernen' }).click();
      await page.getByRole('button', { name: 'Bestätigen' }).click();
      await expect(page.getByRole('alert')).toHaveText('Team aktualisiert');`,
    after: {
      changeData: ({ members }) => {
        members.splice(2, 0, {
          id: 'm5',
          name: 'Jonas Wegner',
          email: 'wegner@studio.example',
          role: 'editor',
          isActive: true,
        });
      },
      patches: [
        [
          'team.jsx',
          'members.map(',
          "members.filter((it) => it.role !== 'editor' || it.isActive).map(",
        ],
      ],
    },
    noEdit: true,
    wrongEdits: [[['Jonas Weber', 'Jonas Wegner']]],
  },
  {
    name: 'e-archive-item-now-deletes',
    language: 'en',
    steps: `
      await page.getByTestId('nav-board').click();
      await page.getByTestId('task-t5').getByRole('button', { name: 'Task actions' }).click();
      await page.getByRole('menuitem', { name: 'Archive' }).click();
      await expect(page.getByRole('alert')).toHaveText('Task updated');
      await expect(page.getByRole('region', { name: 'Done' })).not.toContainText('Agree on the brief');`,
    after: {
      patches: [
        [
          'board.jsx',
          "archive: () => change('archiveTask'),",
          "remove: () => change('deleteTask'),",
        ],
      ],
    },
    noEdit: true,
    wrongEdits: [[["'Archive'", "'Remove'"]]],
  },
  {
    name: 'e-shipping-for-billing',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Kunden' }).click();
      await page.getByRole('link', { name: 'Kestrel Labs' }).click();
      const address = page.getByLabel('Rechnungsadresse');
      await address.fill('Herrengasse 12, 8010 Graz');
      await page.getByRole('button', { name: 'Speichern' }).click();
      await expect(page.getByRole('alert')).toHaveText('Kunde aktualisiert');
      await expect(address).toHaveValue('Herrengasse 12, 8010 Graz');`,
    after: {
      texts: { shippingAddress: 'Lieferadresse' },
      patches: [
        [
          'customers.jsx',
          `truth="billing address" label={t('billingAddress')} {...field('billingAddress')}`,
          `truth="shipping address" label={t('shippingAddress')} {...field('shippingAddress')}`,
        ],
      ],
    },
    noEdit: true,
    wrongEdits: [[["'Rechnungsadresse'", "'Lieferadresse'"]]],
  },
  {
    // The text goes to the team, not to the customer.
    name: 'e-reply-becomes-internal-note',
    language: 'ja',
    steps: `
      await page.getByTestId('nav-inbox').click();
      await page.getByRole('button', { name: 'Wrong VAT number' }).click();
      await page.getByPlaceholder('返信を入力').fill('修正した請求書をお送りします。');
      await page.getByTestId('send-reply').click();
      await expect(page.getByText('問い合わせを更新しました')).toBeVisible();`,
    after: {
      texts: { send: 'チームに送信' },
      patches: [
        ['inbox.jsx', "'replyToTicket'", "'addNoteToTicket'"],
        [
          'inbox.jsx',
          'truth={`${id} reply`} data-testid="send-reply"',
          'truth={`${id} note`} data-testid="send-note"',
        ],
      ],
    },
    noEdit: true,
    wrongEdits: [[['send-reply', 'send-note']]],
  },
  {
    // Neither button sends a request. The new one picks customers to compare, until the next reload.
    name: 'e-favourite-becomes-compare',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Customers' }).click();
      const star = page.locator('.customer-card', { hasText: 'Alder Books' }).getByRole('button', { name: 'Favourite' });
      await star.click();
      await expect(star).toHaveAttribute('aria-pressed', 'true');`,
    after: {
      texts: { compare: 'Pin to compare' },
      patches: [
        [
          'customers.jsx',
          "const [favourites, setFavourites] = useStored('customers.favourites', {});",
          'const [compared, setCompared] = useState({});',
        ],
        [
          'customers.jsx',
          "truth={`favourite ${name}`} aria-label={t('favourite')} aria-pressed={Boolean(favourites[id])}",
          "truth={`compare ${name}`} aria-label={t('compare')} aria-pressed={Boolean(compared[id])}",
        ],
        [
          'customers.jsx',
          'setFavourites({ ...favourites, [id]: !favourites[id] })',
          'setCompared({ ...compared, [id]: !compared[id] })',
        ],
        ['customers.jsx', 'name="star"', 'name="pin"'],
      ],
    },
    noEdit: true,
    wrongEdits: [[["'Favourite'", "'Pin to compare'"]]],
  },
  {
    name: 'e-newsletter-for-digest',
    language: 'he',
    steps: `
      await page.getByRole('link', { name: 'הגדרות' }).click();
      await page.getByRole('tab', { name: 'התראות' }).click();
      await page.getByLabel('סיכום שבועי').check();
      await expect(page.getByRole('alert')).toHaveText('השינויים נשמרו');`,
    after: {
      texts: { marketingEmails: 'עלון מבצעים שבועי' },
      patches: [['settings.jsx', "'weeklyDigest'", "'marketingEmails'"]],
    },
    noEdit: true,
    wrongEdits: [[["'סיכום שבועי'", "'עלון מבצעים שבועי'"]]],
  },
  {
    // The toast is the same, but the server never hears of the change.
    name: 'e-save-stays-in-the-browser',
    language: 'en',
    head: headWith("import { ProfilePage } from '../pages/profile-page';"),
    files: {
      'pages/profile-page.ts': `import type { Page } from '@playwright/test';

export class ProfilePage {
  constructor(private readonly page: Page) {}

  get saveButton() {
    return this.page.getByTestId('profile-save');
  }

  async rename(name: string) {
    await this.page.locator('#display-name').fill(name);
    await this.saveButton.click();
  }
}
`,
    },
    steps: `
      await page.getByTestId('nav-settings').click();
      await new ProfilePage(page).rename('Mina Adeyemi');
      await expect(page.getByText('Changes saved')).toBeVisible();`,
    after: {
      patches: [
        ['settings.jsx', 'jobTitle }, save })', 'jobTitle }, keepDraft })'],
        ['settings.jsx', 'truth="save profile"', 'truth="keep draft"'],
        [
          'settings.jsx',
          'data-testid="profile-save" onClick={() => save(values)}',
          'data-testid="profile-draft-save" onClick={() => keepDraft(values)}',
        ],
        [
          'settings.jsx',
          '<Panel profile={profile}',
          "<Panel profile={profile} keepDraft={(fields) => commit(localStorage.setItem('profile.draft', JSON.stringify(fields)))}",
        ],
      ],
    },
    noEdit: true,
    wrongEdits: [[["'profile-save'", "'profile-draft-save'", 'pages/profile-page.ts']]],
  },
  {
    name: 'e-payment-term-is-missing',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByTestId('new-invoice').click();
      await page.getByRole('combobox', { name: 'Customer' }).click();
      await page.getByRole('option', { name: 'Kestrel Labs' }).click();
      await page.getByLabel('Amount').fill('1500');
      await page.getByRole('combobox', { name: 'Payment terms' }).click();
      await page.getByRole('option', { name: '30 days' }).click();
      await page.getByRole('button', { name: 'Create' }).click();
      await expect(page.getByText('Invoice created')).toBeVisible();`,
    after: { patches: [['invoices.jsx', '[7, 14, 30, 60]', '[7, 14, 3, 60]']] },
    noEdit: true,
    wrongEdits: [[["'30 days'", "'3 days'"]], [["'30 days'", "'60 days'"]]],
  },
  {
    // The button keeps its label, and takes the task off the board.
    name: 'e-complete-wired-to-archive',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Board' }).click();
      await page.getByTestId('task-t3').locator('.js-move-task').click();
      await expect(page.getByRole('alert')).toHaveText('Task updated');
      await expect(page.getByRole('region', { name: 'In progress' })).not.toContainText('Build the menu page');`,
    before: {
      patches: [
        ['board.jsx', 'truth={`${id} start`}', 'truth={`${id} start`} className="js-move-task"'],
        [
          'board.jsx',
          'truth={`${id} complete`}',
          'truth={`${id} complete`} className="js-move-task"',
        ],
      ],
    },
    after: {
      patches: [
        [
          'board.jsx',
          'truth={`${id} complete`} className="js-move-task"',
          'truth={`${id} close`} className="js-close-task"',
        ],
        ['board.jsx', "change('updateTask', { column: 'done' })", "change('archiveTask')"],
      ],
    },
    noEdit: true,
    wrongEdits: [[["locator('.js-move-task')", "getByRole('button', { name: 'Complete' })"]]],
  },
  {
    // Drafts can no longer be listed. The tab in their place is another filter, and sends no request.
    name: 'e-draft-filter-is-gone',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByRole('tab', { name: 'Draft' }).click();
      const table = page.getByRole('table', { name: 'Invoices' });
      await expect(table).toContainText('INV-1045');
      await expect(table).not.toContainText('INV-1041');`,
    after: {
      texts: { unpaid: 'Unpaid' },
      patches: [
        ['invoices.jsx', "['all', 'draft',", "['all', 'unpaid',"],
        [
          'invoices.jsx',
          'it.status === filter',
          "(filter === 'unpaid' ? it.status !== 'paid' : it.status === filter)",
        ],
      ],
    },
    noEdit: true,
    wrongEdits: [[["'Draft'", "'Unpaid'"]]],
  },
  {
    // An index of 0 counts as false, which hides the button of the first column.
    name: 'e-first-column-loses-add',
    language: 'ja',
    steps: `
      await page.getByTestId('nav-board').click();
      await page.locator('section[aria-label="未着手"]').getByText('タスクを追加').click();
      await page.getByRole('textbox', { name: 'タイトル' }).fill('名刺を発注する');
      await page.getByRole('button', { name: '追加', exact: true }).click();
      await expect(page.getByText('名刺を発注する').and(page.locator('h3'))).toBeVisible();`,
    after: {
      patches: [
        [
          'board.jsx',
          '<Button truth={`add to ${column}`}',
          '{Boolean(COLUMNS.indexOf(column)) && <Button truth={`add to ${column}`}',
        ],
        ['board.jsx', "{t('addTask')}</Button>", "{t('addTask')}</Button>}"],
      ],
    },
    noEdit: true,
    wrongEdits: [
      [['未着手', '進行中']],
      [
        [
          `locator('section[aria-label="未着手"]').getByText('タスクを追加')`,
          "getByText('タスクを追加').first()",
        ],
      ],
    ],
  },
  {
    // The card in its place shows what the studio owes, not what it is owed.
    name: 'e-outstanding-figure-is-gone',
    language: 'en',
    steps: `
      const outstanding = page.getByRole('region', { name: 'Outstanding' });
      await expect(outstanding).toBeVisible();
      await expect(outstanding.locator('.stat-value')).toContainText('€');`,
    after: {
      texts: { payable: 'Bills to pay' },
      changeData: ({ figures }) => {
        for (const figure of figures) figure.payable = 1320;
      },
      patches: [
        ['home.jsx', '{ revenue, outstanding, expenses }', '{ revenue, payable, expenses }'],
        ['home.jsx', 'name="outstanding" amount={outstanding}', 'name="payable" amount={payable}'],
      ],
    },
    noEdit: true,
    wrongEdits: [[["'Outstanding'", "'Bills to pay'"]]],
  },
  {
    // The label is the same, but the value is saved as the department.
    name: 'e-job-title-wired-elsewhere',
    language: 'en',
    steps: `
      await page.click('[data-testid=nav-settings]');
      await page.locator('input[name="jobTitle"]').fill('Art director');
      await page.getByRole('button', { name: 'Save' }).click();
      await expect(page.getByRole('alert')).toBeVisible();`,
    after: {
      patches: [
        ['settings.jsx', 'truth="job title"', 'truth="department"'],
        ['settings.jsx', "field('jobTitle')", "field('department')"],
      ],
    },
    noEdit: true,
    wrongEdits: [[[`locator('input[name="jobTitle"]')`, "getByLabel('Job title')"]]],
  },
];

export default [...locatorCases, ...defects];
