// The patches and edits that several of the cases use.

/** @import { Edit, Patch } from '../../case.d.ts' */

/**
 * Adds an import to a file of the app.
 * @param {string} file
 * @param {string} names
 * @param {string} source
 * @returns {Patch}
 */
export const imports = (file, names, source) => [
  file,
  "from './state.js';",
  `from './state.js';\nimport { ${names} } from '${source}';`,
];

/**
 * Adds code to a file of the app, ahead of `anchor`.
 * @param {string} file
 * @param {string} anchor
 * @param {string} code
 * @returns {Patch}
 */
export const ahead = (file, anchor, code) => [file, anchor, `${code}\n${anchor}`];

/**
 * Adds a step to the test, ahead of the statement that begins with `anchor`.
 * @param {string} anchor
 * @param {string} step
 * @returns {Edit}
 */
export const stepAhead = (anchor, step) => [anchor, `${step}\n  ${anchor}`];

/**
 * Gives a screen another path. The sidebar links to the new one, and the old one is not found.
 * @param {string} screen
 * @param {string} path
 * @returns {Patch[]}
 */
export const moves = (screen, path) => [
  imports('main.jsx', 'NotFound', './extras.jsx'),
  [
    'main.jsx',
    "const [, name, id] = usePath().split('/');",
    `const path = usePath();
    const route = path.startsWith('/${screen}') ? '/missing' : path.replace('${path}', '/${screen}');
    const [, name, id] = route.split('/');`,
  ],
  ['main.jsx', 'SCREENS[name] ?? Home', 'SCREENS[name] ?? NotFound'],
  ['main.jsx', 'href={`/${key}`}', `href={key === '${screen}' ? '${path}' : '/' + key}`],
];

export const NOT_FOUND = {
  notFound: 'Page not found',
  notFoundText: 'There is nothing at this address.',
};

const REVIEW_INPUT = `<NativeField name="next review" id="next-review" type="date" label={t('nextReview')} {...field('nextReview')} />`;

/** Gives a customer's form a native date field. @type {Patch[]} */
export const nativeReviewDate = [
  imports('customers.jsx', 'NativeField', './extras.jsx'),
  [
    'customers.jsx',
    'useForm({ email, phone, billingAddress })',
    "useForm({ email, phone, billingAddress, nextReview: '2031-03-14' })",
  ],
  ahead('customers.jsx', '<Button truth="save customer"', REVIEW_INPUT),
];

/**
 * Turns that field into a calendar.
 * @param {string} value The code that makes the form's value out of the chosen `day`.
 * @returns {Patch[]}
 */
export const reviewCalendar = (value) => [
  imports('customers.jsx', 'DayField', './radix.jsx'),
  ['customers.jsx', 'const [values, field] =', 'const [values, field, setValues] ='],
  [
    'customers.jsx',
    REVIEW_INPUT,
    `<DayField name="next review" id="next-review" label={t('nextReview')} value={values.nextReview}
      onChange={(day) => setValues({ ...values, nextReview: ${value} })} />`,
  ],
];
