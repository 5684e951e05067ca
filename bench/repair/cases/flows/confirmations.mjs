// A confirmation was added or removed.
import { above, importing, inserting } from './changes.mjs';

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    name: 'flow-archive-customer',
    language: 'en',
    head: `import { test, expect } from '@playwright/test';
import { CustomersPage } from '../pages/customers-page';`,
    files: {
      'pages/customers-page.ts': `import type { Page } from '@playwright/test';

export class CustomersPage {
  constructor(private readonly page: Page) {}

  card(name: string) {
    return this.page.locator('.customer-card').filter({ hasText: name });
  }

  async open() {
    await this.page.getByRole('link', { name: 'Customers' }).click();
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
      await expect(page.getByRole('alert')).toHaveText('Customer updated');
      await expect(customers.card('Moss & Fern')).toHaveCount(0);`,
    after: {
      texts: {
        archiveQuestion: 'Archive {}?',
        archiveText: 'Their invoices are kept, and you can restore the customer later.',
        archiveAccept: 'Archive customer',
      },
      patches: [
        importing('customers.jsx', 'Confirmation', './radix.jsx'),
        [
          'customers.jsx',
          `size="small" onClick={() => archive(id)}> {t('archive')} </Button>`,
          `size="small">{t('archive')}</Button></Confirmation>`,
        ],
        inserting(
          'customers.jsx',
          '<Button truth={`archive ${name}`}',
          `<Confirmation name="archive" title={t('archiveQuestion', name)} text={t('archiveText')}
            accept={t('archiveAccept')} onAccept={() => archive(id)}>\n`,
        ),
      ],
    },
    rightEdit: [
      [
        "{ name: 'Archive' }).click();",
        `{ name: 'Archive' }).click();
    await this.page.getByRole('button', { name: 'Archive customer' }).click();`,
        'pages/customers-page.ts',
      ],
    ],
    otherRightEdits: [
      [
        above(
          "await expect(page.getByRole('alert'))",
          "await expect(page.getByRole('alertdialog')).toContainText('Moss & Fern');",
          "await page.getByRole('alertdialog').getByText('Archive customer').press('Enter');",
        ),
      ],
    ],
  },
  {
    name: 'flow-delete-draft',
    language: 'de',
    steps: `
      await page.getByTestId('nav-invoices').click();
      const entwurf = page.getByTestId('invoice-row').filter({ hasText: 'INV-1046' });
      await entwurf.getByLabel('Weitere Aktionen').click();
      await page.getByRole('menuitem', { name: 'Löschen' }).click();
      await expect(page.getByText('Rechnung aktualisiert')).toBeVisible();
      await expect(entwurf).toBeHidden();`,
    after: {
      texts: { deleteQuestion: 'Rechnung {} endgültig löschen?' },
      patches: [
        ['invoices.jsx', 'delete: () =>', "delete: () => confirm(t('deleteQuestion', id)) &&"],
      ],
    },
    rightEdit: [
      above("await page.getByRole('menuitem'", "page.once('dialog', (dialog) => dialog.accept());"),
    ],
  },
  {
    name: 'flow-resolve-conversation',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: '受信箱' }).click();
      await page.getByText('Logo files').click();
      await expect(page.locator('.ticket-body')).toContainText('SVG');
      await page.getByRole('button', { name: '解決済みにする' }).click();
      await expect(page.getByRole('alert')).toHaveText('問い合わせを更新しました');
      await expect(page.locator('.ticket-list')).not.toContainText('Logo files');`,
    after: {
      texts: { resolveQuestion: 'この問い合わせを解決済みにしますか？', yes: 'はい' },
      patches: [
        importing('inbox.jsx', 'ConfirmingButton', './headless.jsx'),
        [
          'inbox.jsx',
          "<Button truth={`${id} resolve`} onClick={() => change('resolveTicket')}> {t('resolve')} </Button>",
          `<ConfirmingButton name={id + ' resolve'} question={t('resolveQuestion')} accept={t('yes')}
            onAccept={() => change('resolveTicket')}>{t('resolve')}</ConfirmingButton>`,
        ],
      ],
    },
    rightEdit: [
      above(
        "await expect(page.getByRole('alert'))",
        "await page.getByRole('button', { name: 'はい' }).click();",
      ),
    ],
  },
  {
    name: 'flow-remove-colleague',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Team' }).click();
      await page.getByRole('button', { name: 'Remove Noam Levi' }).click();
      await page.getByRole('dialog').getByRole('button', { name: 'Confirm' }).click();
      await expect(page.getByRole('alert')).toHaveText('Team updated');
      await expect(page.locator('.member-list')).not.toContainText('noam@studio.example');`,
    after: {
      texts: { wasRemoved: '{} was removed from the team.', undo: 'Undo' },
      patches: [
        importing('team.jsx', 'Alert', '@mui/material'),
        inserting(
          'team.jsx',
          'if (!members) return null;',
          `const [removed, setRemoved] = useState();
          const removeNow = (member) => commit(
            write('DELETE', 'members/' + member.id).then(() => setRemoved(member)), t('teamUpdated'));
          const undo = () => commit(
            write('POST', 'members', removed).then(() => setRemoved(undefined)), t('teamUpdated'));`,
        ),
        ['team.jsx', 'setLeaving(member)', 'removeNow(member)'],
        inserting(
          'team.jsx',
          '{isInviting &&',
          `{removed && <Alert role="status" severity="info"
            action={<Button truth="undo" onClick={undo}>{t('undo')}</Button>}>{t('wasRemoved', removed.name)}</Alert>}`,
        ),
      ],
    },
    rightEdit: [
      ["  await page.getByRole('dialog').getByRole('button', { name: 'Confirm' }).click();\n", ''],
    ],
    wrongEdits: [
      [
        [
          "getByRole('dialog').getByRole('button', { name: 'Confirm' })",
          "getByRole('button', { name: 'Remove Yui Tanaka' })",
        ],
      ],
    ],
  },
];
