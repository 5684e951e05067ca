// Prints the kernel's record of this process as it exits. `resourceUsage().maxRSS` would not do,
// since it starts from the size of the parent that forked.
const fs = require('node:fs');

process.on('exit', () => fs.writeSync(2, `\n${fs.readFileSync('/proc/self/status', 'latin1')}`));
