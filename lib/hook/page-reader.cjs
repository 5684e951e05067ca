// These functions run in the browser, and tell Fixwright what a live page holds. Playwright sends
// each as text, so none may use anything outside itself.
'use strict';

/**
 * Returns the page as src/evidence/held.rs reads it: a list of nodes in document order, each with its
 * depth. It has no typed values. What the browser does not show is marked in the markup itself.
 */
function readPage() {
  /** @type {Element[]} */
  const elements = [];
  /** @type {{ depth: number, inShadow: boolean, text?: string, tag?: string, attributes?: string[][] }[]} */
  const nodes = [];

  /** @param {any} element */
  function attributesOf(element) {
    const style = element.ownerDocument.defaultView.getComputedStyle(element);
    const all = new Map([...element.attributes].map((it) => [it.name, it.value]));
    all.set(
      'style',
      `${all.get('style') ?? ''};display:${style.display};visibility:${style.visibility}`,
    );
    for (const state of ['checked', 'selected']) {
      if (element[state] === true) all.set(state, '');
      if (element[state] === false) all.delete(state);
    }
    if (element.type === 'password') all.delete('value');
    const scrolls = element === document.scrollingElement || /auto|scroll/.test(style.overflowY);
    if (scrolls && element.scrollHeight > element.clientHeight) {
      all.set('fixwright-window', String(element.clientHeight));
    }
    return [...all];
  }

  /**
   * @param {any} node
   * @param {number} depth
   */
  function add(node, depth, inShadow = false) {
    if (node.nodeType === Node.TEXT_NODE) nodes.push({ depth, inShadow, text: node.nodeValue });
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    elements.push(node);
    nodes.push({ depth, inShadow, tag: node.localName, attributes: attributesOf(node) });
    if (['script', 'style', 'noscript'].includes(node.localName)) return;
    const isFrame = ['iframe', 'frame'].includes(node.localName);
    for (const child of (isFrame ? node.contentDocument : node)?.childNodes ?? []) {
      add(child, depth + 1);
    }
    for (const child of node.shadowRoot?.childNodes ?? []) add(child, depth + 1, true);
  }

  add(document.documentElement, 0);
  /** @type {any} */ (globalThis)[Symbol.for('fixwright.elements')] = elements;
  return JSON.stringify(nodes);
}

/**
 * Returns where `found` stood among the elements that were last read, and the same for what covers
 * the first of them. An element that is newer than that reading has no place.
 * @param {Element[]} found
 */
function locateElements(found) {
  const read = /** @type {any} */ (globalThis.top)[Symbol.for('fixwright.elements')] ?? [];
  const placeOf = (/** @type {Element | null} */ it) =>
    read.includes(it) ? read.indexOf(it) : null;
  let cover = null;
  if (found.length === 1 && found[0].checkVisibility()) {
    const [element] = found;
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const { x, y, width, height } = element.getBoundingClientRect();
    const root = /** @type {Document} */ (element.getRootNode());
    const hit = root.elementFromPoint(x + width / 2, y + height / 2);
    if (hit && !element.contains(hit) && !hit.contains(element)) cover = placeOf(hit);
  }
  return { places: found.map(placeOf), cover };
}

module.exports = { locateElements, readPage };
