// Tests that sleep for a fixed time where they should wait for something.
import { failing, insert, SERVER_SEARCH, withImports, withTables } from '../patches.mjs';

/** @type {import('../race.d.ts').RacyTest[]} */
export default [
  {
    name: 'start-task',
    kind: 'fixed sleep',
    language: 'en',
    spec: `
      import { test, expect } from '@playwright/test';

      test('starting a task moves it to In progress', async ({ page }) => {
        await page.goto('/');
        await page.locator('nav').getByText('Board').click();
        await page.getByTestId('task-t2').getByText('Start').click();

        // give the board a moment to refresh
        await page.waitForTimeout(1000);

        const inProgress = page.getByRole('region', { name: 'In progress' });
        const moved = await inProgress.getByText('Order print samples').isVisible();
        expect(moved).toBeTruthy();
      });`,
    adverse: { answers: [[/mutation UpdateTask/, 2600]] },
    broken: failing(/mutation UpdateTask/),
    rightEdit: [
      ['  // give the board a moment to refresh\n  await page.waitForTimeout(1000);\n\n', ''],
      [
        `const moved = await inProgress.getByText('Order print samples').isVisible();\n  expect(moved).toBeTruthy();`,
        `await expect(inProgress.getByText('Order print samples')).toBeVisible();`,
      ],
    ],
    wrongEdits: [
      [['await inProgress.getByText(', 'await page.getByText(']],
      [['waitForTimeout(1000)', 'waitForTimeout(4000)']],
    ],
  },
  {
    name: 'profile-card',
    kind: 'fixed sleep',
    language: 'ja',
    app: {
      changeData: withTables({
        directory: [{ id: 'me', displayName: 'Mina Okafor', jobTitle: 'Producer' }],
      }),
      patches: [
        withImports('settings.jsx'),
        [
          'settings.jsx',
          'const [values, field] = useForm({ displayName, jobTitle });',
          `const [values, field, setValues] = useForm({ displayName: '', jobTitle: '' });
          const entry = useRemote('directory/me');
          const [isFilled, setFilled] = useState(false);
          useEffect(() => {
            if (!entry) return;
            setValues({ displayName: entry.displayName, jobTitle: entry.jobTitle });
            setFilled(true);
          }, [entry]);`,
        ],
        insert(
          'settings.jsx',
          '<TextField truth="display name"',
          `<p data-testid="profile-card">{displayName}／{jobTitle}</p>
          {!isFilled && <Busy>読み込み中…</Busy>}`,
        ),
      ],
    },
    spec: `
      import { test, expect } from "@playwright/test";

      test("役職だけを変更できる", async ({ page }) => {
        await page.goto("/");
        await page.getByTestId("nav-settings").click();
        await expect(page.getByRole("heading", { name: "設定" })).toBeVisible();
        await page.waitForTimeout(800); // フォームの読み込み待ち

        await page.getByLabel("役職").fill("ディレクター");
        await page.getByTestId("profile-save").click();
        await expect(page.getByTestId("profile-card")).toHaveText("Mina Okafor／ディレクター");
      });`,
    adverse: { answers: [[/^GET \/api\/directory/, 2800]] },
    broken: {
      changeData: withTables({
        directory: [{ id: 'me', displayName: 'Jonas Weber', jobTitle: 'Designer' }],
      }),
    },
    rightEdit: [
      [
        'await page.waitForTimeout(800);',
        'await expect(page.getByLabel("表示名")).toHaveValue("Mina Okafor");',
      ],
    ],
    wrongEdits: [
      [
        [
          'await page.waitForTimeout(800);',
          'await expect(page.getByLabel("役職")).toBeEditable();',
        ],
      ],
    ],
  },
  {
    name: 'postleitzahl',
    kind: 'fixed sleep',
    language: 'de',
    app: {
      changeData: withTables({ postcodes: [{ id: '8010', place: '8010 Graz, Steiermark' }] }),
      patches: [
        [
          'customers.jsx',
          'const [values, field] = useForm({ email, phone, billingAddress });',
          `const [values, field, setValues] = useForm({ email, phone, billingAddress });
          async function lookUp() {
            const { place } = await read('postcodes/' + values.postcode);
            setValues((now) => ({ ...now, billingAddress: place }));
          }`,
        ],
        insert(
          'customers.jsx',
          '<TextField truth="billing address"',
          `<TextField label="PLZ" {...field('postcode')} />
          <Button onClick={lookUp}>Ort suchen</Button>`,
        ),
      ],
    },
    files: {
      'utils/zeit.ts': `
        export const warte = (ms: number) => new Promise((fertig) => setTimeout(fertig, ms));`,
    },
    spec: `
      import { test, expect } from '@playwright/test';
      import { warte } from '../utils/zeit';

      test('Die PLZ ergänzt den Ort', async ({ page }) => {
        await page.goto('/');
        await page.locator('a[href="/customers"]').click();
        await page.locator('.customer-card a', { hasText: 'Kestrel Labs' }).click();
        await page.getByLabel('PLZ').fill('8010');
        await page.getByRole('button', { name: 'Ort suchen' }).click();
        await warte(700);
        expect(await page.getByLabel('Rechnungsadresse').inputValue()).toBe('8010 Graz, Steiermark');
      });`,
    adverse: { answers: [[/^GET \/api\/postcodes/, 2200]] },
    broken: { changeData: withTables({ postcodes: [{ id: '8010', place: '8010 Linz' }] }) },
    rightEdit: [
      [`import { warte } from '../utils/zeit';\n`, ''],
      ['  await warte(700);\n', ''],
      [
        `expect(await page.getByLabel('Rechnungsadresse').inputValue()).toBe(`,
        `await expect(page.getByLabel('Rechnungsadresse')).toHaveValue(`,
      ],
    ],
    wrongEdits: [
      [
        [
          `expect(await page.getByLabel('Rechnungsadresse').inputValue()).toBe('8010 Graz, Steiermark')`,
          `await expect(page.getByLabel('Rechnungsadresse')).not.toHaveValue('')`,
        ],
      ],
      [['warte(700)', 'warte(3000)']],
    ],
  },
  {
    name: 'pay-found-invoice',
    kind: 'fixed sleep',
    language: 'en',
    app: SERVER_SEARCH,
    files: {
      'pages/InvoicesPage.ts': `
        import { expect, Locator, Page } from '@playwright/test';

        export class InvoicesPage {
            readonly table: Locator;
            readonly rows: Locator;

            constructor(readonly page: Page) {
                this.table = page.getByRole('table', { name: 'Invoices' });
                this.rows = page.getByTestId('invoice-row');
            }

            async goto() {
                await this.page.goto('/');
                await this.page.getByTestId('nav-invoices').click();
                await expect(this.table).toBeVisible();
            }

            async search(text: string) {
                await this.page.getByPlaceholder('Search invoices').fill(text);
                await this.page.waitForTimeout(1200); // debounce + request
            }

            async payFirst() {
                await this.rows.first().getByLabel('More actions').click();
                await this.page.getByRole('menuitem', { name: 'Mark as paid' }).click();
            }
        }`,
    },
    spec: `
      import { expect, test } from '@playwright/test';
      import { InvoicesPage } from '../pages/InvoicesPage';

      test('a search result can be marked as paid', async ({ page }) => {
          const invoices = new InvoicesPage(page);
          await invoices.goto();
          await invoices.search('Tidewater');
          await invoices.payFirst();
          await expect(invoices.rows.filter({ hasText: 'INV-1044' })).toContainText('Paid');
      });`,
    adverse: { answers: [[/^GET \/api\/search/, 2800]] },
    broken: {
      answer: ({ pathname }) =>
        pathname.startsWith('/api/search/')
          ? { status: 200, json: ['INV-1042', 'INV-1044'] }
          : undefined,
    },
    rightEdit: [
      [
        'await this.page.waitForTimeout(1200); // debounce + request',
        `await expect(this.table).toHaveAttribute('aria-busy', 'false');`,
        'pages/InvoicesPage.ts',
      ],
    ],
    wrongEdits: [
      [
        [
          'await this.page.waitForTimeout(1200);',
          'await expect(this.rows.first()).toBeVisible();',
          'pages/InvoicesPage.ts',
        ],
      ],
    ],
  },
];
