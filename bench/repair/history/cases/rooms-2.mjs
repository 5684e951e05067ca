// Svelte in English, on main, with helpers and a change that is not committed.
import { rooms } from './apps/index.mjs';
import { IMPORT, readme, spec } from './parts/index.mjs';

const ROOMS = 'src/Rooms.svelte';
const BOOKINGS = 'src/Bookings.svelte';
const HELPERS = 'tests/helpers.ts';

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: rooms,
  locale: 'en-US',
  files: {
    'tests/rooms.spec.ts': spec(
      'lists the rooms',
      `await page.goto('/');
      await expect(page.getByRole('listitem')).toHaveCount(3);`,
    ),
    [HELPERS]: `import type { Page } from '@playwright/test';

      export const ids = { topic: 'topic' };

      export async function openTab(page: Page, name: string) {
        await page.getByRole('tab', { name }).click();
      }`,
  },
  commits: [
    {
      subject: 'Navigation polish',
      files: {
        'src/tabs.js': `export const TABS = [
          { id: 'rooms', label: 'Search' },
          { id: 'bookings', label: 'My schedule' },
        ];`,
      },
      patches: [
        [
          'src/App.svelte',
          "'./messages.js'; const TABS = [ { id: 'rooms', label: 'Find a room' }, { id: 'bookings', label: 'Bookings' }, ];",
          "'./messages.js';\n  import { TABS } from './tabs.js';",
        ],
        ['src/App.svelte', '<div role="tablist">', '<div role="tablist" class="tabs">'],
      ],
      breaks: {
        kind: 'locator',
        title: 'shows where the retro is',
        head: `${IMPORT}\nimport { openTab } from './helpers';`,
        steps: `await page.goto('/');
          await openTab(page, 'Bookings');
          await expect(page.getByText('Loft')).toBeVisible();`,
        rightEdit: [["'Bookings'", "'My schedule'"]],
        wrongEdits: [
          ['other element', ["'Bookings'", "'Search'"]],
          ['removed step', ["await openTab(page, 'Bookings');", '']],
        ],
      },
    },
    {
      subject: 'Protect long meetings from slips',
      patches: [
        [
          BOOKINGS,
          '<button truth="cancel {id}" onclick={() => cancel(id)}>Cancel</button>',
          '{#if hours < 1}\n            <button truth="cancel {id}" onclick={() => cancel(id)}>Cancel</button>\n          {/if}',
        ],
        [
          BOOKINGS,
          '</table>',
          '</table>\n<button truth="cancel all" onclick={cancelAll}>Cancel all</button>',
        ],
        [
          BOOKINGS,
          '</script>',
          '  async function cancelAll() {\n    for (const { id } of [...bookings]) await cancel(id);\n  }\n</script>',
        ],
      ],
      breaks: {
        kind: 'defect',
        title: 'frees a room',
        steps: `await page.goto('/#bookings');
          const retro = page.getByRole('row', { name: 'Retro' });
          await retro.getByRole('button', { name: 'Cancel' }).click();
          await expect(retro).toHaveCount(0);`,
        wrongEdits: [['other element', ['retro.getByRole', 'page.getByRole']]],
      },
    },
    readme('Add a note on opening hours', 'Rooms can be booked from 8 to 18.'),
    {
      subject: 'Extract a text input component',
      files: {
        'src/TextInput.svelte': `<script>
  let { name, hint, value = $bindable() } = $props();
</script>

<input truth={name} data-testid="{name}-input" placeholder={hint} bind:value />
`,
      },
      patches: [
        [
          ROOMS,
          '<input truth="topic" data-testid="topic" placeholder="What is it about?" bind:value={topic} />',
          '<TextInput name="guests" hint="Outside guests" bind:value={guests} />\n<TextInput name="topic" hint="What is it about?" bind:value={topic} />',
        ],
        [ROOMS, "let topic = $state('');", "let topic = $state('');\n  let guests = $state('');"],
        [ROOMS, '{ room, topic, hours }', '{ room, topic, hours, guests: guests || undefined }'],
        [
          ROOMS,
          'import { messages }',
          "import TextInput from './TextInput.svelte';\n  import { messages }",
        ],
      ],
      breaks: {
        kind: 'locator',
        title: 'blocks a room for a workshop',
        head: `${IMPORT}\nimport { ids } from './helpers';`,
        steps: `await page.goto('/');
          await page.getByTestId(ids.topic).fill('Workshop');
          await page.getByLabel('Block Atrium all day').click();
          await expect(page.getByRole('alert')).toHaveText('You have booked Atrium');`,
        rightEdit: [["'topic'", "'topic-input'", HELPERS]],
        wrongEdits: [['other element', ['getByTestId(ids.topic)', "getByRole('textbox').first()"]]],
      },
    },
    {
      subject: 'Say floor in lower case',
      patches: [[ROOMS, 'Floor {floor}', 'on floor {floor}']],
    },
    {
      patches: [
        [
          ROOMS,
          'rooms.filter((room) => room.seats >= people)',
          'rooms.filter(fits).toSorted((a, b) => a.seats - b.seats)',
        ],
        [ROOMS, 'const shown', 'const fits = (room) => room.seats > people;\n  const shown'],
      ],
      breaks: {
        kind: 'defect',
        title: 'finds rooms for six',
        steps: `await page.goto('/');
          await page.getByLabel('People').fill('6');
          await expect(page.locator('.count')).toHaveText('2 available');`,
        wrongEdits: [
          ['buggy value', ['2 available', '1 available']],
          ['buggy value', ["fill('6')", "fill('5')"]],
        ],
      },
    },
  ],
};
