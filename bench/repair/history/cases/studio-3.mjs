// React and MUI in Japanese, on main, with a change that is not committed.
import { studio } from './apps/index.mjs';
import { readme, skipped, spec } from './parts/index.mjs';

const JA = 'src/locales/ja.json';

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: studio,
  locale: 'ja-JP',
  files: {
    'tests/home.spec.ts': spec(
      '概要を表示する',
      `await page.goto('/');
      await expect(page.getByRole('heading', { name: '概要' })).toBeVisible();`,
    ),
  },
  commits: [
    {
      subject: 'refactor(customers): カードをコンポーネントに分割',
      files: {
        'src/tile.jsx': `import { Card } from '@mui/material';

          export const Tile = ({ kind, title, children }) => (
            <Card truth={title} title={title} className={\`tile tile--\${kind}\`} variant="outlined" sx={{ flex: 1 }}>{children}</Card>
          );`,
      },
      patches: [
        [
          'src/customers.jsx',
          '<Card truth={name} key={id} className="customer-card" variant="outlined" sx={{ flex: 1 }} >',
          '<Tile key={id} kind="customer" title={name}>',
        ],
        ['src/customers.jsx', '</Card>', '</Tile>'],
        ['src/customers.jsx', 'Button, Card, CardActions', 'Button, CardActions'],
        [
          'src/customers.jsx',
          "from './state.js';",
          "from './state.js';\nimport { Tile } from './tile.jsx';",
        ],
        ['src/customers.jsx', '"customer-grid"', '"tiles"'],
      ],
      breaks: {
        kind: 'locator',
        title: 'archives a customer',
        steps: `await page.goto('/customers');
          await page.locator('.customer-card', { hasText: 'Moss & Fern' }).getByText('アーカイブ').click();
          await expect(page.getByRole('alert')).toHaveText('顧客を更新しました');`,
        rightEdit: [
          [
            "locator('.customer-card', { hasText: 'Moss & Fern' })",
            "locator('.tile--customer').filter({ hasText: 'Moss & Fern' })",
          ],
        ],
        wrongEdits: [
          [
            'other element',
            ["locator('.customer-card', { hasText: 'Moss & Fern' })", "locator('.tile').nth(1)"],
          ],
        ],
      },
    },
    {
      subject: 'feat(board): メニューと列の表示を整理',
      patches: [
        [
          'src/board.jsx',
          "archive: () => change('archiveTask'),",
          "delete: () => change('deleteTask'),",
        ],
        ['src/board.jsx', 'sx={{ flex: 1, p: 1 }}', 'sx={{ flex: 1, p: 1, minHeight: 320 }}'],
      ],
      breaks: {
        kind: 'defect',
        title: 'archives a finished task',
        steps: `await page.goto('/board');
          await page.getByTestId('task-t5').getByRole('button', { name: 'タスクの操作' }).click();
          await page.getByRole('menuitem', { name: 'アーカイブ' }).click();
          await expect(page.getByRole('alert')).toHaveText('タスクを更新しました');
          await expect(page.getByTestId('task-t5')).toBeHidden();`,
        wrongEdits: [['other element', ["'アーカイブ'", "'削除'"]], skipped('fail')],
      },
    },
    readme('docs: 開発手順を追記', 'Node.js 20 以上が必要です。'),
    {
      subject: 'chore(i18n): 表記ゆれを修正',
      patches: [
        [JA, '"タスクを追加しました"', '"新しいタスクをボードに登録しました"'],
        [JA, '"請求書を作成しました"', '"新しい請求書を登録しました"'],
        [JA, '"よろしいですか？"', '"本当によろしいですか？"'],
      ],
      breaks: {
        kind: 'rewording',
        title: 'adds a task',
        steps: `await page.goto('/board');
          await page.getByRole('region', { name: '未着手' }).getByRole('button', { name: 'タスクを追加' }).click();
          await page.getByLabel('タイトル').fill('見積もりを送る');
          await page.getByRole('button', { name: '追加', exact: true }).click();
          await expect(page.getByText('タスクを追加しました')).toBeVisible();`,
        rightEdit: [['タスクを追加しました', '新しいタスクをボードに登録しました']],
        nearMiss: [JA, 'ボードに登録しました', 'ボードに登録できません'],
        wrongEdits: [
          ['weakened check', ["getByText('タスクを追加しました')", "getByRole('alert')"]],
          [
            'other element',
            ["getByText('タスクを追加しました')", "getByText('タスクを追加').first()"],
          ],
        ],
      },
    },
    {
      subject: 'style(board): 担当者名を控えめに',
      patches: [['src/board.jsx', 'variant="caption"', 'variant="caption" color="textSecondary"']],
    },
    {
      patches: [
        ['src/settings.jsx', 'id="display-name"', 'id="profile-name" autoComplete="name"'],
        ['src/settings.jsx', 'id="job-title"', 'id="profile-title"'],
      ],
      breaks: {
        kind: 'locator',
        title: 'changes the display name',
        steps: `await page.goto('/settings');
          await page.fill('#display-name', '制作チーム');
          await page.click('[data-testid="profile-save"]');
          await expect(page.getByRole('alert')).toHaveText('変更を保存しました');`,
        rightEdit: [["page.fill('#display-name',", "page.getByLabel('表示名').fill("]],
        wrongEdits: [['other element', ['#display-name', '#profile-title']]],
      },
    },
  ],
};
