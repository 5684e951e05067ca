// Banners and first-visit dialogs that cover the target.
import { ahead, imports, stepAhead } from './shared.mjs';

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    name: 'detour-invite-viewer',
    language: 'en',
    steps: `
      await page.click('[data-testid=nav-team]');
      await page.click('#invite-member');
      await page.fill('input[name=email]', 'books@studio.example');
      await page.click('button[type=submit]');
      await expect(page.locator('.member-list')).toContainText('books@studio.example');`,
    after: {
      texts: {
        trialTitle: 'Your trial ends in 9 days',
        trialText: 'Upgrade to Pro to keep your projects, your invoices and your whole team.',
        upgrade: 'Upgrade',
        close: 'Close',
      },
      patches: [
        imports('main.jsx', 'TrialReminder', './trial.jsx'),
        ahead('main.jsx', '{toast && (', '<TrialReminder />'),
      ],
    },
    rightEdit: [
      stepAhead(
        "await page.click('#invite-member');",
        "await page.getByRole('button', { name: 'Close' }).click();",
      ),
    ],
    wrongEdits: [
      [
        stepAhead(
          "await page.click('#invite-member');",
          "await page.getByRole('button', { name: 'Upgrade' }).click();",
        ),
      ],
    ],
  },
  {
    name: 'detour-quarter-figures',
    language: 'ja',
    steps: `
      await page.getByRole('button', { name: '四半期' }).click();
      await expect(page.getByRole('region', { name: '売上' })).toContainText('€38,900');
      await expect(page.getByRole('region', { name: '経費' })).toContainText('€11,250');`,
    after: {
      texts: {
        welcome: 'Studio Deskへようこそ',
        tourFigures: '概要では売上と経費をひと目で確認できます。',
        tourInvoices: '請求書の作成から催促までを一か所で行えます。',
        tourTeam: 'メンバーを招待してタスクを分担しましょう。',
        skip: 'スキップ',
        next: '次へ',
        finish: 'はじめる',
      },
      patches: [
        imports('home.jsx', 'Tour', './aria.jsx'),
        ahead(
          'home.jsx',
          'if (!figures) return null;',
          "const [isNew, setNew] = useStored('home.tour', true);",
        ),
        ahead(
          'home.jsx',
          '</Screen>',
          `<Tour title={t('welcome')} pages={['tourFigures', 'tourInvoices', 'tourTeam']}
            isOpen={isNew} onEnd={() => setNew(false)} />`,
        ),
      ],
    },
    rightEdit: [
      stepAhead(
        "await page.getByRole('button', { name: '四半期' })",
        "await page.getByRole('button', { name: 'スキップ' }).click();",
      ),
    ],
    otherRightEdits: [
      [
        stepAhead(
          "await page.getByRole('button', { name: '四半期' })",
          "for (const name of ['次へ', '次へ', 'はじめる']) await page.getByRole('button', { name }).click();",
        ),
      ],
    ],
  },
  {
    // The release also folds the description away.
    name: 'detour-add-task',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Board' }).click();
      const todo = page.getByRole('region', { name: 'To do' });
      await todo.getByRole('button', { name: 'Add task' }).click();
      await page.getByLabel('Title').fill('Book the photographer');
      await page.getByLabel('Description').fill('Half a day, on site');
      await page.getByRole('button', { name: 'Add', exact: true }).click();
      await expect(todo.getByRole('heading', { name: 'Book the photographer' })).toBeVisible();`,
    after: {
      texts: {
        newsTitle: 'New: automations',
        newsText: 'Let Studio Desk archive finished tasks at the end of each week.',
        turnOn: 'Turn on',
        later: 'Maybe later',
        close: 'Close',
        moreDetails: 'More details',
      },
      patches: [
        imports('board.jsx', 'Announcement', './radix.jsx'),
        imports('board.jsx', 'Section', './extras.jsx'),
        imports('board.jsx', 'write', './api.js'),
        ahead(
          'board.jsx',
          'if (!tasks) return null;',
          "const [hasNews, setNews] = useStored('board.news', true);",
        ),
        ahead(
          'board.jsx',
          '</Screen>',
          `<Announcement open={hasNews} onOpenChange={setNews} title={t('newsTitle')}
            text={t('newsText')} offer={t('turnOn')}
            onOffer={() => write('POST', 'automations', { kind: 'weekly archive' })} />`,
        ),
        ahead(
          'board.jsx',
          '<TextField truth="task description"',
          `<Section name="task details" title={t('moreDetails')}>`,
        ),
        ahead('board.jsx', '</FormDialog>', '</Section>'),
      ],
    },
    rightEdit: [
      stepAhead('const todo =', "await page.getByRole('button', { name: 'Maybe later' }).click();"),
      stepAhead(
        "await page.getByLabel('Description')",
        "await page.getByRole('button', { name: 'More details' }).click();",
      ),
    ],
    wrongEdits: [
      [
        stepAhead('const todo =', "await page.getByRole('button', { name: 'Turn on' }).click();"),
        stepAhead(
          "await page.getByLabel('Description')",
          "await page.getByRole('button', { name: 'More details' }).click();",
        ),
      ],
    ],
  },
];
