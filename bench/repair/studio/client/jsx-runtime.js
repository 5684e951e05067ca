// Turns the prop `truth` into a ref that names the element to the witness. React never gets the prop,
// so no render can write it to the DOM.
import { Fragment, jsx as reactJsx, jsxs as reactJsxs } from 'react/jsx-runtime';

/** A name keeps its ref, because some components render again when they are given a new one. */
const refs = new Map();

function withRef({ truth, ...props }) {
  if (!truth) return props;
  if (!refs.has(truth))
    refs.set(truth, (element) => {
      if (element) window.nameElement?.(element, truth);
    });
  return { ...props, ref: refs.get(truth) };
}

export { Fragment };
export const jsx = (type, props, key) => reactJsx(type, withRef(props), key);
export const jsxs = (type, props, key) => reactJsxs(type, withRef(props), key);
