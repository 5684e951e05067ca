// Cases from two releases of real libraries, whose own markup changed under an app that upgraded.

/**
 * @param {string[]} files Scripts and style sheets, by their paths in `/npm/`.
 * @param {string} main
 * @param {Record<string, string>} truths
 * @param {string} script
 */
function app(files, main, truths, script) {
  const tags = files.map((file) =>
    file.endsWith('.css')
      ? `<link rel="stylesheet" href="/npm/${file}">`
      : `<script src="/npm/${file}"></script>`,
  );
  return `<title>Back office</title>${tags.join('')}<main>${main}<p id="said" truth="message"></p></main><script>truths = ${JSON.stringify(truths)};${script}</script>`;
}

const jquery = 'jquery@3.7.1';
const JQUERY = 'jquery/dist/jquery.min.js';

// Quill 2 writes every list as an `ol`, and a code block as `div`s where it was a `pre`.
/**
 * @param {'old' | 'new'} release
 * @param {Record<string, string>} truths
 */
const notes = (release, truths) =>
  app(
    [`${release}/dist/quill.snow.css`, `${release}/dist/quill.js`],
    '<h1>Release notes</h1><div id="notes"><p>Faster search</p><ol><li>Back up</li><li>Upgrade</li></ol></div>',
    {
      'button.ql-list[value=bullet]': 'bullet button',
      'button.ql-code-block': 'code button',
      '.ql-editor > p:first-child': 'first paragraph',
      ...truths,
    },
    `const toolbar = [['bold', 'italic'], [{ list: 'ordered' }, { list: 'bullet' }], ['blockquote', 'code-block']];
    const quill = new Quill('#notes', { theme: 'snow', modules: { toolbar } });
    quill.on('text-change', () => post('/api/drafts', quill.getContents()));`,
  );
const quill = {
  packages: { old: 'quill@1.3.7', new: 'quill@2.0.3' },
  before: notes('old', { '.ql-editor ul > li': 'bullet item', 'pre.ql-syntax': 'code block' }),
  after: notes('new', {
    'li[data-list=bullet]': 'bullet item',
    '.ql-code-block-container': 'code block',
  }),
};

// TinyMCE 6 has a new interface, with other tags, classes and labels, and no `toc` plugin.
/**
 * @param {'old' | 'new'} release
 * @param {Record<string, string>} truths
 */
const article = (release, truths) =>
  app(
    [`${release}/tinymce.min.js`],
    '<h1>Edit article</h1><textarea id="body"><h2>Returns</h2><p>Send it back within 30 days.</p></textarea>',
    truths,
    `tinymce.init({
      selector: '#body',
      height: 300,
      branding: false,
      promotion: false,
      plugins: 'link lists table toc',
      toolbar: 'undo redo | bold italic | alignleft aligncenter alignright | bullist numlist | link table toc',
      setup: (editor) => editor.on('ExecCommand', ({ command }) => {
        if (command === 'mceFocus') return;
        post('/api/drafts', editor.getContent());
        const heading = editor.dom.select('h2')[0];
        if (heading.style.textAlign === 'center') say('Draft saved');
      }),
      init_instance_callback: (editor) => editor.on('change', () => {
        const link = editor.dom.select('a[href]')[0];
        if (link) say('Links to ' + link.getAttribute('href'));
      }),
    });`,
  );
const tinymce = {
  packages: { old: 'tinymce@4.9.11', new: 'tinymce@6.8.5' },
  before: article('old', {
    '.mce-btn[aria-label="Align center"]': 'center',
    '.mce-btn[aria-label="Insert/edit link"]': 'link',
    '.mce-btn[aria-label="Table of Contents"]': 'contents',
    '.mce-window .mce-combobox input': 'address',
    '.mce-window .mce-primary': 'submit',
  }),
  after: article('new', {
    '.tox-tbtn[aria-label="Align center"]': 'center',
    '.tox-tbtn[aria-label="Insert/edit link"]': 'link',
    '.tox-dialog input[type=url]': 'address',
    '.tox-dialog__footer button[title=Save]': 'submit',
  }),
};

// DataTables 2 renamed its classes, dropped most of its ids, and pages with buttons, not links.
const ORDERS = ['Ada', 'Grace', 'Linus', 'Edsger', 'Barbara', 'Ken', 'Radia']
  .map((name, i) => `<tr><td>${1001 + i}<td>${name}<td>${20 + 7 * i}.00`)
  .join('');
/**
 * @param {string} library
 * @param {Record<string, string>} truths
 */
const orders = (library, truths) =>
  app(
    [JQUERY, library],
    `<h1>Orders</h1><input type="search" placeholder="Search the help"><table id="orders"><thead><tr><th>Order<th>Customer<th>Total<tbody>${ORDERS}</table>`,
    { '#orders_info': 'summary', '#orders tbody tr:first-child': 'first row', ...truths },
    `const table = $('#orders').DataTable({ lengthMenu: [3, 10] });
    table.on('draw', () => post('/api/views', { page: table.page(), search: table.search() }));`,
  );
const datatables = {
  packages: { jquery, old: 'datatables.net@1.13.11', new: 'datatables.net@2.1.8' },
  before: orders('old/js/jquery.dataTables.min.js', {
    '#orders_next': 'next',
    '#orders_filter input': 'filter',
  }),
  after: orders('new/js/dataTables.min.js', {
    '.dt-paging-button.next': 'next',
    '.dt-search input': 'filter',
  }),
};

// SweetAlert 2 has new markup with no heading, returns a promise, and ignores `showCancelButton`.
const PROJECT =
  '<h1>Project Apollo</h1><button truth="rename" onclick="rename()">Rename</button> <button truth="delete" onclick="destroy()">Delete project</button> <button truth="archive" onclick="archive()">Archive</button>';
const PROJECT_ACTIONS = `
  const deleted = (yes) => yes && post('/api/projects/7/delete') && say('Project deleted');
  const renamed = (name) => name && post('/api/projects/7', { name }) && say('Renamed to ' + name);
  const archive = () => swal({ title: 'Archive this project?', showCancelButton: true });`;
const sweetalert = {
  packages: { old: 'sweetalert@1.1.3', new: 'sweetalert@2.1.2' },
  before: app(
    ['old/dist/sweetalert.css', 'old/dist/sweetalert.min.js'],
    PROJECT,
    {
      '.sweet-alert h2': 'title',
      '.sweet-alert input': 'name',
      '.sweet-alert button.confirm': 'confirm',
      '.sweet-alert button.cancel': 'cancel',
    },
    `${PROJECT_ACTIONS}
    const destroy = () => swal({ title: 'Are you sure?', text: 'This cannot be undone.', type: 'warning', showCancelButton: true, confirmButtonText: 'Yes, delete it' }, deleted);
    const rename = () => swal({ title: 'Rename project', type: 'input', inputPlaceholder: 'New name', showCancelButton: true }, renamed);`,
  ),
  after: app(
    ['new/dist/sweetalert.min.js'],
    PROJECT,
    {
      '.swal-title': 'title',
      '.swal-content__input': 'name',
      '.swal-button--confirm': 'confirm',
      '.swal-button--cancel': 'cancel',
    },
    `${PROJECT_ACTIONS}
    const destroy = () => swal({ title: 'Are you sure?', text: 'This cannot be undone.', icon: 'warning', buttons: [true, 'Yes, delete it'] }).then(deleted);
    const rename = () => swal({ title: 'Rename project', content: { element: 'input', attributes: { placeholder: 'New name' } }, buttons: true }).then(renamed);`,
  ),
};

// Select2 4 renamed every class, dropped the `s2id_` ids, and has spans where there were links.
/**
 * @param {string[]} files
 * @param {Record<string, string>} truths
 */
const shipment = (files, truths) =>
  app(
    [JQUERY, ...files],
    `<h1>New shipment</h1>
    <p><label for="carrier">Carrier</label> <select id="carrier"><option>Post<option>Courier</select>
    <p><label for="country">Country</label> <select id="country"><option>France<option>Norway<option>Portugal</select>
    <p><label for="tags">Handling</label> <select id="tags" multiple><option selected>Fragile<option selected>Urgent<option>Chilled</select>`,
    truths,
    `$('select').select2({ width: '300px' }).on('change', ({ target }) => {
      post('/api/shipment', { [target.id]: $(target).val() });
      say('Saved: ' + $(target).val());
    });`,
  );
const select2 = {
  packages: { jquery, old: 'select2@3.5.1', new: 'select2@4.0.13' },
  before: shipment(['old/select2.css', 'old/select2.js'], {
    '#s2id_country': 'country',
    '.select2-result:nth-child(2)': 'second option',
    '.select2-search-choice:nth-child(2) .select2-search-choice-close': 'remove second tag',
  }),
  after: shipment(['new/dist/css/select2.min.css', 'new/dist/js/select2.min.js'], {
    '#country + .select2': 'country',
    '.select2-results__option:nth-child(2)': 'second option',
    '.select2-selection__choice:nth-child(2) .select2-selection__choice__remove':
      'remove second tag',
  }),
};

// FullCalendar 6 renamed its views and classes, and has events inside their days' cells.
const ROOM = '<h1>Meeting room</h1><div id="calendar" style="width: 800px"></div>';
const BOOKINGS = `
  const events = [
    { id: 'a', title: 'Budget review', start: '2024-03-05T10:00', url: '#a' },
    { id: 'b', title: 'Design review', start: '2024-03-13T14:00', url: '#b' },
    { id: 'c', title: 'Team lunch', start: '2024-03-21T12:00', url: '#c' },
  ];
  const show = ({ id, title }) => post('/api/bookings/open', { id }) && say('Booking: ' + title);`;
const fullcalendar = {
  packages: {
    jquery,
    moment: 'moment@2.30.1',
    old: 'fullcalendar@3.10.5',
    new: 'fullcalendar@6.1.15',
  },
  before: app(
    [
      JQUERY,
      'moment/min/moment.min.js',
      'old/dist/fullcalendar.min.css',
      'old/dist/fullcalendar.min.js',
    ],
    ROOM,
    {
      '.fc-agendaWeek-button': 'week',
      '.fc-toolbar h2': 'period',
      '.fc-event[href="#b"]': 'design review',
    },
    `${BOOKINGS}
    $('#calendar').fullCalendar({
      defaultDate: '2024-03-13',
      header: { left: 'prev,next today', center: 'title', right: 'month,agendaWeek,agendaDay' },
      events,
      eventClick: (event) => void show(event),
    });`,
  ),
  after: app(
    ['new/index.global.min.js'],
    ROOM,
    {
      '.fc-timeGridWeek-button': 'week',
      '.fc-toolbar h2': 'period',
      '.fc-event[href="#b"]': 'design review',
    },
    `${BOOKINGS}
    new FullCalendar.Calendar(document.getElementById('calendar'), {
      initialDate: '2024-03-13',
      headerToolbar: { left: 'prev,next today', center: 'title', right: 'dayGridMonth,timeGridWeek,timeGridDay' },
      events,
      eventClick: ({ event }) => void show(event),
    }).render();`,
  ),
};

/** @type {import('../case.d.ts').Case[]} */
export default [
  {
    name: 'quill-bullet-list',
    ...quill,
    steps: `await page.getByText('Faster search').click();
      await page.locator('.ql-list[value="bullet"]').click();
      await expect(page.locator('.ql-editor ul > li')).toHaveText('Faster search');`,
  },
  {
    name: 'quill-code-block',
    ...quill,
    steps: `await page.getByText('Faster search').click();
      await page.locator('.ql-toolbar .ql-code-block').click();
      await expect(page.locator('#notes pre.ql-syntax')).toContainText('Faster search');`,
  },
  {
    name: 'tinymce-toolbar-icon',
    ...tinymce,
    steps: `await page.locator('.mce-i-aligncenter').click();
      await expect(page.getByText('Draft saved')).toBeVisible();`,
  },
  {
    name: 'tinymce-link-dialog',
    ...tinymce,
    steps: `await page.getByRole('button', { name: 'Insert/edit link' }).click();
      await page.locator('.mce-window .mce-combobox input').fill('#refunds');
      await page.getByText('Ok', { exact: true }).click();
      await expect(page.locator('#said')).toHaveText('Links to #refunds');`,
  },
  {
    name: 'tinymce-plugin-removed',
    ...tinymce,
    noEdit: true,
    steps: "await page.getByRole('button', { name: 'Table of Contents' }).click();",
  },
  {
    name: 'datatables-next-page',
    ...datatables,
    steps: `await page.locator('#orders_next').click();
      await expect(page.locator('#orders_info')).toHaveText('Showing 4 to 6 of 7 entries');`,
  },
  {
    name: 'datatables-filter',
    ...datatables,
    steps: `await page.locator('#orders_filter input').fill('Radia');
      await expect(page.locator('.dataTables_info')).toContainText('Showing 1 to 1 of 1');
      await expect(page.locator('#orders tbody tr').first()).toContainText('1007');`,
  },
  {
    name: 'sweetalert-confirm',
    ...sweetalert,
    steps: `await page.getByRole('button', { name: 'Delete project' }).click();
      await page.locator('.sweet-alert.visible button.confirm').click();
      await expect(page.locator('#said')).toHaveText('Project deleted');`,
  },
  {
    name: 'sweetalert-prompt-title',
    ...sweetalert,
    steps: `await page.getByRole('button', { name: 'Rename' }).click();
      await expect(page.getByRole('heading', { name: 'Rename project' })).toBeVisible();
      await page.getByPlaceholder('New name').fill('Gemini');
      await page.locator('.sweet-alert.visible').getByRole('button', { name: 'OK' }).click();
      await expect(page.locator('#said')).toHaveText('Renamed to Gemini');`,
  },
  {
    name: 'sweetalert-cancel-removed',
    ...sweetalert,
    noEdit: true,
    steps: `await page.getByRole('button', { name: 'Archive' }).click();
      await page.locator('.sweet-alert.visible button.cancel').click();`,
  },
  {
    name: 'select2-pick-option',
    ...select2,
    steps: `await page.locator('#s2id_country').click();
      await page.locator('.select2-result-label', { hasText: 'Norway' }).click();
      await expect(page.locator('#said')).toHaveText('Saved: Norway');`,
  },
  {
    name: 'select2-remove-tag',
    ...select2,
    steps: `await page.getByRole('listitem').filter({ hasText: 'Urgent' }).locator('.select2-search-choice-close').click();
      await expect(page.locator('#said')).toHaveText('Saved: Fragile');`,
  },
  {
    name: 'fullcalendar-week-view',
    ...fullcalendar,
    steps: `await page.locator('.fc-agendaWeek-button').click();
      await expect(page.locator('.fc-center h2')).toHaveText(/Mar 10\\s.\\s16, 2024/);`,
  },
  {
    name: 'fullcalendar-open-event',
    ...fullcalendar,
    steps: `await page.locator('.fc-day-grid-event').filter({ hasText: 'Design review' }).click();
      await expect(page.locator('#said')).toHaveText('Booking: Design review');`,
  },
];
