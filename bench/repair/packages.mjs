// Installs the packages that cases need, outside the project's own `node_modules`.
import fs from 'node:fs';
import path from 'node:path';
import { fail, root, run } from '../../scripts/shared.mjs';

const FLAGS = [
  '--ignore-scripts',
  '--legacy-peer-deps',
  '--no-audit',
  '--no-fund',
  '--loglevel=error',
];

/**
 * Returns the folder whose `node_modules` has the packages.
 * @param {string} name
 * @param {string[]} specifiers
 */
export function install(name, specifiers) {
  const project = path.join(root, 'target/bench/software', name);
  if (!fs.existsSync(path.join(project, 'package-lock.json'))) {
    fs.mkdirSync(project, { recursive: true });
    fs.writeFileSync(path.join(project, 'package.json'), '{ "private": true }\n');
    if (!run('npm', ['install', '--prefix', project, ...FLAGS, ...specifiers]))
      fail(`${specifiers.join(', ')} could not be installed.`);
  }
  return project;
}
