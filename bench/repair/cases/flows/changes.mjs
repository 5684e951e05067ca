// The patches and edits that several flow cases share.

/** @import { Edit, Patch, Release } from '../../case.d.ts' */

/**
 * Adds an import to a file of the app.
 * @param {string} file
 * @param {string} names
 * @param {string} source
 * @returns {Patch}
 */
export const importing = (file, names, source) => [
  file,
  "from './state.js';",
  `from './state.js'; import { ${names} } from '${source}';`,
];

/**
 * Puts code in front of other code in a file of the app.
 * @param {string} file
 * @param {string} anchor
 * @param {string} code
 * @returns {Patch}
 */
export const inserting = (file, anchor, code) => [file, anchor, `${code} ${anchor}`];

/**
 * Adds steps to a test, above the line that starts with `anchor`.
 * @param {string} anchor
 * @param {string[]} steps
 * @returns {Edit}
 */
export const above = (anchor, ...steps) => [anchor, [...steps, anchor].join('\n  ')];

/** An unknown path shows a page that says so. It needs the texts `notFound` and `notFoundText`. */
export const NOT_FOUND = /** @type {Patch[]} */ ([
  importing('main.jsx', 'NotFound', './extras.jsx'),
  ['main.jsx', 'SCREENS[name] ?? Home', 'SCREENS[name] ?? NotFound'],
]);

export const NOT_FOUND_TEXTS = {
  notFound: 'Page not found',
  notFoundText: 'There is nothing at this address.',
};

/**
 * Gives a screen another path. The sidebar follows, and the old path is not found.
 * @param {string} screen
 * @param {string} path
 * @returns {Patch[]}
 */
export const moving = (screen, path) => [
  ...NOT_FOUND,
  [
    'main.jsx',
    "usePath().split('/')",
    `usePath().replace(/^\\/${screen}/, '/unknown').replace('${path}', '/${screen}').split('/')`,
  ],
  ['main.jsx', 'href={`/${key}`}', `href={key === '${screen}' ? '${path}' : '/' + key}`],
];

export const RENEWAL_INPUT = `<NativeField name="renewal" id="renewal" type="date" label={t('renewal')}
  value={values.renewsOn} onChange={(event) => setValues({ ...values, renewsOn: event.target.value })} />`;

/**
 * Returns a release in which a customer has a native field for the day of renewal.
 * @param {string} label
 * @returns {Release}
 */
export const withRenewal = (label) => ({
  texts: { renewal: label },
  patches: [
    importing('customers.jsx', 'NativeField', './extras.jsx'),
    ['customers.jsx', '{ id, email, phone,', '{ id, renewsOn, email, phone,'],
    ['customers.jsx', 'field] = useForm({', 'field, setValues] = useForm({ renewsOn,'],
    inserting('customers.jsx', '<TextField truth="customer email"', RENEWAL_INPUT),
  ],
  changeData({ customers }) {
    for (const customer of customers) customer.renewsOn = '2031-03-10';
  },
});
