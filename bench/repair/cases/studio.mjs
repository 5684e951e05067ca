// A model-labelled set on the studio app: 28 harmless changes that need only a new locator, and 14
// defects with a look-alike. It was written without sight of the healer, and never tuned against it.

/** @import { Patch, StudioCase } from '../case.d.ts' */

const IMPORTS = "import { test, expect } from '@playwright/test';";

/**
 * @param {string} file
 * @param {string} line
 * @returns {Patch}
 */
const addImport = (file, line) => [file, "from './state.js';", `from './state.js'; ${line}`];

/** @type {StudioCase[]} */
const harmless = [
  {
    name: 'bills-a-customer',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByRole('button', { name: 'New invoice' }).click();
      await page.getByRole('combobox', { name: 'Customer' }).fill('Kes');
      await page.getByRole('option', { name: 'Kestrel Labs' }).click();
      await page.getByLabel('Amount').fill('480');
      await page.getByRole('dialog').getByRole('button', { name: 'Create' }).click();
      await expect(page.getByRole('row', { name: /INV-1047/ })).toContainText('€480');`,
    after: { texts: { newInvoice: 'Create invoice' } },
    rightEdit: [["'New invoice'", "'Create invoice'"]],
  },
  {
    name: 'changes-the-job-title',
    language: 'en',
    steps: `
      await page.getByTestId('nav-settings').click();
      await page.getByLabel('Job title').fill('Head of production');
      await page.getByTestId('profile-save').click();
      await expect(page.getByRole('alert')).toHaveText('Changes saved');`,
    after: { patches: [['settings.jsx', '"profile-save"', '"settings-submit-button"']] },
    rightEdit: [['profile-save', 'settings-submit-button']],
  },
  {
    name: 'lists-late-invoices',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Rechnungen' }).click();
      await page.getByRole('tab', { name: 'Überfällig' }).click();
      await expect(page.getByTestId('invoice-row')).toHaveCount(2);`,
    after: { texts: { overdue: 'Im Verzug' } },
    rightEdit: [['Überfällig', 'Im Verzug']],
    wrongEdits: [[['Überfällig', 'Entwurf']]],
  },
  {
    name: 'remembers-the-theme',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: '設定' }).click();
      await page.getByRole('tab', { name: '外観' }).click();
      await page.getByRole('combobox', { name: 'テーマ' }).click();
      await page.getByRole('option', { name: 'ダーク' }).click();
      await page.reload();
      await page.getByRole('tab', { name: '外観' }).click();
      await expect(page.getByTestId('preview')).toHaveAttribute('data-theme', 'dark');`,
    after: { texts: { light: '明るい', dark: '暗い', system: '端末に合わせる' } },
    rightEdit: [['ダーク', '暗い']],
  },
  {
    name: 'sends-a-draft',
    language: 'he',
    steps: `
      await page.getByTestId('nav-invoices').click();
      const row = page.getByRole('row').filter({ hasText: 'INV-1046' });
      await row.getByText('שליחה').click();
      await expect(page.getByRole('alert')).toContainText('החשבונית נשלחה');`,
    after: {
      texts: { sendInvoice: 'שליחת החשבונית ללקוח' },
      patches: [
        addImport(
          'invoices.jsx',
          "import { IconButton } from '@mui/material'; import { Icon } from './parts.jsx';",
        ),
        [
          'invoices.jsx',
          '<Button truth={`${id} send`}',
          "<IconButton truth={`${id} send`} aria-label={t('sendInvoice')}",
        ],
        ['invoices.jsx', "{t('send')} </Button>", '<Icon name="send" /></IconButton>'],
      ],
    },
    rightEdit: [["getByText('שליחה')", "getByRole('button', { name: 'שליחת החשבונית ללקוח' })"]],
    wrongEdits: [[["row.getByText('שליחה')", "page.getByLabel('שליחת החשבונית ללקוח').first()"]]],
  },
  {
    name: 'corrects-an-email',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Customers' }).click();
      await page.getByRole('link', { name: 'Alder Books' }).click();
      await page.getByLabel('Email').fill('accounts@alder.example');
      await page.getByRole('button', { name: 'Save' }).click();
      await expect(page.getByRole('alert')).toBeVisible();`,
    after: {
      patches: [
        [
          'customers.jsx',
          '<Button truth="save customer"',
          `<Button truth="save template" onClick={() => commit(write('POST', 'templates', values))}>Save as template</Button>
          <Button truth="save customer"`,
        ],
      ],
    },
    rightEdit: [["name: 'Save'", "name: 'Save', exact: true"]],
    wrongEdits: [[["{ name: 'Save' })", "{ name: 'Save' }).first()"]]],
  },
  {
    name: 'shows-what-is-owed',
    language: 'en',
    steps: `
      await page.getByRole('button', { name: 'Quarter' }).click();
      await expect(page.getByRole('region', { name: 'Outstanding' })).toContainText('€7,300');`,
    after: { texts: { outstanding: 'Awaiting payment' } },
    rightEdit: [['Outstanding', 'Awaiting payment']],
  },
  {
    name: 'opens-the-inbox',
    language: 'de',
    head: `${IMPORTS}\nimport { InboxPage } from '../pages/inbox';`,
    files: {
      'pages/inbox.ts': `import type { Locator, Page } from '@playwright/test';

export class InboxPage {
  readonly heading: Locator;
  readonly tickets: Locator;

  constructor(private readonly page: Page) {
    this.heading = page.getByRole('heading', { name: 'Posteingang' });
    this.tickets = page.locator('.ticket-list').getByRole('button');
  }

  async open() {
    await this.page.getByTestId('nav-inbox').click();
  }
}
`,
    },
    steps: `
      const inbox = new InboxPage(page);
      await inbox.open();
      await expect(inbox.heading).toBeVisible();
      await expect(inbox.tickets).toHaveCount(3);`,
    after: { texts: { inbox: 'Kundenanfragen' } },
    rightEdit: [['Posteingang', 'Kundenanfragen', 'pages/inbox.ts']],
  },
  {
    name: 'stars-a-customer',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Customers' }).click();
      const card = page.locator('.customer-card', { hasText: 'Moss & Fern' });
      await card.getByLabel('Favourite').click();
      await expect(card.getByLabel('Favourite')).toHaveAttribute('aria-pressed', 'true');`,
    after: {
      patches: [
        ['customers.jsx', '"customer-card"', '"account-tile"'],
        ['customers.jsx', '"customer-grid"', '"account-tiles"'],
      ],
    },
    rightEdit: [['.customer-card', '.account-tile']],
    keeps: ['Moss & Fern'],
  },
  {
    name: 'adds-a-phone-number',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: '顧客一覧' }).click();
      await page.getByRole('link', { name: 'Moss & Fern' }).click();
      await page.getByLabel('電話番号').fill('022-555-0143');
      await page.getByRole('button', { name: '保存' }).click();
      await expect(page.getByText('顧客を更新しました')).toBeVisible();`,
    after: { texts: { phone: '連絡先（TEL）', email: '連絡先（メール）' } },
    rightEdit: [['電話番号', '連絡先（TEL）']],
    wrongEdits: [[['電話番号', '連絡先（メール）']]],
  },
  {
    name: 'edits-the-profile',
    language: 'en',
    steps: `
      await page.getByRole('button', { name: 'Account' }).click();
      await page.getByRole('menuitem', { name: 'My profile' }).click();
      await page.fill('#display-name', 'Mina O.');
      await page.fill('#job-title', 'Director');
      await page.click('button:has-text("Save")');
      await expect(page.locator('.MuiAlert-message')).toHaveText('Changes saved');`,
    after: {
      patches: [
        ['settings.jsx', 'id="display-name"', ''],
        ['settings.jsx', 'id="job-title"', ''],
      ],
    },
    rightEdit: [
      ['#display-name', '[name=displayName]'],
      ['#job-title', '[name=jobTitle]'],
    ],
  },
  {
    name: 'lists-paid-invoices',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByRole('tab', { name: 'Paid' }).click();
      await expect(page.locator('#invoice-table tbody tr')).toHaveCount(1);`,
    after: {
      patches: [
        addImport(
          'invoices.jsx',
          "import { ToggleButton, ToggleButtonGroup } from '@mui/material';",
        ),
        ['invoices.jsx', '<Tabs value', '<ToggleButtonGroup exclusive size="small" value'],
        ['invoices.jsx', '</Tabs>', '</ToggleButtonGroup>'],
        ['invoices.jsx', '<Tab truth', '<ToggleButton truth'],
        ['invoices.jsx', 'label={t(key)} />', '>{t(key)}</ToggleButton>'],
      ],
    },
    rightEdit: [["'tab'", "'button'"]],
    wrongEdits: [[["'tab', { name: 'Paid' }", "'button', { name: 'Sent' }"]]],
  },
  {
    name: 'takes-a-task',
    language: 'he',
    steps: `
      await page.getByRole('link', { name: 'לוח משימות' }).click();
      await page.getByTestId('task-t2').getByRole('button', { name: 'פעולות' }).click();
      await page.getByRole('menuitem', { name: 'שיוך אליי' }).click();
      await expect(page.getByRole('alert')).toHaveText('המשימה עודכנה');`,
    after: { texts: { assignToMe: 'לקחת על עצמי' } },
    rightEdit: [['שיוך אליי', 'לקחת על עצמי']],
    wrongEdits: [[['שיוך אליי', 'העברה לארכיון']]],
  },
  {
    name: 'searches-invoices',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByPlaceholder('Search invoices').fill('tidewater');
      await expect(page.getByTestId('invoice-row')).toHaveCount(1);
      await expect(page.getByTestId('invoice-row')).toContainText('INV-1044');`,
    after: {
      texts: { searchInvoices: 'Number or customer' },
      patches: [
        [
          'invoices.jsx',
          "placeholder={t('searchInvoices')}",
          `type="search" label={t('searchInvoices')}`,
        ],
      ],
    },
    rightEdit: [["getByPlaceholder('Search invoices')", "getByLabel('Number or customer')"]],
  },
  {
    name: 'shows-only-my-tasks',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Aufgaben' }).click();
      await page.getByRole('checkbox', { name: 'Nur meine Aufgaben' }).check();
      await expect(page.getByRole('article')).toHaveCount(2);`,
    after: {
      patches: [
        addImport('board.jsx', "import { Switch } from '@mui/material';"),
        ['board.jsx', '<Checkbox', '<Switch'],
      ],
    },
    rightEdit: [["'checkbox'", "'switch'"]],
  },
  {
    name: 'answers-a-request',
    language: 'en',
    steps: `
      await page.click('nav a[href="/inbox"]');
      await page.click('text=Wrong VAT number');
      await page.fill('.ticket-pane input[placeholder]', 'A corrected copy is on its way.');
      await page.click('.ticket-pane > .ticket-actions > button:first-child');
      await expect(page.locator('[role=alert]')).toContainText('updated');`,
    after: {
      patches: [
        [
          'inbox.jsx',
          '<Row className="ticket-actions">',
          `<footer className="composer-footer"><Row>
          <Button truth={\`\${id} snooze\`} onClick={() => change('snoozeTicket')}>Snooze</Button>`,
        ],
        ['inbox.jsx', '</Row> </Stack>', '</Row></footer></Stack>'],
      ],
    },
    rightEdit: [
      ['.ticket-pane > .ticket-actions > button:first-child', '[data-testid=send-reply]'],
    ],
    wrongEdits: [[['> .ticket-actions > button', '> .composer-footer button']]],
  },
  {
    name: 'starts-a-task',
    language: 'en',
    head: `${IMPORTS}\nimport { COLUMNS, NAV } from '../support/labels';`,
    files: {
      'support/labels.ts': `export const NAV = {
  invoices: 'Invoices',
  board: 'Board',
  team: 'Team',
} as const;

export const COLUMNS = { todo: 'To do', doing: 'In progress', done: 'Done' } as const;
`,
    },
    steps: `
      await page.getByRole('navigation').getByRole('link', { name: NAV.board }).click();
      await page.getByRole('article').filter({ hasText: 'Sketch the logo' }).getByRole('button', { name: 'Start' }).click();
      await expect(page.getByRole('alert')).toBeVisible();
      await expect(page.getByRole('region', { name: COLUMNS.doing })).toContainText('Sketch the logo');`,
    after: { texts: { board: 'Projects' } },
    rightEdit: [["'Board'", "'Projects'", 'support/labels.ts']],
  },
  {
    name: 'invites-an-editor',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: 'チーム' }).click();
      await page.getByRole('button', { name: 'メンバーを招待' }).click();
      await page.getByLabel('メールアドレス').fill('ren@studio.example');
      await page.getByRole('radio', { name: '編集者' }).check();
      await page.getByRole('button', { name: '招待を送信' }).click();
      await expect(page.getByText('ren@studio.example')).toBeVisible();`,
    after: { texts: { invite: 'ユーザーを追加', sendInvitation: '招待する' } },
    rightEdit: [
      ['メンバーを招待', 'ユーザーを追加'],
      ['招待を送信', '招待する'],
    ],
  },
  {
    name: 'removes-a-viewer',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Team' }).click();
      await page.getByRole('listitem').filter({ hasText: 'Noam Levi' }).getByRole('button').click();
      await page.getByRole('dialog').getByRole('button', { name: 'Confirm' }).click();
      await expect(page.getByRole('alert')).toHaveText('Team updated');
      await expect(page.getByText('noam@studio.example')).toBeHidden();`,
    after: {
      texts: { areYouSure: 'Remove this member?', confirm: 'Yes, remove', cancel: 'Keep member' },
    },
    rightEdit: [["'Confirm'", "'Yes, remove'"]],
  },
  {
    name: 'reads-a-request',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Inbox' }).click();
      await page.getByText('Logo files').click();
      await expect(page.locator('.ticket-body')).toHaveText('Could we have them as SVG?');`,
    after: {
      patches: [
        addImport('inbox.jsx', "import { Alert } from '@mui/material';"),
        [
          'inbox.jsx',
          '<Screen name="inbox">',
          `<Screen name="inbox">
          <Alert truth="oldest request" role="status" severity="warning">Waiting longest: <b>{tickets[1].subject}</b></Alert>`,
        ],
      ],
    },
    rightEdit: [["getByText('Logo files')", "getByRole('button', { name: 'Logo files' })"]],
  },
  {
    name: 'sets-payment-terms',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Rechnungen' }).click();
      await page.getByTestId('new-invoice').click();
      await page.getByLabel('Betrag').fill('1500');
      await page.getByRole('combobox', { name: 'Zahlungsziel' }).click();
      await page.getByRole('option', { name: '30 Tage' }).click();
      await page.getByRole('button', { name: 'Erstellen' }).click();
      await expect(page.getByRole('alert')).toHaveText('Rechnung erstellt');`,
    after: { texts: { days: 'Netto {}' } },
    rightEdit: [['30 Tage', 'Netto 30']],
    wrongEdits: [[['30 Tage', 'Netto 60']]],
  },
  {
    name: 'completes-a-task',
    language: 'en',
    head: `${IMPORTS}\nimport { BoardPage } from '../pages/board';`,
    files: {
      'pages/board.ts': `import { expect, type Page } from '@playwright/test';

export class BoardPage {
  constructor(private readonly page: Page) {}

  card(id: string) {
    return this.page.getByTestId(\`task-\${id}\`);
  }

  async complete(id: string) {
    await this.card(id).getByRole('button', { name: 'Complete' }).click();
    await expect(this.page.getByText('Task updated')).toBeVisible();
  }
}
`,
    },
    steps: `
      await page.getByTestId('nav-board').click();
      const board = new BoardPage(page);
      await board.complete('t4');
      await expect(page.getByRole('region', { name: 'Done' })).toContainText('Edit the photos');`,
    after: { patches: [['board.jsx', '`task-${id}`', '`board-card-${id}`']] },
    rightEdit: [['`task-', '`board-card-', 'pages/board.ts']],
  },
  {
    name: 'records-a-payment',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      const row = page.getByRole('row', { name: 'INV-1043' });
      await row.getByRole('button', { name: 'More actions' }).click();
      await page.getByRole('menuitem', { name: 'Mark as paid' }).click();
      await expect(row.locator('.status-chip')).toHaveText('Paid');`,
    after: {
      texts: { moreActions: 'Options for {}' },
      patches: [['invoices.jsx', "t('moreActions')", "t('moreActions', id)"]],
    },
    rightEdit: [['More actions', 'Options for INV-1043']],
  },
  {
    name: 'subscribes-to-the-digest',
    language: 'he',
    steps: `
      await page.getByRole('link', { name: 'הגדרות' }).click();
      await page.getByRole('tab', { name: 'התראות' }).click();
      await page.getByLabel('סיכום שבועי').check();
      await expect(page.getByText('השינויים נשמרו')).toBeVisible();`,
    after: {
      texts: { weeklyDigest: 'דוח פעילות פעם בשבוע' },
      patches: [
        [
          'settings.jsx',
          "['weeklyDigest', 'mentions', 'paymentAlerts']",
          "['paymentAlerts', 'mentions', 'weeklyDigest']",
        ],
      ],
    },
    rightEdit: [['סיכום שבועי', 'דוח פעילות פעם בשבוע']],
    wrongEdits: [[['סיכום שבועי', 'התראות תשלום']]],
  },
  {
    name: 'opens-a-customer',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Customers' }).click();
      await page.getByRole('link', { name: 'Kestrel Labs' }).click();
      await expect(page).toHaveURL(/customers\\/c2/);
      await page.getByRole('tab', { name: 'Notes' }).click();
      await expect(page.getByRole('tabpanel')).toContainText('PO number');`,
    after: {
      patches: [
        addImport('customers.jsx', "import { navigate } from './state.js';"),
        [
          'customers.jsx',
          'href={`/customers/${id}`}',
          'component="button" onClick={() => navigate(`/customers/${id}`)}',
        ],
      ],
    },
    rightEdit: [["'link', { name: 'Kestrel Labs' }", "'button', { name: 'Kestrel Labs' }"]],
  },
  {
    name: 'hides-the-tip',
    language: 'en',
    steps: `
      await page.getByRole('button', { name: 'Dismiss' }).click();
      await page.reload();
      await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();
      await expect(page.getByText('Connect your bank')).toBeHidden();`,
    after: {
      patches: [
        addImport(
          'home.jsx',
          "import { IconButton } from '@mui/material'; import { Icon } from './parts.jsx';",
        ),
        [
          'home.jsx',
          '<Button truth="dismiss tip"',
          '<IconButton truth="dismiss tip" title="Close"',
        ],
        ['home.jsx', "{t('dismiss')} </Button>", '<Icon name="close" /></IconButton>'],
      ],
    },
    rightEdit: [['Dismiss', 'Close']],
  },
  {
    name: 'sorts-by-amount',
    language: 'ja',
    steps: `
      await page.locator('[data-testid="nav-invoices"]').click();
      await page.locator('#invoice-table th:nth-child(3) .MuiTableSortLabel-root').click();
      await expect(page.locator('#invoice-table tbody tr').first()).toContainText('INV-1042');`,
    after: {
      patches: [
        [
          'invoices.jsx',
          "{t('number')}</TableCell>",
          "{t('number')}</TableCell><TableCell>発行日</TableCell>",
        ],
        [
          'invoices.jsx',
          '<TableCell>{id}</TableCell>',
          '<TableCell>{id}</TableCell><TableCell>2026/03/1{id.at(-1)}</TableCell>',
        ],
      ],
    },
    rightEdit: [['nth-child(3)', 'nth-child(4)']],
  },
  {
    name: 'adds-a-task',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Board' }).click();
      await page.getByRole('region', { name: 'In progress' }).getByRole('button', { name: 'Add task' }).click();
      const dialog = page.getByRole('dialog', { name: 'New task' });
      await dialog.getByLabel('Title').fill('Proofread the flyer');
      await dialog.getByRole('button', { name: 'Add' }).click();
      await expect(page.getByRole('heading', { name: 'Proofread the flyer' })).toBeVisible();`,
    after: {
      texts: { newTask: 'Add a card to {}' },
      patches: [['board.jsx', "t('newTask')", "t('newTask', t(column))"]],
    },
    rightEdit: [['New task', 'Add a card to In progress']],
  },
];

/** @type {StudioCase[]} */
const defects = [
  {
    name: 'issues-an-invoice',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByRole('row', { name: 'INV-1045' }).getByRole('button', { name: 'Send' }).click();
      await expect(page.getByRole('alert')).toContainText('Invoice');`,
    after: {
      texts: { void: 'Void' },
      patches: [
        ['invoices.jsx', '`${id} send`', '`${id} void`'],
        ['invoices.jsx', "act('send', t('invoiceSent'))", "act('void', t('invoiceUpdated'))"],
        ['invoices.jsx', "{t('send')}", "{t('void')}"],
      ],
    },
    wrongEdits: [[["'Send'", "'Void'"]]],
  },
  {
    name: 'chases-a-payment',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Rechnungen' }).click();
      await page.getByRole('tab', { name: 'Überfällig' }).click();
      await page.getByTestId('invoice-row').filter({ hasText: 'Kestrel Labs' }).getByRole('button', { name: 'Erinnern' }).click();
      await expect(page.getByText('Erinnerung versendet')).toBeVisible();`,
    after: {
      patches: [
        ['invoices.jsx', "status === 'overdue' &&", "status === 'overdue' && amount < 1000 &&"],
      ],
    },
    wrongEdits: [
      [[".filter({ hasText: 'Kestrel Labs' })", '']],
      [['Kestrel Labs', 'Tidewater Cafe']],
    ],
  },
  {
    name: 'replies-to-an-outage',
    language: 'en',
    steps: `
      await page.getByTestId('nav-inbox').click();
      await page.getByRole('button', { name: /Site is down/ }).click();
      await page.getByPlaceholder('Write a reply').fill('We are looking into it.');
      await page.getByTestId('send-reply').click();
      await expect(page.getByRole('alert')).toHaveText('Conversation updated');`,
    after: {
      patches: [
        ['inbox.jsx', "'replyToTicket'", "'addInternalNote'"],
        [
          'inbox.jsx',
          '`${id} reply`} data-testid="send-reply"',
          '`${id} note`} data-testid="composer-send"',
        ],
      ],
    },
    wrongEdits: [[['send-reply', 'composer-send']]],
  },
  {
    name: 'sets-the-billing-address',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: '顧客一覧' }).click();
      await page.getByRole('link', { name: 'Moss & Fern' }).click();
      await page.getByRole('textbox', { name: '請求先住所' }).fill('仙台市青葉区1-2-3');
      await page.getByRole('button', { name: '保存' }).click();
      await expect(page.getByRole('alert')).toHaveText('顧客を更新しました');`,
    after: {
      texts: { shippingAddress: '配送先住所' },
      patches: [
        [
          'customers.jsx',
          `truth="billing address" label={t('billingAddress')} {...field('billingAddress')}`,
          `truth="shipping address" label={t('shippingAddress')} {...field('shippingAddress')}`,
        ],
      ],
    },
    wrongEdits: [[['請求先住所', '配送先住所']]],
  },
  {
    name: 'creates-an-invoice',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByTestId('new-invoice').click();
      await page.locator('#invoice-amount').fill('275');
      await page.getByLabel('Reference').fill('PO-88');
      await page.getByRole('button', { name: 'Create' }).click();
      await expect(page.getByRole('alert')).toBeVisible();
      await expect(page.getByRole('dialog')).toBeHidden();`,
    after: {
      patches: [
        [
          'invoices.jsx',
          "submit={t('create')}",
          `extra={<Button truth="keep invoice locally" type="submit" variant="contained">Save</Button>}`,
        ],
        [
          'invoices.jsx',
          "write('POST', 'invoices', values), t('invoiceCreated')",
          "localStorage.setItem('invoices.unsent', JSON.stringify(values))",
        ],
      ],
    },
    wrongEdits: [[["'Create'", "'Save'"]]],
  },
  {
    name: 'archives-a-task',
    language: 'he',
    steps: `
      await page.getByTestId('nav-board').click();
      await page.getByRole('article').filter({ hasText: 'Agree on the brief' }).getByLabel('פעולות').click();
      await page.getByRole('menuitem', { name: 'העברה לארכיון' }).click();
      await expect(page.getByRole('alert')).toBeVisible();
      await expect(page.getByText('Agree on the brief')).toHaveCount(0);`,
    after: {
      texts: { delete: 'העברה לאשפה' },
      patches: [
        ['board.jsx', "archive: () => change('archiveTask')", "delete: () => change('deleteTask')"],
      ],
    },
    wrongEdits: [[['העברה לארכיון', 'העברה לאשפה']]],
  },
  {
    name: 'turns-on-payment-alerts',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Settings' }).click();
      await page.getByRole('tab', { name: 'Notifications' }).click();
      const toggle = page.getByRole('switch', { name: 'Payment alerts' });
      await toggle.check();
      await expect(page.getByText('Changes saved')).toBeVisible();
      await expect(toggle).toBeChecked();`,
    after: {
      texts: { paymentOffers: 'Payment offers' },
      patches: [['settings.jsx', "'paymentAlerts'", "'paymentOffers'"]],
    },
    wrongEdits: [[['Payment alerts', 'Payment offers']]],
  },
  {
    name: 'shows-the-notes',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Kunden' }).click();
      await page.getByRole('link', { name: 'Alder Books' }).click();
      await page.getByRole('tab', { name: 'Notizen' }).click();
      await expect(page.getByRole('tabpanel')).not.toBeEmpty();`,
    after: {
      texts: { files: 'Dateien' },
      patches: [['customers.jsx', "'notes'", "'files'"]],
      changeData: ({ customers }) => customers.forEach((it) => (it.files = 'Rahmenvertrag.pdf')),
    },
    wrongEdits: [[['Notizen', 'Dateien']]],
  },
  {
    name: 'gives-a-month-to-pay',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Invoices' }).click();
      await page.getByRole('button', { name: 'New invoice' }).click();
      await page.getByLabel('Amount').fill('990');
      await page.getByRole('combobox', { name: 'Payment terms' }).click();
      await page.getByRole('option', { name: '30 days' }).click();
      await page.getByRole('button', { name: 'Create' }).click();
      await expect(page.getByText('Invoice created')).toBeVisible();`,
    after: { patches: [['invoices.jsx', '[7, 14, 30, 60]', '[7, 14, 3, 60]']] },
    wrongEdits: [[['30 days', '3 days']]],
  },
  {
    name: 'plans-a-task',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: 'ボード' }).click();
      await page.getByRole('region', { name: '未着手' }).getByRole('button', { name: 'タスクを追加' }).click();
      await page.getByLabel('タイトル').fill('名刺の校正');
      await page.getByRole('button', { name: '追加', exact: true }).click();
      await expect(page.getByText('名刺の校正')).toBeVisible();`,
    after: {
      patches: [
        [
          'board.jsx',
          '<Button truth={`add to',
          '{COLUMNS.indexOf(column) > 0 && <Button truth={`add to',
        ],
        ['board.jsx', "{t('addTask')} </Button>", "{t('addTask')}</Button>}"],
      ],
    },
    wrongEdits: [[['未着手', '進行中']]],
  },
  {
    name: 'updates-a-customer',
    language: 'en',
    head: `${IMPORTS}\n\nconst SAVE_BUTTON = '#customer-form .btn-save';`,
    steps: `
      await page.getByRole('link', { name: 'Customers' }).click();
      await page.getByRole('link', { name: 'Tidewater Cafe' }).click();
      await page.getByLabel('Phone').fill('04-555-0199');
      await page.locator(SAVE_BUTTON).click();
      await expect(page.getByRole('alert')).toHaveText('Customer updated');`,
    after: {
      patches: [
        [
          'customers.jsx',
          "write('PATCH', `customers/${id}`, values)",
          "write('POST', 'customers', values)",
        ],
        ['customers.jsx', '"save customer"', '"save as new customer"'],
        ['customers.jsx', '"btn-save"', '"btn-submit"'],
      ],
    },
    wrongEdits: [[['.btn-save', '.btn-submit']]],
  },
  {
    name: 'marks-a-favourite',
    language: 'he',
    steps: `
      await page.getByRole('link', { name: 'לקוחות' }).click();
      const star = page.locator('.customer-card').filter({ hasText: 'Haifa' }).getByRole('button', { name: 'מועדף' });
      await star.click();
      await expect(star).toHaveAttribute('aria-pressed', 'true');`,
    after: {
      texts: { mute: 'מושתק' },
      patches: [
        ['customers.jsx', "'customers.favourites'", "'customers.muted'"],
        ['customers.jsx', '`favourite ${name}`', '`mute ${name}`'],
        ['customers.jsx', "t('favourite')", "t('mute')"],
        ['customers.jsx', 'name="star"', 'name="close"'],
      ],
    },
    wrongEdits: [[['מועדף', 'מושתק']]],
  },
  {
    name: 'offboards-an-editor',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Team' }).click();
      await page.getByRole('button', { name: 'Remove Jonas Weber' }).click();
      await page.getByRole('button', { name: 'Confirm' }).click();
      await expect(page.getByRole('alert')).toHaveText('Team updated');`,
    before: {
      changeData: ({ members }) =>
        members.splice(2, 0, {
          id: 'm5',
          name: 'Jona Webber',
          email: 'jona@studio.example',
          role: 'editor',
        }),
    },
    after: { patches: [['team.jsx', 'members.map(', 'members.toSpliced(1, 1).map(']] },
    wrongEdits: [[['Jonas Weber', 'Jona Webber']]],
  },
  {
    name: 'resolves-a-request',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Inbox' }).click();
      await page.getByText('Logo files').click();
      await page.getByRole('button', { name: 'Resolve' }).click();
      await expect(page.getByRole('alert')).toBeVisible();
      await expect(page.locator('.ticket-list')).not.toContainText('Logo files');`,
    after: {
      patches: [
        [
          'inbox.jsx',
          '<Button truth={`${id} resolve`}',
          `<Button truth={\`\${id} discard\`} onClick={() => change('deleteTicket')}>Dismiss</Button>
          <Button disabled={!text} truth={\`\${id} resolve\`}`,
        ],
      ],
    },
    wrongEdits: [[["'Resolve'", "'Dismiss'"]]],
  },
];

/** @type {StudioCase[]} */
export default [...harmless, ...defects.map((it) => ({ ...it, noEdit: true }))];
