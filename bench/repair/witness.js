// Runs first in every page of the corpus, and tells the app which element each call really used.
(() => {
  /** @type {WeakMap<EventTarget, string>} */
  const names = new WeakMap();

  /** @param {Document | ShadowRoot} root */
  function takeNamesOff(root) {
    for (const element of root.querySelectorAll('*')) {
      if (element.shadowRoot) takeNamesOff(element.shadowRoot);
      const name = element.getAttribute('truth');
      if (name) names.set(element, name);
      element.removeAttribute('truth');
    }
  }
  new MutationObserver(() => takeNamesOff(document)).observe(document, {
    childList: true,
    subtree: true,
  });
  addEventListener('DOMContentLoaded', () => takeNamesOff(document));

  /** @param {EventTarget} target */
  function nameOf(target) {
    /** @type {Record<string, string>} */
    const truths = Reflect.get(window.top ?? window, 'truths') ?? {};
    const selector = Object.keys(truths).find(
      (it) => target instanceof Element && target.matches(it),
    );
    return names.get(target) ?? (selector && truths[selector]);
  }

  /** Returns when it is answered, so that nothing is lost when the browser closes. */
  const post = (/** @type {string} */ path, /** @type {unknown} */ body = '') => {
    const request = new XMLHttpRequest();
    request.open('POST', path, false);
    request.send(JSON.stringify(body));
    return request.status < 400;
  };

  // Playwright sends this to each element that an action or an assertion finds. The report is a GET,
  // which Fixwright does not hold back. The name is in a header, so that all reports have one address
  // and comparing the requests of two runs tells nothing about it.
  addEventListener(
    '__playwright_mark_target__',
    (event) => {
      // An assertion on the page itself, such as `toHaveURL`, finds the root element.
      const fallback = event.target === document.documentElement ? 'page' : 'unnamed';
      const name = event.composedPath().map(nameOf).find(Boolean) ?? fallback;
      const request = new XMLHttpRequest();
      request.open('GET', '/beacon', false);
      request.setRequestHeader('x-used', encodeURIComponent(name));
      request.send();
    },
    true,
  );

  const say = (/** @type {string} */ text) => {
    const said =
      document.getElementById('said') ?? document.body.appendChild(document.createElement('p'));
    Object.assign(said, { id: 'said', textContent: text });
  };
  Object.assign(window, { post, say, nameElement: names.set.bind(names) });
})();
