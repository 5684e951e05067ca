// A banner or a dialog for the first visit covers the target.
import { above, importing, inserting } from './changes.mjs';

const QUARTER = "await page.getByRole('button', { name: 'Quarter' })";

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    name: 'flow-open-my-team',
    language: 'he',
    steps: `
      await page.getByRole('button', { name: 'חשבון' }).click();
      await page.getByRole('menuitem', { name: 'הצוות שלי' }).click();
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('צוות');
      await expect(page.getByText('Jonas Weber')).toBeVisible();`,
    after: {
      texts: {
        maintenance: 'בשבת בין 02:00 ל־04:00 יבוצעו עבודות תחזוקה מתוכננות.',
        dismissBanner: 'סגירת ההודעה',
      },
      patches: [
        importing('main.jsx', 'Banner', './extras.jsx'),
        inserting(
          'main.jsx',
          '<AppBar position',
          "<Banner closeText={t('dismissBanner')}>{t('maintenance')}</Banner>",
        ),
      ],
    },
    rightEdit: [
      above(
        "await page.getByRole('button', { name: 'חשבון' })",
        "await page.getByRole('button', { name: 'סגירת ההודעה' }).click();",
      ),
    ],
    wrongEdits: [
      [
        ["  await page.getByRole('button', { name: 'חשבון' }).click();\n", ''],
        ["getByRole('menuitem', { name: 'הצוות שלי' })", "getByTestId('nav-team')"],
      ],
    ],
  },
  {
    name: 'flow-quarter-figures',
    language: 'en',
    steps: `
      ${QUARTER}.click();
      await expect(page.getByRole('region', { name: 'Revenue' })).toContainText('€38,900');
      await expect(page.getByRole('region', { name: 'Expenses' })).toContainText('€11,250');`,
    after: {
      texts: {
        news: 'New: cash flow forecasts',
        newsText: 'See the next twelve months at a glance with Studio Desk Plus.',
        trial: 'Start free trial',
        later: 'Maybe later',
        close: 'Close',
      },
      patches: [
        importing('home.jsx', 'Announcement', './radix.jsx'),
        importing('home.jsx', 'write', './api.js'),
        inserting(
          'home.jsx',
          'if (!figures)',
          "const [isNew, setNew] = useStored('home.news', true);",
        ),
        inserting(
          'home.jsx',
          '</Screen>',
          `<Announcement open={isNew} onOpenChange={setNew} title={t('news')} text={t('newsText')}
            offer={t('trial')} onOffer={() => write('POST', 'trials', { plan: 'plus' })} />`,
        ),
      ],
    },
    rightEdit: [above(QUARTER, "await page.getByRole('button', { name: 'Maybe later' }).click();")],
    otherRightEdits: [
      [above(QUARTER, "await page.getByRole('button', { name: 'Close' }).click();")],
      [above(QUARTER, "await page.getByRole('dialog').press('Escape');")],
    ],
    wrongEdits: [
      [above(QUARTER, "await page.getByRole('button', { name: 'Start free trial' }).click();")],
    ],
  },
  {
    name: 'flow-begin-task',
    language: 'ja',
    steps: `
      await page.getByTestId('nav-board').click();
      const card = page.getByTestId('task-t2');
      await card.getByRole('button', { name: '開始' }).click();
      await expect(page.getByRole('alert')).toHaveText('タスクを更新しました');
      await expect(page.getByRole('region', { name: '進行中' })).toContainText('Order print samples');`,
    after: {
      texts: {
        tour: 'ボードが新しくなりました',
        tourCards: 'カードがすっきりして、見やすくなりました。',
        tourMenu: 'タスクの開始は、カードのメニューから行えます。',
        skip: 'スキップ',
        next: '次へ',
        finish: '完了',
      },
      patches: [
        importing('board.jsx', 'Tour', './aria.jsx'),
        inserting(
          'board.jsx',
          'if (!tasks)',
          "const [isNew, setNew] = useStored('board.tour', true);",
        ),
        inserting(
          'board.jsx',
          '</Screen>',
          "<Tour title={t('tour')} pages={['tourCards', 'tourMenu']} isOpen={isNew} onEnd={() => setNew(false)} />",
        ),
        ['board.jsx', "{column === 'todo' && (", '{false && ('],
        inserting(
          'board.jsx',
          'assignToMe: () =>',
          "...(column === 'todo' && { start: () => change('updateTask', { column: 'doing' }) }),",
        ),
      ],
    },
    rightEdit: [
      above('const card', "await page.getByRole('button', { name: 'スキップ' }).click();"),
      [
        "await card.getByRole('button', { name: '開始' })",
        `await card.getByRole('button', { name: 'タスクの操作' }).click();
  await page.getByRole('menuitem', { name: '開始' })`,
      ],
    ],
  },
];
