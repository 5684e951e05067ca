// What the project's scripts have in common. Nothing here needs `node_modules`.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = path.resolve(fileURLToPath(import.meta.url), '../..');

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** @param {string} name */
export function onPath(name) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return folders.map((folder) => path.resolve(folder, name)).find(fs.existsSync);
}

/**
 * Runs a command in the project's root, and says whether it succeeded.
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(command, args, env = process.env) {
  const shell = process.platform === 'win32' && command === 'npm';
  return spawnSync(command, args, { cwd: root, stdio: 'inherit', env, shell }).status === 0;
}

/**
 * The environment for tests and the demo: none of this machine's keys, tokens or git settings, and
 * an empty home, which is removed at exit.
 */
export function isolatedEnv() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-home-'));
  process.on('exit', () => fs.rmSync(home, { recursive: true, force: true }));
  const foreign = /^(ANTHROPIC_|CLAUDE_|GITHUB_|GH_|GIT_|XDG_|(https?|all)_proxy$)/i;
  const kept = Object.entries(process.env).filter(([name]) => !foreign.test(name));
  return { ...Object.fromEntries(kept), HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: '1' };
}

/**
 * Writes each file with its folders. One that starts with `#!` is executable.
 * @param {string} folder
 * @param {Record<string, string | Buffer>} files
 */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content, {
      mode: String(content).startsWith('#!') ? 0o755 : 0o644,
    });
  }
}
