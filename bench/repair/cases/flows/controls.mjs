// A native control has become a component, or the reverse.
import { importing, RENEWAL_INPUT, withRenewal } from './changes.mjs';

const MUI_PRIORITY = `<TextField truth={\`\${id} priority\`} select label={t('priority')} value={priority}
  onChange={(event) => change('updateTicket', { priority: event.target.value })}>
  {['low', 'normal', 'high'].map((key) => (
    <MenuItem truth={\`priority \${key}\`} key={key} value={key}>{t(key)}</MenuItem>
  ))}
</TextField>`;
const NATIVE_PRIORITY = `<NativeField as="select" name={id + ' priority'} id="priority" label={t('priority')}
  value={priority} onChange={(event) => change('updateTicket', { priority: event.target.value })}>
  {['low', 'normal', 'high'].map((key) => <option key={key} value={key}>{t(key)}</option>)}
</NativeField>`;

const MUI_SWITCH = `<FormControlLabel truth={key} key={key} label={t(key)} control={
  <Switch name={key} defaultChecked={profile[key]} onChange={(_, isOn) => save({ [key]: isOn })} />
} />`;
const NATIVE_CHECKBOX = `<label truth={key} key={key}>
  <input type="checkbox" name={key} defaultChecked={profile[key]}
    onChange={(event) => save({ [key]: event.target.checked })} /> {t(key)}
</label>`;

/** @type {import('../../case.d.ts').StudioCase[]} */
export default [
  {
    name: 'flow-raise-priority',
    language: 'en',
    steps: `
      await page.getByRole('link', { name: 'Inbox' }).click();
      await page.getByRole('button', { name: 'Site is down' }).click();
      await page.getByLabel('Priority').selectOption('high');
      await expect(page.getByRole('alert')).toHaveText('Conversation updated');`,
    before: {
      patches: [
        importing('inbox.jsx', 'NativeField', './extras.jsx'),
        ['inbox.jsx', MUI_PRIORITY, NATIVE_PRIORITY],
      ],
    },
    after: {
      patches: [
        importing('inbox.jsx', 'SelectField', './radix.jsx'),
        [
          'inbox.jsx',
          NATIVE_PRIORITY,
          `<SelectField name={id + ' priority'} id="priority" label={t('priority')} value={priority}
            options={['low', 'normal', 'high']} onChange={(next) => change('updateTicket', { priority: next })} />`,
        ],
      ],
    },
    rightEdit: [
      [
        "selectOption('high');",
        "click();\n  await page.getByRole('option', { name: 'High' }).click();",
      ],
    ],
    wrongEdits: [
      [["selectOption('high');", "click();\n  await page.getByRole('option').first().click();"]],
    ],
  },
  {
    name: 'flow-subscribe-digest',
    language: 'de',
    steps: `
      await page.getByRole('link', { name: 'Einstellungen' }).click();
      await page.getByRole('tab', { name: 'Benachrichtigungen' }).click();
      await page.getByRole('checkbox', { name: 'Wochenübersicht' }).check();
      await expect(page.getByRole('alert')).toHaveText('Änderungen gespeichert');
      await expect(page.getByRole('checkbox', { name: 'Wochenübersicht' })).toBeChecked();`,
    before: { patches: [['settings.jsx', MUI_SWITCH, NATIVE_CHECKBOX]] },
    after: {
      patches: [
        importing('settings.jsx', 'Tick', './aria.jsx'),
        [
          'settings.jsx',
          NATIVE_CHECKBOX,
          `<Tick key={key} name={key} defaultSelected={profile[key]}
            onChange={(isOn) => save({ [key]: isOn })}>{t(key)}</Tick>`,
        ],
      ],
    },
    rightEdit: [
      [
        "getByRole('checkbox', { name: 'Wochenübersicht' }).check()",
        "getByText('Wochenübersicht').click()",
      ],
    ],
  },
  {
    name: 'flow-postpone-renewal',
    language: 'en',
    head: `import { test, expect } from '@playwright/test';
import { CustomerForm } from './customer-form';`,
    files: {
      'tests/customer-form.ts': `import { expect, type Locator, type Page } from '@playwright/test';

export class CustomerForm {
  readonly renewal: Locator;
  readonly saveButton: Locator;

  constructor(readonly page: Page) {
    this.renewal = page.getByLabel('Renewal date');
    this.saveButton = page.locator('.btn-save');
  }

  async save() {
    await this.saveButton.click();
    await expect(this.page.getByRole('alert')).toHaveText('Customer updated');
  }
}
`,
    },
    steps: `
      await page.goto('/customers/c1');
      const form = new CustomerForm(page);
      await form.renewal.fill('2031-04-15');
      await form.save();`,
    before: withRenewal('Renewal date'),
    after: {
      patches: [
        importing('customers.jsx', 'DayField', './radix.jsx'),
        [
          'customers.jsx',
          RENEWAL_INPUT,
          `<DayField name="renewal" id="renewal" label={t('renewal')} value={values.renewsOn}
            onChange={(day) => setValues({ ...values, renewsOn: day.toLocaleDateString('sv') })} />`,
        ],
      ],
    },
    rightEdit: [
      [
        "fill('2031-04-15');",
        `click();
  await page.getByRole('button', { name: 'Go to the Next Month' }).click();
  await page.getByRole('button', { name: 'April 15th, 2031' }).click();`,
      ],
    ],
    wrongEdits: [
      [
        [
          "fill('2031-04-15');",
          "click();\n  await page.getByRole('grid').getByText('15').click();",
        ],
      ],
    ],
  },
  {
    name: 'flow-dark-theme',
    language: 'ja',
    steps: `
      await page.getByRole('link', { name: '設定' }).click();
      await page.getByRole('tab', { name: '外観' }).click();
      await page.getByRole('combobox', { name: 'テーマ' }).click();
      await page.getByRole('option', { name: 'ダーク' }).click();
      await expect(page.getByTestId('preview')).toHaveAttribute('data-theme', 'dark');`,
    after: {
      patches: [
        importing('settings.jsx', 'NativeField', './extras.jsx'),
        [
          'settings.jsx',
          '<TextField truth="theme" select',
          '<NativeField as="select" name="theme" id="theme"',
        ],
        ['settings.jsx', '<MenuItem truth={`theme ${key}`}', '<option'],
        ['settings.jsx', '</MenuItem>', '</option>'],
        ['settings.jsx', '</TextField>', '</NativeField>'],
      ],
    },
    rightEdit: [
      [
        "click();\n  await page.getByRole('option', { name: 'ダーク' }).click();",
        "selectOption({ label: 'ダーク' });",
      ],
    ],
  },
];
