// `@autowright/fixwright/bullmq`: failure cases in a queue that several machines share.
'use strict';

const { BullMqFailureSource, enqueue } = require('./lib/queue-source.js');

// Plain names, so that Node finds them for `import { … }`.
module.exports = { BullMqFailureSource, enqueue };
