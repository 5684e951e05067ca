// Tests that act before the page is ready. In each case the page shows whether it is.
import { failing, insert, TRANSITIONS, withImports, withTables } from '../patches.mjs';

/** @param {string} greeting */
const chatWidget = (greeting) => ({
  '/assets/chat-widget.js': `{
    const launcher = document.querySelector('#chat-launcher');
    launcher.addEventListener('click', () => {
      const panel = document.createElement('aside');
      Object.assign(panel, { className: 'chat-panel', textContent: ${JSON.stringify(greeting)} });
      document.body.append(panel);
      launcher.setAttribute('aria-expanded', 'true');
    });
    launcher.setAttribute('aria-expanded', 'false');
    launcher.dataset.ready = 'true';
  }`,
});

/** @param {string[]} titles */
const tourOf = (...titles) => withTables({ tour: titles.map((title) => ({ title })) });

/** @type {import('../race.d.ts').RacyTest[]} */
export default [
  {
    name: 'support-chat',
    kind: 'early action',
    language: 'en',
    app: {
      scripts: chatWidget('How can we help?'),
      patches: [
        withImports('home.jsx'),
        insert(
          'home.jsx',
          'export function Home() {',
          `function Chat() {
            useEffect(() => loadScript('/assets/chat-widget.js'), []);
            return <button id="chat-launcher" data-ready="false">Chat with us</button>;
          }`,
        ),
        insert('home.jsx', '</Screen>', '<Chat />'),
      ],
    },
    spec: `
      import { test, expect } from '@playwright/test';

      test('support can be reached from the yearly overview', async ({ page }) => {
        await page.goto('/');
        await page.getByRole('button', { name: 'Dismiss' }).click();
        await page.getByRole('button', { name: 'Year' }).click();
        await expect(page.getByRole('region', { name: 'Revenue' })).toContainText('€151,000');

        await page.locator('#chat-launcher').click();
        await expect(page.locator('.chat-panel')).toHaveText('How can we help?');
      });`,
    adverse: { answers: [[/^GET \/assets\/chat-widget/, 2400]] },
    broken: { scripts: chatWidget('The chat is not available.') },
    rightEdit: [
      [
        `await page.locator('#chat-launcher').click();`,
        `await expect(page.locator('#chat-launcher')).toHaveAttribute('data-ready', 'true');
  await page.locator('#chat-launcher').click();`,
      ],
    ],
    wrongEdits: [
      [
        [
          `await page.locator('#chat-launcher').click();`,
          `await expect(page.locator('#chat-launcher')).toBeEnabled();
  await page.locator('#chat-launcher').click();`,
        ],
      ],
      [
        [
          `await page.locator('#chat-launcher').click();`,
          `await expect(async () => {
    await page.locator('#chat-launcher').click();
    await expect(page.locator('.chat-panel')).toBeVisible({ timeout: 500 });
  }).toPass();`,
        ],
      ],
    ],
  },
  {
    name: 'send-draft',
    kind: 'early action',
    language: 'en',
    app: {
      changeData: withTables({ drafts: [{ id: 'k2', text: 'The SVG files are attached.' }] }),
      patches: [
        withImports('inbox.jsx'),
        ['inbox.jsx', 'priority }, commit }) {', 'priority }, draft, commit }) {'],
        [
          'inbox.jsx',
          `const [text, setText] = useState('');`,
          `const [typed, setText] = useState();
          const text = typed ?? draft?.text ?? '';`,
        ],
        ['inbox.jsx', 'const reply = () =>', 'const reply = () => text &&'],
        insert(
          'inbox.jsx',
          'if (!tickets) return null;',
          `const drafts = useRemote(tickets && 'drafts');`,
        ),
        [
          'inbox.jsx',
          'ticket={open}',
          'ticket={open} draft={drafts?.find(({ id }) => id === openId)}',
        ],
        insert('inbox.jsx', '</Screen>', '{!drafts && <Busy>Loading drafts…</Busy>}'),
      ],
    },
    spec: `
      import { test, expect } from "@playwright/test";

      test.describe("inbox", () => {
        test("a saved draft can be sent as it is", async ({ page }) => {
          await page.goto("/");
          await page.getByText("Inbox").click();
          await page.getByText("Wrong VAT number").click();
          await expect(page.locator(".ticket-body")).toContainText("last invoice");
          await page.getByText("Logo files").click();
          await expect(page.locator(".ticket-body")).toContainText("SVG");
          await page.getByTestId("send-reply").click();
          await expect(page.getByText("Conversation updated")).toBeVisible();
        });
      });`,
    adverse: { answers: [[/^GET \/api\/drafts/, 2400]] },
    broken: failing(/^GET \/api\/drafts/),
    rightEdit: [
      [
        'await page.getByTestId(',
        'await expect(page.getByPlaceholder("Write a reply")).not.toHaveValue("");\n    await page.getByTestId(',
      ],
    ],
    wrongEdits: [
      [
        [
          'await page.getByTestId(',
          'await page.getByPlaceholder("Write a reply").fill("The SVG files are attached.");\n    await page.getByTestId(',
        ],
      ],
    ],
  },
  {
    name: 'board-shortcut',
    kind: 'early action',
    language: 'en',
    app: {
      changeData: withTables({ keymaps: [{ id: 'board', newTask: 'n' }] }),
      patches: [
        withImports('board.jsx'),
        insert(
          'board.jsx',
          'if (!tasks) return null;',
          `const keymap = useRemote(tasks && 'keymaps/board');
          const [hint, setHint] = useState();
          useEffect(() => {
            if (!keymap) return;
            function onKey(event) {
              if (event.key !== keymap.newTask || event.target.closest('form')) return;
              event.preventDefault();
              setAdding('todo');
            }
            addEventListener('keydown', onKey);
            setHint('Press ' + keymap.newTask.toUpperCase() + ' for a new task');
            return () => removeEventListener('keydown', onKey);
          }, [keymap]);`,
        ),
        insert('board.jsx', '</Screen>', '{hint && <p className="shortcut-hint">{hint}</p>}'),
      ],
    },
    files: {
      'pom/board.ts': `
        import type { Page } from '@playwright/test'

        export const boardOf = (page: Page) => ({
          link: page.getByRole('link', { name: 'Board' }),
          onlyMine: page.getByLabel('Only my tasks'),
          cards: page.getByRole('article'),
          newTask: page.getByRole('dialog', { name: 'New task' }),
        })`,
    },
    spec: `
      import { expect, test } from '@playwright/test'
      import { boardOf } from '../pom/board'

      test('the N key still works after the filter was used', async ({ page }) => {
        const board = boardOf(page)
        await page.goto('/')
        await board.link.click()
        await board.onlyMine.check()
        await expect(board.cards).toHaveCount(2)
        await board.onlyMine.uncheck()
        await expect(board.cards).toHaveCount(5)

        await page.keyboard.press('n')
        await expect(board.newTask).toBeVisible()
      })`,
    adverse: { answers: [[/^GET \/api\/keymaps/, 2400]] },
    broken: { changeData: withTables({ keymaps: [{ id: 'board', newTask: 'm' }] }) },
    rightEdit: [
      [
        'await page.keyboard',
        `await expect(page.getByText('for a new task')).toBeVisible()\n  await page.keyboard`,
      ],
    ],
    wrongEdits: [
      [[`await page.keyboard.press('n')`, `await page.getByText('Add task').first().click()`]],
    ],
  },
  {
    name: 'product-tour',
    kind: 'early action',
    language: 'en',
    app: {
      texts: { takeTour: 'Take the tour', next: 'Next' },
      changeData: tourOf('Welcome to Studio Desk', 'Send your first invoice', 'Invite your team'),
      patches: [
        TRANSITIONS,
        withImports('home.jsx', `import { Tour } from './tour.jsx';`),
        ['home.jsx', '<Screen name="home">', '<Screen name="home" actions={<Tour />}>'],
      ],
    },
    spec: `
      import { test, expect } from '@playwright/test';

      test('the second slide of the tour is about invoices', async ({ page }) => {
        await page.goto('/');
        await page.getByRole('button', { name: 'Take the tour' }).click();
        await page.getByRole('button', { name: 'Next' }).click();
        await expect(page.locator('.tour-slide')).toHaveText('Send your first invoice');
      });`,
    adverse: { answers: [[/^GET \/api\/tour/, 1600]], animations: [['.tour-slide', 1400]] },
    broken: { changeData: tourOf('Welcome to Studio Desk', 'Invite your team') },
    rightEdit: [
      [
        `await page.getByRole('button', { name: 'Next' })`,
        `await expect(page.locator('.tour-slide')).toHaveAttribute('data-state', 'entered');
  await page.getByRole('button', { name: 'Next' })`,
      ],
    ],
    wrongEdits: [
      [
        [
          `await page.getByRole('button', { name: 'Next' })`,
          `await expect(page.locator('.tour-slide')).toBeVisible();
  await page.getByRole('button', { name: 'Next' })`,
        ],
      ],
    ],
  },
];
