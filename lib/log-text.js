// Keeps printed text from being taken for a command by a CI runner. src/report/log_text.rs explains
// the rules. They are repeated here, since JavaScript also prints when the addon has not loaded.
'use strict';

/** @param {string} text */
function inert(text) {
  return text
    .replaceAll(/(?![\n\t])\p{Cc}/gu, '')
    .replaceAll(/^([\t\p{Z}\p{Cf}\p{M}]*)(:[\p{Cf}\p{M}]*:)/gmu, '$1\\$2')
    .replaceAll(/(#[\p{Cf}\p{M}]*#[A-Za-z\p{Cf}\p{M}]*)\[/gu, '$1\\[');
}

module.exports = { inert };
