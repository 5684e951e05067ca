// Programs that some tests need, from PATH, or else from conda-forge or Debian.
import fs from 'node:fs';
import path from 'node:path';
import { onPath, root, run } from './shared.mjs';

const folder = path.join(root, 'target/tools');

/**
 * Only as root, and where there is apt.
 * @param {string} name
 */
export function installWithApt(name) {
  if (!onPath('apt-get') || process.getuid?.() !== 0) return false;
  return (
    run('apt-get', ['update', '-qq']) &&
    run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', name])
  );
}

/** @param {string} name */
export function findTool(name) {
  return onPath(name) ?? [path.join(folder, name, 'bin', name)].find(fs.existsSync);
}

/**
 * Returns `undefined` where it is missing and cannot be installed.
 * @param {string} name of both the program and its package
 */
export function ensureTool(name) {
  const conda = ['micromamba', 'mamba', 'conda'].find(onPath);
  if (!findTool(name) && conda) {
    run(conda, ['create', '-y', '-q', '-p', path.join(folder, name), '-c', 'conda-forge', name]);
  }
  if (!findTool(name)) installWithApt(name);
  return findTool(name);
}
