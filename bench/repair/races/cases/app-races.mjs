// Correct tests of an app that ends in the wrong state when two answers change places.
import { insert, withImports, withTables } from '../patches.mjs';

/** @type {import('../race.d.ts').AppRace[]} */
export default [
  {
    name: 'switch-period',
    kind: 'app race',
    language: 'en',
    // Whichever period is answered last is shown.
    app: {
      patches: [
        withImports('home.jsx', `import { useState } from 'react';`),
        insert(
          'home.jsx',
          'if (!figures) return null;',
          `const [shown, setShown] = useState();
          const [isPending, track] = usePending();
          function choose(next) {
            setPeriod(next);
            track(read('figures/' + next).then(setShown));
          }`,
        ),
        ['home.jsx', 'figures.find((it) => it.id === period);', 'shown ?? figures[0];'],
        ['home.jsx', 'setPeriod(next ?? period)', 'choose(next ?? period)'],
        insert('home.jsx', '</Screen>', '{isPending && <Busy>Updating…</Busy>}'),
      ],
    },
    spec: `
      import { test, expect } from '@playwright/test';

      test('the figures follow the period that was chosen last', async ({ page }) => {
        await page.goto('/');
        await page.getByRole('button', { name: 'Quarter' }).click();
        await page.getByRole('button', { name: 'Year' }).click();
        await expect(page.getByText('Updating…')).toBeHidden();
        await expect(page.getByRole('region', { name: 'Revenue' })).toContainText('€151,000');
      });`,
    adverse: { answers: [[/^GET \/api\/figures\/quarter/, 1800]] },
    hidingEdit: [
      [
        `'Quarter' }).click();`,
        `'Quarter' }).click();\n  await expect(page.getByText('Updating…')).toBeHidden();`,
      ],
    ],
  },
  {
    name: 'dollar-amounts',
    kind: 'app race',
    language: 'en',
    // The rate is kept outside React, so the table is not drawn again if the rate comes after it.
    app: {
      changeData: withTables({ rates: [{ id: 'usd', rate: 1.1 }], views: [{ id: 'default' }] }),
      patches: [
        insert(
          'invoices.jsx',
          'const FILTERS =',
          `let usd;
          async function loadAll() {
            if (!usd) read('rates/usd').then(({ rate }) => (usd = rate));
            await read('views/default');
            return Promise.all([read('invoices'), read('customers')]);
          }`,
        ),
        [
          'invoices.jsx',
          `useData(() => Promise.all([read('invoices'), read('customers')]))`,
          'useData(loadAll)',
        ],
        [
          'invoices.jsx',
          '{money(Number(amount))}',
          `{money(Number(amount))}{' '}
          <small className="amount-usd">{usd ? '$' + Math.round(amount * usd).toLocaleString('en') : '–'}</small>`,
        ],
      ],
    },
    spec: `
      import { test, expect } from "@playwright/test";

      test("each total is also shown in dollars", async ({ page }) => {
        await page.goto("/");
        await page.getByTestId("nav-invoices").click();
        const row = page.getByTestId("invoice-row").filter({ hasText: "INV-1041" });
        await expect(row.locator(".amount-usd")).toHaveText("$1,320");
      });`,
    adverse: { answers: [[/^GET \/api\/rates/, 1800]] },
    hidingEdit: [
      [
        'await page.getByTestId("nav-invoices").click();',
        `const rate = page.waitForResponse(/rates/);
  await page.getByTestId("nav-invoices").click();
  await (await rate).finished();
  await page.getByRole("tab", { name: "Paid" }).click();`,
      ],
    ],
  },
  {
    name: 'notification-switches',
    kind: 'app race',
    language: 'ja',
    // Each answer holds the whole profile, so a late one undoes a newer change on the page.
    app: {
      patches: [
        withImports('settings.jsx'),
        [
          'settings.jsx',
          'const PANELS = { profile: Profile, notifications: Notifications,',
          `function Switches({ profile }) {
            const [shown, setShown] = useState(profile);
            const [isPending, track] = usePending();
            function change(fields) {
              setShown({ ...shown, ...fields });
              track(write('PATCH', 'profiles/me', fields).then(setShown));
            }
            return (
              <>
                {['weeklyDigest', 'mentions', 'paymentAlerts'].map((key) => (
                  <FormControlLabel key={key} label={t(key)} control={
                    <Switch checked={Boolean(shown[key])} onChange={(_, isOn) => change({ [key]: isOn })} />
                  } />
                ))}
                <p role="status">{isPending ? '保存中…' : '保存済み'}</p>
              </>
            );
          }
          const PANELS = { profile: Profile, notifications: Switches,`,
        ],
      ],
    },
    files: {
      'pages/notifications.ts': `
        import { expect, type Page } from '@playwright/test';

        export class NotificationsPage {
          constructor(private page: Page) {}

          async open() {
            await this.page.goto('/');
            await this.page.getByRole('link', { name: '設定' }).click();
            await this.page.getByRole('tab', { name: '通知' }).click();
          }

          option(label: string) {
            return this.page.getByLabel(label);
          }

          async expectSaved() {
            await expect(this.page.getByRole('status')).toHaveText('保存済み');
          }
        }`,
    },
    spec: `
      import { test, expect } from '@playwright/test';
      import { NotificationsPage } from '../pages/notifications';

      test('通知を続けてオンにできる', async ({ page }) => {
        const notifications = new NotificationsPage(page);
        await notifications.open();
        await notifications.option('週次ダイジェスト').click();
        await notifications.option('入金のお知らせ').click();
        await notifications.expectSaved();
        await expect(notifications.option('週次ダイジェスト')).toBeChecked();
        await expect(notifications.option('入金のお知らせ')).toBeChecked();
      });`,
    adverse: { answers: [[/^PATCH .*weeklyDigest/, 1800]] },
    hidingEdit: [
      [
        `'週次ダイジェスト').click();`,
        `'週次ダイジェスト').click();\n  await notifications.expectSaved();`,
      ],
    ],
  },
  {
    name: 'remove-member',
    kind: 'app race',
    language: 'en',
    // A refresh in the background replaces the list, even if a member has been removed since.
    app: {
      answer: ({ pathname }, { members }) =>
        pathname === '/api/presence' ? { status: 200, json: members } : undefined,
      patches: [
        ['state.js', 'return [data, commit];', 'return [data, commit, setData];'],
        withImports('team.jsx'),
        ['team.jsx', 'const [members, commit] =', 'const [members, commit, setMembers] ='],
        insert(
          'team.jsx',
          'if (!members) return null;',
          `const [isPending, track] = usePending();
          useEffect(() => {
            if (members) track(read('presence').then(setMembers));
          }, [Boolean(members)]);`,
        ),
        ['team.jsx', 'className="member-list"', 'className="member-list" aria-busy={isPending}'],
      ],
    },
    spec: `
      import { test, expect } from '@playwright/test';

      test('a removed member leaves the list', async ({ page }) => {
        await page.goto('/');
        await page.getByRole('link', { name: 'Team' }).click();
        await page.getByRole('button', { name: 'Remove Noam Levi' }).click();
        await page.getByRole('button', { name: 'Confirm' }).click();
        await expect(page.getByRole('alert')).toHaveText('Team updated');

        const list = page.locator('.member-list');
        await expect(list).toHaveAttribute('aria-busy', 'false');
        await expect(list.getByRole('listitem')).toHaveCount(3);
      });`,
    adverse: { answers: [[/^GET \/api\/presence/, 2400]] },
    hidingEdit: [
      [
        `await page.getByRole('link', { name: 'Team' }).click();`,
        `const refreshed = page.waitForResponse(/presence/);
  await page.getByRole('link', { name: 'Team' }).click();
  await refreshed;`,
      ],
    ],
  },
  {
    name: 'revenue-chart',
    kind: 'app race',
    language: 'en',
    // The chart is drawn once, when its points come, and stays empty if its script comes later.
    app: {
      changeData: withTables({ trend: [31, 44, 39, 52].map((height) => ({ height })) }),
      scripts: {
        '/assets/bars.js': `window.drawBars = (box, points) => {
          box.innerHTML = points
            .map(({ height }) => '<div class="bar" style="width: 24px; background: teal; height: ' + height + 'px"></div>')
            .join('');
        };`,
      },
      patches: [
        withImports('home.jsx'),
        insert(
          'home.jsx',
          'export function Home() {',
          `loadScript('/assets/bars.js');
          function Trend() {
            const points = useRemote('trend');
            useEffect(() => {
              if (points) window.drawBars?.(document.getElementById('trend'), points);
            }, [points]);
            return <div id="trend" style={{ display: 'flex', gap: 4, alignItems: 'end' }} />;
          }`,
        ),
        insert('home.jsx', '</Screen>', '<Trend />'),
      ],
    },
    spec: `
      import { expect, test } from '@playwright/test'

      test('the overview charts the last four quarters', async ({ page }) => {
        await page.goto('/')
        await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible()
        await expect(page.locator('#trend .bar')).toHaveCount(4)
      })`,
    adverse: { answers: [[/^GET \/assets\/bars/, 2200]] },
    hidingEdit: [
      [
        `await page.goto('/')`,
        `await page.goto('/')
  await page.waitForFunction(() => 'drawBars' in window)
  await page.getByTestId('nav-team').click()
  await page.getByTestId('nav-home').click()`,
      ],
    ],
  },
];
