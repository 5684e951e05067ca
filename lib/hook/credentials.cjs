// Records the credentials that a test gives to Playwright, so that the redactor can learn them. They
// are the resolved values, wherever they were set. A recent Playwright leaves them out of its trace.
'use strict';

const { record } = require('./observations.cjs');

const SENDS_HEADERS = new Set(['setExtraHTTPHeaders', 'fetch']);

/** @param {{ method: string, params?: any }} message one on its way to Playwright's server */
function recordCredentials({ method, params }) {
  if (!params) return;
  const options = {
    httpCredentials: params.httpCredentials,
    proxy: params.proxy,
    extraHTTPHeaders: SENDS_HEADERS.has(method) ? params.headers : params.extraHTTPHeaders,
    clientCertificates: params.clientCertificates?.map((/** @type {any} */ it) => ({
      passphrase: it.passphrase,
    })),
    storageState: method === 'addCookies' ? params : params.storageState,
  };
  if (Object.values(options).some(Boolean)) record({ type: 'options', options });
}

module.exports = { recordCredentials };
