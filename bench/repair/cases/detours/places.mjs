// Targets that have moved to a place which must first be opened or reached.
import { ahead, imports, stepAhead } from './shared.mjs';

const TOPICS = ['Proof', 'Quote', 'Delivery', 'Photo shoot', 'Domain renewal', 'Print run'];
const SENDERS = ['Alder Books', 'Kestrel Labs', 'Moss & Fern', 'Tidewater Cafe'];

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    name: 'detour-start-task',
    language: 'he',
    steps: `
      await page.getByTestId('nav-board').click();
      const task = page.getByTestId('task-t2');
      await task.getByRole('button', { name: 'התחלה' }).click();
      await expect(page.getByRole('region', { name: 'בתהליך' })).toContainText('Order print samples');`,
    after: {
      patches: [
        imports('board.jsx', 'Dropdown', './radix.jsx'),
        [
          'board.jsx',
          "{column === 'todo' && (<Button truth={`${id} start`} size=\"small\" onClick={() => change('updateTask', { column: 'doing' })}>{t('start')}</Button>)}",
          '',
        ],
        [
          'board.jsx',
          "{column === 'doing' && (<Button truth={`${id} complete`} size=\"small\" onClick={() => change('updateTask', { column: 'done' })}>{t('complete')}</Button>)}",
          '',
        ],
        ahead(
          'board.jsx',
          'assignToMe: () =>',
          `...(column === 'todo' && { start: () => change('updateTask', { column: 'doing' }) }),
          ...(column === 'doing' && { complete: () => change('updateTask', { column: 'done' }) }),`,
        ),
        ['board.jsx', '<ActionMenu name', '<Dropdown name'],
      ],
    },
    rightEdit: [
      [
        "await task.getByRole('button', { name: 'התחלה' }).click();",
        "await task.getByRole('button', { name: 'פעולות' }).click();\n  await page.getByRole('menuitem', { name: 'התחלה' }).click();",
      ],
    ],
  },
  {
    name: 'detour-customer-moves-office',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Customers' }).click();
      await page.getByRole('link', { name: 'Alder Books' }).click();
      await page.getByLabel('Phone').fill('0113 496 0123');
      await page.getByLabel('Billing address').fill('4 Mill Lane, Leeds');
      await page.getByRole('button', { name: 'Save' }).click();
      await expect(page.getByText('Customer updated')).toBeVisible();`,
    after: {
      texts: { billing: 'Billing', vatNumber: 'VAT number' },
      patches: [
        [
          'customers.jsx',
          "['details', 'notes', 'history']",
          "['details', 'notes', 'billing', 'history']",
        ],
        [
          'customers.jsx',
          "tab === 'details' ? <Details",
          "tab === 'details' || tab === 'billing' ? <Details tab={tab}",
        ],
        ['customers.jsx', 'function Details({', 'function Details({ tab,'],
        ahead('customers.jsx', '<TextField truth="customer email"', "{tab === 'details' && <>"),
        ahead(
          'customers.jsx',
          '<TextField truth="billing address"',
          `</>}{tab === 'billing' && <>
          <TextField truth="vat number" label={t('vatNumber')} {...field('vatNumber')} />`,
        ),
        ahead('customers.jsx', '<Button truth="save customer"', '</>}'),
      ],
    },
    rightEdit: [
      stepAhead(
        "await page.getByLabel('Billing address')",
        "await page.getByRole('tab', { name: 'Billing' }).click();",
      ),
    ],
  },
  {
    name: 'detour-invoice-with-reference',
    language: 'en',
    steps: `
      await page.getByTestId('nav-invoices').click();
      await page.getByTestId('new-invoice').click();
      const dialog = page.getByRole('dialog', { name: 'New invoice' });
      await dialog.getByRole('combobox', { name: 'Customer' }).fill('Kes');
      await page.getByRole('option', { name: 'Kestrel Labs' }).click();
      await dialog.getByRole('textbox', { name: 'Amount' }).fill('1750');
      await dialog.getByRole('textbox', { name: 'Reference' }).fill('PO-7731');
      await dialog.getByRole('button', { name: 'Create' }).click();
      await expect(page.getByRole('row', { name: /INV-1047/ })).toContainText('€1,750');`,
    after: {
      texts: { advanced: 'Advanced options' },
      patches: [
        imports('invoices.jsx', 'Collapsed', './aria.jsx'),
        ahead(
          'invoices.jsx',
          '<TextField truth="invoice terms"',
          `<Collapsed name="advanced" title={t('advanced')}>`,
        ),
        ahead('invoices.jsx', '</FormDialog>', '</Collapsed>'),
      ],
    },
    rightEdit: [
      stepAhead(
        "await dialog.getByRole('textbox', { name: 'Reference' })",
        "await dialog.getByRole('button', { name: 'Advanced options' }).click();",
      ),
    ],
  },
  {
    name: 'detour-edit-profile',
    language: 'de',
    steps: `
      await page.getByTestId('nav-settings').click();
      await page.locator('#display-name').fill('Mina O.');
      await page.locator('#job-title').fill('Studioleitung');
      await page.getByTestId('profile-save').click();
      await expect(page.getByText('Änderungen gespeichert')).toBeVisible();`,
    after: {
      texts: { editProfile: 'Profil bearbeiten' },
      patches: [
        imports('settings.jsx', 'Sheet', './headless.jsx'),
        ahead(
          'settings.jsx',
          'const PANELS =',
          `function ProfileSummary({ profile, save }) {
            const [isOpen, setOpen] = useState(false);
            const saveAndClose = (fields) => {
              setOpen(false);
              save(fields);
            };
            return (
              <>
                <Typography component="h2" variant="h6">{profile.displayName}</Typography>
                <Typography>{profile.jobTitle}</Typography>
                <Button truth="edit profile" variant="outlined" onClick={() => setOpen(true)}>
                  {t('editProfile')}
                </Button>
                <Sheet name="profile" title={t('editProfile')} open={isOpen} onClose={setOpen}>
                  <Profile profile={profile} save={saveAndClose} />
                  <Button truth="profile cancel" onClick={() => setOpen(false)}>{t('cancel')}</Button>
                </Sheet>
              </>
            );
          }`,
        ),
        ['settings.jsx', 'profile: Profile,', 'profile: ProfileSummary,'],
      ],
    },
    rightEdit: [
      stepAhead(
        "await page.locator('#display-name')",
        "await page.getByRole('button', { name: 'Profil bearbeiten' }).click();",
      ),
    ],
  },
  {
    name: 'detour-invite-editor',
    language: 'en',
    head: `import { test, expect } from '@playwright/test';
import { TeamPage } from '../pages/team.page';`,
    files: {
      'pages/team.page.ts': `import type { Page } from '@playwright/test';

export class TeamPage {
  constructor(readonly page: Page) {}

  get dialog() {
    return this.page.getByRole('dialog');
  }

  member(email: string) {
    return this.page.getByRole('listitem').filter({ hasText: email });
  }

  async invite(email: string, role: string) {
    await this.page.getByRole('button', { name: 'Invite member' }).click();
    await this.dialog.getByLabel('Email').fill(email);
    await this.dialog.getByRole('radio', { name: role }).check();
    await this.dialog.getByRole('button', { name: 'Send invitation' }).click();
  }
}
`,
    },
    steps: `
      await page.getByRole('link', { name: 'Team' }).click();
      const team = new TeamPage(page);
      await team.invite('design@studio.example', 'Editor');
      await expect(team.member('design@studio.example')).toContainText('Editor');`,
    after: {
      texts: { person: 'Person', access: 'Access', next: 'Continue', back: 'Back' },
      patches: [
        imports('team.jsx', 'Steps', './extras.jsx'),
        ahead('team.jsx', 'const invite =', 'const [step, setStep] = useState(0);'),
        [
          'team.jsx',
          "submit={t('sendInvitation')}",
          `submit={step === 1 && t('sendInvitation')}
          extra={step === 0
            ? <Button truth="invite next" key="next" variant="contained" disabled={!values.email} onClick={() => setStep(1)}>{t('next')}</Button>
            : <Button truth="invite back" key="back" onClick={() => setStep(0)}>{t('back')}</Button>}`,
        ],
        ahead(
          'team.jsx',
          '<TextField truth="invite email"',
          "<Steps steps={['person', 'access']} active={step} />{step === 0 ?",
        ),
        ahead('team.jsx', '<RadioGroup row', ':'),
        ['team.jsx', '</RadioGroup>', '</RadioGroup>}'],
      ],
    },
    rightEdit: [
      [
        '.fill(email);',
        ".fill(email);\n    await this.dialog.getByRole('button', { name: 'Continue' }).click();",
        'pages/team.page.ts',
      ],
    ],
  },
  {
    name: 'detour-answer-old-message',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Inbox' }).click();
      await page.getByRole('button', { name: 'Missing receipt' }).click();
      await expect(page.getByRole('heading', { level: 2 })).toHaveText('Missing receipt');
      await page.getByPlaceholder('Write a reply').fill('The receipt is on its way.');
      await page.getByTestId('send-reply').click();
      await expect(page.getByRole('alert')).toHaveText('Conversation updated');`,
    before: {
      changeData({ tickets }) {
        for (let n = 4; n <= 70; n++)
          tickets.push({
            id: `k${n}`,
            subject: n === 39 ? 'Missing receipt' : `${TOPICS[n % 6]} for order ${2200 + n}`,
            from: SENDERS[n % 4],
            body: 'Could you look into this?',
            priority: 'normal',
          });
      },
    },
    after: {
      patches: [
        imports('inbox.jsx', 'VirtualList', './virtual.jsx'),
        [
          'inbox.jsx',
          '<List truth="ticket list" component="div" className="ticket-list" sx={{ width: 320 }}>',
          '<VirtualList name="ticket list" className="ticket-list" rowHeight={72} rows=',
        ],
        ['inbox.jsx', '</List>', '/>'],
      ],
    },
    rightEdit: [
      stepAhead(
        "await page.getByRole('button', { name: 'Missing receipt' })",
        "await page.locator('.ticket-list').hover();\n  await page.mouse.wheel(0, 2600);",
      ),
    ],
  },
];
