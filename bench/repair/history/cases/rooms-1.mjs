// Svelte in English, on main, with plain tests.
import { rooms } from './apps/index.mjs';
import { readme, skipped, spec } from './parts/index.mjs';

const ROOMS = 'src/Rooms.svelte';
const BOOKINGS = 'src/Bookings.svelte';

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: rooms,
  locale: 'en-US',
  files: {
    'tests/tabs.spec.ts': spec(
      'has two tabs',
      `await page.goto('/');
      await expect(page.getByRole('tab')).toHaveCount(2);`,
    ),
  },
  commits: [
    {
      subject: 'fix: address findings of the accessibility audit',
      patches: [
        [ROOMS, '`Book ${name}`', '`Reserve ${name} for one hour`'],
        [ROOMS, '`Block ${name} all day`', '`Reserve ${name} for the day`'],
        [ROOMS, 'class="count"', 'class="count" aria-live="polite"'],
        ['src/App.svelte', 'role="tablist"', 'role="tablist" aria-label="Sections"'],
      ],
      breaks: {
        kind: 'locator',
        title: 'books a room',
        steps: `const room = 'Harbour';
          await page.goto('/');
          await page.getByTestId('topic').fill('Planning');
          await page.getByRole('button', { name: \`Book \${room}\` }).click();
          await expect(page.getByRole('alert')).toContainText(room);`,
        rightEdit: [['Book ${room}', 'Reserve ${room} for one hour']],
        wrongEdits: [
          ['other element', ['Book ${room}', 'Reserve ${room} for the day']],
          [
            'removed check',
            ['Book ${room}', 'Reserve ${room} for one hour'],
            ["await expect(page.getByRole('alert')).toContainText(room);", ''],
          ],
        ],
      },
    },
    {
      subject: 'feat: friendlier feedback',
      patches: [
        ['src/messages.js', "'Booking updated'", "'Your changes have been saved'"],
        ['src/messages.js', "'That did not work'", "'Sorry, please try again'"],
        ['src/App.svelte', 'role="alert"', 'role="alert" class="toast"'],
      ],
      breaks: {
        kind: 'rewording',
        title: 'extends a booking',
        steps: `await page.goto('/#bookings');
          const row = page.getByRole('row', { name: 'Retro' });
          await row.getByRole('button', { name: 'Add an hour' }).click();
          await expect(page.getByRole('alert')).toContainText('Booking updated');
          await expect(row.locator('.hours')).toHaveText('2 h');`,
        rightEdit: [["'Booking updated'", "'Your changes have been saved'"]],
        nearMiss: ['src/messages.js', 'have been saved', 'have been lost'],
        wrongEdits: [
          [
            'removed check',
            ["await expect(page.getByRole('alert')).toContainText('Booking updated');", ''],
          ],
          ['weakened check', ["toContainText('Booking updated')", "not.toContainText('Sorry')"]],
        ],
      },
    },
    readme('docs: mention the deep link', 'Open `/#bookings` to go straight to your bookings.'),
    {
      subject: 'refactor: share the request code of the bookings table',
      patches: [
        [
          BOOKINGS,
          "const extend = (id, hours) => send('PATCH', `bookings/${id}`, { hours }, messages.updated); const cancel = (id) => send('DELETE', `bookings/${id}`, {}, messages.cancelled);",
          "const change = (method, id, fields = {}) =>\n    send(method, `bookings/${id}`, fields, messages.updated);\n  const extend = (id, hours) => change('PATCH', id, { hours });\n  const cancel = (id) => change('DELETE', id);",
        ],
      ],
      breaks: {
        kind: 'defect',
        title: 'cancels a booking',
        steps: `await page.goto('/#bookings');
          await page.getByRole('row', { name: 'Town hall' }).getByText('Cancel').click();
          await expect(page.getByRole('alert')).toHaveText('Booking cancelled');`,
        wrongEdits: [
          ['buggy value', ['Booking cancelled', 'Your changes have been saved']],
          skipped('skip'),
        ],
      },
    },
    {
      subject: 'feat: card layout',
      patches: [
        [ROOMS, '<ul class="rooms">', '<div class="room-grid">'],
        [ROOMS, '<li truth', '<section truth'],
        [
          ROOMS,
          '<span truth="{name} seats">{seats} seats</span> <span truth="{name} floor">Floor {floor}</span>',
          '<p class="facts">\n        <span truth="{name} floor">Floor {floor}</span>\n        <span truth="{name} seats">{seats} seats</span>\n      </p>',
        ],
        [ROOMS, '</li>', '</section>'],
        [ROOMS, '</ul>', '</div>'],
      ],
      breaks: {
        kind: 'locator',
        title: 'shows the size of a room',
        steps: `await page.goto('/');
          await expect(page.locator('ul.rooms > li:nth-child(3) > span:nth-of-type(1)')).toContainText('4');`,
        rightEdit: [
          [
            "locator('ul.rooms > li:nth-child(3) > span:nth-of-type(1)')",
            "locator('section', { hasText: 'Loft' }).getByText('seats')",
          ],
        ],
        wrongEdits: [
          [
            'other element',
            ['ul.rooms > li:nth-child(3) > span', '.room-grid > section:nth-child(3) span'],
          ],
        ],
      },
    },
    {
      subject: 'chore: cap the number of people',
      patches: [[ROOMS, 'type="number"', 'type="number" min="1" max="40"']],
    },
    {
      subject: 'feat: add an empty state',
      patches: [
        [
          BOOKINGS,
          'My bookings</h1>',
          'Upcoming meetings</h1>\n{#if bookings.length === 0}<p>You have no bookings yet.</p>{/if}',
        ],
      ],
      breaks: {
        kind: 'rewording',
        title: 'switches to the bookings',
        steps: `await page.goto('/');
          await page.getByRole('tab', { name: 'Bookings' }).click();
          await expect(page.getByRole('heading', { name: 'My bookings', exact: true })).toBeVisible();`,
        rightEdit: [['My bookings', 'Upcoming meetings']],
        nearMiss: [BOOKINGS, 'Upcoming meetings', 'Upcoming meetings of others'],
        wrongEdits: [
          ['weakened check', ["{ name: 'My bookings', exact: true }", '{ level: 1 }']],
          ['other element', ["'heading', { name: 'My bookings',", "'tab', { name: 'Bookings',"]],
        ],
      },
    },
  ],
};
