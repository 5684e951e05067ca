// Loaded into a measured process. At its exit, it writes what the process has used without its children,
// beside the folder in which it runs.
'use strict';

process.on('exit', () => {
  require('node:fs').writeFileSync(
    `${process.cwd()}.usage`,
    JSON.stringify(process.resourceUsage()),
  );
});
