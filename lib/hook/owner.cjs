// The owner is the Fixwright process that started this run. A signal or a crash ends it with no
// chance to end its runs, and a script must not go on clicking unwatched.
'use strict';

function isOwnerAlive() {
  try {
    return process.kill(Number(process.env.FIXWRIGHT_OWNER_PID ?? process.pid), 0);
  } catch (error) {
    return Object(error).code !== 'ESRCH';
  }
}

/** Playwright ends its browsers when the process exits. */
function exitWithOwner() {
  setInterval(() => isOwnerAlive() || process.exit(1), 250).unref();
}

module.exports = { exitWithOwner, isOwnerAlive };
