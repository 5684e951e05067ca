// Lays out the declarations of ts-rs, which puts many fields on one line.
import path from 'node:path';
import * as prettier from 'prettier';
import { root } from './shared.mjs';

/** @param {string} declarations */
export async function formatDeclarations(declarations) {
  const filepath = path.join(root, 'index.d.ts');
  const options = { ...(await prettier.resolveConfig(filepath)), filepath };
  // A doc comment of one line needs no more than that line. Prettier leaves comments as they are.
  const compact = declarations.replace(/\/\*\*\n \* (.*)\n \*\//g, '/** $1 */');
  return prettier.format(compact, options);
}
