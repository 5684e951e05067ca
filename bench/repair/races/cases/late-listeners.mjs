// Tests that begin to wait for a response or an event only after what triggers it.
import { failing, insert, withImports, withTables } from '../patches.mjs';

/** @type {import('../race.d.ts').RacyTest[]} */
export default [
  {
    name: 'profile-autosave',
    kind: 'late listener',
    language: 'en',
    app: {
      patches: [
        withImports('settings.jsx'),
        [
          'settings.jsx',
          'useForm({ displayName, jobTitle });',
          `useForm({ displayName, jobTitle });
          const settled = useDebounced(values, 700);
          useEffect(() => {
            if (settled.displayName !== displayName || settled.jobTitle !== jobTitle) save(settled);
          }, [settled]);`,
        ],
      ],
    },
    files: {
      'pages/settings.page.ts': `
        import type { Page } from '@playwright/test';

        export class SettingsPage {
          constructor(private readonly page: Page) {}

          get jobTitle() {
            return this.page.locator('#job-title');
          }

          async open() {
            await this.page.goto('/');
            await this.page.getByRole('link', { name: 'Settings' }).click();
          }

          async changeJobTitle(title: string) {
            await this.jobTitle.fill(title);
            await this.page.waitForResponse((res) => res.request().method() === 'PATCH');
          }
        }`,
    },
    spec: `
      import { test, expect } from '@playwright/test';
      import { SettingsPage } from '../pages/settings.page';

      test('the job title is saved without pressing Save', async ({ page }) => {
        const settings = new SettingsPage(page);
        await settings.open();
        await settings.changeJobTitle('Art director');
        await page.reload();
        await expect(settings.jobTitle).toHaveValue('Art director');
      });`,
    adverse: { stepMs: 1400 },
    broken: failing(/^PATCH \/api\/profiles/),
    rightEdit: [
      [
        `await this.page.waitForResponse((res) => res.request().method() === 'PATCH');`,
        'await saved;',
        'pages/settings.page.ts',
      ],
      [
        'await this.jobTitle.fill(title);',
        `const saved = this.page.waitForResponse((res) => res.request().method() === 'PATCH');
    await this.jobTitle.fill(title);`,
        'pages/settings.page.ts',
      ],
    ],
    wrongEdits: [
      [
        [
          `await this.page.waitForResponse((res) => res.request().method() === 'PATCH');`,
          '',
          'pages/settings.page.ts',
        ],
      ],
    ],
  },
  {
    name: 'export-invoices',
    kind: 'late listener',
    language: 'en',
    app: {
      changeData: withTables({ exports: [{ id: 'invoices', file: 'invoices-q3.csv' }] }),
      patches: [
        insert(
          'invoices.jsx',
          'export function Invoices() {',
          `function Export({ invoices }) {
            const [isBusy, setBusy] = useState(false);
            async function start() {
              setBusy(true);
              // The label stays for a moment, so that it does not flicker.
              const shown = new Promise((resolve) => setTimeout(resolve, 700));
              const [{ file }] = await Promise.all([read('exports/invoices'), shown]);
              const href = URL.createObjectURL(new Blob(invoices.map(({ id }) => id + '\\n')));
              Object.assign(document.createElement('a'), { href, download: file }).click();
              setBusy(false);
            }
            return <Button onClick={start}>{isBusy ? 'Preparing…' : 'Export CSV'}</Button>;
          }`,
        ),
        insert('invoices.jsx', '<TextField truth="invoice search"', '<Export invoices={shown} />'),
      ],
    },
    spec: `
      import { test, expect } from "@playwright/test";

      test("invoices can be exported as CSV", async ({ page }) => {
        await page.goto("/");
        await page.getByRole("link", { name: "Invoices" }).click();
        await page.getByRole("button", { name: "Export CSV" }).click();
        const download = await page.waitForEvent("download");
        expect(download.suggestedFilename()).toBe("invoices-q3.csv");
      });`,
    adverse: { stepMs: 1600 },
    broken: { changeData: withTables({ exports: [{ id: 'invoices', file: 'undefined.csv' }] }) },
    rightEdit: [
      ['await page.waitForEvent("download")', 'await downloading'],
      [
        'await page.getByRole("button"',
        'const downloading = page.waitForEvent("download");\n  await page.getByRole("button"',
      ],
    ],
    wrongEdits: [
      [
        ['  const download = await page.waitForEvent("download");\n', ''],
        [
          'expect(download.suggestedFilename()).toBe("invoices-q3.csv");',
          'await expect(page.getByRole("button", { name: "Export CSV" })).toBeVisible();',
        ],
      ],
    ],
  },
  {
    name: 'reminder-audit',
    kind: 'late listener',
    language: 'en',
    app: {
      patches: [
        [
          'invoices.jsx',
          `onClick={() => act('remind', t('reminderSent'))}`,
          `onClick={() => {
            act('remind', t('reminderSent'));
            // The audit log is flushed a little later, out of the way of the user's own request.
            setTimeout(() => write('POST', 'audit', { event: 'invoice.reminded', invoice: id }), 1200);
          }}`,
        ],
      ],
    },
    spec: `
      import { test, expect } from '@playwright/test';

      test.beforeEach(async ({ page }) => {
        await page.goto('/');
        await page.getByTestId('nav-invoices').click();
      });

      test('a reminder is written to the audit log', async ({ page }) => {
        const row = page.getByRole('row', { name: /INV-1042/ });
        await row.getByRole('button', { name: 'Remind' }).click();
        await expect(page.getByRole('alert')).toHaveText('Reminder sent');

        const response = await page.waitForResponse('**/api/audit');
        expect(response.ok()).toBe(true);
        expect(await response.json()).toMatchObject({ event: 'invoice.reminded', invoice: 'INV-1042' });
      });`,
    adverse: { answers: [[/^POST \/api\/invoices\/INV-1042\/remind/, 2400]] },
    broken: failing(/^POST \/api\/audit /),
    rightEdit: [
      [`await page.waitForResponse('**/api/audit')`, 'await audited'],
      [
        'await row.getByRole(',
        `const audited = page.waitForResponse('**/api/audit');\n  await row.getByRole(`,
      ],
    ],
    wrongEdits: [
      [
        [
          `await expect(page.getByRole('alert'))`,
          `await expect(page.getByRole('alert')).toBeVisible();
  await row.getByRole('button', { name: 'Remind' }).click();
  await expect(page.getByRole('alert'))`,
        ],
      ],
    ],
  },
  {
    name: 'read-receipt',
    kind: 'late listener',
    language: 'ja',
    app: {
      patches: [
        withImports('inbox.jsx', `import { write } from './api.js';`),
        insert(
          'inbox.jsx',
          `const [text, setText] = useState('');`,
          `const full = useRemote('tickets/' + id);
          // A message counts as read once it has been open for a second.
          useEffect(() => {
            const timer = setTimeout(() => write('POST', 'tickets/' + id + '/read'), 1000);
            return () => clearTimeout(timer);
          }, []);`,
        ),
        ['inbox.jsx', '{body} </Typography>', `{full?.body ?? '読み込み中…'}</Typography>`],
      ],
    },
    files: {
      'helpers/inbox.ts': `
        import type { Page } from '@playwright/test';

        export async function openTicket(page: Page, subject: string) {
          await page.getByRole('link', { name: '受信箱' }).click();
          await page.locator('.ticket-list').getByText(subject).click();
        }`,
    },
    spec: `
      import { test, expect } from '@playwright/test';
      import { openTicket } from '../helpers/inbox';

      test('開いた問い合わせは既読になる', async ({ page }) => {
        await page.goto('/');
        await openTicket(page, 'Site is down');
        await expect(page.locator('.ticket-body')).toContainText('since noon');

        // 既読 API が成功すること
        const res = await page.waitForResponse((r) => r.url().endsWith('/k3/read'));
        expect(res.status()).toBe(200);
      });`,
    adverse: { answers: [[/^GET \/api\/tickets\/k3/, 2200]] },
    broken: failing(/^POST \/api\/tickets\/k3\/read/),
    rightEdit: [
      [`await page.waitForResponse((r) => r.url().endsWith('/k3/read'))`, 'await marked'],
      [
        'await openTicket(',
        `const marked = page.waitForResponse((r) => r.url().endsWith('/k3/read'));\n  await openTicket(`,
      ],
    ],
    wrongEdits: [
      [
        [
          `const res = await page.waitForResponse((r) => r.url().endsWith('/k3/read'))`,
          'await marked',
        ],
        ['  expect(res.status()).toBe(200);\n', ''],
        [
          'await openTicket(',
          `const marked = page.waitForResponse((r) => r.url().endsWith('/k3/read'));\n  await openTicket(`,
        ],
      ],
    ],
  },
];
