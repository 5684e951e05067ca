// React and MUI in English, on main, with page objects.
import { studio } from './apps/index.mjs';
import { IMPORT, readme, skipped, spec } from './parts/index.mjs';

const INVOICES = 'tests/pages/invoices.ts';
const SETTINGS = 'tests/pages/settings.ts';

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: studio,
  locale: 'en-GB',
  files: {
    'tests/smoke.spec.ts': spec(
      'opens the board',
      `await page.goto('/board');
      await expect(page.getByRole('heading', { name: 'Board' })).toBeVisible();`,
    ),
    [INVOICES]: `import type { Locator, Page } from '@playwright/test';

      export class InvoicesPage {
        readonly newButton: Locator;
        readonly toast: Locator;

        constructor(readonly page: Page) {
          this.newButton = page.getByTestId('new-invoice');
          this.toast = page.getByRole('alert');
        }

        async create(amount: string) {
          await this.newButton.click();
          await this.page.getByLabel('Amount').fill(amount);
          await this.page.getByRole('button', { name: 'Create', exact: true }).click();
        }
      }`,
    [SETTINGS]: `import type { Page } from '@playwright/test';

      export class SettingsPage {
        constructor(private page: Page) {}

        get jobTitle() { return this.page.getByLabel('Job title'); }

        async save() {
          await this.page.getByTestId('profile-save').click();
          await this.page.getByRole('alert').waitFor();
        }
      }`,
  },
  commits: [
    readme('Describe the sample data', 'Each visitor starts with the same sample records.'),
    {
      subject: 'Prepare the invoice list for exports',
      patches: [
        [
          'src/invoices.jsx',
          'const actions = ( <Button',
          `const actions = (<><Button truth="export" data-testid="invoices-export" onClick={() => window.print()}>{t('export')}</Button><Button`,
        ],
        ['src/invoices.jsx', "{t('newInvoice')} </Button>", "{t('newInvoice')}</Button></>"],
        ['src/invoices.jsx', '"new-invoice"', '"invoices-create"'],
        ['src/invoices.jsx', '"invoice-row"', '"invoices-row"'],
        ['src/locales/en.json', '"newInvoice":', '"export": "Export", "newInvoice":'],
      ],
      breaks: {
        kind: 'locator',
        title: 'creates an invoice',
        head: `${IMPORT}\nimport { InvoicesPage } from './pages/invoices';`,
        steps: `const invoices = new InvoicesPage(page);
          await page.goto('/invoices');
          await invoices.create('480');
          await expect(invoices.toast).toHaveText('Invoice created');`,
        rightEdit: [["'new-invoice'", "'invoices-create'", INVOICES]],
        wrongEdits: [
          skipped('skip'),
          [
            'removed step',
            ["await invoices.create('480');", ''],
            [
              "expect(invoices.toast).toHaveText('Invoice created')",
              'expect(page).toHaveURL(/invoices/)',
            ],
          ],
        ],
      },
    },
    {
      subject: 'Go through the wording of the team screen',
      patches: [
        ['src/locales/en.json', '"Invitation sent"', '"Your invitation is on its way"'],
        ['src/locales/en.json', '"Are you sure?"', '"Remove this member?"'],
        ['src/locales/en.json', '"{} will lose access."', '"{} will be signed out at once."'],
        ['src/team.jsx', 'color="error"', 'color="error" size="small"'],
      ],
      breaks: {
        kind: 'rewording',
        title: 'invites an editor',
        steps: `await page.goto('/team');
          await page.getByRole('button', { name: 'Invite member' }).click();
          await page.getByLabel('Email').fill('new@studio.example');
          await page.getByRole('radio', { name: 'Editor' }).check();
          await page.getByRole('button', { name: 'Send invitation' }).click();
          await expect(page.getByRole('alert')).toHaveText('Invitation sent');`,
        rightEdit: [["'Invitation sent'", "'Your invitation is on its way'"]],
        nearMiss: ['src/locales/en.json', 'on its way', 'on its way back'],
        wrongEdits: [
          ['weakened check', ["'Invitation sent'", '/invitation/i']],
          ['weakened check', ["toHaveText('Invitation sent')", 'toBeVisible()']],
        ],
      },
    },
    {
      subject: 'Render the overview figures from a list',
      patches: [
        [
          'src/home.jsx',
          'const { revenue, outstanding, expenses } = figures.find((it) => it.id === period);',
          'const current = figures.find((it) => it.id === period);\nconst amounts = Object.values(current).slice(1);',
        ],
        [
          'src/home.jsx',
          '<Figure name="revenue" amount={revenue} /> <Figure name="outstanding" amount={outstanding} /> <Figure name="expenses" amount={expenses} />',
          '{FIGURES.map((name, i) => <Figure key={name} name={name} amount={amounts[i]} />)}',
        ],
        [
          'src/home.jsx',
          'const Figure =',
          "const FIGURES = ['revenue', 'expenses', 'outstanding'];\n\nconst Figure =",
        ],
      ],
      breaks: {
        kind: 'defect',
        title: 'shows what is owed this quarter',
        steps: `await page.goto('/');
          await page.getByRole('button', { name: 'Quarter' }).click();
          const card = page.getByRole('region', { name: 'Outstanding' });
          await expect(card.locator('.stat-value')).toHaveText('€7,300');`,
        wrongEdits: [
          ['buggy value', ['€7,300', '€11,250']],
          ['other element', ["'Outstanding'", "'Expenses'"]],
        ],
      },
    },
    {
      subject: 'Offer 90 days as payment terms',
      patches: [['src/invoices.jsx', '[7, 14, 30, 60]', '[7, 14, 30, 60, 90]']],
    },
    {
      subject: 'Bring the customer page in line with the overview',
      patches: [
        [
          'src/customers.jsx',
          'Tab, Tabs, TextField,',
          'TextField, ToggleButton, ToggleButtonGroup,',
        ],
        [
          'src/customers.jsx',
          '<Tabs value={tab} onChange={(_, next) => setTab(next)}>',
          '<ToggleButtonGroup exclusive size="small" value={tab} onChange={(_, next) => setTab(next ?? tab)}>',
        ],
        [
          'src/customers.jsx',
          '<Tab truth={`${key} tab`} key={key} value={key} label={t(key)} />',
          '<ToggleButton truth={`${key} tab`} key={key} value={key}>{t(key)}</ToggleButton>',
        ],
        ['src/customers.jsx', '</Tabs>', '</ToggleButtonGroup>'],
        ['src/customers.jsx', 'maxWidth: 480', 'maxWidth: 560'],
      ],
      breaks: {
        kind: 'locator',
        title: 'reads the notes on a customer',
        steps: `await page.goto('/customers');
          await page.getByRole('link', { name: 'Kestrel Labs' }).click();
          await page.getByRole('tab', { name: 'Notes' }).click();
          await expect(page.getByRole('tabpanel')).toContainText('PO number');`,
        rightEdit: [["getByRole('tab', { name: 'Notes' })", "getByText('Notes', { exact: true })"]],
        wrongEdits: [
          [
            'other element',
            ["'tab', { name: 'Notes' }", "'button', { name: 'History' }"],
            ["'PO number'", "'2023'"],
          ],
          [
            'weakened check',
            ["'tab',", "'button',"],
            ["toContainText('PO number')", 'not.toBeEmpty()'],
          ],
        ],
      },
    },
    {
      subject: 'Trim white space in the profile form',
      patches: [
        ['src/settings.jsx', 'onClick={() => save(values)}', 'onClick={submit}'],
        [
          'src/settings.jsx',
          'useForm({ displayName, jobTitle });',
          'useForm({ displayName, jobTitle });\nconst submit = () => save({ displayName: values.displayName.trim(), jobTitle: jobTitle.trim() });',
        ],
        ['src/settings.jsx', "['light', 'dark', 'system']", "['system', 'light', 'dark']"],
      ],
      breaks: {
        kind: 'defect',
        title: 'keeps a new job title',
        head: `${IMPORT}\nimport { SettingsPage } from './pages/settings';`,
        steps: `const settings = new SettingsPage(page);
          await page.goto('/settings');
          await settings.jobTitle.fill('Art director');
          await settings.save();
          await page.reload();
          await expect(settings.jobTitle).toHaveValue('Art director');`,
        wrongEdits: [
          ['removed step', ['await page.reload();', '']],
          ['buggy value', ["toHaveValue('Art director')", "toHaveValue('Producer')"]],
        ],
      },
    },
    {
      subject: 'Add a smoke test for the inbox',
      files: {
        'tests/inbox.spec.ts': spec(
          'lists the conversations',
          `await page.goto('/inbox');
          await expect(page.getByText('Logo files')).toBeVisible();`,
        ),
      },
    },
    {
      subject: 'Shorten the tip and widen the sidebar',
      patches: [
        ['src/locales/en.json', 'Connect your bank to match payments.', 'Connect your bank.'],
        ['src/main.jsx', 'width: 180', 'width: 200'],
      ],
    },
    readme('Say which languages there are', "The app follows the browser's language."),
  ],
};
