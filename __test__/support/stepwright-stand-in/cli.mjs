#!/usr/bin/env node
// The stand-in's CLI: `stepwright run <script>`. It exits 0 even when a step failed.
import { pathToFileURL } from 'node:url';

const [command, script, ...rest] = process.argv.slice(2);
if (command !== 'run' || !script || rest.length > 0) {
  console.error('usage: stepwright run <script>');
  process.exit(64);
}
await (await import(pathToFileURL(script))).default.run();
