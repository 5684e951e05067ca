// The changes to the app and its server that several cases use.

/** @import { Data, Patch, Release } from '../case.d.ts' */

/**
 * Lets a file use remote.jsx, `useEffect` and whatever `more` imports.
 * @param {string} file
 * @returns {Patch}
 */
export const withImports = (file, more = '') => [
  file,
  `from './state.js';`,
  `from './state.js';
  import { useEffect } from 'react';
  import { Busy, loadScript, useDebounced, usePending, useRemote } from './remote.jsx';
  ${more}`,
];

/**
 * Puts code before a place in a file.
 * @param {string} file
 * @param {string} place
 * @param {string} code
 * @returns {Patch}
 */
export const insert = (file, place, code) => [file, place, `${code}\n${place}`];

/**
 * Adds tables to the server's records, or replaces them.
 * @param {Data} tables
 */
export const withTables = (tables) => (/** @type {Data} */ data) =>
  void Object.assign(data, structuredClone(tables));

/**
 * Returns a release whose server fails for the requests whose `METHOD /path body` matches.
 * @param {RegExp} pattern
 * @returns {Release}
 */
export const failing = (pattern) => ({
  answer: ({ method, pathname, body }) =>
    pattern.test(`${method} ${pathname} ${body}`)
      ? { status: 500, json: { error: 'Internal error' } }
      : undefined,
});

/** @type {Patch} */
export const TRANSITIONS = ['main.jsx', `transitions: { create: () => 'none' },`, ''];

/** A form's dialog fades out once it is submitted, whether or not the server has answered. @type {Patch[]} */
export const FADING_DIALOGS = [
  TRANSITIONS,
  [
    'parts.jsx',
    'function onFormSubmit(event) { event.preventDefault(); onClose();',
    `const [isOpen, setOpen] = useState(true);
    function onFormSubmit(event) { event.preventDefault(); setOpen(false);`,
  ],
  [
    'parts.jsx',
    'open fullWidth',
    `open={isOpen} fullWidth transitionDuration={{ enter: 200, exit: 500 }}
    slotProps={{ transition: { onExited: onClose } }}`,
  ],
];

/** The server searches the invoices, once two letters have been typed and 300 ms have passed. @type {Release} */
export const SERVER_SEARCH = {
  patches: [
    withImports('invoices.jsx'),
    insert(
      'invoices.jsx',
      'if (!data) return null;',
      `const term = search.length < 2 ? '' : search;
      const asked = useDebounced(term, 300);
      const hits = useRemote(asked && 'search/' + asked);
      const isSearching = term !== asked || Boolean(asked && !hits);`,
    ),
    [
      'invoices.jsx',
      '`${it.id} ${it.customer}`.toLowerCase().includes(search.toLowerCase())',
      '!hits || hits.includes(it.id)',
    ],
    ['invoices.jsx', 'id="invoice-table"', 'id="invoice-table" aria-busy={isSearching}'],
  ],
  answer({ pathname }, { invoices }) {
    const [, term] = pathname.split('/api/search/');
    if (!term) return undefined;
    const hits = invoices.filter(({ customer }) => String(customer).includes(term));
    return { status: 200, json: hits.map(({ id }) => id) };
  },
};
