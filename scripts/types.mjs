// Rewrites index.d.ts. With --check, it only fails when the file is out of date.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { formatDeclarations } from './format-declarations.mjs';
import { fail, root, run } from './shared.mjs';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-types-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
const output = path.join(folder, 'index.d.ts');
const args = ['test', '--locked', '--lib', 'declarations::write_declarations', '--', '--ignored'];
if (!run('cargo', args, { ...process.env, FIXWRIGHT_DECLARATIONS: output })) {
  fail('The declarations were not generated. See the messages of cargo above.');
}

const file = path.join(root, 'index.d.ts');
const expected = await formatDeclarations(fs.readFileSync(output, 'utf8'));
if (!process.argv.includes('--check')) {
  fs.writeFileSync(file, expected);
} else if (fs.readFileSync(file, 'utf8') !== expected) {
  fail('index.d.ts is out of date. Run `npm run types`.');
}
