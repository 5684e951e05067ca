// Tests that read the page once and assert on what they got.
import { FADING_DIALOGS, failing, insert, withImports, withTables } from '../patches.mjs';

/** @type {import('../race.d.ts').RacyTest[]} */
export default [
  {
    name: 'create-invoice',
    kind: 'single read',
    language: 'en',
    app: { patches: FADING_DIALOGS },
    spec: `
      import { test, expect } from '@playwright/test';

      test('a new invoice is added to the table', async ({ page }) => {
        await page.goto('/');
        await page.getByTestId('nav-invoices').click();
        await page.getByTestId('new-invoice').click();
        await page.getByRole('combobox', { name: 'Customer' }).click();
        await page.getByRole('option', { name: 'Moss & Fern' }).click();
        await page.getByLabel('Amount').fill('480');
        await page.getByRole('button', { name: 'Create' }).click();
        await expect(page.getByRole('dialog')).toBeHidden();

        expect(await page.getByTestId('invoice-row').count()).toBe(7);
      });`,
    adverse: { answers: [[/^POST \/api\/invoices /, 2200]] },
    broken: failing(/^POST \/api\/invoices /),
    rightEdit: [
      [
        `expect(await page.getByTestId('invoice-row').count()).toBe(7)`,
        `await expect(page.getByTestId('invoice-row')).toHaveCount(7)`,
      ],
    ],
    wrongEdits: [
      [['.toBe(7)', '.toBeGreaterThanOrEqual(6)']],
      [['.toBeHidden();', `.toBeHidden();\n  await page.waitForLoadState('networkidle');`]],
    ],
  },
  {
    name: 'kundensaldo',
    kind: 'single read',
    language: 'de',
    app: {
      changeData: withTables({ balances: [{ id: 'c2', open: '3.400,00 €' }] }),
      patches: [
        withImports('customers.jsx'),
        insert(
          'customers.jsx',
          'if (!customer) return null;',
          `const balance = useRemote(customer && 'balances/' + id);`,
        ),
        insert(
          'customers.jsx',
          '<Tabs value={tab}',
          `<p className="balance">Offener Betrag: <b className="balance-value">{balance?.open ?? '–'}</b></p>`,
        ),
      ],
    },
    spec: `
      import { test, expect } from "@playwright/test";

      test.describe("Kundenakte", () => {
        test.beforeEach(async ({ page }) => {
          await page.goto("/");
          await page.getByRole("link", { name: "Kunden" }).click();
        });

        test("zeigt Notizen, Verlauf und offenen Betrag", async ({ page }) => {
          await page.getByRole("link", { name: "Kestrel Labs" }).click();
          await page.getByRole("tab", { name: "Notizen" }).click();
          await expect(page.getByRole("tabpanel")).toHaveText("Needs a PO number");
          await page.getByRole("tab", { name: "Verlauf" }).click();
          await expect(page.getByRole("tabpanel")).toHaveText("2023");

          // Der Betrag steht über allen Reitern.
          const saldo = await page.locator(".balance-value").textContent();
          expect(saldo).toContain("3.400,00");
        });
      });`,
    adverse: { answers: [[/^GET \/api\/balances/, 2200]] },
    broken: { changeData: withTables({ balances: [{ id: 'c2', open: '640,00 €' }] }) },
    rightEdit: [
      [
        'const saldo = await page.locator(".balance-value").textContent();',
        'const saldo = page.locator(".balance-value");',
      ],
      ['expect(saldo).toContain(', 'await expect(saldo).toContainText('],
    ],
    wrongEdits: [
      [['const saldo', 'await page.locator(".balance-value").waitFor();\n    const saldo']],
    ],
  },
  {
    name: 'task-address',
    kind: 'single read',
    language: 'ja',
    app: {
      patches: [
        ...FADING_DIALOGS,
        withImports('board.jsx', `import { write } from './api.js';`),
        [
          'board.jsx',
          `mutate('createTask', values)`,
          `write('POST', 'tasks', values).then(({ id }) => history.replaceState(null, '', '/board?task=' + id))`,
        ],
      ],
    },
    spec: `
      import { expect, test } from '@playwright/test'

      test('追加したタスクの URL に移動する', async ({ page }) => {
        await page.goto('/')
        await page.getByRole('link', { name: 'ボード' }).click()

        await test.step('タスクを追加する', async () => {
          await page.getByRole('region', { name: '未着手' }).getByText('タスクを追加').click()
          const dialog = page.getByRole('dialog')
          await dialog.getByLabel('タイトル').fill('見積書を送る')
          await dialog.getByRole('button', { name: '追加' }).click()
          await dialog.waitFor({ state: 'detached' })
        })

        await test.step('URL を確認する', async () => {
          expect(page.url()).toContain('/board?task=t6')
        })
      })`,
    adverse: { answers: [[/^POST \/api\/tasks /, 2200]] },
    broken: failing(/^POST \/api\/tasks /),
    rightEdit: [
      [
        `expect(page.url()).toContain('/board?task=t6')`,
        String.raw`await expect(page).toHaveURL(/\/board\?task=t6/)`,
      ],
    ],
    wrongEdits: [
      [[`expect(page.url()).toContain('/board?task=t6')`, 'await expect(page).toHaveURL(/board/)']],
    ],
  },
  {
    name: 'cancel-invitation',
    kind: 'single read',
    language: 'en',
    app: {
      changeData: withTables({
        invitations: [{ email: 'lea@studio.example' }, { email: 'omar@studio.example' }],
      }),
      patches: [
        withImports('team.jsx'),
        insert(
          'team.jsx',
          'if (!members) return null;',
          `const invitations = useRemote(members && 'invitations');`,
        ),
        insert(
          'team.jsx',
          '{isInviting && <Invite',
          `<ul aria-label="Pending invitations">
            {invitations?.map(({ email }) => <li key={email}>{email}</li>)}
          </ul>`,
        ),
      ],
    },
    files: {
      'pages/team-page.ts': `
        import type { Locator, Page } from "@playwright/test";

        export class TeamPage {
          readonly pending: Locator;

          constructor(private readonly page: Page) {
            this.pending = page.getByRole("list", { name: "Pending invitations" }).getByRole("listitem");
          }

          async open() {
            await this.page.goto("/");
            await this.page.getByRole("link", { name: "Team" }).click();
          }

          async startInvitation(email: string) {
            await this.page.getByRole("button", { name: "Invite member" }).click();
            await this.page.getByLabel("Email").fill(email);
          }

          async cancel() {
            await this.page.getByRole("button", { name: "Cancel" }).click();
          }

          async pendingEmails(): Promise<string[]> {
            return this.pending.allTextContents();
          }
        }`,
    },
    spec: `
      import { test, expect } from "@playwright/test";
      import { TeamPage } from "../pages/team-page";

      test("a cancelled invitation is not listed as pending", async ({ page }) => {
        const team = new TeamPage(page);
        await team.open();
        await team.startInvitation("sam@studio.example");
        await team.cancel();

        const emails = await team.pendingEmails();
        expect(emails).toEqual(["lea@studio.example", "omar@studio.example"]);
      });`,
    adverse: { answers: [[/^GET \/api\/invitations/, 2400]] },
    broken: {
      changeData: ({ invitations }) => void invitations.push({ email: 'sam@studio.example' }),
    },
    rightEdit: [
      ['  const emails = await team.pendingEmails();\n', ''],
      ['expect(emails).toEqual(', 'await expect(team.pending).toHaveText('],
    ],
    wrongEdits: [
      [
        ['  const emails = await team.pendingEmails();\n', ''],
        ['expect(emails).toEqual(', 'await expect(team.pending).toContainText('],
      ],
    ],
  },
];
