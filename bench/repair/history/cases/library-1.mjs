// Server-rendered templates in Spanish, with a PO file, on main.
import { library } from './apps/index.mjs';
import { IMPORT, readme, skipped, spec } from './parts/index.mjs';

const PO = 'locales/es.po';
const SERVER = 'server/index.mjs';
const LOANS = 'views/loans.njk';
const CATALOGUE = 'views/catalogue.njk';
const PAGE = 'tests/paginas/prestamos.ts';

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: library,
  locale: 'es-ES',
  files: {
    'tests/portada.spec.ts': spec(
      'muestra el catálogo',
      `await page.goto('/');
      await expect(page.getByRole('listitem')).toHaveCount(3);`,
    ),
    [PAGE]: `import type { Page } from '@playwright/test';

      export const prestamo = (page: Page, titulo: string) => {
        const fila = page.getByRole('row', { name: titulo });
        return {
          plazo: fila.locator('.due'),
          renovar: fila.getByRole('button', { name: 'Renovar' }),
        };
      };`,
  },
  commits: [
    {
      subject: 'Adaptar los préstamos al nuevo reglamento',
      patches: [
        [LOANS, "_('Renew')", "_('Extend loan')"],
        [
          PO,
          'msgid "Renew" msgstr "Renovar"',
          'msgid "Extend loan"\nmsgstr "Ampliar plazo"\n\nmsgid "Up to five books at a time"\nmsgstr "Hasta cinco libros a la vez"',
        ],
        [LOANS, '</table>', "</table>\n<p>{{ _('Up to five books at a time') }}</p>"],
      ],
      breaks: {
        kind: 'locator',
        title: 'renueva un libro',
        head: `${IMPORT}\nimport { prestamo } from './paginas/prestamos';`,
        steps: `await page.goto('/loans');
          const libro = prestamo(page, 'Marianela');
          await libro.renovar.click();
          await expect(libro.plazo).toHaveText('Quedan 24 días');`,
        rightEdit: [["'Renovar'", '/ampliar plazo/i', PAGE]],
        wrongEdits: [
          ['other element', ["'Renovar'", "'Notificar pérdida'", PAGE], ['24 días', '3 días']],
          [
            'weakened check',
            ["'Renovar'", "'Ampliar plazo'", PAGE],
            ["toHaveText('Quedan 24 días')", "toContainText('días')"],
          ],
        ],
      },
    },
    {
      subject: 'Actualizar las traducciones',
      patches: [
        [PO, 'Reserva hecha: %s', 'Te avisaremos cuando «%s» esté disponible'],
        [PO, 'Hemos anotado la pérdida', 'Gracias por avisarnos de la pérdida'],
        [
          PO,
          '"Language: es\\n"',
          '"Language: es\\n"\n"Plural-Forms: nplurals=2; plural=(n != 1);\\n"',
        ],
      ],
      breaks: {
        kind: 'rewording',
        title: 'reserva un libro',
        steps: `await page.goto('/');
          await page.getByRole('listitem').filter({ hasText: 'Niebla' }).getByRole('button').click();
          await expect(page.locator('.flash')).toHaveText('Reserva hecha: Niebla');`,
        rightEdit: [['Reserva hecha: Niebla', 'Te avisaremos cuando «Niebla» esté disponible']],
        nearMiss: [PO, 'esté disponible', 'esté disponible o no'],
        wrongEdits: [
          [
            'other element',
            [
              "locator('.flash')).toHaveText('Reserva hecha: Niebla')",
              "locator('cite').last()).toHaveText('Niebla')",
            ],
          ],
        ],
      },
    },
    {
      subject: 'Revisar las plantillas',
      patches: [
        [LOANS, "_('Books on loan')", "_('Borrowed books')"],
        [LOANS, '<th>', '<th scope="row">'],
        ['views/layout.njk', '<nav>', '<nav class="site-nav">'],
      ],
      breaks: {
        kind: 'defect',
        title: 'abre la lista de libros',
        steps: `await page.goto('/');
          await page.getByRole('link', { name: 'Mis préstamos' }).click();
          await expect(page.locator('h1')).toHaveText('Libros en préstamo');`,
        wrongEdits: [['buggy value', ['Libros en préstamo', 'Borrowed books']], skipped('skip')],
      },
    },
    readme('Explicar cómo se traduce', 'Las traducciones están en `locales/`.'),
    {
      subject: 'Permitir buscar por autor',
      patches: [
        [
          CATALOGUE,
          'name="q" value="{{ search }}" />',
          'name="keywords" value="{{ search }}" />\n  <input truth="author" type="search" name="author" />',
        ],
        [
          SERVER,
          "get('q') ?? '';",
          "get('keywords') ?? '';\nconst author = url.searchParams.get('author') ?? '';",
        ],
        [SERVER, '.includes(search)', '.includes(search) && book.author.includes(author)'],
      ],
      breaks: {
        kind: 'locator',
        title: 'busca un libro',
        steps: `await page.goto('/');
          await page.locator('input[name="q"]').fill('Eliot');
          await page.getByRole('button', { name: 'Buscar' }).click();
          await expect(page.locator('.results cite')).toHaveText(['Middlemarch']);`,
        rightEdit: [['name="q"', 'name="keywords"']],
        wrongEdits: [['other element', ['name="q"', 'name="author"']]],
      },
    },
    {
      subject: 'Añadir un pie de página',
      patches: [
        ['views/layout.njk', '</main>', "</main>\n    <footer>{{ _('Town library') }}</footer>"],
      ],
    },
  ],
};
