// Slows a run on the server's side, so that a race in it goes the other way.
import { setTimeout as sleep } from 'node:timers/promises';

/** @import { Slowness } from './case.d.ts' */

/**
 * Returns when the answer to a request may be sent.
 * @param {Slowness} slowness
 * @param {string} request Its method, address and body, with a space between them.
 */
export async function holdAnswer({ answers = [] }, request) {
  const [, ms] = answers.find(([pattern]) => pattern.test(request)) ?? [];
  if (ms) await sleep(ms, undefined, { ref: false });
}

/**
 * Returns the markup that slows a page's animations.
 * @param {Slowness} slowness
 */
export const styleOf = ({ animations = [] }) =>
  animations
    .map(
      ([selector, ms]) => `<style>${selector} { animation-duration: ${ms}ms !important }</style>`,
    )
    .join('');

/**
 * Returns the same slowness at another strength.
 * @param {Slowness} slowness
 * @param {number} factor
 * @returns {Slowness}
 */
export const scaled = ({ answers = [], stepMs = 0, animations = [] }, factor) => ({
  answers: answers.map(([request, ms]) => [request, ms * factor]),
  stepMs: stepMs * factor,
  animations: animations.map(([selector, ms]) => [selector, ms * factor]),
});
