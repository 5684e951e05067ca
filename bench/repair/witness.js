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

  // While it traces, Playwright sends this to each element that an action or an assertion finds.
  // Fixwright takes a request to `/beacon` for analytics, and learns nothing from it.
  addEventListener(
    '__playwright_mark_target__',
    (event) => {
      post('/beacon', event.composedPath().map(nameOf).find(Boolean) ?? 'unnamed');
    },
    true,
  );

  const say = (/** @type {string} */ text) => {
    const said =
      document.getElementById('said') ?? document.body.appendChild(document.createElement('p'));
    Object.assign(said, { id: 'said', textContent: text });
  };
  Object.assign(window, { post, say });
})();
