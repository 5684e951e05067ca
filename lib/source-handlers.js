'use strict';

const { reviveSummary } = require('./convert.js');
const { FileFailureSource, onProblem, setAside } = require('./file-source.js');

/** @import * as api from '../index.d.ts' */

/**
 * The answers to what the core asks of a source, for one call.
 * @param {api.FailureSource} source
 * @param {(error: unknown) => void} report
 * @returns {import('./core.js').Handlers}
 */
function sourceHandlers(source, report) {
  const directory = source instanceof FileFailureSource ? source : undefined;
  /** @type {Promise<api.FailureCase | null | undefined> | undefined} */
  let claim;
  return {
    next: () => {
      claim = Promise.resolve(directory ? directory.next({ [onProblem]: report }) : source.next());
      return claim;
    },
    updateStatus: async ({ id, status, summary }) => {
      await source.updateStatus(id, status, reviveSummary(summary));
    },
    claimCause: ({ cause, id }) => source.claimCause?.(cause, id),
    releaseCause: async ({ cause, id }) => void (await source.releaseCause?.(cause, id)),
    setAside: ({ id }) => directory && setAside(directory, id).catch(report),
    abandonNext: () => {
      claim?.then((late) => late && source.updateStatus(late.id, 'pending')).catch(report);
    },
  };
}

module.exports = { sourceHandlers };
