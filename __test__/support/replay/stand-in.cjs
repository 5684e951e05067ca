// Loaded into every Node process of a replayed test. The process that Fixwright starts for a run asks the
// test what to do, and runs its own program only when there is no recording for it.
'use strict';

const Module = require('node:module');

const { REPLAY_PORT: port, ...env } = process.env;
const isRun = env.FIXWRIGHT_RUN_DIR || env.FIXWRIGHT_TRACE_DIR;

if (port && isRun && Number(env.FIXWRIGHT_OWNER_PID) === process.ppid) {
  const { runMain } = Module;
  Module.runMain = async (...args) => {
    const { once } = require('node:events');
    const { json } = require('node:stream/consumers');
    const request = require('node:http').request({ host: '127.0.0.1', port, method: 'POST' });
    const words = [...process.execArgv, ...process.argv.slice(1)];
    request.end(JSON.stringify({ words, cwd: process.cwd(), env }));
    const [response] = await once(request, 'response');
    const ending = await json(response);
    if (!ending) {
      setImmediate(runMain, ...args);
      return;
    }
    for (const { stream, text } of ending.output) process[stream].write(text);
    process.exitCode = ending.code;
  };
}
