import fs from 'node:fs';
import { po } from 'gettext-parser';
import nunjucks from 'nunjucks';
import { serve } from './serve.mjs';

const views = nunjucks.configure('views');
const catalogs = { es: po.parse(fs.readFileSync('locales/es.po')).translations[''] };

const seed = () => ({
  books: [
    { id: '1', title: 'Don Quijote', author: 'Cervantes' },
    { id: '2', title: 'Middlemarch', author: 'Eliot' },
    { id: '3', title: 'Niebla', author: 'Unamuno' },
  ],
  loans: [
    { id: '4', title: 'Marianela', author: 'Galdós', days: 3 },
    { id: '5', title: 'Persuasion', author: 'Austen', days: 10 },
  ],
});

serve(seed, ({ method, url, body, language }, data) => {
  const gettext = (text, value) =>
    (catalogs[language]?.[text]?.msgstr[0] || text).replace('%s', value);
  function render(view, values) {
    const { flash } = data;
    data.flash = undefined;
    return { body: views.render(`${view}.njk`, { _: gettext, language, flash, ...values }) };
  }
  function redirect(location, flash) {
    data.flash = flash;
    return { location };
  }
  const form = new URLSearchParams(body);
  const item = [...data.books, ...data.loans].find(({ id }) => id === form.get('id'));

  switch (`${method} ${url.pathname}`) {
    case 'GET /': {
      const search = url.searchParams.get('q') ?? '';
      const books = data.books.filter((book) => `${book.title} ${book.author}`.includes(search));
      return render('catalogue', { books, search });
    }
    case 'GET /loans':
      return render('loans', { loans: data.loans });
    case 'GET /help.html':
      return { body: fs.readFileSync('public/help.html') };
    case 'POST /holds':
      return redirect('/', gettext('Hold placed on %s', item.title));
    case 'POST /renewals':
      item.days += 21;
      return redirect('/loans', gettext('%s has been renewed', item.title));
    case 'POST /lost':
      return redirect('/loans', gettext('We have noted the loss'));
    case 'POST /questions':
    case 'POST /newsletter':
      return redirect('/', gettext('Thank you'));
    default:
      return { status: 404 };
  }
});
