// Programs that some tests need, from PATH or else from conda-forge.
import fs from 'node:fs';
import path from 'node:path';
import { onPath, root, run } from './shared.mjs';

const folder = path.join(root, 'target/tools');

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
  return findTool(name);
}
