// React and MUI in German, on a feature branch, with constants.
import { studio } from './apps/index.mjs';
import { IMPORT, readme, skipped, spec } from './parts/index.mjs';

const DE = 'src/locales/de.json';
const EN = 'src/locales/en.json';
const TEXTE = 'tests/texte.ts';
const head = `${IMPORT}\nimport { TEXTE } from './texte';`;

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: studio,
  locale: 'de-DE',
  files: {
    'tests/start.spec.ts': spec(
      'zeigt die Übersicht',
      `await page.goto('/');
      await expect(page.getByRole('heading', { name: 'Übersicht' })).toBeVisible();`,
    ),
    [TEXTE]: `export const TEXTE = {
      einladen: 'Mitglied einladen',
      einladenTitel: 'Person einladen',
      antwortFeld: 'Antwort schreiben',
      anfrageAktualisiert: 'Anfrage aktualisiert',
    } as const;`,
  },
  commits: [
    {
      subject: 'Kundenkarten bekommen einen Schatten',
      patches: [['src/customers.jsx', 'variant="outlined"', 'elevation={2}']],
    },
    {
      subject: 'Mahnwesen: erste Rückmeldungen aus der Buchhaltung',
      branch: 'feature/herbst-release',
      patches: [
        ['src/invoices.jsx', "{t('remind')}", "{t('requestPayment')}"],
        [
          'src/invoices.jsx',
          'label={t(status)}',
          "color={status === 'overdue' ? 'error' : 'default'} label={t(status)}",
        ],
        [DE, '"remind": "Erinnern"', '"requestPayment": "Zahlung anmahnen"'],
        [EN, '"remind": "Remind"', '"requestPayment": "Request payment"'],
        ['src/locales/ja.json', '"remind":', '"requestPayment":'],
        ['src/locales/he.json', '"remind":', '"requestPayment":'],
        [DE, '"Zahlungsziel"', '"Zahlungsfrist"'],
      ],
      breaks: {
        kind: 'locator',
        title: 'erinnert an eine Rechnung',
        steps: `await page.goto('/invoices');
          const zeile = page.getByRole('row').filter({ hasText: 'INV-1044' });
          await zeile.getByRole('button', { name: 'Erinnern' }).click();
          await expect(page.getByRole('alert')).toHaveText('Erinnerung versendet');`,
        rightEdit: [["'Erinnern'", "'Zahlung anmahnen'"]],
        wrongEdits: [
          [
            'other element',
            [
              "zeile.getByRole('button', { name: 'Erinnern' })",
              "page.getByRole('button', { name: 'Zahlung anmahnen' }).first()",
            ],
          ],
          skipped('fixme'),
        ],
      },
    },
    {
      subject: 'Schlüssel der Aufgabentafel vereinheitlichen',
      patches: [
        ['src/board.jsx', "t('onlyMine')", "t('boardOnlyMine')"],
        ['src/board.jsx', "t('addTask')", "t('boardAddTask')"],
        [EN, '"onlyMine"', '"boardOnlyMine"'],
        [EN, '"addTask"', '"boardAddTask"'],
        [DE, '"addTask"', '"boardAddTask"'],
      ],
      breaks: {
        kind: 'defect',
        title: 'filtert die eigenen Aufgaben',
        steps: `await page.goto('/board');
          await page.getByLabel('Nur meine Aufgaben').check();
          await expect(page.getByRole('article')).toHaveCount(2);`,
        wrongEdits: [
          ['buggy value', ['Nur meine Aufgaben', 'Only my tasks']],
          ['weakened check', ["getByLabel('Nur meine Aufgaben')", "getByRole('checkbox')"]],
        ],
      },
    },
    readme('Hinweis zu Übersetzungen ergänzen', 'Die Texte liegen in `src/locales`.'),
    {
      subject: 'Texte aus dem Lektorat übernehmen',
      patches: [
        [DE, '"Person einladen"', '"Neues Teammitglied"'],
        [DE, '"Etwas ist schiefgelaufen"', '"Das hat leider nicht geklappt"'],
        [DE, '"Leser"', '"Nur lesen"'],
        [DE, '"Stammdaten"', '"Kontaktdaten"'],
        [DE, '"Farbschema"', '"Design"'],
      ],
      breaks: {
        kind: 'rewording',
        title: 'zeigt den Einladungsdialog',
        head,
        steps: `await page.goto('/team');
          await page.getByRole('button', { name: TEXTE.einladen }).click();
          await expect(page.getByRole('dialog').getByRole('heading')).toHaveText(TEXTE.einladenTitel);`,
        rightEdit: [['Person einladen', 'Neues Teammitglied', TEXTE]],
        nearMiss: [DE, 'Neues Teammitglied', 'Neues Teammitglied entfernen'],
        wrongEdits: [
          ['weakened check', ['toHaveText(TEXTE.einladenTitel)', "toContainText('Team')"]],
          [
            'other element',
            [
              "getByRole('heading')).toHaveText(TEXTE.einladenTitel)",
              "getByRole('button').last()).toHaveText('Einladung senden')",
            ],
          ],
        ],
      },
    },
    {
      subject: 'Interne Notizen im Posteingang',
      patches: [
        [
          'src/inbox.jsx',
          "const [text, setText] = useState('');",
          "const [text, setText] = useState('');\nconst [note, setNote] = useState('');",
        ],
        [
          'src/inbox.jsx',
          '<TextField truth={`${id} reply text`}',
          "<TextField truth={`${id} note`} placeholder={t('writeNote')} value={note} onChange={(event) => setNote(event.target.value)} /><TextField truth={`${id} reply text`}",
        ],
        ['src/inbox.jsx', '{ text, sentAt', '{ text, note: note || undefined, sentAt'],
        [
          DE,
          '"writeReply": "Antwort schreiben"',
          '"writeNote": "Interne Notiz schreiben", "writeReply": "Nachricht an den Kunden …"',
        ],
        [
          EN,
          '"writeReply": "Write a reply"',
          '"writeNote": "Write an internal note", "writeReply": "Message to the customer…"',
        ],
      ],
      breaks: {
        kind: 'locator',
        title: 'beantwortet eine Anfrage',
        head,
        steps: `await page.goto('/inbox');
          await page.getByRole('button', { name: 'Logo files' }).click();
          await page.getByPlaceholder(TEXTE.antwortFeld).fill('Kommt morgen.');
          await page.getByTestId('send-reply').click();
          await expect(page.getByRole('alert')).toHaveText(TEXTE.anfrageAktualisiert);`,
        rightEdit: [['Antwort schreiben', 'Nachricht an den Kunden', TEXTE]],
        wrongEdits: [
          ['other element', ['Antwort schreiben', 'Interne Notiz schreiben', TEXTE]],
          [
            'removed step',
            ["await page.getByPlaceholder(TEXTE.antwortFeld).fill('Kommt morgen.');", ''],
          ],
        ],
      },
    },
  ],
};
