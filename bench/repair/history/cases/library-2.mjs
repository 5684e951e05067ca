// Server-rendered templates and plain HTML in English, on a feature branch with uncommitted work.
import { library } from './apps/index.mjs';
import { IMPORT, readme, skipped, spec } from './parts/index.mjs';

const SERVER = 'server/index.mjs';
const LAYOUT = 'views/layout.njk';
const HELP = 'public/help.html';
const ROUTES = 'tests/routes.ts';

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: library,
  locale: 'en-GB',
  files: {
    'tests/catalogue.spec.ts': spec(
      'lists the books',
      `await page.goto('/');
      await expect(page.getByRole('listitem')).toHaveCount(3);`,
    ),
    [ROUTES]: "export const routes = { catalogue: '/', loans: '/loans' };",
  },
  commits: [
    {
      subject: 'Tidy the markup of the static page',
      patches: [
        [HELP, 'id="send">Send', 'id="question-submit" type="submit">Send'],
        [HELP, 'id="subscribe"', 'id="newsletter-submit" type="submit"'],
        [HELP, 'name="email"', 'name="email" type="email"'],
      ],
      breaks: {
        kind: 'locator',
        title: 'asks a question',
        steps: `await page.goto('/help.html');
          await page.getByLabel('Your question').fill('Do you lend maps?');
          await page.locator('#send').click();
          await expect(page.locator('.flash')).toHaveText('Thank you');`,
        rightEdit: [
          [
            "await page.locator('#send').click();",
            "const send = page.getByRole('button', { name: 'Send' });\nawait send.click();",
          ],
        ],
        wrongEdits: [['other element', ['#send', '#newsletter-submit']]],
      },
    },
    readme('Add the address of the help page', 'The help page is plain HTML in `public/`.'),
    {
      subject: 'Start on the account area',
      branch: 'account-area',
      patches: [
        [SERVER, "'GET /loans'", "'GET /account/borrowed'"],
        [
          SERVER,
          "redirect('/loans', gettext('%s has",
          "redirect('/account/borrowed', gettext('%s has",
        ],
        [SERVER, "redirect('/loans', gettext('We", "redirect('/account/borrowed', gettext('We"],
        [LAYOUT, 'href="/loans"', 'href="/account/borrowed"'],
        [LAYOUT, '<main>', '<main id="content">'],
      ],
      breaks: {
        kind: 'rewording',
        title: 'goes to the loans',
        head: `${IMPORT}\nimport { routes } from './routes';`,
        steps: `await page.goto(routes.catalogue);
          await page.getByRole('link', { name: 'My loans' }).click();
          await expect(page).toHaveURL(routes.loans);`,
        rightEdit: [["'/loans'", "'/account/borrowed'", ROUTES]],
        nearMiss: [LAYOUT, '/account/borrowed', '/account/borrowed?reader=2'],
        wrongEdits: [
          ['weakened check', ['toHaveURL(routes.loans)', 'not.toHaveURL(routes.catalogue)']],
        ],
      },
    },
    {
      subject: 'Serve pages without file extensions',
      patches: [
        [SERVER, "case 'GET /help.html':", "case 'GET /help.html':\ncase 'GET /support':"],
        [LAYOUT, 'href="/help.html"', 'href="/support"'],
        [
          LAYOUT,
          '</main>',
          '</main>\n    <footer><a truth="footer link" href="/support#hours">{{ _(\'Opening hours\') }}</a></footer>',
        ],
        [HELP, 'truth="hours"', 'truth="hours" id="hours"'],
      ],
      breaks: {
        kind: 'locator',
        title: 'finds the opening hours',
        steps: `await page.goto('/');
          await page.locator('//nav/a[@href="/help.html"]').click();
          await expect(page.getByText('Monday to Friday')).toBeVisible();`,
        rightEdit: [['/help.html', '/support']],
        wrongEdits: [
          [
            'removed step',
            ['locator(\'//nav/a[@href="/help.html"]\').click()', "goto('/support')"],
          ],
          ['other element', ['//nav/a[@href="/help.html"]', 'footer a']],
        ],
      },
    },
    {
      subject: 'Look items up by their position',
      patches: [
        [
          SERVER,
          "[...data.books, ...data.loans].find(({ id }) => id === form.get('id'))",
          "[...data.books, ...data.loans].at(Number(form.get('id')))",
        ],
        ['views/catalogue.njk', 'type="search"', 'type="search" autofocus'],
      ],
      breaks: {
        kind: 'defect',
        title: 'places a hold',
        steps: `await page.goto('/');
          const book = page.getByRole('listitem').filter({ hasText: 'Middlemarch' });
          await book.getByRole('button', { name: 'Place a hold' }).click();
          await expect(page.getByText('Hold placed on Middlemarch')).toBeVisible();`,
        wrongEdits: [
          ['buggy value', ['on Middlemarch', 'on Niebla']],
          ['weakened check', ['placed on Middlemarch', 'placed on']],
          skipped('fixme'),
        ],
      },
    },
    {
      patches: [
        [HELP, 'Help - Town library', 'Questions and opening hours - Town library'],
        [HELP, 'from 9 to 18', 'from 9 to 19'],
      ],
      breaks: {
        kind: 'rewording',
        title: 'names the help page',
        steps: `await page.goto('/help.html');
          await expect(page).toHaveTitle(/^Help - /);`,
        rightEdit: [['^Help', '^Questions and opening hours']],
        nearMiss: [HELP, '<title>Questions', '<title>No Questions'],
        wrongEdits: [['weakened check', ['/^Help - /', '/Town library/']]],
      },
    },
  ],
};
