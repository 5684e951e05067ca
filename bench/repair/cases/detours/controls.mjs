// Native controls that became components, and the reverse.
import { imports, nativeReviewDate, reviewCalendar } from './shared.mjs';

const PRIORITY_COMPONENT = `
  <TextField truth={\`\${id} priority\`} select label={t('priority')} value={priority}
    onChange={(event) => change('updateTicket', { priority: event.target.value })}>
    {['low', 'normal', 'high'].map((key) => (
      <MenuItem truth={\`priority \${key}\`} key={key} value={key}>{t(key)}</MenuItem>
    ))}
  </TextField>`;
const PRIORITY_SELECT = `
  <NativeField as="select" name={id + ' priority'} id="priority" label={t('priority')} value={priority}
    onChange={(event) => change('updateTicket', { priority: event.target.value })}>
    {['low', 'normal', 'high'].map((key) => <option key={key} value={key}>{t(key)}</option>)}
  </NativeField>`;

const ALERT_SWITCH = `
  <FormControlLabel truth={key} key={key} label={t(key)}
    control={<Switch name={key} defaultChecked={profile[key]} onChange={(_, isOn) => save({ [key]: isOn })} />} />`;
const ALERT_CHECKBOX = `
  <label truth={key} key={key}>
    <input type="checkbox" name={key} defaultChecked={profile[key]}
      onChange={(event) => save({ [key]: event.target.checked })} />
    {t(key)}
  </label>`;

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    // The release also puts the second action of the test into a menu.
    name: 'detour-triage-message',
    language: 'en',
    steps: `
      await page.getByTestId('nav-inbox').click();
      await page.getByText('Wrong VAT number').click();
      await page.getByLabel('Priority').selectOption('high');
      await expect(page.getByRole('alert')).toHaveText('Conversation updated');
      await page.getByRole('button', { name: 'Resolve' }).click();
      await expect(page.locator('.ticket-list')).not.toContainText('Wrong VAT number');`,
    before: {
      patches: [
        imports('inbox.jsx', 'NativeField', './extras.jsx'),
        ['inbox.jsx', PRIORITY_COMPONENT, PRIORITY_SELECT],
      ],
    },
    after: {
      texts: { snooze: 'Snooze', spam: 'Report as spam' },
      patches: [
        imports('inbox.jsx', 'Dropdown, SelectField', './radix.jsx'),
        [
          'inbox.jsx',
          PRIORITY_SELECT,
          `<SelectField name={id + ' priority'} id="priority" label={t('priority')} value={priority}
            options={['low', 'normal', 'high']}
            onChange={(next) => change('updateTicket', { priority: next })} />`,
        ],
        [
          'inbox.jsx',
          "<Button truth={`${id} resolve`} onClick={() => change('resolveTicket')}>{t('resolve')}</Button>",
          `<Dropdown name={id} label={t('moreActions')} items={{
            snooze: () => change('snoozeTicket'),
            resolve: () => change('resolveTicket'),
            spam: () => change('deleteTicket', { isSpam: true }),
          }} />`,
        ],
      ],
    },
    rightEdit: [
      [
        ".selectOption('high');",
        ".click();\n  await page.getByRole('option', { name: 'High' }).click();",
      ],
      [
        "{ name: 'Resolve' }).click();",
        "{ name: 'More actions' }).click();\n  await page.getByRole('menuitem', { name: 'Resolve' }).click();",
      ],
    ],
  },
  {
    name: 'detour-weekly-digest',
    language: 'he',
    steps: `
      await page.getByRole('link', { name: 'הגדרות' }).click();
      await page.getByRole('tab', { name: 'התראות' }).click();
      await page.getByLabel('סיכום שבועי').check();
      await expect(page.getByRole('alert')).toHaveText('השינויים נשמרו');
      await expect(page.getByRole('checkbox', { name: 'סיכום שבועי' })).toBeChecked();`,
    before: { patches: [['settings.jsx', ALERT_SWITCH, ALERT_CHECKBOX]] },
    after: {
      patches: [
        imports('settings.jsx', 'Tick', './aria.jsx'),
        [
          'settings.jsx',
          ALERT_CHECKBOX,
          `<Tick name={key} key={key} defaultSelected={profile[key]} onChange={(isOn) => save({ [key]: isOn })}>
            {t(key)}
          </Tick>`,
        ],
      ],
    },
    rightEdit: [["getByLabel('סיכום שבועי').check()", "getByText('סיכום שבועי').click()"]],
  },
  {
    name: 'detour-plan-review',
    language: 'en',
    steps: `
      await page.getByTestId('nav-customers').click();
      await page.getByRole('link', { name: 'Moss & Fern' }).click();
      await page.getByLabel('Next review').fill('2031-04-08');
      await page.locator('.btn-save').click();
      await expect(page.getByRole('alert')).toHaveText('Customer updated');`,
    before: { texts: { nextReview: 'Next review' }, patches: nativeReviewDate },
    after: { patches: reviewCalendar("day.toLocaleDateString('sv')") },
    rightEdit: [
      [
        ".fill('2031-04-08');",
        `.click();
  await page.getByRole('button', { name: 'Go to the Next Month' }).click();
  await page.getByRole('button', { name: 'April 8th, 2031' }).click();`,
      ],
    ],
    wrongEdits: [
      [
        [
          ".fill('2031-04-08');",
          ".click();\n  await page.getByRole('button', { name: 'March 8th, 2031' }).click();",
        ],
      ],
    ],
  },
  {
    name: 'detour-payment-terms',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Rechnungen' }).click();
      await page.getByRole('button', { name: 'Neue Rechnung' }).click();
      await page.getByRole('combobox', { name: 'Kunde' }).click();
      await page.getByRole('option', { name: 'Moss & Fern' }).click();
      await page.getByLabel('Betrag').fill('480');
      await page.getByRole('combobox', { name: 'Zahlungsziel' }).click();
      await page.getByRole('option', { name: '30 Tage' }).click();
      await page.getByRole('button', { name: 'Erstellen' }).click();
      await expect(page.getByRole('alert')).toHaveText('Rechnung erstellt');`,
    after: {
      patches: [
        [
          'invoices.jsx',
          "{...field('terms')}",
          `{...field('terms')} slotProps={{ select: { native: true } }}
          onChange={(event) => setValues({ ...values, terms: Number(event.target.value) })}`,
        ],
        [
          'invoices.jsx',
          "<MenuItem truth={`terms ${days}`} key={days} value={days}>{t('days', days)}</MenuItem>",
          "<option key={days} value={days}>{t('days', days)}</option>",
        ],
      ],
    },
    rightEdit: [
      [
        ".click();\n  await page.getByRole('option', { name: '30 Tage' }).click();",
        ".selectOption({ label: '30 Tage' });",
      ],
    ],
    wrongEdits: [[["  await page.getByRole('option', { name: '30 Tage' }).click();\n", '']]],
  },
];
