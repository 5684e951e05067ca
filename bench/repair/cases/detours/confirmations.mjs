// Confirmations that were added or removed.
import { ahead, imports, stepAhead } from './shared.mjs';

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    name: 'detour-delete-draft',
    language: 'en',
    head: `import { test, expect } from '@playwright/test';
import { InvoicesPage } from '../pages/invoices-page';`,
    files: {
      'pages/invoices-page.ts': `import type { Locator, Page } from '@playwright/test';

export class InvoicesPage {
  readonly rows: Locator;

  constructor(private readonly page: Page) {
    this.rows = page.getByTestId('invoice-row');
  }

  async open() {
    await this.page.getByTestId('nav-invoices').click();
  }

  async deleteInvoice(number: string) {
    const row = this.rows.filter({ hasText: number });
    await row.getByRole('button', { name: 'More actions' }).click();
    await this.page.getByRole('menuitem', { name: 'Delete' }).click();
  }
}
`,
    },
    steps: `
      const invoices = new InvoicesPage(page);
      await invoices.open();
      await invoices.deleteInvoice('INV-1046');
      await expect(page.getByRole('alert')).toHaveText('Invoice updated');
      await expect(invoices.rows).toHaveCount(5);`,
    after: {
      texts: {
        deleteTitle: 'Delete {}?',
        deleteText: 'The invoice is removed for everyone. This cannot be undone.',
        deleteInvoice: 'Delete invoice',
      },
      patches: [
        imports('invoices.jsx', 'Confirmation', './radix.jsx'),
        ahead('invoices.jsx', 'const items = {', 'const [isAsking, setAsking] = useState(false);'),
        [
          'invoices.jsx',
          "delete: () => commit(write('DELETE', `invoices/${id}`), t('invoiceUpdated')),",
          'delete: () => setAsking(true),',
        ],
        ahead(
          'invoices.jsx',
          '<ActionMenu name={id}',
          `<Confirmation name="deletion" open={isAsking} onOpenChange={setAsking}
            title={t('deleteTitle', id)} text={t('deleteText')} accept={t('deleteInvoice')}
            onAccept={() => commit(write('DELETE', 'invoices/' + id), t('invoiceUpdated'))} />`,
        ),
      ],
    },
    rightEdit: [
      [
        "{ name: 'Delete' }).click();",
        "{ name: 'Delete' }).click();\n    await this.page.getByRole('button', { name: 'Delete invoice' }).click();",
        'pages/invoices-page.ts',
      ],
    ],
  },
  {
    name: 'detour-resolve-request',
    language: 'de',
    steps: `
      await page.getByText('Posteingang').click();
      await page.getByText('Logo files').click();
      await expect(page.locator('.ticket-body')).toContainText('SVG');
      await page.getByText('Erledigen', { exact: true }).click();
      await expect(page.getByText('Anfrage aktualisiert')).toBeVisible();
      await expect(page.locator('.ticket-list')).not.toContainText('Logo files');`,
    after: {
      texts: {
        resolveQuestion: 'Diese Anfrage schließen? Der Kunde wird benachrichtigt.',
        resolveAccept: 'Ja, schließen',
      },
      patches: [
        imports('inbox.jsx', 'ConfirmingButton', './headless.jsx'),
        [
          'inbox.jsx',
          "<Button truth={`${id} resolve`} onClick={() => change('resolveTicket')}>{t('resolve')}</Button>",
          `<ConfirmingButton name={id + ' resolve'} question={t('resolveQuestion')}
            accept={t('resolveAccept')} onAccept={() => change('resolveTicket')}>
            {t('resolve')}
          </ConfirmingButton>`,
        ],
      ],
    },
    rightEdit: [
      stepAhead(
        "await expect(page.getByText('Anfrage",
        "await page.getByText('Ja, schließen').click();",
      ),
    ],
  },
  {
    name: 'detour-archive-customer',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: '顧客一覧' }).click();
      const card = page.locator('.customer-card', { hasText: 'Tidewater Cafe' });
      await card.getByRole('button', { name: 'アーカイブ' }).click();
      await expect(page.getByRole('alert')).toHaveText('顧客を更新しました');
      await expect(card).toBeHidden();`,
    after: {
      texts: { archiveQuestion: '{}をアーカイブしますか？' },
      patches: [
        [
          'customers.jsx',
          'onClick={() => archive(id)}',
          "onClick={() => window.confirm(t('archiveQuestion', name)) && archive(id)}",
        ],
      ],
    },
    rightEdit: [
      stepAhead('await card.getByRole', "page.once('dialog', (dialog) => dialog.accept());"),
    ],
  },
  {
    name: 'detour-remove-member',
    language: 'en',
    head: `import { test, expect } from '@playwright/test';
import { removeMember } from './support/team';`,
    files: {
      'tests/support/team.ts': `import type { Page } from '@playwright/test';

export async function removeMember(page: Page, name: string) {
  await page.getByLabel(\`Remove \${name}\`).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Confirm' }).click();
}
`,
    },
    steps: `
      await page.getByTestId('nav-team').click();
      await removeMember(page, 'Noam Levi');
      await expect(page.getByRole('alert')).toContainText('Team updated');
      await expect(page.locator('.member-list')).not.toContainText('noam@studio.example');`,
    after: {
      texts: { restoreHint: 'Removed members can be restored for 30 days.' },
      patches: [
        [
          'team.jsx',
          'onClick={() => setLeaving(member)}',
          "onClick={() => commit(write('DELETE', 'members/' + member.id), t('teamUpdated'))}",
        ],
        ahead('team.jsx', '{isInviting &&', "<p>{t('restoreHint')}</p>"),
      ],
    },
    rightEdit: [
      [
        "  await page.getByRole('dialog').getByRole('button', { name: 'Confirm' }).click();\n",
        '',
        'tests/support/team.ts',
      ],
    ],
  },
];
