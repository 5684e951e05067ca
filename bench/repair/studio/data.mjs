// The records with which the server starts each test.

/** @import { Data } from '../case.d.ts' */

/**
 * @param {string[]} fields
 * @param {unknown[][]} rows
 */
const table = (fields, rows) =>
  rows.map((row) => Object.fromEntries(fields.map((field, i) => [field, row[i]])));

/** @returns {Data} */
export const seed = () => ({
  figures: table(
    ['id', 'revenue', 'outstanding', 'expenses'],
    [
      ['month', 12400, 5150, 3900],
      ['quarter', 38900, 7300, 11250],
      ['year', 151000, 9800, 47600],
    ],
  ),
  invoices: table(
    ['id', 'customer', 'amount', 'status'],
    [
      ['INV-1041', 'Alder Books', 1200, 'paid'],
      ['INV-1042', 'Kestrel Labs', 3400, 'overdue'],
      ['INV-1043', 'Moss & Fern', 850, 'sent'],
      ['INV-1044', 'Tidewater Cafe', 900, 'overdue'],
      ['INV-1045', 'Alder Books', 2100, 'draft'],
      ['INV-1046', 'Kestrel Labs', 640, 'draft'],
    ],
  ),
  customers: table(
    ['id', 'name', 'city', 'email', 'notes', 'history'],
    [
      ['c1', 'Alder Books', 'Leeds', 'hello@alder.example', 'Prefers calls', '2021'],
      ['c2', 'Kestrel Labs', 'Graz', 'ap@kestrel.example', 'Needs a PO number', '2023'],
      ['c3', 'Moss & Fern', 'Sendai', 'shop@moss.example', 'Closed on Mondays', '2024'],
      ['c4', 'Tidewater Cafe', 'Haifa', 'noa@tidewater.example', 'Pays by card', '2025'],
    ],
  ),
  tasks: table(
    ['id', 'title', 'column', 'assignee'],
    [
      ['t1', 'Sketch the logo', 'todo', 'Jonas Weber'],
      ['t2', 'Order print samples', 'todo', null],
      ['t3', 'Build the menu page', 'doing', 'Mina Okafor'],
      ['t4', 'Edit the photos', 'doing', 'Yui Tanaka'],
      ['t5', 'Agree on the brief', 'done', 'Mina Okafor'],
    ],
  ),
  tickets: table(
    ['id', 'subject', 'from', 'body', 'priority'],
    [
      ['k1', 'Wrong VAT number', 'Kestrel Labs', 'Please correct our last invoice.', 'normal'],
      ['k2', 'Logo files', 'Alder Books', 'Could we have them as SVG?', 'low'],
      ['k3', 'Site is down', 'Tidewater Cafe', 'It has shown an error since noon.', 'normal'],
    ],
  ),
  members: table(
    ['id', 'name', 'email', 'role'],
    [
      ['m1', 'Mina Okafor', 'mina@studio.example', 'admin'],
      ['m2', 'Jonas Weber', 'jonas@studio.example', 'editor'],
      ['m3', 'Yui Tanaka', 'yui@studio.example', 'editor'],
      ['m4', 'Noam Levi', 'noam@studio.example', 'viewer'],
    ],
  ),
  profiles: [{ id: 'me', displayName: 'Mina Okafor', jobTitle: 'Producer', mentions: true }],
});
